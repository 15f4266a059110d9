"""The index's tables, in a schema of their own that can be dropped and made again."""

import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from typing import Any

from bywhom.index.schema import SCHEMA
from bywhom.index.tables import Having, Tables
from bywhom.ledger import new_id
from bywhom.postgres import catalog, dialect, words
from bywhom.postgres.link import Busy, Link

_STATEMENTS = (*map(dialect.table, SCHEMA), *words.SCHEMA, *dialect.FUNCTIONS)
VERSION = f"{zlib.crc32(repr((_STATEMENTS, words.VERSION)).encode()):08x}"
LOCK = "index"

_FIRST_ROWS, _GROWTH = 256, 8
# Well under the second after which PostgreSQL would end a reader to break a deadlock.
_BRIEFLY, _MOST_TRIES = "200ms", 600


class PostgresTables(Tables):
    def __init__(self, link: Link) -> None:
        self._link = link

    def rows(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]:
        return self._link.rows(sql, parameters)

    def stream(self, sql: str, parameters: Sequence[Any] = ()) -> Iterator[Any]:
        """It asks again for more, since a cursor would hold a transaction open for as long as its reader liked."""
        most, given = _FIRST_ROWS, set[Any]()
        while True:
            rows = self.rows(f"{sql} LIMIT {most}", parameters)
            yield from (row for row in rows if row not in given)
            if len(rows) < most:
                return
            given.update(rows)
            most *= _GROWTH

    def run(self, sql: str, parameters: Sequence[Any] = ()) -> int:
        return self._link.run(sql, parameters)

    def number(self, table: str, *row: Any) -> int:
        """A sequence would leave a gap for each rehearsal."""
        following = f"(SELECT coalesce(max(number), 0) + 1 FROM {table})"
        values = [one.decode() if isinstance(one, bytes) else one for one in row]
        return int(self.value(f"INSERT INTO {table} VALUES ({following}{', ?' * len(row)}) RETURNING number", values))

    def add_words(self, table: str, number: int, first: Sequence[str], second: Sequence[str]) -> None:
        self.run(*words.adding(table, number, first, second))

    def hits(self, table: str, having: Having, terms: Sequence[str], scored: bool = False) -> tuple[str, list[Any]]:
        return words.hits(table, having, terms, scored)

    def transaction(self) -> AbstractContextManager[object]:
        return self._link.transaction(LOCK, flushed=False)

    def rehearsal(self) -> AbstractContextManager[object]:
        return self._link.transaction(LOCK, kept=False)

    def clear(self) -> None:
        link, schema = self._link, self._link.address.index_schema
        giving_way(link, lambda: link.run(f"DROP SCHEMA IF EXISTS {schema} CASCADE"))
        link.run(f"CREATE SCHEMA {schema}; COMMENT ON SCHEMA {schema} IS '{VERSION}'")
        catalog.make(link, schema, _STATEMENTS)
        self.keep("notes", "identity", new_id())

    def compact(self) -> None:
        """A table's files go with it."""

    def survives(self, error: Exception) -> bool:
        return False


def giving_way(link: Link, act: Callable[[], object]) -> None:
    """Within a transaction, does what locks many tables. If readers are in the way, it lets go and tries again."""
    link.run(f"SET LOCAL lock_timeout = '{_BRIEFLY}'")
    for _ in range(_MOST_TRIES):
        with suppress(Busy), link.savepoint():
            act()
            break
    else:
        act()
    link.run("SET LOCAL lock_timeout = DEFAULT")
