"""What went wrong where nobody was watching, kept in the user's folder for `doctor`."""

import json
import os
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from bywhom.base.paths import home

_MOST_LINES, _KEPT_SECONDS, _QUIET_SECONDS = 200, 7 * 24 * 3600, 600


def log_failure(store: Path, problem: str) -> None:
    """Logs a problem, in one line however often it recurs. This function never raises."""
    with suppress(Exception):
        own, lines = [os.path.realpath(store), " ".join(problem.split())[:300]], _lines()
        if not any(line[1:] == own and line[0] > time.time() - _QUIET_SECONDS for line in lines):
            kept = [*(line for line in lines if line[1:] != own), [time.time(), *own]][-_MOST_LINES:]
            home().mkdir(parents=True, exist_ok=True)
            draft = _path().with_suffix(f".{os.getpid()}.tmp")
            draft.write_text("".join(f"{json.dumps(line)}\n" for line in kept), encoding="ascii")
            draft.replace(_path())


def recent_failures(store: Path) -> list[tuple[str, str]]:
    """A store's failures in the last week, each with its time."""
    own = (line for line in _lines() if line[1] == os.path.realpath(store))
    return [(time.strftime("%Y-%m-%d %H:%M", time.localtime(when)), problem) for when, _, problem in own]


def _lines() -> list[list[Any]]:
    with suppress(OSError, ValueError, TypeError):
        lines = map(json.loads, _path().read_bytes().splitlines())
        return [[when, store, problem] for when, store, problem in lines if when > time.time() - _KEPT_SECONDS]
    return []


def _path() -> Path:
    return home() / "hooks.log"
