"""Who asked a server for what."""

from datetime import UTC, datetime, timedelta

from bywhom.ledger.events import now
from bywhom.records.team import Caller, Request
from bywhom.team.database import Database

_KEPT_DAYS = 400


class Audit:
    def __init__(self, database: Database) -> None:
        self._database = database

    def note(self, caller: Caller | None, address: str, action: str, status: int, subject: str = "") -> None:
        who = (caller.person, caller.agent, caller.token) if caller else (None, None, None)
        line = (now(), *who, address, action, status, subject[:500])
        with self._database.transaction(flushed=False):
            self._database.rows("INSERT INTO audit VALUES (?, ?, ?, ?, ?, ?, ?, ?)", line)

    def latest(self, person: str | None, limit: int, offset: int) -> list[Request]:
        """The latest first."""
        found = "SELECT * FROM audit WHERE ?1 IS NULL OR person = ?1 ORDER BY time DESC, rowid DESC LIMIT ?2 OFFSET ?3"
        return [Request(*row) for row in self._database.rows(found, [person, limit, offset])]

    def prune(self) -> None:
        with self._database.transaction():
            self._database.rows("DELETE FROM audit WHERE time < ?", [days_ago(_KEPT_DAYS)])


def days_ago(days: float) -> str:
    return (datetime.now(UTC) - timedelta(days)).isoformat()
