"""The transcripts that wait to be taken in, and the starting of the one process that takes them."""

import json
import os
import sys
from pathlib import Path

from bywhom.agents.hooks.conversation import key


def add(store: Path, host: str, conversation: str, transcript: str) -> None:
    """A conversation has one job, however often it is added."""
    if conversation or transcript:
        folder = store / "local" / "captures"
        folder.mkdir(parents=True, exist_ok=True)
        job = {
            "host": host,
            "conversation": conversation,
            "transcript": transcript and str(Path(transcript).expanduser().absolute()),
        }
        draft = folder / f".{os.getpid()}"
        draft.write_text(json.dumps(job), encoding="ascii")
        draft.replace(folder / f"{key(host, conversation or transcript)}.new")


def jobs(store: Path) -> list[Path]:
    """Those that are `.new`, and any that were `.taken` by a process which did not finish."""
    return sorted((store / "local" / "captures").glob("[!.]*"))


def wake(store: Path) -> None:
    """The worker is given a locked file as its input. While it keeps that open, it will yet see any new job."""
    import subprocess

    (store / "local").mkdir(exist_ok=True)
    with (store / "local" / "awake").open("a+b") as awake:
        if sys.platform != "win32":
            import fcntl

            try:
                fcntl.flock(awake, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                return
        # -P keeps the project's own files from being imported in place of ours.
        subprocess.Popen(
            [sys.executable, "-P", "-m", "bywhom.agents.hooks.worker", store],
            stdin=awake,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            creationflags=getattr(subprocess, "DETACHED_PROCESS", 0),
        )
