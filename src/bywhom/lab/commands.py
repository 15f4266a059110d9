"""What an agent, or a person, can ask of a run."""

import os
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from bywhom.base.clock import now
from bywhom.base.disk import require_empty
from bywhom.base.errors import InvalidInput, NotAllowed, NotFound, errors_about, writing
from bywhom.base.records import Claim, Source, SourceText
from bywhom.base.records.lab import ATTEMPT, PENDING, SEED, TUNING, Attempt, Branch, LabAgent, Run
from bywhom.core.claims.proposals import text_of
from bywhom.lab.run_folder import RunFolder

if TYPE_CHECKING:
    from bywhom.lab.findings.notebook import Notebook
    from bywhom.lab.findings.shared import SharedKnowledge

FOR_AGENTS = "status log show diff checkout revert finding findings note publish skills skill".split()
_LONGEST_MESSAGE, _MOST_OUTPUT = 2000, 100_000


class RunCommands:
    """With no `agent`, it is the person's, who sees all."""

    def __init__(self, run_folder: RunFolder, agent: str | None = None, notebook: "Notebook | None" = None) -> None:
        self._run_folder, self._database, self._agent, self._lent = run_folder, run_folder.database, agent, notebook

    def close(self) -> None:
        if "_notebook" in vars(self):
            self._notebook.close()
        self._run_folder.close()

    def submit(self, id: str, message: str, tuning: bool, tests: list[str]) -> Attempt:
        """Commits the work tree and queues it. An id that is known gives its attempt."""
        database, agent = self._database, self._database.agent(self._own())
        if known := database.with_id(id):
            return known
        with errors_about("message"):
            message = text_of(message, _LONGEST_MESSAGE)
        if agent.state == "researching":
            raise NotAllowed("this is the research phase; record your notes, and end your turn")
        if stray := [
            one for one in tests if not any(claim.id.startswith(one) for claim in self.findings() if len(one) > 3)
        ]:
            raise NotFound(f"tests: there is no finding {stray[0]!r}; `bywhom lab findings` lists them")
        clock, commit = self._notebook.clock(), self._run_folder.repo.commit(self._run_folder.tree(agent.name), message)
        self._run_folder.repo.keep(id, commit)
        with database.changing(agent.name) as agent:
            counted, parent, agent.base = TUNING if tuning else ATTEMPT, agent.base, id
            made = id, database.next_number(), agent.name, agent.island, message, commit, parent, now(), clock, tests
            return database.put(Attempt(*made, counted, PENDING, {}, None))

    def status(self) -> Run:
        run = self._run_folder.status()
        best = self._database.best(None, self._island) if self._agent else run.best
        return replace(run, seed=self.shown(run.seed), best=best and self.shown(best))

    def log(self, agent: str | None, best: bool, limit: int, offset: int) -> list[Attempt]:
        name = agent and self._database.agent(agent).name
        return [_without_log(one) for one in self._database.listed(name, self._island, best, offset + limit)[offset:]]

    def show(self, attempt: str) -> Attempt:
        return self.shown(self._named(attempt))

    def shown(self, attempt: Attempt) -> Attempt:
        """A grader's log may give its private files away, so an agent gets only the feedback."""
        return _without_log(attempt) if self._agent else attempt

    def ancestry(self, attempt: str) -> list[Attempt]:
        line = [self._named(attempt)]
        while parent := line[-1].parent:
            line.append(_without_log(self._database.named(parent)))
        return line[1:]

    def output(self, agent: str, lines: int) -> str:
        from bywhom.base.text.secrets import mask

        try:
            with self._run_folder.log(self._database.agent(agent).name).open("rb") as log:
                start = log.seek(max(0, log.seek(0, os.SEEK_END) - _MOST_OUTPUT))
                # A line that is cut may hold the end of a secret, which would no longer be known for one.
                whole = mask(log.read().decode(errors="replace")).splitlines()[bool(start) :]
        except FileNotFoundError:
            return ""
        return "\n".join(whole[-max(1, lines) :])

    def diff(self, attempt: str, other: str | None) -> str:
        new = self._named(attempt)
        return self._run_folder.repo.diff(self._database.named(other or new.parent or SEED).commit, new.commit)

    def checkout(self, attempt: str, to: str | None) -> Attempt:
        """Into the agent's work tree, or for a person into a new folder."""
        found = self._named(attempt)
        if to and not self._agent:
            require_empty(Path(to))
            with writing(Path(to)):
                Path(to).mkdir(parents=True, exist_ok=True)
            self._run_folder.repo.extract(found.commit, Path(to))
            return self.shown(found)
        if to or not self._agent:
            raise InvalidInput(
                "in an agent's work tree, leave out --to" if to else "give --to DIR, a folder for the copy"
            )
        saved = self._run_folder.repo.reset(self._run_folder.tree(self._agent), found.commit)
        with self._database.changing(self._agent) as agent:
            agent.base = found.id
        return replace(
            self.shown(found), notes=[f"Your changes that were not evaluated are in the commit {saved}."] * bool(saved)
        )

    def revert(self) -> Attempt:
        """To what the agent's last attempt started from."""
        last = self._database.named(self._database.agent(self._own()).base)
        return self.checkout(last.parent or last.id, None)

    def export(self, attempt: str, branch: str | None) -> Branch:
        warning: str | None
        run_folder, found, best = self._run_folder, self._database.named(attempt), self._database.best()
        if found.score is None or found.counted_as == TUNING:
            warning = f"it has no graded score: it is {'a tuning run' if found.score is not None else found.status}"
        elif best and best.score != found.score:
            warning = f"it scored {found.score:.7g}, and attempt {best.number} scored {best.score:.7g}"
        else:
            warning = None if found.number else "no attempt has done better than the seed"
        name, seed = (
            branch or f"lab/{run_folder.task.name}-{found.id[:8]}",
            Path(run_folder.plan.origin, run_folder.task.seed).resolve(),
        )
        scored = (
            f"The {run_folder.task.measures} is {found.score:.7g}." if found.score is not None else "It has no score."
        )
        commit = run_folder.repo.export(
            self._database.named(SEED).commit,
            found.commit,
            seed,
            run_folder.plan.base,
            name,
            f"{found.message}\n\n{scored}\n",
        )
        return Branch(name, commit, found, warning)

    def steer(self, instruction: str, agent: str | None) -> list[LabAgent]:
        with errors_about("instruction"):
            text = text_of(instruction, 20_000)
        for one in (agents := [self._database.agent(agent)] if agent else self._database.agents()):
            self._database.tell(one.name, text)
        return agents

    def finding(self, statement: str, attempts: list[str], against: str | None, dead_end: bool) -> Claim:
        return self._noted(self._notebook.finding(self._writer, statement, attempts, against, dead_end))

    def findings(self) -> list[Claim]:
        return self._library.findings()

    def note(self, statement: str, source: str, quote: str | None) -> Claim:
        return self._noted(self._library.note(statement, source, quote))

    def publish(self, name: str, text: str) -> Source:
        return self._library.publish(name, text)

    def skills(self) -> list[Source]:
        return self._library.skills()

    def skill(self, name: str) -> SourceText:
        return self._library.skill(name)

    def _own(self) -> str:
        if not self._agent:
            raise InvalidInput(
                "run this in the work tree of an agent whose run is going; `bywhom lab status` names them"
            )
        return self._agent

    def _named(self, name: str) -> Attempt:
        return (name == "best" and self._database.best(None, self._island)) or self._database.named(name)

    def _noted(self, claim: Claim) -> Claim:
        if self._agent:
            self._database.note_claim(claim.id, self._database.agent(self._agent))
        return claim

    @property
    def _writer(self) -> str | None:
        from bywhom.core.store.actors import running_agent

        return self._agent or running_agent()

    @property
    def _island(self) -> int | None:
        return self._database.agent(self._agent).island if self._agent else None

    @cached_property
    def _notebook(self) -> "Notebook":
        from bywhom.lab.findings.notebook import Notebook

        return self._lent or Notebook(self._run_folder)

    @cached_property
    def _library(self) -> "SharedKnowledge":
        from bywhom.lab.findings.shared import SharedKnowledge

        return SharedKnowledge(self._run_folder, self._notebook, self._agent)


def _without_log(attempt: Attempt) -> Attempt:
    return replace(attempt, grade=attempt.grade and replace(attempt.grade, log=""))
