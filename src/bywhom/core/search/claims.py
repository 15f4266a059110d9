"""Finds the claims that match a text, and says how well, on a scale that holds from one store to another."""

import math
import re
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from itertools import chain

from bywhom.base.records import Claim, Filter, Passage, Progress, Source
from bywhom.base.records.claims import CLAIM_KINDS, DEAD_END, DECISION, ENDED
from bywhom.base.text.evident import evident_language
from bywhom.base.text.language import ENGLISH
from bywhom.base.text.stemming import added_stems
from bywhom.base.text.terms import fold, key_of, terms
from bywhom.core.search.browse import is_named
from bywhom.core.search.passages import Ranked
from bywhom.core.search.query import LONGEST_QUERY, content_terms, stems_by_term
from bywhom.core.search.scales import scales_of
from bywhom.core.search.semantic import SemanticSearch
from bywhom.core.state import ClaimHistory, ClaimState
from bywhom.nlp.english.inflections import stem
from bywhom.nlp.models import Models
from bywhom.nlp.stems import stems
from bywhom.storage.index import ClaimIndex
from bywhom.storage.ledger.bodies import ClaimBody

# A term in this many claims is common. Ranking all its matches would take long, and say little.
_COMMON = 500
_MOST_TERMS = 64
_CANDIDATES = 60
_RERANKED = 20
_LONGEST_READ = 1500
# Scores: a share of the query's words counts up to 1, a cosine likewise, and these are added.
_EXACT, _PHRASE, _ENDED = 2.0, 0.5, -0.4
_IN_THE_REASON = 0.6
_EACH_LOGIT = 0.08


@dataclass(frozen=True)
class Match:
    state: ClaimState
    history: ClaimHistory
    coverage: float
    """The share of the query's words that the claim has, the rarer counting for more."""
    cosine: float
    score: float
    exact: bool
    logit: float | None = None

    def ranked(self) -> Ranked:
        """The claim in the form of a passage, for code that reads passages."""
        claim = self.state.claim(self.history)
        source = Source(claim.id, "", "", claim.date, "claim", claim.author, None, claim.audience, "", None, True)
        number = -int(claim.id[:12].encode().hex(), 16)
        language = evident_language(claim.statement)
        passage = Passage(number, source, 0, _as_prose(claim), 0, "", "", None, claim.date, language)
        return Ranked(passage, self.score, self.logit, claim)


def rare(index: ClaimIndex, wanted: list[str]) -> list[str]:
    return [term for term in wanted[:_MOST_TERMS] if 0 < index.frequency(term, _COMMON) < _COMMON]


def passes(state: ClaimState, history: ClaimHistory, seen: Filter) -> bool:
    """Whether a claim passes the filter. A filter on sources keeps the claims that cite such a source."""
    if seen.kind not in (None, "claim", history.body.kind):
        return False
    if not seen.lab and history.is_lab_dead_end:
        return False
    if seen.kind == DECISION and (history.is_resolution or history.is_misspelt):
        return False
    if seen.speaker and not is_named(history.author, seen.speaker):
        return False
    if seen.since and (not history.date or history.date + "~" < seen.since):
        return False
    if seen.until and (not history.date or history.date > seen.until + "~"):
        return False
    if not seen.origin and not seen.fields:
        return True
    origin = seen.origin or ""
    return any(
        (origin in source.origin or fnmatchcase(source.origin, f"*{origin}"))
        and source.fields.items() >= set(seen.fields)
        for source in state.support.sources(history.citations)
    )


class ClaimSearch:
    def __init__(self, state: ClaimState, semantic: SemanticSearch, models: Models, progress: Progress) -> None:
        self.state, self._semantic, self._models, self._progress = state, semantic, models, progress
        self._scales = scales_of(models.is_multilingual)

    def matches(self, text: str, seen: Filter, limit: int, relied_on: bool, language: str | None = None) -> list[Match]:
        """The matching claims, the best first, and of equally good ones the latest. None was forgotten."""
        state, words, language = self.state, text[:LONGEST_QUERY], language or evident_language(text)
        wanted = content_terms(words, language)[:_MOST_TERMS]
        if seen.kind not in (None, "claim", *CLAIM_KINDS) or not wanted or not state.index.has_other_than():
            return []
        stemmed = {held: stems_by_term(words, language, held) for held in state.index.languages()}
        forms = {term: [term, *(own[term] for own in stemmed.values() if term in own)] for term in wanted}
        counts = {form: state.index.frequency(form, _COMMON) for form in dict.fromkeys(chain(*forms.values()))}
        is_read = self._models.can_read(language)
        similarity = self._semantic.compare(text, self._progress) if is_read else None
        # A filter, or a long line of superseded claims, may leave few of the first candidates.
        for most in (max(_CANDIDATES, 2 * limit), 20 * max(_CANDIDATES, limit)):
            near = similarity.nearest_claims(state.index, most) if similarity else {}
            cosines = {key: cosine for key, cosine in near.items() if cosine >= self._scales.unrelated_claim}
            numbers = self._candidates(text, wanted, counts, most)
            entries = [*state.index.numbered(numbers), *state.index.with_keys(cosines)]
            candidates = state.histories.of(entries)
            histories = state.statuses.distinct(one for one in candidates if self._is_wanted(one, seen, relied_on))
            if len(histories) >= limit or len(entries) < most:
                break
        weights = {term: math.log(1 + _COMMON / (max(counts[form] for form in forms[term]) + 5)) for term in wanted}
        matches = (self._match(one, text, _coverage(one.body, weights, stemmed), cosines) for one in histories)
        found = sorted(matches, key=_rank, reverse=True)
        return (self._reranked(text, found) if is_read else found)[:limit]

    def _candidates(self, text: str, wanted: list[str], counts: dict[str, int], most: int) -> list[int]:
        index, present = self.state.index, [term for term, count in counts.items() if count]
        numbers = index.with_phrase(terms(text)[:_MOST_TERMS], most)
        numbers += index.with_all([term for term in wanted if counts[term]], most)
        numbers += index.with_any([term for term in present if counts[term] < _COMMON], most)
        return numbers if len(set(numbers)) >= _CANDIDATES // 4 else numbers + index.with_any(present, most)

    def _is_wanted(self, history: ClaimHistory, seen: Filter, relied_on: bool) -> bool:
        if history.is_retracted or history.is_resolution or history.body.is_only_for_the_wiki:
            return False
        if history.shared_copies or history.is_misspelt:
            return False
        return passes(self.state, history, seen) and (not relied_on or self.state.is_relied_on(history))

    def _match(self, history: ClaimHistory, text: str, coverage: float, cosines: dict[int, float]) -> Match:
        body = history.body
        asked, stated = (fold(words).rstrip(".。") for words in (text, body.statement))
        cosine = cosines.get(key_of(body.statement), 0.0)
        score = coverage + cosine
        if asked == stated:
            score += _EXACT
        if re.search(rf"(?<!\w){re.escape(asked)}(?!\w)", stated):
            score += _PHRASE
        if self.state.statuses.ended(history) in ENDED:
            score += _ENDED
        return Match(self.state, history, coverage, cosine, score, asked == stated)

    def _reranked(self, text: str, found: list[Match]) -> list[Match]:
        if not found or not (reranker := self._models.reranker()):
            return found
        texts = [_as_prose(self.state.claim(match.history))[:_LONGEST_READ] for match in found[:_RERANKED]]
        read = [
            replace(match, logit=logit, score=match.score + _EACH_LOGIT * self._scales.lead(logit))
            for match, logit in zip(found, reranker.score(text, texts), strict=False)
        ]
        return sorted(read, key=_rank, reverse=True) + found[len(read) :]


def _coverage(body: ClaimBody, weights: dict[str, float], stemmed: dict[str, dict[str, str]]) -> float:
    """`stemmed` has the stems of the query's terms in each language of the store, other than English."""
    changed = (f"{change.name or ''} {change.value or ''}" for change in body.changes)
    said = " ".join([body.statement, *(name for _, name in body.names), *changed])
    beside = " ".join([body.reason or "", *body.paths])
    language = evident_language(body.statement) if stemmed else ENGLISH
    if language in stemmed:
        wanted = {stemmed[language].get(term, term): weight for term, weight in weights.items()}
        in_reason, stated = ([*terms(words), *added_stems(words, language)] for words in (beside, said))
    else:
        wanted = {stem(term): weight for term, weight in weights.items()}
        in_reason, stated = stems(beside), list(map(stem, terms(said)))
    credit = dict.fromkeys(in_reason, _IN_THE_REASON) | dict.fromkeys(stated, 1.0)
    return sum(weight * credit.get(word, 0) for word, weight in wanted.items()) / sum(wanted.values())


def _rank(match: Match) -> tuple[float, object]:
    return round(match.score, 6), match.history.date_order


def _as_prose(claim: Claim) -> str:
    """The claim as the models read it: in whole sentences, each of which names its subject."""
    statement = _with_full_stop(claim.statement)
    if claim.kind == DEAD_END:
        because = f", because {_with_full_stop(claim.reason)}" if claim.reason else "."
        statement = f"We rejected {claim.statement.rstrip('.')}{because}"
    unnamed = [name.rpartition(":")[2] for name in claim.about]
    unnamed = [name for name in unnamed if fold(name) not in fold(statement)]
    lines = [f"For {' and '.join(unnamed)}, {statement}" if 0 < len(unnamed) < 3 else statement]
    if claim.reason and claim.kind != DEAD_END:
        lines[0] += f" This is because {_with_full_stop(claim.reason)}"
    if any(change.replaced_by and fold(change.value or "\0") in fold(statement) for change in claim.changes):
        # The statement gives a value that has been replaced, so only the claim's other changes still hold.
        lines = []
    for change in (change for change in claim.changes if not change.replaced_by):
        entity = change.entity.rpartition(":")[2]
        if change.action == "set" and change.name != "description":
            lines.append(f"The {change.name} of {entity} is {change.value}.")
        elif change.action == "link":
            lines.append(f"{entity} {(change.name or '').replace('-', ' ')} {change.value}.")
    return "\n\n".join(lines) or statement


def _with_full_stop(text: str) -> str:
    return text if text.endswith(tuple(".!?。！？")) else f"{text}."
