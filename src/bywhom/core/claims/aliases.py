"""Finds the sentences that say that two names are of one thing."""

from collections.abc import Iterator

from bywhom.base.records import Alias, Citation, Filter
from bywhom.base.records.claims import SUPPORTED
from bywhom.base.text.markup import plain
from bywhom.base.text.sentences import pieces
from bywhom.base.text.terms import fold, terms
from bywhom.core.claims.evidence import EvidenceText, own_words, stored_text
from bywhom.core.state import ClaimState, EntityGroup
from bywhom.core.store.store import Store
from bywhom.nlp.english.equations import equations

_MOST_PASSAGES = 200


def equations_in(text: EvidenceText) -> Iterator[tuple[list[str], list[str], int | None, tuple[int, int]]]:
    """The two sides of each equation in a source, with its message and span."""
    for message, whole in text.wholes:
        for piece in pieces(whole):
            for left, right in equations(plain(whole[piece.start : piece.end])) if piece.kind != "code" else ():
                yield left, right, message, (piece.start, piece.end)


def proposed_aliases(store: Store, state: ClaimState, group: EntityGroup) -> list[Alias]:
    """Other names that the sources give an entity, except those that somebody has already taken from it."""
    found: dict[str, Alias] = {}
    for text in sources_with_aliases(store, group):
        for left, right, message, span in equations_in(text):
            for ours, theirs in ((left, right), (right, left)):
                if theirs and group.folded & set(map(fold, ours)) and not group.folded & set(map(fold, theirs)):
                    name = next((one for one in theirs if state.naming.called(one)), theirs[0])
                    if (citation := citation_at(text, message, span)) and not was_undone(state, name):
                        found.setdefault(fold(name), Alias(name, citation))
    return list(found.values())


def citation_at(text: EvidenceText, message: int | None, span: tuple[int, int]) -> Citation | None:
    """A citation of the span, or None if its context takes it back."""
    verdict, evidence = own_words(text, message, span)
    if verdict.label != SUPPORTED:
        return None
    cited = evidence.citation
    return Citation(text.source, cited.locator, cited.quote, cited.start, cited.end, cited.speaker, cited.date)


def was_undone(state: ClaimState, name: str) -> bool:
    return any(history.is_retracted for history in state.histories.of(state.index.in_slot([fold(name)], "=")))


def sources_with_aliases(store: Store, group: EntityGroup) -> Iterator[EvidenceText]:
    return sources_equating(store, [terms(name)[-1] for name in sorted(group.folded) if terms(name)])


def sources_equating(store: Store, words: list[str]) -> Iterator[EvidenceText]:
    """Sources that equate two names in a passage with any of these words."""
    seen = Filter(store.audiences)
    places = store.index.matching(words, seen, _MOST_PASSAGES)
    passages = store.index.passages([place.number for place, _ in places], seen)
    equating = (passage for passage in passages if any(any(equations(s)) for s in plain(passage.text).split(". ")))
    for source in dict.fromkeys(passage.source for passage in equating):
        yield stored_text(store, source)
