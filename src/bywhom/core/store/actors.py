"""Who is at work: the person, and the coding agent that is running the command for them, if one is."""

import getpass
import os
from contextlib import suppress

from bywhom.base.records import Actor
from bywhom.base.repository import git

# Variables that each host sets for the commands that it runs.
AGENTS = {
    "CLAUDECODE": "claude-code",
    "CODEX_THREAD_ID": "codex",
    "CODEX_SANDBOX": "codex",
    "GEMINI_CLI": "gemini-cli",
    "CURSOR_AGENT": "cursor",
    "OPENCODE": "opencode",
}


def running_agent() -> str | None:
    return next((name for variable, name in AGENTS.items() if os.environ.get(variable)), None)


def current_actor(chosen: str, agent: str | None, door: str) -> Actor:
    person = chosen or git(None, "config", "user.name") or _login()
    return Actor(person.encode(errors="replace").decode(), agent, door)


def _login() -> str:
    with suppress(OSError, KeyError):
        return getpass.getuser()
    return "unknown"
