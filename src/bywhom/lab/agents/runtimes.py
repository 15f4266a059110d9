"""How each coding agent is run without a terminal. To add one, add a row."""

import json
import re
import shlex
import sys
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple


class Runtime(NamedTuple):
    """Each is a piece of a command line. One that has a placeholder with no value is left out."""

    start: str
    careful: str = ""
    """Lets it edit its work tree and run the lab's commands."""
    bypass: str = ""
    model: str = ""
    resume: str = ""
    budget: str = ""
    end: str = "{prompt}"
    tells_cost: bool = False


_CLAUDES_TOOLS = "--permission-mode acceptEdits --allowedTools 'Bash(bywhom lab *)'"
RUNTIMES = {
    "claude": Runtime(
        "claude -p {prompt} --output-format stream-json --verbose",
        *(_CLAUDES_TOOLS, "--permission-mode bypassPermissions", "--model {model}", "--resume {conversation}"),
        *("--max-budget-usd {budget}", "", True),
    ),
    "codex": Runtime(
        "codex exec --json",
        *("--sandbox workspace-write", "--dangerously-bypass-approvals-and-sandbox", "--model {model}"),
        resume="resume {conversation}",
    ),
    "gemini": Runtime(
        "gemini -p {prompt} -o stream-json --skip-trust",
        "--approval-mode auto_edit --allowed-tools 'run_shell_command(bywhom lab)'",
        *("--approval-mode yolo", "-m {model}", "--resume {conversation}"),
        end="",
    ),
    "cursor": Runtime(
        "agent -p {prompt} --output-format stream-json --trust",
        *("--sandbox enabled", "--force", "--model {model}", "--resume {conversation}"),
        end="",
    ),
    "opencode": Runtime(
        "opencode run --format json", "", "--dangerously-skip-permissions", "-m {model}", "-s {conversation}"
    ),
    "opencode2": Runtime("opencode run --standalone --format json", "", "--auto", "-m {model}", "-s {conversation}"),
    "kiro": Runtime("kiro-cli chat {prompt} --no-interactive", "", "-a", "--model {model}", end=""),
    # It has no permissions of its own: with a shell it can do anything.
    "pi": Runtime(
        "pi --print --mode json",
        *("--tools read,edit,write,grep,find,ls", "--tools read,bash,edit,write,grep,find,ls", "--model {model}"),
        resume="--session {conversation}",
    ),
    "search": Runtime("{python} -m bywhom.lab.agents.search", end="", tells_cost=True),
    "command": Runtime("", end="", tells_cost=True),
    "manual": Runtime("", end="", tells_cost=True),
}
# Without bypassing their permissions, these could not run `lab eval`.
NEED_BYPASS = ("kiro", "pi")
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
