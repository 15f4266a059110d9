"""Entities that may be one, for a person to merge or keep apart."""

from collections.abc import Iterator
from itertools import combinations

from bywhom.base.records import Citation
from bywhom.base.records.browsing import Twins
from bywhom.core.claims.aliases import citation_at, equations_in, sources_equating, was_undone
from bywhom.core.claims.entities import distinction
from bywhom.core.state import ClaimState, EntityGroup
from bywhom.core.store.store import Store

_CUES = "known called named renamed aka formerly alias codenamed stands same short".split()
_MOST = 50


def find_duplicates(store: Store, state: ClaimState) -> list[Twins]:
    """Pairs of entities that may be one. Pairs that a source equates come first."""
    found: dict[frozenset[EntityGroup], Twins] = {}
    for one, other, citation in (*_equated(store, state), *_alike(state)):
        if len(found) < _MOST and (pair := frozenset((one, other))) not in found and _may_be_one(state, one, other):
            found[pair] = Twins([one.label, other.label], citation)
    return list(found.values())


def _may_be_one(state: ClaimState, one: EntityGroup, other: EntityGroup) -> bool:
    kinds = {one.name[0], other.name[0]} - {""}
    if one is other or len(kinds) > 1 or not (state.naming.is_live(one) and state.naming.is_live(other)):
        return False
    told_apart = any(
        not state.statuses.ended(history) for history in state.histories.with_statement(distinction(one, other))
    )
    return not told_apart and not any(was_undone(state, group.name[1]) for group in (one, other))


def _equated(store: Store, state: ClaimState) -> Iterator[tuple[EntityGroup, EntityGroup, Citation | None]]:
    for text in sources_equating(store, _CUES):
        for left, right, message, span in equations_in(text):
            ours, theirs = state.naming.called(*left), state.naming.called(*right)
            if ours and theirs and (citation := citation_at(text, message, span)):
                yield ours[0], theirs[0], citation


def _alike(state: ClaimState) -> Iterator[tuple[EntityGroup, EntityGroup, Citation | None]]:
    for names in state.lists.names_alike():
        for one, other in combinations(state.naming.called(*names[:5]), 2):
            yield one, other, None
