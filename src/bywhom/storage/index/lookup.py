"""The part of the index that claims need. A hook loads no more than this."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from bywhom.base.records import Source
from bywhom.storage.folder.tables import Damaged, SqliteTables
from bywhom.storage.index.claims import ClaimIndex
from bywhom.storage.index.schema import SCHEMA
from bywhom.storage.index.tables import LISTED, WEIGHTS, Tables, listed

Audiences = tuple[str, ...] | None

SOURCE = "s.id, s.title, s.origin, s.date, s.kind, s.author, s.status, s.audience, s.added, s.added_by, s.current"
SOURCE += ", s.fields"


def index_file(root: Path) -> SqliteTables:
    words = "USING fts5 (first, second, content = '', tokenize = \"porter ascii tokenchars '_+#'\")"
    own = (
        "INSERT INTO notes VALUES ('identity', hex(randomblob(8)))",
        *(f"CREATE VIRTUAL TABLE {table} {words}" for table in WEIGHTS),
    )
    return SqliteTables(root / "cache" / "index.sqlite", (*SCHEMA, *own))


class Lookup:
    def __init__(self, tables: Tables) -> None:
        self.database = self._db = tables

    @staticmethod
    def open_to_read(root: Path) -> "Lookup":
        """For a reader that may not wait or write. It raises `sqlite3.Error` unless the index can be trusted."""
        (database := index_file(root)).open_to_read()
        if database.value("SELECT 1 FROM notes WHERE name IN ('partial', 'tainted')"):
            raise Damaged("it is being made again")
        return Lookup(database)

    def claims(self, audiences: Audiences) -> ClaimIndex:
        return ClaimIndex(self._db, audiences)

    def with_id(self, prefix: str, audiences: Audiences) -> list[Source]:
        where, values = visible(audiences)
        return self._sources(f"s.id >= ? AND s.id < ? AND {where} ORDER BY s.id", [prefix, prefix + "~", *values])

    def successors(self, ids: Iterable[str], audience: str) -> list[str]:
        """The versions and removals that replace these sources."""
        later = f"SELECT successor FROM replaced WHERE audience = ? AND id IN {LISTED} ORDER BY recorded, successor"
        return [successor for (successor,) in self._db.rows(later, (audience, listed(ids)))]

    def _sources(self, where: str, values: list[Any]) -> list[Source]:
        return [source_of(row) for row in self._db.rows(f"SELECT {SOURCE} FROM sources s WHERE {where}", values)]


def source_of(row: Any) -> Source:
    *described, current, fields = row
    return Source(*described, current=bool(current), fields=json.loads(fields))  # type: ignore[misc]


def visible(audiences: Audiences) -> tuple[str, list[Any]]:
    return ("TRUE", []) if audiences is None else (f"+s.audience IN {LISTED}", [listed(audiences)])
