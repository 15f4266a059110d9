"""The job queue. A job is on the disk before it is acknowledged."""

import json
import time
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import msgspec

from bywhom.base.clock import now
from bywhom.base.errors import NotFound
from bywhom.base.files import Files
from bywhom.base.records import AddReport
from bywhom.base.records.team import DONE, FAILED, RUNNING, WAITING, Receipt
from bywhom.storage.accounts.audit import days_ago
from bywhom.storage.accounts.database import Database

_OPEN = f"state IN ('{WAITING}', '{RUNNING}')"
_FIRST_IN_LANE = f"""{_OPEN} AND NOT EXISTS (
    SELECT 1 FROM jobs earlier WHERE earlier.lane = jobs.lane AND earlier.turn < jobs.turn AND earlier.{_OPEN})"""
_RECEIPTS = "SELECT id, kind, state, updated, told FROM jobs"
# Longer than Slack goes on retrying, so that a repeat is still known for one.
_KEPT_DAYS = 7
_SPOOL = "server/spool"


class Job(NamedTuple):
    id: str
    kind: str
    attempts: int
    """The number of attempts so far, including this one."""
    given: dict[str, Any]


class Queue:
    def __init__(self, database: Database, files: Files) -> None:
        self._database, self._files, self.exclusive = database, files, database.exclusive

    def spool(self, id: str, content: bytes) -> None:
        """Stores a file for a job that is about to be queued. The file is removed when the job ends."""
        self._files.put(f"{_SPOOL}/{id}", content)

    def file_of(self, id: str) -> bytes | None:
        return self._files.get(f"{_SPOOL}/{id}")

    def put(
        self, id: str, kind: str, owner: str, given: Mapping[str, object], again: bool = False, lane: str = ""
    ) -> bool:
        """Queues a job, and returns whether it did. A known id is queued only if its job has ended and `again` is set.

        The jobs of one `lane` run one at a time, and in order, except for those queued with `again`.
        """
        with self._database.transaction():
            known = self._database.rows("SELECT state FROM jobs WHERE id = ?", [id])
            if known and not (again and known[0][0] in (DONE, FAILED)):
                return False
            if known:
                requeue = f"UPDATE jobs SET state = '{WAITING}', attempts = 0, given = ? WHERE id = ?"
                self._database.rows(requeue, [json.dumps(given), id])
            else:
                insert = f"INSERT INTO jobs VALUES (?, ?, ?, '{WAITING}', 0, ?, ?, ?, '{{}}', ?, ?)"
                last = self._database.rows("SELECT coalesce(max(turn), 0) FROM jobs WHERE lane = ?", [lane or id])[0][0]
                place = lane or id, 0 if again else last + 1
                self._database.rows(insert, [id, kind, owner, now(), time.time(), json.dumps(given), *place])
            self.announce(id)
        return True

    def announce(self, id: str, seconds: float = 0) -> None:
        with self._database.transaction():
            for kind, lane in self._database.rows(f"SELECT kind, lane FROM jobs WHERE id = ? AND {_OPEN}", [id]):
                self._database.announce(id, kind, lane, seconds)

    def take(self, kind: str) -> Job | None:
        """Begins the oldest job that is due. The caller has the lock, so a running job was left by a dead process."""
        sql = f"SELECT id FROM jobs WHERE kind = ? AND {_FIRST_IN_LANE} AND due <= ? ORDER BY due LIMIT 1"
        return next((self.begin(id) for (id,) in self._database.rows(sql, [kind, time.time()])), None)

    def begin(self, id: str) -> Job | None:
        """Marks a job as running. Returns None if it has ended, or if an earlier job in its lane is still open."""
        sql = f"SELECT kind, attempts + 1, given FROM jobs WHERE id = ? AND {_FIRST_IN_LANE}"
        for kind, attempts, given in self._database.rows(sql, [id]):
            self._update(id, False, state=RUNNING, attempts=attempts)
            return Job(id, kind, attempts, json.loads(given))
        return None

    def report_progress(self, id: str, step: str, done: int, total: int) -> None:
        self._update(id, False, told=json.dumps({"step": step, "done": done, "total": total}))

    def postpone(self, job: Job, seconds: float, error: str | None, counted: bool = False) -> None:
        told, attempts = json.dumps({"error": error}), job.attempts - (not counted)
        with self._database.transaction():
            self._update(job.id, True, state=WAITING, due=time.time() + seconds, attempts=attempts, told=told)
            self.announce(job.id, seconds)

    def end(self, id: str, report: object = None, error: str | None = None) -> None:
        told = msgspec.json.encode({"report": report, "error": error}).decode()
        following = f"""SELECT id FROM jobs WHERE lane = (SELECT lane FROM jobs WHERE id = ?) AND turn > 0 AND {_OPEN}
            ORDER BY turn LIMIT 1"""
        with self._database.transaction():
            self._update(id, True, state=FAILED if error else DONE, given=None, told=told)
            for (other,) in self._database.rows(following, [id]):
                self.announce(other)
        self._files.remove(f"{_SPOOL}/{id}")

    def open_jobs(self) -> list[str]:
        return [id for (id,) in self._database.rows(f"SELECT id FROM jobs WHERE {_OPEN} ORDER BY due")]

    def receipt(self, id: str, owner: str) -> Receipt:
        if not (rows := self._database.rows(f"{_RECEIPTS} WHERE id = ? AND owner = ?", [id, owner])):
            raise NotFound(f"you have no receipt {id!r}; each is kept for {_KEPT_DAYS} days")
        if (found := _receipt(*rows[0])).state in (WAITING, RUNNING) and not self._database.has_workers():
            return replace(found, error="no worker is running; an admin can start one with `bywhom worker`")
        return found

    def receipts(self, owner: str) -> list[Receipt]:
        return [_receipt(*row) for row in self._database.rows(f"{_RECEIPTS} WHERE owner = ? ORDER BY id", [owner])]

    def count_open(self, kind: str, owner: str | None = None) -> int:
        sql = f"SELECT count(*) FROM jobs WHERE kind = ?1 AND {_OPEN} AND (owner = ?2 OR ?2 IS NULL)"
        return int(self._database.rows(sql, [kind, owner])[0][0])

    def clear_reports(self) -> None:
        """Clears finished jobs' reports after an erasure, since they hold titles and origins."""
        with self._database.transaction():
            self._database.rows(f"UPDATE jobs SET told = '{{}}' WHERE NOT {_OPEN}")
        self._database.compact()

    def prune(self) -> None:
        """Deletes old finished jobs, and the files of uploads that were cut off before they were acknowledged."""
        delete = f"DELETE FROM jobs WHERE NOT {_OPEN} AND owner != '' AND updated < ?"
        with self._database.transaction():
            self._database.rows(delete, [days_ago(_KEPT_DAYS)])
        wanted = {f"{_SPOOL}/{id}" for id in self.open_jobs()}
        for name, written in self._files.listed(_SPOOL).items():
            if name not in wanted and written < time.time() - 3600:
                self._files.remove(name)

    def _update(self, id: str, flushed: bool, **values: object) -> None:
        """Leaves a job that has ended unchanged, as when a worker that was thought dead finishes second."""
        changes = ", ".join(f"{name} = ?" for name in values)
        change = f"UPDATE jobs SET {changes}, updated = ? WHERE id = ? AND {_OPEN}"
        with self._database.transaction(flushed):
            self._database.rows(change, [*values.values(), now(), id])


def _receipt(id: str, kind: str, state: str, updated: str, told: str) -> Receipt:
    fields = json.loads(told)
    fields["report"] = msgspec.convert(fields.get("report"), AddReport | None)
    return Receipt(id, kind, state, updated, **fields)
