"""What a server does unasked: it files what is new, and gardens."""

import time

from bywhom.errors import ModelUnavailable
from bywhom.knowledge.claims.comparing import Comparer
from bywhom.ledger import Log, Segment
from bywhom.memory import Memory
from bywhom.records import Progress
from bywhom.service.hall import Hall
from bywhom.service.worker import Worker
from bywhom.team.audit import days_ago
from bywhom.team.queue import Job

TENDING, _FILING, _GARDEN = "tending", "filing", "garden"
# So that on a busy server it takes at most about one part in this many of the time.
_REST = 4
_PRUNING_SECONDS, _RETRY_SECONDS = 3600, 600


class Tending:
    """The ledger itself says what is unfiled, so nothing is missed, whichever process wrote it."""

    def __init__(self, hall: Hall) -> None:
        self._hall, self._queue, self._log = hall, hall.office.queue, Log(hall.path)
        self._filed: list[Segment] = []
        self._rested_at = self._prune_at = 0.0
        self.worker = Worker(self._queue, TENDING, self._do, self._plan, _RETRY_SECONDS)

    def _plan(self) -> None:
        settings, segments = self._hall.settings, self._log.segments()
        if time.monotonic() > self._prune_at:
            self._prune_at = time.monotonic() + _PRUNING_SECONDS
            self._queue.prune()
            self._hall.office.audit.prune()
        if segments != self._filed and time.monotonic() > self._rested_at and settings["server.filing"] == "on":
            self._filed = segments
            self._queue.put(_FILING, TENDING, "", {}, again=True)
        last = next((one.updated for one in self._queue.receipts("") if one.id == _GARDEN), "")
        if segments and (hours := float(settings["server.garden_hours"])) and last < days_ago(hours / 24):
            self._queue.put(_GARDEN, TENDING, "", {}, again=True)

    def _do(self, job: Job, progress: Progress) -> None:
        began = time.monotonic()
        # Counts would tell an admin of audiences that are hidden from them.
        with self._hall.session(self._hall.owner, "server", lambda step, done, total: progress(step, 0, 0)) as session:
            if job.id == _GARDEN:
                Memory(session).garden()
                return
            # Each writer's claims were compared only with those that they may read.
            Comparer(session.store(), session.actor).catch_up()
            failed = Memory(session).wiki.build().failed
        self._rested_at = time.monotonic() + (_REST - 1) * (time.monotonic() - began)
        if failed:
            raise ModelUnavailable(failed[0].reason)
