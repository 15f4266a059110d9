"""Who is at work: the person, and the coding agent that is running the command for them, if one is."""

import getpass
import os
import subprocess
from contextlib import suppress
from pathlib import Path

from bywhom.records import Actor

# Variables that each host sets for the commands that it runs.
_AGENTS = {
    "CLAUDECODE": "claude-code",
    "CODEX_THREAD_ID": "codex",
    "CODEX_SANDBOX": "codex",
    "GEMINI_CLI": "gemini-cli",
    "CURSOR_AGENT": "cursor",
    "OPENCODE": "opencode",
}


def current_actor(chosen: str, door: str) -> Actor:
    agent = next((name for variable, name in _AGENTS.items() if os.environ.get(variable)), None)
    person = chosen or git(None, "config", "user.name") or _login()
    return Actor(person.encode(errors="replace").decode(), agent, door)


def git(folder: Path | None, *arguments: str, patient: bool = False) -> str:
    """What git prints, or nothing if it fails or is not installed."""
    with suppress(OSError, subprocess.SubprocessError):
        done = subprocess.run(
            ["git", *arguments], cwd=folder, capture_output=True, timeout=None if patient else 10, check=True
        )
        return done.stdout.decode(errors="replace").strip()
    return ""


def _login() -> str:
    with suppress(OSError, KeyError):
        return getpass.getuser()
    return "unknown"
