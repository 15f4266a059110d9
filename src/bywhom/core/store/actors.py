"""Who is at work: the person, and the coding agent that is running the command for them, if one is."""

import getpass
import os
from contextlib import suppress

from bywhom.base.hosts import HOSTS
from bywhom.base.records import Actor
from bywhom.base.repository import git


def running_agent() -> str | None:
    return next((host.agent for host in HOSTS if any(map(os.environ.get, host.markers))), None)


def current_actor(chosen: str, agent: str | None, door: str) -> Actor:
    person = chosen or git(None, "config", "user.name") or _login()
    return Actor(person.encode(errors="replace").decode(), agent, door)


def _login() -> str:
    with suppress(OSError, KeyError):
        return getpass.getuser()
    return "unknown"
