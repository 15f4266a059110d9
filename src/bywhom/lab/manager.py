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

from bywhom.base.errors import BywhomError, Hint, InvalidInput, NotAllowed
from bywhom.base.failures import Failure
from bywhom.base.records.lab import ATTEMPT, GRADER_ERROR, PENDING, Attempt, Grade
from bywhom.lab import mailbox, processes, referee
from bywhom.lab.agents.supervisor import Supervisor
from bywhom.lab.commands import FOR_AGENTS, RunCommands
from bywhom.lab.findings.notebook import Notebook
from bywhom.lab.grading.cluster import executor_for
from bywhom.lab.grading.executor import Executor, Job
from bywhom.lab.lifecycle import STOP
from bywhom.lab.run_folder import RunFolder

log = logging.getLogger("bywhom")

_SUPERVISE_SECONDS, _SAVE_SECONDS, _LINGER_SECONDS = 0.1, 2, 1
_LARGEST_REQUEST, _MOST_PENDING = 4_000_000, 8
_REQUEST = re.compile(rf"([0-9a-f]{{24}})\{mailbox.REQUEST}")


class _Stopped(Exception):
    """The run ended while an attempt was being graded, so the attempt stays pending."""


class Manager:
    def __init__(self, run: RunFolder, executor: Executor) -> None:
        self._run, self._database, self._executor = run, run.database, executor
        self._notebook = Notebook(run)
        self._commands = {agent.name: RunCommands(run, agent.name, self._notebook) for agent in run.database.agents()}
        self._agent_locks = {name: threading.Lock() for name in self._commands}
        self._graders, self._recorder = ThreadPoolExecutor(run.task.graders), ThreadPoolExecutor(1)
        self._handlers = ThreadPoolExecutor((_MOST_PENDING + 2) * len(self._commands))
        self._requests: dict[tuple[str, str], Future[None]] = {}
        self._grading: dict[str, Future[Attempt]] = {}
        self._admission_lock, self._ended = threading.Lock(), threading.Event()

    def run(self) -> None:
        run, database = self._run, self._database
        with ExitStack() as locks:
            # The copy is never closed, so the run counts as going until this process has gone.
            os.dup(locks.enter_context(mailbox.hold(run.lock)).fileno())
            database.set_fact("grader errors", 0)
            for attempt in database.pending():
                self._queue(attempt)
            self._recorder.submit(self._record)
            supervisors = {}
            for n, (name, member) in enumerate(zip(self._commands, run.task.members, strict=True)):
                supervisors[name] = Supervisor(run, name, member, n * run.task.stagger, self._commands[name].findings)
            for name in self._commands:
                self._mailbox(name).mkdir(exist_ok=True)
                locks.enter_context(mailbox.hold(self._mailbox(name) / mailbox.ALIVE))
            reason = f"its manager failed; see {run.log('manager')}"
            try:
                reason = self._loop(supervisors)
            finally:
                self._end(supervisors, reason)

    def _grade_once(self, job: Job) -> Grade | None:
        """Raises `_Stopped` if the run has ended, since a grader that was cut off has no result."""
        grade = None if self._ended.is_set() else self._executor.grade(job)
        if self._ended.is_set():
            raise _Stopped
        return grade

    def _loop(self, supervisors: dict[str, Supervisor]) -> str:
        run, database = self._run, self._database
        began = time.monotonic() - (saved := database.get_fact("seconds", 0))
        polled, limit_reached_at = 0.0, float("inf")
        while not self._ended.wait(mailbox.POLL_SECONDS):
            self._accept_requests(supervisors)
            if (clock := time.monotonic()) - polled < _SUPERVISE_SECONDS:
                continue
            polled = clock
            if clock - began - saved > min(_SAVE_SECONDS, 6 * (run.task.limits.minutes or 1)):
                self._advance_clock(saved, clock - began)
                saved = clock - began
            if (run.folder / STOP).exists():
                break
            if reason := referee.limit_reached(run) or referee.fault(run):
                # Attempts that were queued in time are still graded, and their agents get the results.
                limit_reached_at = clock if database.pending() else min(limit_reached_at, clock)
                if clock - limit_reached_at > _LINGER_SECONDS or not (self._requests or database.pending()):
                    return reason
            else:
                for supervisor in supervisors.values():
                    supervisor.poll()
        return "it was stopped"

    def stop(self, *_signal: object) -> None:
        self._ended.set()

    def _advance_clock(self, before: float, now: float) -> None:
        with self._database.transaction():
            self._database.set_fact("seconds", now)
            for heartbeat in self._run.task.heartbeats:
                if heartbeat.minutes and now // (60 * heartbeat.minutes) > before // (60 * heartbeat.minutes):
                    referee.send_heartbeat(self._run, heartbeat, list(self._commands))

    def _end(self, supervisors: dict[str, Supervisor], reason: str) -> None:
        self._ended.set()
        # The second time is for a grader that was just being started.
        for _ in range(2):
            processes.end_marked(self._run.mark)
            self._graders.shutdown(wait=False, cancel_futures=True)
        for supervisor in supervisors.values():
            supervisor.stop()
        for pool in (self._graders, self._handlers, self._recorder):
            pool.shutdown()
        self._executor.close()
        self._record()
        self._database.set_fact("failed", reason == referee.fault(self._run))
        self._database.set_fact("ended", reason)
        self._notebook.close()

    def _mailbox(self, agent: str) -> Path:
        return self._run.tree(agent) / mailbox.FOLDER

    def _accept_requests(self, supervisors: dict[str, Supervisor]) -> None:
        self._requests = {key: handler for key, handler in self._requests.items() if not handler.done()}
        for agent in self._commands:
            with suppress(OSError):
                for match in filter(None, map(_REQUEST.fullmatch, os.listdir(self._mailbox(agent)))):  # noqa: PTH208
                    supervisors[agent].mark_active()
                    if (agent, match[1]) not in self._requests:
                        self._requests[agent, match[1]] = self._handlers.submit(self._serve, agent, match[1])

    def _serve(self, agent: str, id: str) -> None:
        request = self._mailbox(agent) / f"{id}{mailbox.REQUEST}"
        try:
            with request.open("rb") as file:
                body = json.loads(file.read(_LARGEST_REQUEST))
            reply = {"result": self._dispatch(agent, id, body["name"], body["given"])}
        except (_Stopped, CancelledError):
            return
        except BywhomError as error:
            reply = vars(Failure.of(error))
        except Exception:
            log.exception("A request of %s failed.", agent)
            reply = vars(Failure.of(InvalidInput("the request could not be served; see the manager's log")))
        mailbox.post(request.with_suffix(mailbox.REPLY), msgspec.json.encode(reply))
        request.unlink(missing_ok=True)

    def _dispatch(self, agent: str, id: str, name: str, arguments: dict[str, Any]) -> object:
        commands = self._commands[agent]
        if name in FOR_AGENTS:
            with self._agent_locks[agent]:
                return getattr(commands, name)(**arguments)
        if name != "eval":
            raise NotAllowed(f"{name} is for the person who runs the lab, outside the agents' work trees")
        # With a limit on attempts, they are admitted one at a time, so that it is exact.
        with self._admission_lock if self._run.task.limits.attempts else nullcontext(), self._agent_locks[agent]:
            if not self._database.get_attempt(id):
                self._require_capacity(agent, arguments["tuning"])
            attempt = commands.submit(id, arguments["message"], arguments["tuning"], arguments["tests"])
            graded = (self._grading.get(id) or self._queue(attempt)) if attempt.status == PENDING else None
        if graded and arguments["wait"]:
            attempt = graded.result()
        return replace(commands.redact(attempt), notes=self._database.take_notes(agent))

    def _require_capacity(self, agent: str, tuning: bool) -> None:
        with self._database.transaction():
            pending, made = self._database.pending(), self._database.get_fact("attempts", 0)
        limit = self._run.task.limits.attempts
        is_full = limit and not tuning and made + sum(one.counted_as == ATTEMPT for one in pending) >= limit
        if is_full or referee.limit_reached(self._run):
            raise NotAllowed("the run has reached its limit, and takes no more attempts")
        if sum(one.agent == agent for one in pending) >= _MOST_PENDING:
            raise NotAllowed(
                f"{_MOST_PENDING} of your attempts are waiting", Hint("lab log", "{} shows when they are graded")
            )

    def _queue(self, attempt: Attempt) -> Future[Attempt]:
        return self._grading.setdefault(attempt.id, self._graders.submit(self._grade, attempt))

    def _grade(self, attempt: Attempt) -> Attempt:
        if (stored := self._database.get_attempt(attempt.id)) and stored.status != PENDING:
            return stored
        try:
            grade = self._run.grade(attempt.commit, attempt.counted_as != ATTEMPT, self._grade_once)
        except (BywhomError, OSError) as error:
            grade = Grade(None, f"It could not be graded: {error}.", GRADER_ERROR)
        settled = referee.settle(self._run, attempt, grade)
        self._grading.pop(attempt.id, None)
        self._recorder.submit(self._record)
        return settled

    def _record(self) -> None:
        try:
            self._notebook.catch_up()
        except Exception:
            log.exception("Attempts could not be recorded in the memory yet.")


if __name__ == "__main__":
    run = RunFolder.at(Path(sys.argv[1]))
    manager = Manager(run, executor_for(run.task))
    signal.signal(signal.SIGTERM, manager.stop)
    manager.run()
