"""Lists every claim that passes some tests, a page at a time."""

import heapq
from collections.abc import Iterator
from itertools import chain, islice, repeat
from pathlib import Path

from bywhom.errors import InvalidInput
from bywhom.index import Index
from bywhom.recall.scope import governing
from bywhom.records import Claim, Filter
from bywhom.records.claims import CLAIM_KINDS, ENDED, IN_FORCE
from bywhom.state import Book, Life
from bywhom.state.entities import claims_about

STATUSES = (*IN_FORCE, *ENDED, "all")


def every_claim(index: Index, audiences: tuple[str, ...] | None, tree: Path | None) -> Iterator[Claim]:
    """In any status. Each page has a reading of its own, so that memory does not grow with the store."""
    for page in index.claims(audiences).latest():
        book = Book(index, audiences, None, tree)
        yield from (book.claim(life) for life in book.lives.of(page) if book.statuses.together(life)[0] is life)


def claims(
    books: list[Book],
    seen: Filter,
    status: str | None,
    about: str | None,
    path: str | None,
    start: int,
    stop: int | None,
) -> list[Claim]:
    """The latest to take effect first. With no status, those in force."""
    if status not in (None, *STATUSES):
        raise InvalidInput(f"there is no status named {status!r}; use one of {', '.join(STATUSES)}")
    each = [zip(_listed(book, seen, status, about, path), repeat(book)) for book in books]
    merged = heapq.merge(*each, key=lambda one: one[0].date or "", reverse=True)
    return [book.claim(life) for life, book in islice(merged, start, stop)]


def _listed(book: Book, seen: Filter, status: str | None, about: str | None, path: str | None) -> Iterator[Life]:
    from bywhom.recall.claim_search import passes

    lives = chain.from_iterable(map(book.lives.of, book.index.latest(seen.kind if seen.kind in CLAIM_KINDS else None)))
    if about or path:
        group = book.naming.find(about) if about else None
        sets = [set(claims_about(book, group) if group else ())] if about else []
        sets += [set(chain.from_iterable(governing(book, path)))] if path else []
        ordered = sorted(set.intersection(*sets), key=lambda life: (life.date or "", life.entry.order), reverse=True)
        lives = chain(ordered)
    shown: set[Life] = set()
    for life in lives:
        if (first := book.statuses.together(life)[0]) not in shown and passes(book, life, seen):
            shown.add(first)
            end = book.statuses.ended(life)
            if status in ("all", end) or (not end and status in IN_FORCE and book.claim(first).status == status):
                yield first
