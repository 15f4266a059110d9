"""Coding agents improve a repository against a grader, and what they claim to have learned is held to the scores."""

from __future__ import annotations

import builtins
import os
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from bywhom.base import records
from bywhom.base.arguments import checked_count
from bywhom.base.errors import Hint, InvalidInput, NotAllowed
from bywhom.base.paths import find_store
from bywhom.base.records import Location
from bywhom.base.records.lab import PENDING, Attempt, Branch, Grade, LabAgent, Run

if TYPE_CHECKING:
    from bywhom.lab.run_folder import RunFolder

__all__ = ["Lab"]

_T = TypeVar("_T")
_Overrides = Mapping[str, Any] | None


class Lab:
    """A store's runs. Calls go to the named `run`, or else the latest; in an agent's work tree, to that agent's run.

    With `audiences`, runs that belong to any other audience look missing.
    """

    def __init__(
        self, store: Location | None = None, run: str | None = None, *, audiences: Sequence[str] | None = None
    ) -> None:
        if os.name != "posix":
            raise InvalidInput("the lab needs Linux or macOS; on Windows, use WSL")
        from bywhom.lab.mailbox import find_mailbox

        self._mailbox = find_mailbox()
        self._location, self._run_id = store, run
        self._audiences = None if audiences is None else _as_list(audiences)
        self.skills = Skills(self)

    def init(self, folder: Location, *, example: str = "blank") -> str:
        """Writes a task, with its seed and grader."""
        from bywhom.lab.lifecycle import scaffold

        return str(scaffold(Path(folder).expanduser(), example))

    def validate(self, task: Location = ".", *, overrides: _Overrides = None) -> Grade:
        """Grades the seed, and keeps nothing."""
        from bywhom.lab.lifecycle import validate

        return validate(self._store(), Path(task).expanduser(), overrides or {})

    def start(self, task: Location = ".", *, overrides: _Overrides = None, bypass_permissions: bool = False) -> Run:
        """Starts a run in the background."""
        from bywhom.lab.lifecycle import start

        with closing(start(self._store(), Path(task).expanduser(), overrides or {}, bypass_permissions)) as run:
            self._run_id = run.folder.name
            return run.status()

    def resume(
        self,
        *,
        instruction: str | None = None,
        attempt: str | None = None,
        overrides: _Overrides = None,
        bypass_permissions: bool = False,
    ) -> Run:
        """Restarts a stopped run. With an `attempt`, every agent continues from that attempt's code."""
        from bywhom.lab.lifecycle import resume

        with self._open_run() as run:
            resume(run, overrides or {}, instruction, attempt, bypass_permissions)
            return run.status()

    def stop(self) -> Run:
        from bywhom.lab.lifecycle import stop

        with self._open_run() as run:
            stop(run)
            return run.status()

    def follow(self) -> Iterator[Attempt]:
        """Yields each attempt as it is graded, until the run ends."""
        seen = {attempt.id for attempt in self.log(limit=1000) if attempt.status != PENDING}
        running = True
        while running:
            time.sleep(0.2)
            running = self.status().running
            for attempt in reversed(self.log(limit=200)):
                if attempt.status != PENDING and attempt.id not in seen:
                    seen.add(attempt.id)
                    yield attempt

    def runs(self) -> list[Run]:
        """The latest first."""
        from bywhom.lab.run_folder import statuses

        return statuses(self._store(), self._audiences)

    def status(self) -> Run:
        return self._call(Run, "status")

    def log(self, *, agent: str | None = None, best: bool = False, limit: int = 20, offset: int = 0) -> list[Attempt]:
        """The latest first, or the best."""
        limit = checked_count(limit, "limit")
        offset = checked_count(offset, "offset", 0)
        return self._call(list[Attempt], "log", agent=agent, best=best, limit=limit, offset=offset)

    def show(self, attempt: str) -> Attempt:
        """An attempt is named by the start of its id, its number, `seed` or `best`."""
        return self._call(Attempt, "show", attempt=str(attempt))

    def ancestry(self, attempt: str) -> list[Attempt]:
        """The attempt's parent, that one's parent, and so on back to the seed."""
        return self._call(list[Attempt], "ancestry", attempt=str(attempt))

    def output(self, agent: str, *, lines: int = 40) -> str:
        """The end of what an agent has printed, with secrets masked."""
        return self._call(str, "output", agent=agent, lines=lines)

    def diff(self, attempt: str, *, against: str | None = None) -> str:
        """What the attempt changed, by default against its parent."""
        return self._call(str, "diff", attempt=str(attempt), other=against)

    def checkout(self, attempt: str, *, to: Location | None = None) -> Attempt:
        """Puts the attempt's code in this agent's work tree, or in a new folder."""
        return self._call(Attempt, "checkout", attempt=str(attempt), to=to and str(Path(to).expanduser().absolute()))

    def revert(self) -> Attempt:
        """Puts this agent's work tree back to what its last attempt started from."""
        return self._call(Attempt, "revert")

    def export(self, attempt: str = "best", *, branch: str | None = None) -> Branch:
        """Puts the attempt on a new branch of the seed's repository, as one commit."""
        return self._call(Branch, "export", attempt=str(attempt), branch=branch)

    def steer(self, instruction: str, *, agent: str | None = None) -> list[LabAgent]:
        """Gives the agents an instruction, which each receives with its next result."""
        return self._call(list[LabAgent], "steer", instruction=instruction, agent=agent)

    def eval(self, message: str, *, tuning: bool = False, tests: Sequence[str] = (), wait: bool = True) -> Attempt:
        """Commits this agent's work tree, and has it graded."""
        if not self._mailbox:
            raise InvalidInput("run this in an agent's work tree", Hint("lab status", "{} names them"))
        return self._call(Attempt, "eval", message=message, tuning=tuning, tests=_as_list(tests), wait=wait)

    def finding(
        self, statement: str, attempts: Sequence[str], *, against: str | None = None, dead_end: bool = False
    ) -> records.Claim:
        """Records what the attempts show. Raises `ClaimRefused` if their scores say otherwise."""
        arguments = {"statement": statement, "attempts": _as_list(attempts), "against": against, "dead_end": dead_end}
        return self._call(records.Claim, "finding", **arguments)

    def findings(self) -> list[records.Claim]:
        """The findings, dead ends and research notes from every run of the task."""
        return self._call(list[records.Claim], "findings")

    def note(self, statement: str, source: Location, *, quote: str | None = None) -> records.Claim:
        """Records a research note. Its source is a file, a URL, or the id of a stored source."""
        location = str(Path(source).absolute() if os.path.lexists(source) else source)
        return self._call(records.Claim, "note", statement=statement, source=location, quote=quote)

    def _store(self) -> Path:
        if "BYWHOM_LAB_AGENT" in os.environ:
            raise NotAllowed("that is for the person who runs the lab; an agent works in its own work tree")
        if self._mailbox:
            return Path(os.fsdecode((self._mailbox / "store").read_bytes()))
        return find_store(self._location)

    def _open_run(self) -> closing[RunFolder]:
        from bywhom.lab.run_folder import find_run

        own_run = self._mailbox.parents[2].name if self._mailbox else None
        return closing(find_run(self._store(), self._run_id or own_run, self._audiences))

    def _call(self, result_type: type[_T], name: str, /, **arguments: Any) -> _T:
        """Calls the `RunCommands` method of this name. In a live run's work tree, it acts as that tree's agent."""
        from bywhom.lab import mailbox

        is_for_agents = name not in ("export", "steer", "ancestry", "output")
        if self._mailbox and (name == "eval" or (is_for_agents and mailbox.is_held(self._mailbox / mailbox.ALIVE))):
            import msgspec

            return msgspec.convert(mailbox.request(self._mailbox, name, arguments), result_type)
        from bywhom.lab.commands import RunCommands

        with self._open_run() as run, closing(RunCommands(run)) as commands:
            result: _T = getattr(commands, name)(**arguments)
            return result


class Skills:
    """Methods that a task's agents publish for each other."""

    def __init__(self, lab: Lab) -> None:
        self._call = lab._call

    def list(self) -> builtins.list[records.Source]:
        return self._call(list[records.Source], "skills")

    def show(self, name: str) -> records.SourceText:
        return self._call(records.SourceText, "skill", name=name)

    def publish(self, name: str, text: str) -> records.Source:
        """Publishes a skill, or its next version."""
        return self._call(records.Source, "publish", name=name, text=text)


def _as_list(names: Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(map(str, names))
