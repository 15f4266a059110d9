"""Work that is on the disk before it is acknowledged. One process at a time does each kind."""

import json
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from bywhom.errors import NotFound
from bywhom.ledger.events import now
from bywhom.records import AddReport
from bywhom.records.team import DONE, FAILED, RUNNING, WAITING, Receipt
from bywhom.team.audit import days_ago
from bywhom.team.database import Database

_OPEN = f"state IN ('{WAITING}', '{RUNNING}')"
_RECEIPT = "SELECT id, kind, state, updated, told FROM jobs"
# Longer than Slack goes on retrying, so that a repeat is still known for one.
_KEPT_DAYS = 7


class Job(NamedTuple):
    id: str
    attempts: int
    """With this one."""
    given: dict[str, Any]


class Queue:
    def __init__(self, database: Database) -> None:
        self._database, self.folder = database, database.folder

    def spool(self, id: str) -> Path:
        """Where a job's file waits. It goes when the job ends."""
        return self.folder / "spool" / id

    def put(self, id: str, kind: str, owner: str, given: Mapping[str, object], again: bool = False) -> None:
        """An id that is known changes nothing, unless it has ended and is wanted `again`."""
        repeat = f"UPDATE SET state = '{WAITING}', attempts = 0, given = excluded.given WHERE NOT {_OPEN}"
        put = f"INSERT INTO jobs VALUES (?, ?, ?, '{WAITING}', 0, ?, ?, ?, '{{}}') ON CONFLICT (id) DO "
        with self._database.transaction():
            values = [id, kind, owner, now(), time.time(), json.dumps(given)]
            self._database.rows(put + (repeat if again else "NOTHING"), values)

    def take(self, kind: str) -> Job | None:
        """The oldest that is due. One that is running was left by a process that died, as the caller has the lock."""
        found = f"SELECT id, attempts + 1, given FROM jobs WHERE kind = ? AND {_OPEN} AND due <= ? ORDER BY due LIMIT 1"
        for id, attempts, given in self._database.rows(found, [kind, time.time()]):
            self._change(id, False, state=RUNNING, attempts=attempts)
            return Job(id, attempts, json.loads(given))
        return None

    def tell(self, id: str, step: str, done: int, total: int) -> None:
        self._change(id, False, told=json.dumps({"step": step, "done": done, "total": total}))

    def put_off(self, job: Job, seconds: float, error: str | None, counted: bool = False) -> None:
        told, attempts = json.dumps({"error": error}), job.attempts - (not counted)
        self._change(job.id, False, state=WAITING, due=time.time() + seconds, attempts=attempts, told=told)

    def end(self, id: str, report: object = None, error: str | None = None) -> None:
        told = msgspec.json.encode({"report": report, "error": error}).decode()
        self._change(id, True, state=FAILED if error else DONE, given=None, told=told)
        self.spool(id).unlink(missing_ok=True)

    def receipt(self, id: str, owner: str) -> Receipt:
        if not (rows := self._database.rows(f"{_RECEIPT} WHERE id = ? AND owner = ?", [id, owner])):
            raise NotFound(f"you have no receipt {id!r}; each is kept for {_KEPT_DAYS} days")
        return _receipt(*rows[0])

    def receipts(self, owner: str) -> list[Receipt]:
        return [_receipt(*row) for row in self._database.rows(f"{_RECEIPT} WHERE owner = ? ORDER BY id", [owner])]

    def count_open(self, kind: str, owner: str | None = None) -> int:
        counted = f"SELECT count(*) FROM jobs WHERE kind = ?1 AND {_OPEN} AND (?2 IS NULL OR owner = ?2)"
        return int(self._database.rows(counted, [kind, owner])[0][0])

    def clear_reports(self) -> None:
        """For an erasure: they have titles and origins."""
        with self._database.transaction():
            self._database.rows(f"UPDATE jobs SET told = '{{}}' WHERE NOT {_OPEN}")
        self._database.rows("PRAGMA wal_checkpoint(TRUNCATE)")

    def prune(self) -> None:
        """With the files of uploads that were cut off before they were acknowledged."""
        with self._database.transaction():
            self._database.rows(
                f"DELETE FROM jobs WHERE NOT {_OPEN} AND owner != '' AND updated < ?", [days_ago(_KEPT_DAYS)]
            )
        wanted = {id for (id,) in self._database.rows(f"SELECT id FROM jobs WHERE {_OPEN}")}
        for path in (path for path in self.spool("*").parent.glob("*") if path.name not in wanted):
            with suppress(OSError):
                if path.stat().st_mtime < time.time() - 3600:
                    path.unlink()

    def _change(self, id: str, flushed: bool, **values: object) -> None:
        changes = ", ".join(f"{name} = ?" for name in values)
        with self._database.transaction(flushed):
            self._database.rows(f"UPDATE jobs SET {changes}, updated = ? WHERE id = ?", [*values.values(), now(), id])


def _receipt(id: str, kind: str, state: str, updated: str, told: str) -> Receipt:
    given = json.loads(told)
    return Receipt(
        id, kind, state, updated, **given | {"report": msgspec.convert(given.get("report"), AddReport | None)}
    )
