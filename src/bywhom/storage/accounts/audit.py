"""The audit log: who asked the server for what."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from bywhom.base.clock import now
from bywhom.base.records.team import AuditEntry, Caller
from bywhom.storage.accounts.database import Database

_RETENTION_DAYS = 400
_COLUMNS = "time, person, agent, token, address, action, status, subject"


class Audit:
    def __init__(self, database: Database) -> None:
        self._database = database

    def note(self, caller: Caller | None, address: str, action: str, status: int, subject: str = "") -> None:
        who = (caller.person, caller.agent, caller.token) if caller else (None, None, None)
        self._insert((now(), *who, address, action, status, subject[:500]))

    def latest(self, person: str | None, limit: int, offset: int) -> list[AuditEntry]:
        """The entries of one person, or of everyone, newest first."""
        sql = f"""SELECT {_COLUMNS} FROM audit WHERE person = ?1 OR ?1 IS NULL
            ORDER BY time DESC, number DESC LIMIT ?2 OFFSET ?3"""
        return [AuditEntry(*row) for row in self._database.rows(sql, [person, limit, offset])]

    def copy_to(self, other: "Audit") -> None:
        for row in self._database.rows(f"SELECT {_COLUMNS} FROM audit ORDER BY number"):
            other._insert(row)

    def _insert(self, row: Sequence[object]) -> None:
        with self._database.transaction(flushed=False):
            self._database.rows(f"INSERT INTO audit ({_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row)

    def prune(self) -> None:
        with self._database.transaction():
            self._database.rows("DELETE FROM audit WHERE time < ?", [days_ago(_RETENTION_DAYS)])


def days_ago(days: float) -> str:
    return (datetime.now(UTC) - timedelta(days)).isoformat()
