"""What a server does unasked: it embeds and files what is new, and gardens."""

import time

from bywhom.api.memory import Memory
from bywhom.base.errors import ModelUnavailable
from bywhom.base.records import Progress
from bywhom.base.records.team import Caller
from bywhom.core.claims.comparing import Comparer
from bywhom.server.jobs.worker import JobHandler
from bywhom.server.session_pool import SessionPool
from bywhom.storage.accounts.audit import days_ago
from bywhom.storage.accounts.queue import Job
from bywhom.storage.ledger import Segment

TENDING, _EMBEDDING, _FILING, _GARDEN = "tending", "embedding", "filing", "garden"
_REST_FILE = "local/resting"
# Filing rests this many times as long as it ran, so that it does not hog a busy server.
_REST_FACTOR = 3
# Nobody asked for this work, so it is not credited to whoever owns the machine.
_WIKI = Caller("the wiki", admin=True)
_PRUNING_SECONDS, _RETRY_SECONDS = 3600, 600


class Scheduler:
    """The ledger itself says what is unfiled, so nothing is missed, whichever process wrote it."""

    def __init__(self, pool: SessionPool) -> None:
        self._pool, self._queue, self._files = pool, pool.accounts.queue, pool.storage.files
        self._queued_for: dict[str, list[Segment]] = {}
        self._prune_at, self._embedded_with = 0.0, pool.models
        self.work = JobHandler(TENDING, self._run, _RETRY_SECONDS)

    def plan(self) -> bool:
        """Queues the jobs that are due. True if everything in the ledger now has its job."""
        settings, segments = self._pool.settings, self._pool.storage.log.segments()
        if time.monotonic() > self._prune_at:
            self._prune_at = time.monotonic() + _PRUNING_SECONDS
            self._queue.prune()
            self._pool.accounts.audit.prune()
        lanes = {_EMBEDDING: _EMBEDDING} if TENDING in self._pool.storage.dispatched_jobs else {}
        lanes |= {_FILING: TENDING} if settings["server.filing"] == "on" else {}
        due = [id for id in lanes if self._queued_for.get(id, []) != segments]
        for id in (id for id in due if id != _FILING or self._has_rested()):
            if self._queue.put(id, TENDING, "", {}, again=True, lane=lanes[id]):
                self._queued_for[id] = segments
        if (models := self._pool.models) is not self._embedded_with and self._queue.put(
            _EMBEDDING, TENDING, "", {}, again=True, lane=_EMBEDDING
        ):
            self._embedded_with = models
        last = next((one.updated for one in self._queue.receipts("") if one.id == _GARDEN), "")
        if segments and (hours := float(settings["server.garden_hours"])) and last < days_ago(hours / 24):
            self._queue.put(_GARDEN, TENDING, "", {}, again=True, lane=TENDING)
        return models is self._embedded_with and all(self._queued_for.get(id) == segments for id in due)

    def _has_rested(self) -> bool:
        until = self._files.get(_REST_FILE) or b""
        return not until.isdigit() or int(until) < time.time() * 1000

    def _run(self, job: Job, progress: Progress) -> None:
        started = time.monotonic()
        # Counts would tell an admin of audiences that are hidden from them.
        with self._pool.session(_WIKI, "server", lambda step, done, total: progress(step, 0, 0)) as session:
            if job.id == _EMBEDDING:
                (store := session.store()).embed_new()
                if store.models.server and store.semantic.count_waiting(None):
                    raise ModelUnavailable("the embedding server has not embedded all; `bywhom doctor` says why")
                return
            if job.id == _GARDEN:
                Memory(session).garden()
                return
            # Each writer's claims were compared only with those that they may read.
            Comparer(session.store(), session.actor).catch_up()
            failed = Memory(session).wiki.build().failed
        rest_seconds = _REST_FACTOR * (time.monotonic() - started)
        self._files.put(_REST_FILE, b"%d" % (1000 * (time.time() + rest_seconds)))
        if failed:
            raise ModelUnavailable(failed[0].reason)
