"""Coding agents improve a repository against a grader, and what they claim to have learned is held to the scores."""

from __future__ import annotations

import builtins
import os
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast

from bywhom.base.arguments import checked_count
from bywhom.base.errors import InvalidInput, NotAllowed
from bywhom.base.paths import find_store
from bywhom.base.records import Location
from bywhom.base.records.lab import PENDING, Attempt, Branch, Grade, LabAgent, Run

if TYPE_CHECKING:
    from bywhom.base.records import Claim, Source, SourceText
    from bywhom.lab.run_folder import RunFolder

__all__ = ["Lab"]

_T = TypeVar("_T")
_Overrides = Mapping[str, Any] | None


class Lab:
    """A store's runs. Calls are about the named `run`, or else the latest; in an agent's work tree, about its own.

    With `audiences`, the runs of any other look missing.
    """

    def __init__(
        self, store: Location | None = None, run: str | None = None, *, audiences: Sequence[str] | None = None
    ) -> None:
        if os.name != "posix":
            raise InvalidInput("the lab needs Linux or macOS; on Windows, use WSL")
        from bywhom.lab.mailbox import find_mailbox

        self._mailbox, self._named, self._run = find_mailbox(), store, run
        self._audiences = None if audiences is None else _listed(audiences)
        self.skills = Skills(self._ask)

    def init(self, folder: Location, *, example: str = "blank") -> str:
        """Writes a task, with its seed and grader."""
        from bywhom.lab.starting import scaffold

        return str(scaffold(Path(folder).expanduser(), example))

    def validate(self, task: Location = ".", *, overrides: _Overrides = None) -> Grade:
        """Grades the seed, and keeps nothing."""
        from bywhom.lab.starting import validate

        return validate(self._store(), Path(task).expanduser(), overrides or {})

    def start(self, task: Location = ".", *, overrides: _Overrides = None, bypass_permissions: bool = False) -> Run:
        """It goes on in the background."""
        from bywhom.lab.starting import start

        with closing(start(self._store(), Path(task).expanduser(), overrides or {}, bypass_permissions)) as run_folder:
            self._run = run_folder.folder.name
            return run_folder.status()

    def resume(
        self,
        *,
        instruction: str | None = None,
        attempt: str | None = None,
        overrides: _Overrides = None,
        bypass_permissions: bool = False,
    ) -> Run:
        """With an `attempt`, every agent goes on from its code."""
        from bywhom.lab.starting import resume

        with self._run_folder() as run_folder:
            resume(run_folder, overrides or {}, instruction, attempt, bypass_permissions)
            return run_folder.status()

    def stop(self) -> Run:
        from bywhom.lab.starting import stop

        with self._run_folder() as run_folder:
            stop(run_folder)
            return run_folder.status()

    def follow(self) -> Iterator[Attempt]:
        """Each attempt as it is graded, until the run ends."""
        told, running = {one.id for one in self.log(limit=1000) if one.status != PENDING}, True
        while running:
            time.sleep(0.2)
            running = self.status().running
            for one in reversed(self.log(limit=200)):
                if one.status != PENDING and one.id not in told:
                    told.add(one.id)
                    yield one

    def runs(self) -> list[Run]:
        """The latest first."""
        from bywhom.lab.run_folder import statuses

        return statuses(self._store(), self._audiences)

    def status(self) -> Run:
        return self._ask(Run, "status")

    def log(self, *, agent: str | None = None, best: bool = False, limit: int = 20, offset: int = 0) -> list[Attempt]:
        """The latest first, or the best."""
        return self._ask(
            list[Attempt],
            "log",
            agent=agent,
            best=best,
            limit=checked_count(limit, "limit"),
            offset=checked_count(offset, "offset", 0),
        )

    def show(self, attempt: str) -> Attempt:
        """An attempt is named by the start of its id, its number, `seed` or `best`."""
        return self._ask(Attempt, "show", attempt=str(attempt))

    def ancestry(self, attempt: str) -> list[Attempt]:
        """What it started from, and what that did, back to the seed."""
        return self._ask(list[Attempt], "ancestry", attempt=str(attempt))

    def output(self, agent: str, *, lines: int = 40) -> str:
        """The end of what an agent has printed, with secrets masked."""
        return self._ask(str, "output", agent=agent, lines=lines)

    def diff(self, attempt: str, *, against: str | None = None) -> str:
        """By default, against what it started from."""
        return self._ask(str, "diff", attempt=str(attempt), other=against)

    def checkout(self, attempt: str, *, to: Location | None = None) -> Attempt:
        """Puts its code in this agent's work tree, or in a new folder."""
        return self._ask(Attempt, "checkout", attempt=str(attempt), to=to and str(Path(to).expanduser().absolute()))

    def revert(self) -> Attempt:
        """Puts this agent's work tree back to what its last attempt started from."""
        return self._ask(Attempt, "revert")

    def export(self, attempt: str = "best", *, branch: str | None = None) -> Branch:
        """As one commit on a new branch of the seed's repository."""
        return self._ask(Branch, "export", attempt=str(attempt), branch=branch)

    def steer(self, instruction: str, *, agent: str | None = None) -> list[LabAgent]:
        """Each of these agents hears it with its next result."""
        return self._ask(list[LabAgent], "steer", instruction=instruction, agent=agent)

    def eval(self, message: str, *, tuning: bool = False, tests: Sequence[str] = (), wait: bool = True) -> Attempt:
        """Commits this agent's work tree, and has it graded."""
        if not self._mailbox:
            raise InvalidInput("run this in an agent's work tree; `bywhom lab status` names them")
        return self._ask(Attempt, "eval", message=message, tuning=tuning, tests=_listed(tests), wait=wait)

    def finding(
        self, statement: str, attempts: Sequence[str], *, against: str | None = None, dead_end: bool = False
    ) -> Claim:
        """It raises `ClaimRefused` if the scores say otherwise."""
        from bywhom.base.records import Claim

        given = {"statement": statement, "attempts": _listed(attempts), "against": against, "dead_end": dead_end}
        return self._ask(Claim, "finding", **given)

    def findings(self) -> list[Claim]:
        """With the dead ends and research notes, from every run of the task."""
        from bywhom.base.records import Claim

        return self._ask(list[Claim], "findings")

    def note(self, statement: str, source: Location, *, quote: str | None = None) -> Claim:
        """A research note. Its source is a file, a URL, or the id of one that is stored."""
        from bywhom.base.records import Claim

        place = str(Path(source).absolute() if os.path.lexists(source) else source)
        return self._ask(Claim, "note", statement=statement, source=place, quote=quote)

    def _store(self) -> Path:
        if "BYWHOM_LAB_AGENT" in os.environ:
            raise NotAllowed("that is for the person who runs the lab; an agent works in its own work tree")
        return Path(os.fsdecode((self._mailbox / "store").read_bytes())) if self._mailbox else find_store(self._named)

    def _run_folder(self) -> closing[RunFolder]:
        from bywhom.lab.run_folder import run_named

        return closing(
            run_named(
                self._store(), self._run or (self._mailbox.parents[2].name if self._mailbox else None), self._audiences
            )
        )

    def _ask(self, shape: type[_T], name: str, /, **given: Any) -> _T:
        """A person in a work tree acts as its agent, for as long as its run is going."""
        from bywhom.lab import mailbox

        as_agent = (
            self._mailbox
            and name not in ("export", "steer", "ancestry", "output")
            and mailbox.is_held(self._mailbox / mailbox.ALIVE)
        )
        if self._mailbox and (as_agent or name == "eval"):
            import msgspec

            return msgspec.convert(mailbox.ask(self._mailbox, name, given), shape)
        from bywhom.lab.commands import RunCommands

        with self._run_folder() as run_folder, closing(RunCommands(run_folder)) as commands:
            result: _T = getattr(commands, name)(**given)
            return result


class Skills:
    """Methods that a task's agents publish for each other."""

    def __init__(self, ask: Callable[..., Any]) -> None:
        self._ask = ask

    def list(self) -> builtins.list[Source]:
        from bywhom.base.records import Source

        return cast(list[Source], self._ask(list[Source], "skills"))

    def show(self, name: str) -> SourceText:
        from bywhom.base.records import SourceText

        return cast(SourceText, self._ask(SourceText, "skill", name=name))

    def publish(self, name: str, text: str) -> Source:
        """A skill, or its next version."""
        from bywhom.base.records import Source

        return cast(Source, self._ask(Source, "publish", name=name, text=text))


def _listed(names: Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(map(str, names))
