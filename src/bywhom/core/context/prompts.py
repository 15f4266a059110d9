"""Finds the claims that bear on a prompt, with no model. Nobody asked for them, so doubtful ones are left out."""

from functools import partial

from bywhom.base.text.evident import evident_language
from bywhom.base.text.language import ENGLISH
from bywhom.base.text.terms import terms
from bywhom.base.text.topics import nearest, word_vectors
from bywhom.core.context.bearing import COMMON, Prompt, fitted_weights, logit
from bywhom.core.context.local_bearing import LocalPrompt
from bywhom.core.search.scope import named_in, usable
from bywhom.core.state import ClaimHistory, ClaimState
from bywhom.core.state.naming import EntityGroup
from bywhom.storage.index import Entry

# In characters, at each end of a prompt.
_READ = 1500
_BY_TOPIC, _BY_WORDS, _MOST_CLAIMS = 12, 24, 4


def claims_for_prompt(state: ClaimState, text: str) -> list[tuple[float, ClaimHistory]]:
    """The claims with their scores, the best first."""
    text = text if len(text) <= 2 * _READ else f"{text[:_READ]}\n{text[-_READ:]}"
    groups = named_in(state, text)
    named = " ".join([text, *(group.name[1] for group in groups)])
    # A team that writes only English is spared even the lists of other languages' small words.
    language = ENGLISH if text.isascii() and not state.index.languages() else evident_language(text)
    count = partial(state.index.frequency, most=COMMON)
    prompt = Prompt(named, word_vectors(), count) if language == ENGLISH else LocalPrompt(named, language, count)
    histories = [one for one in state.in_force(_candidates(state, prompt, groups)) if not one.is_lab_dead_end]
    fitted = fitted_weights(prompt.weights)
    scores = [logit(signals, fitted) for signals in prompt.signals([one.body for one in histories])]
    found: list[tuple[float, ClaimHistory]] = []
    for score, history in sorted(zip(scores, histories, strict=True), key=lambda one: -one[0]):
        if len(found) == _MOST_CLAIMS or score <= 0:
            break
        found += [(score, one) for one in usable(state, [_or_its_decision(state, history)], 1)]
    return found


def _candidates(state: ClaimState, prompt: Prompt | LocalPrompt, groups: list[EntityGroup]) -> list[Entry]:
    index, rare = state.index, [word for word, count in prompt.counts.items() if 0 < count < COMMON]
    worded = index.with_any(rare, _BY_WORDS)
    entries = index.numbered({*worded, *nearest(prompt.topic, index.topics(), _BY_TOPIC)})
    # Of an entity with a long history, the best matches may all have been superseded.
    names = {name for group in groups if set(terms(group.name[1])) & set(rare) for name in group.folded}
    if names and len(worded) == _BY_WORDS:
        entries += [entry for entry in index.last_mentioning(names, _BY_WORDS) if entry not in entries]
    return entries


def _or_its_decision(state: ClaimState, history: ClaimHistory) -> list[ClaimHistory]:
    """A dead end is best told with the decision that rejected it."""
    return [*state.histories.named(history.entry.named("decision")), history]
