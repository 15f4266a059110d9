"""Finds a record by its id, or by the start of its id."""

from collections.abc import Sequence
from typing import TypeVar

from bywhom.base.errors import Hint, InvalidInput, NotFound
from bywhom.core.state.claim_state import ClaimState
from bywhom.core.state.histories import ClaimHistory

_T = TypeVar("_T")


def prefix_of(id: object) -> str:
    if not isinstance(id, str) or not id.strip():
        raise InvalidInput("an id must be a string that is not empty")
    return id.strip().lower().encode(errors="replace").decode()


def exactly_one(found: Sequence[tuple[str, _T]], id: str, what: str, listing: str) -> _T:
    """The only record in `found`, which holds those whose ids begin with `id`."""
    if not found:
        raise NotFound(f"no {what} has the id {id!r}", Hint(listing, "{} shows them"))
    if len(found) > 1:
        some = ", ".join(one[: len(id) + 6] for one, _ in found[:4])
        raise InvalidInput(f"{len(found)} ids begin with {id!r}, such as {some}; give more of it")
    return found[0][1]


def claim_named(state: ClaimState, id: str) -> ClaimHistory:
    found = state.histories.of(state.index.with_prefix(prefix_of(id)))
    return exactly_one([(history.id, history) for history in found], id, "claim", "list claims")
