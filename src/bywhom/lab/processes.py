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
    """Unlike a kept process id, a mark cannot come to mean a stranger's process, and a daemon does not shed it."""
    import psutil

    for ending in (signal.SIGTERM, signal.SIGKILL, signal.SIGKILL):
        marked = [
            one
            for one in psutil.process_iter(["environ"])
            if (one.info["environ"] or {}).get(MARK, "").startswith(prefix)
        ]
        found = {one for one in marked if one.pid != os.getpid()}
        for one in list(found):
            with suppress(psutil.Error):
                found.update(child for child in one.children(recursive=True) if child.pid != os.getpid())
        for one in found:
            with suppress(psutil.Error):
                one.send_signal(ending)
        if not found:
            return
        _await(found)


def _await(processes: set[Any]) -> None:
    """Without reaping them, which is for whoever started them."""
    import psutil

    deadline = time.monotonic() + _GRACE_SECONDS
    for one in processes:
        with suppress(psutil.Error):
            while one.status() != psutil.STATUS_ZOMBIE and time.monotonic() < deadline:
                time.sleep(0.01)
