"""Lists every claim that passes some tests, a page at a time."""

import heapq
from collections.abc import Iterator
from itertools import chain, islice, repeat
from pathlib import Path

from bywhom.base.clock import now
from bywhom.base.errors import InvalidInput
from bywhom.base.records import Claim, Filter
from bywhom.base.records.claims import (
    CLAIM_KINDS,
    DISPUTED,
    EXPIRED,
    IN_FORCE,
    RETRACTED,
    STALE,
    STATUS_FILTERS,
    SUPERSEDED,
    UNCONFIRMED,
)
from bywhom.core.search.browse import is_named
from bywhom.core.search.scope import governing
from bywhom.core.state import ClaimHistory, ClaimState, Weight
from bywhom.core.state.entities import claims_about
from bywhom.storage.index import Entry, Index

_COMMON = 2000


def every_claim(index: Index, audiences: tuple[str, ...] | None, tree: Path | None) -> Iterator[Claim]:
    """In any status. Each page has a reading of its own, so that memory does not grow with the store."""
    for page in index.claims(audiences).latest():
        book = ClaimState(index, audiences, None, tree)
        yield from (book.claim(life) for life in book.lives.of(page) if book.statuses.together(life)[0] is life)


def claims(
    books: list[ClaimState],
    seen: Filter,
    status: str | None,
    about: str | None,
    path: str | None,
    start: int,
    stop: int | None,
) -> list[Claim]:
    """The latest to take effect first. With no status, those in force."""
    if status not in (None, *STATUS_FILTERS):
        raise InvalidInput(f"there is no status named {status!r}; use one of {', '.join(STATUS_FILTERS)}")
    each = [zip(_listed(book, seen, status, about, path), repeat(book)) for book in books]
    merged = heapq.merge(*each, key=lambda one: one[0].date or "", reverse=True)
    return [book.claim(life) for life, book in islice(merged, start, stop)]


def doubted(book: ClaimState, start: int, stop: int | None) -> list[Claim]:
    """Those in force that are stale or unconfirmed, or that rest on an agent's word alone. The latest first."""
    lives = (life for page in _maybe_stale(book, "unchecked") for life in book.in_force(page))
    claims = ((life, book.claim(life)) for life in _once(lives) if not book.is_waiting(life))
    found = (
        claim
        for life, claim in claims
        if claim.status == STALE or claim.standing == UNCONFIRMED or book.statuses.latest(life).weight < Weight.FIRM
    )
    return list(islice(found, start, stop))


def _listed(
    book: ClaimState, seen: Filter, status: str | None, about: str | None, path: str | None
) -> Iterator[ClaimHistory]:
    from bywhom.core.search.claims import passes

    if about or path:
        group = book.naming.find(about) if about else None
        sets = [set(claims_about(book, group) if group else ())] if about else []
        sets += [set(chain.from_iterable(governing(book, path)))] if path else []
        lives = iter(
            sorted(set.intersection(*sets), key=lambda life: (life.date or "", life.entry.order), reverse=True)
        )
    else:
        lives = chain.from_iterable(map(book.lives.of, _candidates(book, seen, status)))
    shown: set[ClaimHistory] = set()
    for life in (life for life in lives if passes(book, life, seen)):
        if (first := book.statuses.together(life)[0]) not in shown:
            shown.add(first)
            end = book.statuses.ended(life)
            if status in ("all", end) or (not end and status in IN_FORCE and book.claim(first).status == status):
                yield first


def _candidates(book: ClaimState, seen: Filter, status: str | None) -> Iterator[list[Entry]]:
    """A rare status is found by its signs, and a common one among all the claims."""
    lists, today = book.lists, book.as_of or now()
    if status == DISPUTED:
        return lists.with_signs((), today, [side.id for dispute in book.disputes() for side in dispute.sides])
    if status == STALE:
        return _maybe_stale(book)
    if status in (RETRACTED, EXPIRED):
        return lists.with_signs(["withdrawn" if status == RETRACTED else "expires"], today)
    if status == SUPERSEDED and (ids := lists.in_slots(_COMMON)) is not None:
        return lists.with_signs(["replaced"], today, ids)
    authors = [name for name in lists.authors() if is_named(name, seen.speaker)] if seen.speaker else None
    return lists.ordered(seen.kind if seen.kind in CLAIM_KINDS else None, authors, seen.since, seen.until)


def _maybe_stale(book: ClaimState, *signs: str) -> Iterator[list[Entry]]:
    cited = [id for mark in book.index.citing_replaced() for id in mark.named("claim")]
    return book.lists.with_signs(
        ["unconfirmed", "review", *["code"] * book.has_tree, *signs], book.as_of or now(), cited
    )


def _once(lives: Iterator[ClaimHistory]) -> Iterator[ClaimHistory]:
    met: set[ClaimHistory] = set()
    for life in (life for life in lives if life not in met):
        met.add(life)
        yield life
