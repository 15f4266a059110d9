"""The server's records of one kind, each under a key."""

from typing import Generic, TypeVar

import msgspec

from bywhom.base.errors import Hint, NotFound
from bywhom.base.text.strings import checked_text
from bywhom.base.text.terms import fold
from bywhom.storage.accounts.database import Database

_T = TypeVar("_T")


class RecordTable(Generic[_T]):
    """Keys are compared without regard to case."""

    def __init__(self, database: Database, kind: str, shape: type[_T]) -> None:
        self._database, self._kind, self._decoder = database, kind, msgspec.json.Decoder(shape)

    def all(self) -> list[_T]:
        rows = self._database.rows("SELECT value FROM records WHERE kind = ? ORDER BY key", [self._kind])
        return [self._decoder.decode(value) for (value,) in rows]

    def get(self, key: str) -> _T | None:
        rows = self._database.rows("SELECT value FROM records WHERE kind = ? AND key = ?", self._primary_key(key))
        return self._decoder.decode(rows[0][0]) if rows else None

    def require(self, key: str) -> _T:
        if (found := self.get(key)) is None:
            raise NotFound(f"there is no {self._kind} named {key!r}", Hint("admin", "{} lists them", self._kind))
        return found

    def put(self, key: str, record: _T) -> _T:
        upsert = "INSERT INTO records VALUES (?, ?, ?) ON CONFLICT (kind, key) DO UPDATE SET value = excluded.value"
        with self._database.transaction():
            self._database.rows(upsert, [*self._primary_key(key), msgspec.json.encode(record).decode()])
        return record

    def remove(self, key: str) -> _T:
        with self._database.transaction():
            found = self.require(key)
            self._database.rows("DELETE FROM records WHERE kind = ? AND key = ?", self._primary_key(key))
        return found

    def _primary_key(self, key: str) -> list[str]:
        return [self._kind, fold(checked_text(key, "a name"))]
