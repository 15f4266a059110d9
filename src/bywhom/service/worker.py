"""Does one kind of the queue's jobs, in a thread. A job may be run again after a crash, so that must do no harm."""

import logging
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress

from filelock import FileLock, Timeout

from bywhom.errors import BywhomError, ModelUnavailable, RemoteError, StoreError
from bywhom.records import Progress
from bywhom.team.queue import Job, Queue

log = logging.getLogger("bywhom")

# A job that kills the process must not do so for ever.
_MOST_ATTEMPTS = 5
_IDLE_SECONDS, _RETRY_SECONDS, _LAST_SECONDS = 1, 30, 10


class _Stopped(BaseException):
    """Ends long work at its next step."""


class Worker:
    """`do` gives the job's report. `when_idle` may queue more. A passing failure is retried after `patience`."""

    def __init__(
        self,
        queue: Queue,
        kind: str,
        do: Callable[[Job, Progress], object],
        when_idle: Callable[[], None] | None = None,
        patience: float = _RETRY_SECONDS,
    ) -> None:
        self._queue, self._kind, self._do, self._when_idle = queue, kind, do, when_idle
        self._woken, self._stopped, self._patience = threading.Event(), False, patience
        self._thread = threading.Thread(target=self._run, name=f"bywhom-{kind}", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def wake(self) -> None:
        self._woken.set()

    def stop(self) -> None:
        self._stopped = True
        self.wake()
        self._thread.join(_LAST_SECONDS)

    def _run(self) -> None:
        while not self._stopped:
            self._woken.clear()
            try:
                with suppress(Timeout), FileLock(self._queue.folder / f"{self._kind}.lock", timeout=0):
                    while not self._stopped and (job := self._queue.take(self._kind)):
                        self._attempt(job)
                    if self._when_idle:
                        self._when_idle()
            except (BywhomError, OSError) as error:
                log.warning("The queue cannot be worked on: %s.", error)
                self._woken.wait(_RETRY_SECONDS)
            self._woken.wait(_IDLE_SECONDS)

    def _attempt(self, job: Job) -> None:
        queue = self._queue

        def progress(step: str, done: int, total: int) -> None:
            if self._stopped:
                raise _Stopped
            queue.tell(job.id, step, done, total)

        if job.attempts > _MOST_ATTEMPTS:
            return queue.end(job.id, error=f"it was given up after {_MOST_ATTEMPTS} attempts; see the server's log")
        try:
            queue.end(job.id, self._do(job, progress))
        except _Stopped:
            queue.put_off(job, 0, None)
        except (StoreError, RemoteError, ModelUnavailable) as error:
            log.warning("Work on %s is put off: %s.", self._kind, error)
            queue.put_off(job, self._patience, str(error))
        except BywhomError as error:
            queue.end(job.id, error=str(error))
        except Exception as error:
            # Its message may hold stored text.
            where = "".join(traceback.format_tb(error.__traceback__))
            log.error("Work on %s failed with %s at:\n%s", self._kind, type(error).__name__, where)
            queue.put_off(job, _RETRY_SECONDS, "the server failed; see its log", counted=True)
