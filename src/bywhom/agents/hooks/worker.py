"""The detached process that takes in the queued transcripts, syncs, and ends."""

import json
import logging
import os
import sys
import threading
from pathlib import Path

from filelock import FileLock, Timeout

from bywhom.agents.hooks import queue
from bywhom.agents.hooks.conversation import drop_old
from bywhom.api.connect import memory_at
from bywhom.api.memory import Memory
from bywhom.base import error_log
from bywhom.base.errors import BywhomError, StoreError
from bywhom.base.settings import Settings
from bywhom.storage.folder.log import FolderLog

# Whatever a worker leaves undone stays queued for the next one.
_LIFETIME_SECONDS, _LOCK_WAIT_SECONDS = 600, 2


class _ToErrorLog(logging.Handler):
    def __init__(self, store: Path) -> None:
        super().__init__(logging.WARNING)
        self._store = store

    def emit(self, record: logging.LogRecord) -> None:
        error_log.log_failure(self._store, record.getMessage())


def main(store: Path) -> None:
    deadline = threading.Timer(_LIFETIME_SECONDS, os._exit, [0])
    deadline.daemon = True
    deadline.start()
    if sys.platform != "win32":
        os.nice(10)
    logging.getLogger("bywhom").addHandler(_ToErrorLog(store))
    try:
        _run(store)
        # From here on a hook starts another worker, so one more look misses no job.
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        while queue.jobs(store):
            _run(store)
    except Timeout:
        pass
    except Exception as error:
        error_log.log_failure(store, f"transcripts wait to be taken in: {error}")


def _run(store: Path) -> None:
    with FileLock(store / "local" / "capture.lock", timeout=0), memory_at(store, None, "hook") as memory:
        with FolderLog(store).locked(_LOCK_WAIT_SECONDS):
            drop_old(store)
        while jobs := queue.jobs(store):
            _capture(memory, jobs[0])
        if any(remote.trusted for remote in memory.remotes.list()):
            _sync(memory)


def _capture(memory: Memory, job: Path) -> None:
    """The job is renamed first, so that the same conversation can be queued again meanwhile."""
    taken = job.replace(job.with_suffix(".taken"))
    try:
        given = json.loads(taken.read_bytes())
        if Settings(memory.path)["hooks.capture"] == "on":
            memory.capture(given["transcript"] or None, host=given["host"], conversation=given["conversation"])
    except StoreError:
        raise
    except Exception as error:
        error_log.log_failure(memory.path, f"a transcript was not taken in: {error}")
    taken.unlink()


def _sync(memory: Memory) -> None:
    try:
        failed = memory.sync().failed and "not all went well; `bywhom sync` says what"
    except BywhomError as error:
        failed = str(error)
    if failed:
        error_log.log_failure(memory.path, f"sync: {failed}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
