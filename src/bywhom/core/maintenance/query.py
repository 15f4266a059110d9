"""Read-only SQL. The views that a query names are copied, as this reader sees them, into a database of its own."""

import re
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import cached_property
from typing import Any

from bywhom.base.errors import InvalidInput
from bywhom.base.records import Claim, Entity
from bywhom.base.records.reports import Table
from bywhom.core.search.listing import every_claim
from bywhom.core.state.entities import every_entity
from bywhom.core.state.naming import label
from bywhom.core.state.tasks import tasks
from bywhom.core.store.store import Store

VIEWS = {
    "claims": (
        "id statement kind standing status author agent date recorded audience relied_on reason expires review_by"
    ),
    "citations": "claim source locator quote speaker date warning",
    "mentions": "claim entity",
    "paths": "claim path",
    "supersessions": "claim superseded_by",
    "entities": "entity name kind description claims",
    "aliases": "entity alias",
    "properties": "entity name value claim",
    "links": "entity relation target claim",
    "conflicts": "id first second reason",
    "sources": "id title origin date kind author status audience added added_by current",
    "messages": "source id speaker date text",
    "tasks": "id title state version assignee due notes author updated updated_by audience",
}
_SECONDS, _LONGEST_VALUE = 10, 10_000_000
_READING = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE)


def query(store: Store, sql: str, limit: int) -> Table:
    if not re.search(r"\w", sql):
        raise InvalidInput("the query is empty; try: SELECT statement FROM claims")
    views = _Views(store)
    with closing(sqlite3.connect(":memory:", cached_statements=0)) as database:
        for name, columns in VIEWS.items():
            database.execute(f"CREATE TABLE {name} ({', '.join(columns.split())})")
            if re.search(rf"\b{name}\b", sql, re.IGNORECASE):
                placeholders = ", ".join("?" for _ in columns.split())
                database.executemany(f"INSERT INTO {name} VALUES ({placeholders})", views.rows(name))
        deadline = time.monotonic() + _SECONDS
        database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _LONGEST_VALUE)
        database.set_authorizer(lambda action, *_: sqlite3.SQLITE_OK if action in _READING else sqlite3.SQLITE_DENY)
        database.set_progress_handler(lambda: time.monotonic() > deadline, 1000)
        try:
            cursor = database.execute(sql)
            rows = cursor.fetchmany(min(limit + 1, 2**31 - 1))
        except (sqlite3.Error, MemoryError) as error:
            raise InvalidInput(_explained(str(error))) from None
        shown = [[value.hex() if isinstance(value, bytes) else value for value in row] for row in rows[:limit]]
        return Table([column[0] for column in cursor.description or ()], shown, len(rows) > limit)


def _explained(error: str) -> str:
    if "authoriz" in error:
        return "a query may only read; write one SELECT"
    if "interrupted" in error:
        return f"the query took over {_SECONDS} seconds; narrow it"
    return f"the query failed: {error.rstrip('.')}; `bywhom query` lists the views and their columns"


def describe_views() -> Table:
    return Table(["view", "columns"], [[name, ", ".join(columns.split())] for name, columns in VIEWS.items()], False)


class _Views:
    def __init__(self, store: Store) -> None:
        self._store, self._state = store, store.state()

    def rows(self, name: str) -> Iterable[tuple[Any, ...]]:
        state, index, audiences = self._state, self._store.index, self._store.audiences

        def fields(records: Iterable[object]) -> Iterator[tuple[Any, ...]]:
            return (tuple(getattr(record, column) for column in VIEWS[name].split()) for record in records)

        views: dict[str, Callable[[], Iterable[tuple[Any, ...]]]] = {
            "claims": lambda: fields(self._claims()),
            "citations": lambda: (
                (claim.id, c.source and c.source.id, c.locator, c.quote, c.speaker, c.date, c.warning)
                for claim in self._claims()
                for c in claim.citations
            ),
            "mentions": lambda: ((claim.id, one) for claim in self._claims() for one in claim.about),
            "paths": lambda: ((claim.id, one) for claim in self._claims() for one in claim.paths),
            "supersessions": lambda: ((claim.id, one) for claim in self._claims() for one in claim.superseded_by),
            "entities": lambda: ((_label(e), e.name, e.kind, e.description, e.claims) for e in self._entities),
            "aliases": lambda: ((_label(e), alias) for e in self._entities for alias in e.aliases),
            "properties": lambda: ((c.entity, c.name, c.value, c.claim) for e in self._entities for c in e.properties),
            "links": lambda: ((c.entity, c.name, c.value, c.claim) for e in self._entities for c in e.links),
            "conflicts": lambda: ((d.id, d.sides[0].id, d.sides[1].id, d.reason) for d in state.disputes()),
            "sources": lambda: fields(index.every_version(audiences)),
            "messages": lambda: (
                (source.id, m.id, m.speaker, m.date or source.date, m.text)
                for source in index.every_version(audiences)
                for m in (index.messages(source) if source.current else ())
            ),
            "tasks": lambda: fields(tasks(state.index)),
        }
        return views[name]()

    def _claims(self) -> Iterator[Claim]:
        return every_claim(self._store.index, self._store.audiences, self._store.tree)

    @cached_property
    def _entities(self) -> list[Entity]:
        return list(every_entity(self._store.state, None))


def _label(one: Entity) -> str:
    return label((one.kind or "", one.name))
