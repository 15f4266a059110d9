"""Runs an agent without a terminal: a coding host, from base/hosts.py, or one of the lab's own."""

import json
import re
import shlex
import sys
from collections.abc import Mapping
from contextlib import suppress

from bywhom.base.hosts import HOSTS, Runtime

RUNTIMES = {
    **{name: runtime for host in HOSTS for name, runtime in host.runtimes.items()},
    "search": Runtime("{python} -m bywhom.lab.agents.search", end="", tells_cost=True),
    "command": Runtime("", end="", tells_cost=True),
    "manual": Runtime("", end="", tells_cost=True),
}
_PLACEHOLDER = re.compile(r"\{(prompt|model|conversation|budget|python|private)\}")
_CONVERSATION = ("session_id", "thread_id", "sessionID", "sessionId")


def filled(command: str | list[str], values: Mapping[str, str]) -> list[str]:
    """No shell reads it, and a value stays within its one argument."""
    words, values = shlex.split(command) if isinstance(command, str) else command, {"python": sys.executable, **values}
    return [_PLACEHOLDER.sub(lambda match: values.get(match[1], ""), word) for word in words]


def command_line(runtime: Runtime, bypass: bool, values: Mapping[str, str]) -> list[str]:
    options = (runtime.model, runtime.budget, runtime.resume)
    given = [part for part in options if all(map(values.get, _PLACEHOLDER.findall(part)))]
    return filled(" ".join([runtime.start, runtime.bypass if bypass else runtime.careful, *given, runtime.end]), values)


def reported(output: str) -> tuple[str | None, float]:
    """A turn's conversation and cost, from the JSON lines that it printed."""
    conversation, cost = None, 0.0
    for line in (line for line in output.splitlines() if line.startswith("{")):
        with suppress(ValueError, TypeError, RecursionError):
            event = json.loads(line)
            ids = [*map(event.get, _CONVERSATION), event.get("id") if event.get("type") == "session" else None]
            conversation = next(
                (id for id in ids if isinstance(id, str) and re.fullmatch(r"\w[\w.-]*", id)), conversation
            )
            cost = max(cost, float(event.get("total_cost_usd", 0)))
    return conversation, cost
