"""A run's manager: one process that answers its agents, has their attempts graded, and stops at a limit."""

import json
import logging
import os
import re
import signal
import sys
import threading
import time
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import ExitStack, nullcontext, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from bywhom.base.errors import BywhomError, InvalidInput, NotAllowed
from bywhom.base.failures import Failure
from bywhom.base.records.lab import ATTEMPT, GRADER_ERROR, PENDING, Attempt, Grade
from bywhom.lab import mailbox, processes, referee
from bywhom.lab.agents.supervisor import Supervisor
from bywhom.lab.commands import FOR_AGENTS, RunCommands
from bywhom.lab.findings.notebook import Notebook
from bywhom.lab.grading.cluster import executor_for
from bywhom.lab.grading.executor import Executor, Job
from bywhom.lab.run_folder import RunFolder
from bywhom.lab.starting import STOP

log = logging.getLogger("bywhom")

_TENDING_SECONDS, _SAVING_SECONDS, _LINGERING_SECONDS = 0.1, 2, 1
_LARGEST_REQUEST, _MOST_PENDING = 4_000_000, 8
_REQUEST = re.compile(rf"([0-9a-f]{{24}})\{mailbox.REQUEST}")


class _Stopped(Exception):
    """The attempt stays pending."""


class Manager:
    def __init__(self, run_folder: RunFolder, executor: Executor) -> None:
        self._run_folder, self._database, self._executor, self._notebook = (
            run_folder,
            run_folder.database,
            executor,
            Notebook(run_folder),
        )
        self._desks = {
            one.name: RunCommands(run_folder, one.name, self._notebook) for one in run_folder.database.agents()
        }
        self._turns = {name: threading.Lock() for name in self._desks}
        self._graders, self._scribe = ThreadPoolExecutor(run_folder.task.graders), ThreadPoolExecutor(1)
        self._clerks = ThreadPoolExecutor((_MOST_PENDING + 2) * len(self._desks))
        self._open, self._grading = dict[tuple[str, str], Future[None]](), dict[str, Future[Attempt]]()
        self._admitting, self._ended = threading.Lock(), threading.Event()

    def run(self) -> None:
        run_folder, database = self._run_folder, self._database
        with ExitStack() as held:
            held.enter_context(mailbox.hold(run_folder.lock))
            database.note_fact("grader errors", 0)
            for attempt in database.pending():
                self._queue(attempt)
            self._scribe.submit(self._record)
            supervisors = {
                name: Supervisor(run_folder, name, member, n * run_folder.task.stagger, commands.findings)
                for n, ((name, commands), member) in enumerate(
                    zip(self._desks.items(), run_folder.task.members, strict=True)
                )
            }
            for name in self._desks:
                self._box(name).mkdir(exist_ok=True)
                held.enter_context(mailbox.hold(self._box(name) / mailbox.ALIVE))
            reason = f"its manager failed; see {run_folder.log('manager')}"
            try:
                reason = self._loop(supervisors)
            finally:
                self._end(supervisors, reason)

    def grade(self, job: Job) -> Grade | None:
        """A grader that the run's own end cut off has no result."""
        grade = None if self._ended.is_set() else self._executor.grade(job)
        if self._ended.is_set():
            raise _Stopped
        return grade

    def _loop(self, supervisors: dict[str, Supervisor]) -> str:
        run_folder, database = self._run_folder, self._database
        began = time.monotonic() - (saved := database.fact("seconds", 0))
        tended, reached = 0.0, float("inf")
        while not self._ended.wait(mailbox.POLL_SECONDS):
            self._collect(supervisors)
            if (clock := time.monotonic()) - tended < _TENDING_SECONDS:
                continue
            tended = clock
            if clock - began - saved > min(_SAVING_SECONDS, 6 * (run_folder.task.limits.minutes or 1)):
                self._pass_time(saved, saved := clock - began)
            if (run_folder.folder / STOP).exists():
                break
            if reason := referee.limit_reached(run_folder) or referee.fault(run_folder):
                # What was queued in time is still graded, and its agent hears of it.
                reached = clock if database.pending() else min(reached, clock)
                if clock - reached > _LINGERING_SECONDS or not (self._open or database.pending()):
                    return reason
            else:
                for supervisor in supervisors.values():
                    supervisor.tend()
        return "it was stopped"

    def stop(self, *signalled: object) -> None:
        self._ended.set()

    def _pass_time(self, before: float, now: float) -> None:
        with self._database.transaction():
            self._database.note_fact("seconds", now)
            for one in self._run_folder.task.heartbeats:
                if one.minutes and now // (60 * one.minutes) > before // (60 * one.minutes):
                    referee.send_heartbeat(self._run_folder, one, list(self._desks))

    def _end(self, supervisors: dict[str, Supervisor], reason: str) -> None:
        self._ended.set()
        # The second time is for a grader that was just being started.
        for _ in range(2):
            processes.end_marked(self._run_folder.mark)
            self._graders.shutdown(wait=False, cancel_futures=True)
        for supervisor in supervisors.values():
            supervisor.dismiss()
        for pool in (self._graders, self._clerks, self._scribe):
            pool.shutdown()
        self._executor.close()
        self._record()
        self._database.note_fact("failed", reason == referee.fault(self._run_folder))
        self._database.note_fact("ended", reason)
        self._notebook.close()

    def _box(self, agent: str) -> Path:
        return self._run_folder.tree(agent) / mailbox.FOLDER

    def _collect(self, supervisors: dict[str, Supervisor]) -> None:
        self._open = {key: served for key, served in self._open.items() if not served.done()}
        for agent in self._desks:
            with suppress(OSError):
                for found in filter(None, map(_REQUEST.fullmatch, os.listdir(self._box(agent)))):  # noqa: PTH208
                    supervisors[agent].stir()
                    if (agent, found[1]) not in self._open:
                        self._open[agent, found[1]] = self._clerks.submit(self._serve, agent, found[1])

    def _serve(self, agent: str, id: str) -> None:
        request = self._box(agent) / f"{id}{mailbox.REQUEST}"
        try:
            with request.open("rb") as file:
                asked = json.loads(file.read(_LARGEST_REQUEST))
            reply = {"result": self._answer(agent, id, asked["name"], asked["given"])}
        except (_Stopped, CancelledError):
            return
        except BywhomError as error:
            reply = vars(Failure.of(error))
        except Exception:
            log.exception("A request of %s failed.", agent)
            reply = vars(Failure.of(InvalidInput("the request could not be served; see the manager's log")))
        mailbox.post(request.with_suffix(mailbox.REPLY), msgspec.json.encode(reply))
        request.unlink(missing_ok=True)

    def _answer(self, agent: str, id: str, name: str, given: dict[str, Any]) -> object:
        commands = self._desks[agent]
        if name in FOR_AGENTS:
            with self._turns[agent]:
                return getattr(commands, name)(**given)
        if name != "eval":
            raise NotAllowed(f"{name} is for the person who runs the lab, outside the agents' work trees")
        # With a limit on attempts, they are admitted one at a time, so that it is exact.
        with self._admitting if self._run_folder.task.limits.attempts else nullcontext(), self._turns[agent]:
            if not self._database.with_id(id):
                self._require_room(agent, given["tuning"])
            attempt = commands.submit(id, given["message"], given["tuning"], given["tests"])
            graded = (self._grading.get(id) or self._queue(attempt)) if attempt.status == PENDING else None
        if graded and given["wait"]:
            attempt = graded.result()
        return replace(commands.shown(attempt), notes=self._database.take_notes(agent))

    def _require_room(self, agent: str, tuning: bool) -> None:
        with self._database.transaction():
            pending, made = self._database.pending(), self._database.fact("attempts", 0)
        most = self._run_folder.task.limits.attempts
        is_full = most and not tuning and made + sum(one.counted_as == ATTEMPT for one in pending) >= most
        if is_full or referee.limit_reached(self._run_folder):
            raise NotAllowed("the run has reached its limit, and takes no more attempts")
        if sum(one.agent == agent for one in pending) >= _MOST_PENDING:
            raise NotAllowed(
                f"{_MOST_PENDING} of your attempts are waiting; `bywhom lab log` shows when they are graded"
            )

    def _queue(self, attempt: Attempt) -> Future[Attempt]:
        return self._grading.setdefault(attempt.id, self._graders.submit(self._grade, attempt))

    def _grade(self, attempt: Attempt) -> Attempt:
        if (known := self._database.with_id(attempt.id)) and known.status != PENDING:
            return known
        try:
            grade = self._run_folder.grade(attempt.commit, attempt.counted_as != ATTEMPT, self)
        except (BywhomError, OSError) as error:
            grade = Grade(None, f"It could not be graded: {error}.", GRADER_ERROR)
        settled = referee.settle(self._run_folder, attempt, grade)
        self._grading.pop(attempt.id, None)
        self._scribe.submit(self._record)
        return settled

    def _record(self) -> None:
        try:
            self._notebook.catch_up()
        except Exception:
            log.exception("Attempts could not be recorded in the memory yet.")


if __name__ == "__main__":
    run_folder = RunFolder.at(Path(sys.argv[1]))
    manager = Manager(run_folder, executor_for(run_folder.task))
    signal.signal(signal.SIGTERM, manager.stop)
    manager.run()
