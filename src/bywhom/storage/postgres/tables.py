"""The index's tables, in a schema of their own that can be dropped and made again."""

import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import Any

from bywhom.storage.index.schema import SCHEMA
from bywhom.storage.index.tables import Having, Tables
from bywhom.storage.ledger import new_id
from bywhom.storage.postgres import catalog, dialect, full_text
from bywhom.storage.postgres.connection import Connection, LockTimeout

_STATEMENTS = (*SCHEMA, *full_text.SCHEMA, *dialect.FUNCTIONS)
VERSION = f"{zlib.crc32(repr((_STATEMENTS, dialect.POSTGRES, full_text.VERSION)).encode()):08x}"
LOCK = "index"

_FIRST_ROWS, _GROWTH = 256, 8
# Well under the second after which PostgreSQL would end a reader to break a deadlock.
_BRIEFLY, _MOST_TRIES = "200ms", 600


class PostgresTables(Tables):
    """Rows to be added are held back until their table is next named, so that most go many to a round trip."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._held: dict[str, list[Sequence[Any]]] = {}
        self._last: dict[str, Sequence[int]] = {}
        """The leading numbers of each table's last row. They hold until the transaction ends."""

    def rows(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]:
        self._send(sql)
        return self._connection.rows(sql, parameters)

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
        self._send(sql)
        return self._connection.run(sql, parameters)

    def insert(self, table: str, *row: Any) -> None:
        self._held.setdefault(table, []).append(row)

    def insert_numbered(self, table: str, *row: Any) -> int:
        """A sequence would leave a gap for each rehearsal."""
        self._last[table] = [number := self._last_of(table, "number")[0] + 1]
        self.insert(table, number, *row)
        return number

    def add_words(self, table: str, number: int, first: Sequence[str], second: Sequence[str]) -> None:
        (rows, sizes), size = self._last_of(table, "rows", "sizes"), len(first) + len(second)
        self._last[table] = totals = rows + 1, sizes + size
        self.insert(table, number, size, *totals, full_text.lexemes_of(table, first, second))

    def hits(self, table: str, having: Having, terms: Sequence[str], scored: bool = False) -> tuple[str, list[Any]]:
        return full_text.hits(table, having, terms, scored)

    def transaction(self) -> AbstractContextManager[object]:
        return self._writing(kept=True)

    def rolled_back(self) -> AbstractContextManager[object]:
        return self._writing(kept=False)

    def clear(self) -> None:
        self._held, self._last = {}, {}
        connection, schema = self._connection, self._connection.address.index_schema
        retry_on_lock(connection, lambda: connection.run(f"DROP SCHEMA IF EXISTS {schema} CASCADE"))
        connection.run(f"CREATE SCHEMA {schema}; COMMENT ON SCHEMA {schema} IS '{VERSION}'")
        catalog.make(connection, schema, _STATEMENTS)
        self.insert("notes", "identity", new_id())

    def compact(self) -> None:
        """A table's files go with it."""

    def recover_from(self, error: Exception) -> bool:
        return False

    @contextmanager
    def _writing(self, kept: bool) -> Iterator[None]:
        with self._connection.transaction(LOCK, flushed=False, kept=kept):
            try:
                yield
                self._send(" ".join(self._held))
            finally:
                self._held, self._last = {}, {}

    def _last_of(self, table: str, *columns: str) -> Sequence[int]:
        last = f"SELECT {', '.join(columns)} FROM {table} ORDER BY number DESC LIMIT 1"
        return self._last.get(table) or next(iter(self.rows(last)), [0] * len(columns))

    def _send(self, sql: str) -> None:
        for table in [table for table in self._held if table in sql]:
            added = f"INSERT INTO {table} SELECT * FROM unnest(?::text::{table}[]) ON CONFLICT DO NOTHING"
            self._connection.run(added, [dialect.records(self._held.pop(table))])


def retry_on_lock(connection: Connection, act: Callable[[], object]) -> None:
    """Within a transaction, does what locks many tables. If readers are in the way, it lets go and tries again."""
    connection.run(f"SET LOCAL lock_timeout = '{_BRIEFLY}'")
    for _ in range(_MOST_TRIES):
        with suppress(LockTimeout), connection.savepoint():
            act()
            break
    else:
        act()
    connection.run("SET LOCAL lock_timeout = DEFAULT")
