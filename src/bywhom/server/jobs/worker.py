"""Does the queue's jobs. A job may be run again after a crash, so that must do no harm."""

import logging
import threading
import traceback
from collections.abc import Callable
from typing import NamedTuple

from bywhom.base.errors import BywhomError, ModelUnavailable, RemoteError, StoreError
from bywhom.base.records import Progress
from bywhom.storage.accounts.queue import Job, Queue

log = logging.getLogger("bywhom")

# A job that kills the process must not do so for ever.
_MOST_ATTEMPTS = 5
_IDLE_SECONDS, _RETRY_SECONDS, _GRACE_SECONDS = 1, 30, 10


class _Stopped(BaseException):
    """Ends long work at its next step."""


class JobHandler(NamedTuple):
    """One kind of job. `do` gives its report. A transient failure is tried again after `retry_seconds`."""

    kind: str
    do: Callable[[Job, Progress], object]
    retry_seconds: float = _RETRY_SECONDS


def attempt(queue: Queue, job: Job, work: JobHandler, is_stopped: Callable[[], bool]) -> None:
    def progress(step: str, done: int, total: int) -> None:
        if is_stopped():
            raise _Stopped
        queue.report_progress(job.id, step, done, total)

    if job.attempts > _MOST_ATTEMPTS:
        return queue.end(job.id, error=f"it was given up after {_MOST_ATTEMPTS} attempts; see the server's log")
    try:
        queue.end(job.id, work.do(job, progress))
    except _Stopped:
        queue.postpone(job, 0, None)
    except (StoreError, RemoteError, ModelUnavailable) as error:
        log.warning("Work on %s is put off: %s.", work.kind, error)
        queue.postpone(job, work.retry_seconds, str(error))
    except BywhomError as error:
        queue.end(job.id, error=str(error))
    except Exception as error:
        # Its message may hold stored text.
        where = "".join(traceback.format_tb(error.__traceback__))
        log.error("Work on %s failed with %s at:\n%s", work.kind, type(error).__name__, where)
        queue.postpone(job, _RETRY_SECONDS, "the server failed; see its log", counted=True)


class Worker:
    """A thread that does one kind of job, in one process at a time. `when_idle` may queue more jobs."""

    def __init__(self, queue: Queue, work: JobHandler, when_idle: Callable[[], object] | None = None) -> None:
        self.kind, self._queue, self._work, self._when_idle = work.kind, queue, work, when_idle
        self._woken, self._stopped = threading.Event(), False
        self._thread = threading.Thread(target=self._run, name=f"bywhom-{work.kind}", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def wake(self) -> None:
        self._woken.set()

    def stop(self) -> None:
        self._stopped = True
        self.wake()
        self._thread.join(_GRACE_SECONDS)

    def _run(self) -> None:
        while not self._stopped:
            self._woken.clear()
            try:
                with self._queue.exclusive(self.kind) as is_ours:
                    while is_ours and not self._stopped and (job := self._queue.take(self.kind)):
                        attempt(self._queue, job, self._work, lambda: self._stopped)
                    if is_ours and self._when_idle:
                        self._when_idle()
            except (BywhomError, OSError) as error:
                log.warning("The queue cannot be worked on: %s.", error)
                self._woken.wait(_GRACE_SECONDS)
            self._woken.wait(_IDLE_SECONDS)
