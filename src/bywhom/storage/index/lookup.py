"""The part of the index that claims need. A hook loads no more than this."""

import json
from collections.abc import Iterable
from typing import Any

from bywhom.base.records import Source
from bywhom.storage.index.claims import ClaimIndex
from bywhom.storage.index.tables import Tables
from bywhom.storage.sql import listed

Audiences = tuple[str, ...] | None

SOURCE = "s.id, s.title, s.origin, s.date, s.kind, s.author, s.status, s.audience, s.added, s.added_by, s.current"
SOURCE += ", s.fields"


class Lookup:
    def __init__(self, tables: Tables) -> None:
        self.database = self._db = tables

    def claims(self, audiences: Audiences) -> ClaimIndex:
        return ClaimIndex(self._db, audiences)

    def languages(self, audiences: Audiences) -> list[str]:
        return self.claims(audiences).languages()

    def with_id(self, prefix: str, audiences: Audiences) -> list[Source]:
        where, values = visible(audiences)
        return self._sources(f"s.id >= ? AND s.id < ? AND {where} ORDER BY s.id", [prefix, prefix + "~", *values])

    def successors(self, ids: Iterable[str], audience: str) -> list[str]:
        """The versions and removals that replace these sources."""
        later = "SELECT successor FROM replaced WHERE audience = ? AND id $IN_LIST ORDER BY recorded, successor"
        return [successor for (successor,) in self._db.rows(later, (audience, listed(ids)))]

    def _sources(self, where: str, values: list[Any]) -> list[Source]:
        return [source_of(row) for row in self._db.rows(f"SELECT {SOURCE} FROM sources s WHERE {where}", values)]


def source_of(row: Any) -> Source:
    *described, current, fields = row
    return Source(*described, current=bool(current), fields=json.loads(fields))  # type: ignore[misc]


def visible(audiences: Audiences) -> tuple[str, list[Any]]:
    return ("TRUE", []) if audiences is None else ("$NOINDEX s.audience $IN_LIST", [listed(audiences)])
