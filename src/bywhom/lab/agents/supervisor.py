"""Keeps an agent at work, a turn at a time: starts it, watches for a stall, and gives up if it keeps crashing."""

import os
import string
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

from bywhom.base.paths import main_tree, work_tree
from bywhom.base.records import Claim
from bywhom.base.records.lab import LabAgent
from bywhom.base.text.framing import framed
from bywhom.base.text.secrets import mask
from bywhom.core.context.briefs import brief
from bywhom.lab import processes
from bywhom.lab.agents.runtimes import RUNTIMES, command_line, filled, reported
from bywhom.lab.agents.sandbox import sandboxed
from bywhom.lab.grading import running
from bywhom.lab.referee import prompt
from bywhom.lab.run_folder import RunFolder
from bywhom.lab.task import Member

_MOST_CRASHES, _FORGETS_AFTER, _FIRST_WAIT = 5, 2, 0.5
# A turn that is over this soon, having asked the lab nothing, did no work.
_SHORTEST_SECONDS = 10
# In characters. The prompt is one argument, which Linux limits to 128 kB.
_MOST_FINDINGS, _MOST_NOTES = 8000, 20_000


class Supervisor:
    """One agent's process. `findings` gives what it should know."""

    def __init__(
        self, run_folder: RunFolder, name: str, member: Member, delay: float, findings: Callable[[], list[Claim]]
    ) -> None:
        self._run_folder, self._state, self._name, self._member, self._findings = (
            run_folder,
            run_folder.database,
            name,
            member,
            findings,
        )
        self._process: subprocess.Popen[bytes] | None = None
        self._log, self._mark, self._due = run_folder.log(name), f"{run_folder.mark}{name}/", time.monotonic() + delay
        self._began = self._stirred = self._size = 0.0
        self._asked, self._attempts = False, self._state.agent(name).attempts
        self._account(heard=False)
        if member.runtime == "manual":
            self._due = float("inf")
            with self._state.changing(name) as agent:
                agent.state = "manual"

    def stir(self) -> None:
        """It has a request open, so it has not stalled."""
        self._stirred, self._asked = time.monotonic(), True

    def tend(self) -> None:
        if not self._process:
            if time.monotonic() >= self._due:
                self._start()
        elif (status := self._process.poll()) is not None:
            is_idle = not self._asked and time.monotonic() - self._began < _SHORTEST_SECONDS
            self._finish(f"it ended with the status {status}" if status else "it ended at once" if is_idle else None)
        elif (size := self._log.stat().st_size) != self._size:
            self._size, self._stirred = size, time.monotonic()
        elif time.monotonic() - self._stirred > self._run_folder.task.stall:
            self._finish(f"it was silent for {self._run_folder.task.stall:g} seconds")

    def dismiss(self) -> None:
        """Once its processes have been ended."""
        if self._process:
            running.end_group(self._process)
            self._account(heard=self._asked)

    def _start(self) -> None:
        run_folder, agent = self._run_folder, self._state.agent(self._name)
        researches = run_folder.task.research and not agent.turns and self._member.runtime != "search"
        command, variables = self._command(agent, researches)
        with self._state.changing(self._name) as agent, self._log.open("ab") as log:
            agent.state = "researching" if researches else "working"
            self._state.note_fact(f"read {self._name}", log.tell())
            self._began = self._stirred = time.monotonic()
            self._asked, problem = False, None
            try:
                self._process = processes.start(command, run_folder.tree(self._name), self._mark, log, log, variables)
            except (OSError, ValueError) as error:
                problem = f"it could not be started: {error}"
        if problem:
            self._finish(problem)

    def _command(self, agent: LabAgent, researches: bool) -> tuple[list[str], dict[str, str]]:
        run_folder, member, agents, most = (
            self._run_folder,
            self._member,
            self._state.agents(),
            self._run_folder.task.limits.cost,
        )
        budget = f"{max(0.01, (most - sum(one.cost for one in agents)) / len(agents)):.2f}" if most else ""
        text = self._prompt(agent, researches)
        values = {"prompt": text, "model": member.model, "conversation": agent.conversation or "", "budget": budget}
        runtime = RUNTIMES[member.runtime]
        command = filled(member.command, values) or command_line(runtime, run_folder.plan.bypass, values)
        if run_folder.task.sandbox:
            origin = Path(run_folder.plan.origin)
            history = [main_tree(tree) / ".git" for tree in [work_tree(origin)] if tree]
            hidden = [
                run_folder.folder.parent,
                run_folder.store,
                *history,
                *(origin / name for name in run_folder.task.hidden),
            ]
            command = sandboxed(command, hidden, run_folder.repo.folder, run_folder.tree(self._name))
        path = os.pathsep.join([os.environ.get("PATH", ""), str(Path(sys.executable).parent)])
        return command, {
            "PATH": path,
            "BYWHOM_STORE": str(run_folder.store),
            "BYWHOM_LAB_PROMPT": text,
            "BYWHOM_LAB_AGENT": self._name,
        }

    def _prompt(self, agent: LabAgent, researches: bool) -> str:
        task, lines = self._run_folder.task, list[str]()
        for line in (brief(claim) for claim in self._findings() if claim.relied_on):
            lines += [line] * (sum(map(len, [*lines, line])) <= _MOST_FINDINGS)
        goal = f"{task.direction} the {task.measures}"
        known = string.Template(prompt("start")).substitute(name=agent.name, task=task.description.strip(), goal=goal)
        notes = "\n\n".join(dict.fromkeys(self._state.take_notes(self._name, for_a_prompt=True)))[-_MOST_NOTES:]
        parts = [
            prompt("continue") if agent.conversation else known,
            agent.role and f"Your role: {agent.role}",
            lines and framed("\n".join(lines)),
            researches and prompt("research"),
            notes,
        ]
        return "\n\n".join(str(part) for part in parts if part).replace("\0", "")

    def _finish(self, problem: str | None) -> None:
        processes.end_marked(self._mark)
        if self._process:
            running.end_group(self._process)
        self._process, last = None, self._account(heard=not problem or self._asked)
        with self._state.changing(self._name) as agent:
            agent.turns += not problem
            # One that got as far as an attempt is not in a loop of crashes.
            agent.crashes = (agent.crashes * (agent.attempts == self._attempts) + 1) * bool(problem)
            agent.problem = problem and mask(f"{problem}{': ' * bool(last)}{last}")
            agent.conversation = None if agent.crashes >= _FORGETS_AFTER else agent.conversation
            agent.state, self._attempts = "broken" if agent.crashes >= _MOST_CRASHES else "waiting", agent.attempts
        wait = _FIRST_WAIT * 2 ** (agent.crashes - 1) if problem else 0
        self._due = float("inf") if agent.state == "broken" else time.monotonic() + wait

    def _account(self, heard: bool) -> str:
        """Notes the conversation and cost of the last turn, once, even if its manager died. It gives its last line."""
        with self._state.changing(self._name) as agent, self._log.open("a+b") as log:
            log.seek(self._state.fact(f"read {self._name}", 0))
            output = log.read().decode(errors="replace")
            conversation, cost = reported(output)
            agent.conversation, agent.cost = conversation or agent.conversation, agent.cost + cost
            self._state.note_fact(f"read {self._name}", log.tell())
            self._state.settle_notes(self._name, heard)
        return output.strip().rpartition("\n")[2][-200:]
