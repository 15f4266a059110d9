"""The processes of a run. Each has a mark in its environment, which whatever it starts inherits."""

import os
import signal
import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

MARK = "BYWHOM_LAB_PROCESS"
_GRACE_SECONDS = 3


def start(
    command: Sequence[str], folder: Path, mark: str, output: IO[bytes], errors: IO[bytes], variables: Mapping[str, str]
) -> subprocess.Popen[bytes]:
    env = {**os.environ, **variables, "PWD": str(folder), MARK: mark}
    return subprocess.Popen(
        command, cwd=folder, env=env, stdin=subprocess.DEVNULL, stdout=output, stderr=errors, start_new_session=True
    )


def end_marked(prefix: str) -> None:
    """Ends every process whose mark starts with `prefix`. Unlike a process id, a mark is never reused or lost."""
    import psutil

    for signal_number in (signal.SIGTERM, signal.SIGKILL, signal.SIGKILL):
        found = set()
        for process in psutil.process_iter(["environ"]):
            if process.pid != os.getpid() and (process.info["environ"] or {}).get(MARK, "").startswith(prefix):
                found.add(process)
                with suppress(psutil.Error):
                    found.update(child for child in process.children(recursive=True) if child.pid != os.getpid())
        if not found:
            return
        for process in found:
            with suppress(psutil.Error):
                process.send_signal(signal_number)
        _wait_for_exit(found)


def _wait_for_exit(processes: set[Any]) -> None:
    """Does not reap the processes, which is left to whoever started them."""
    import psutil

    deadline = time.monotonic() + _GRACE_SECONDS
    for process in processes:
        with suppress(psutil.Error):
            while process.status() != psutil.STATUS_ZOMBIE and time.monotonic() < deadline:
                time.sleep(0.01)
