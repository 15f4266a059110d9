"""One search over passages and claims, the user's personal ones among them."""

from collections.abc import Sequence
from dataclasses import replace

from bywhom.base.records import Claim, Filter, Passage
from bywhom.base.text.language import ENGLISH
from bywhom.base.text.terms import query_terms, terms
from bywhom.core.search.claims import ClaimSearch, Match
from bywhom.core.search.languages import query_language
from bywhom.core.search.passages import Ranked, Searcher
from bywhom.core.search.query import LONGEST_QUERY
from bywhom.core.search.scales import Scales
from bywhom.core.state import ClaimHistory, ClaimState
from bywhom.nlp.english.inflections import stem
from bywhom.nlp.stems import stems
from bywhom.storage.index import Index

# In the English reranker's logits. Of a claim and a passage that fit about as well, somebody stood behind the claim.
_CLAIMED = 1.5


class Finder:
    def __init__(self, index: Index, passages: Searcher, claims: Sequence[ClaimSearch]) -> None:
        self.index, self.passages, self._claims = index, passages, claims
        self.states = [search.state for search in claims]

    def find(self, text: str, seen: Filter, limit: int, relied_on: bool = False) -> list[Ranked]:
        """Passages and claims in one list. Their scores differ in scale, so the reranker or shared words decide."""
        passages, merged = self.passages.search(text, seen, limit), list[Ranked]()
        for match in self.matches(text, seen, limit, relied_on):
            claim = match.ranked()
            while passages and not match.exact and _fits_better(passages[0], claim, text, self.passages.scales):
                merged.append(passages.pop(0))
            ceiling = merged[-1].score if merged else float("inf")
            merged.append(replace(claim, score=min(ceiling, max([claim.score, *(one.score for one in passages[:1])]))))
        return [*merged, *passages][:limit]

    def matches(self, text: str, seen: Filter, limit: int, relied_on: bool) -> list[Match]:
        language = query_language(text[:LONGEST_QUERY], self.index, seen)
        found = [match for search in self._claims for match in search.matches(text, seen, limit, relied_on, language)]
        return sorted(found, key=lambda match: -match.score)[:limit] if len(self._claims) > 1 else found

    def has_claims(self) -> bool:
        return any(state.index.has_other_than() for state in self.states)

    def has_term(self, term: str, seen: Filter) -> bool:
        return self.index.has_term(term, seen) or any(state.index.frequency(term, 1) for state in self.states)

    def rivals(self, claim: Claim) -> list[Claim]:
        rivals = []
        for state in self.states:
            for dispute in state.statuses.disputes_of_any(state.histories.named([claim.id])):
                rivals += [state.claim(side) for side in dispute.sides if side.id != claim.id]
        return rivals

    def ended_claims_from(self, passage: Passage, start: int, end: int) -> list[Claim]:
        """The claims that were drawn from these words, if none of them is in force any longer."""
        state = self.states[0]
        message = passage.locator if passage.source.kind == "conversation" else None
        histories = drawn_from(state, passage.source.id, message, start, end)
        return [state.claim(history) for history in histories] if all(map(state.statuses.ended, histories)) else []


def text_first(found: list[Ranked]) -> list[Ranked]:
    """Front matter is short and repeats the title, so it ranks high. It changes places with its document's next hit."""
    ordered, leading = list(found), dict[str, int]()
    for n, one in ((n, one) for n, one in enumerate(found) if not one.claim):
        if one.passage.heading == "Front matter":
            leading.setdefault(one.passage.source.id, n)
        elif (m := leading.pop(one.passage.source.id, None)) is not None:
            ordered[m], ordered[n] = replace(one, score=found[m].score), replace(found[m], score=one.score)
    return ordered


def drawn_from(state: ClaimState, source: str, message: str | None, start: int, end: int) -> list[ClaimHistory]:
    """The claims that cite this span of a source. A claim that was shared is given as its copy."""
    cited = (citation for citation in state.citations_of([source]) if citation.body)
    here = (
        one for one in cited if one.body.start < end and start < one.body.end and message in (None, one.body.locator)
    )
    # A claim that was only filed anew says nothing against its source.
    histories = [one for one in state.histories.owning(here) if not one.is_filed or was_corrected(state, one)]
    copies = state.histories.named(id for history in histories for id in history.shared_copies)
    return [history for history in histories if not history.shared_copies] + copies


def was_corrected(state: ClaimState, history: ClaimHistory) -> bool:
    """Whether a claim was superseded by anything but a later filing."""
    return any(not later.is_filed for later in state.histories.named(state.statuses.successors(history)))


def _fits_better(passage: Ranked, claim: Ranked, text: str, scales: Scales) -> bool:
    if passage.logit is not None and claim.logit is not None:
        return passage.logit > claim.logit + _CLAIMED / scales.logit_unit
    ours, theirs = (_shared_words(text[:LONGEST_QUERY], one.passage) for one in (passage, claim))
    return ours > theirs or (passage.logit is not None and ours == theirs)


def _shared_words(query: str, passage: Passage) -> int:
    if passage.language == ENGLISH:
        return len(set(map(stem, query_terms(query))).intersection(map(stem, terms(passage.text))))
    return len(set(stems(query, passage.language)).intersection(stems(passage.text, passage.language)))
