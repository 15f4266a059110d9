"""Finds the claims that a prompt is about, by its words alone. Nobody asked for them, so doubtful ones are left out."""

import math
import re

from bywhom.base.text.terms import STOP_WORDS, terms
from bywhom.core.search.scope import named_in, usable
from bywhom.core.state import ClaimHistory, ClaimState
from bywhom.nlp.english.stems import stem

# They are in most requests to a coding agent, and say nothing of the subject.
_EVERYDAY = frozenset(
    """add again always another back bad best better bit bug call case change check code come create currently day done
    else error even every everything example explain fail file find fine first fix function get give go going good great
    help idea implement instead issue keep know last let like line little look lot make many mean method more much need
    never new next nothing ok okay old one only part please problem put quick ready really remove right run same say
    second see seem set show small something start still sure take tell thank thing think time today try two update use
    used user using want way well without work wait working write wrong yes""".split()
)
# In characters and terms. What is pasted into a prompt is long, and the request is at one end of it.
_READ, _MOST_TERMS = 1500, 48
# A term in this many claims is too common to pick one out.
_COMMON = 400
_NAMED = r"(?<=\w )[A-Z][a-z]+\b|\w+[_./]\w+|^\S+$"
_CANDIDATES, _MOST_CLAIMS = 40, 4
# What one shared word counts for: at most 1 if ordinary, and these otherwise.
_NAME, _SLIGHT = 1.7, 0.2
_IN_THE_REASON, _FALL = 0.5, 0.25
# A claim needs this much in all, and this share of the best claim's. With this share of its own words, less will do.
_LEAST, _NEAR_THE_BEST, _MUCH_OF_IT, _LEAST_IF_MUCH = 1.6, 0.55, 0.5, 0.95


def claims_for_prompt(state: ClaimState, prompt: str) -> list[tuple[float, ClaimHistory]]:
    """The claims with their scores, the best first."""
    text = prompt if len(prompt) <= 2 * _READ else f"{prompt[:_READ]}\n{prompt[-_READ:]}"
    everyday = set(map(stem, _EVERYDAY))
    said = [term for term in dict.fromkeys(terms(text)) if term not in STOP_WORDS]
    groups = named_in(state, text)
    said += [term for group in groups for term in terms(group.name[1]) if term not in said]
    telling = [term for term in said if stem(term) not in everyday]
    telling = list(dict.fromkeys(telling[: _MOST_TERMS // 2] + telling[-_MOST_TERMS // 2 :]))
    counts = {term: state.index.frequency(term, _COMMON) for term in telling}
    if not (rare := [term for term, count in counts.items() if 0 < count < _COMMON]):
        return []
    few = min(max(2, state.index.size() / 100), _COMMON / 20)
    weights = dict.fromkeys(map(stem, said), _SLIGHT) | {stem(term): _weight(counts[term], few) for term in rare}
    # Among many words, a few match by chance.
    bar = 1 + max(0, len(telling) - 12) / 30
    entries = state.index.numbered(state.index.with_any(rare, _CANDIDATES))
    # Of an entity with a long history, the best matches may all have been superseded.
    names = {name for group in groups if set(terms(group.name[1])) & set(rare) for name in group.folded}
    if names and len(entries) == _CANDIDATES:
        entries += state.index.last_mentioning(names, _CANDIDATES)
    histories = state.histories.of(entries)
    scores = {history: score for history in histories if (score := _score(history, weights, everyday, bar))}
    found: list[tuple[float, ClaimHistory]] = []
    for history in sorted(scores, key=lambda history: (round(scores[history], 3), history.date or ""), reverse=True):
        if len(found) == _MOST_CLAIMS or (found and scores[history] < _NEAR_THE_BEST * found[0][0]):
            break
        found += [(scores[history], one) for one in usable(state, [_or_its_decision(state, history)], 1)]
    return found


def _weight(count: int, few: float) -> float:
    """1 for a term that is in few claims, and less as it is in more."""
    return max(_SLIGHT, 1 - _FALL * math.log(max(count / few, 1)))


def _score(history: ClaimHistory, weights: dict[str, float], everyday: set[str], bar: float) -> float:
    """How well the claim matches the prompt, or zero if it does not match well enough."""
    body = history.body
    values = [change.value or "" for change in body.changes]
    stated, entities = _stems(body.statement), _stems(" ".join(name for _, name in body.names))
    own, beside = stated | entities | _stems(" ".join(values)), _stems(" ".join([body.reason or "", *body.paths]))
    # A capital within a sentence or a word, or an identifier, marks a name. So does being all that a dead end says.
    names = {stem(terms(name)[-1]) for name in re.findall(_NAMED, body.statement) if terms(name)} - everyday
    names |= {stem(word.casefold()) for word in re.findall(r"\b[A-Za-z]+[A-Z][A-Za-z]*\b", body.statement)}
    total = sum(weights.get(word, 0) * (_NAME if word in names else 1) for word in own)
    total += _IN_THE_REASON * sum(weights.get(word, 0) for word in beside - own)
    telling = stated - everyday or stated
    is_much = len(telling & weights.keys()) >= _MUCH_OF_IT * len(telling) or (entities and entities <= weights.keys())
    return total if total >= bar * (_LEAST_IF_MUCH if is_much else _LEAST) else 0.0


def _stems(text: str) -> set[str]:
    return {stem(term) for term in terms(text) if term not in STOP_WORDS}


def _or_its_decision(state: ClaimState, history: ClaimHistory) -> list[ClaimHistory]:
    """A dead end is best told with the decision that rejected it."""
    return [*state.histories.named(history.entry.named("decision")), history]
