"""Makes a run ready, starts its manager, and stops it."""

import filecmp
import logging
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

import msgspec

from bywhom.base.clock import now
from bywhom.base.errors import InvalidInput, StoreError, writing
from bywhom.base.records.lab import GRADER_ERROR, SAME, SEED, Attempt, Grade, LabAgent
from bywhom.base.repository import git
from bywhom.lab import mailbox, processes
from bywhom.lab.agents.runtimes import NEED_BYPASS, RUNTIMES, filled
from bywhom.lab.agents.sandbox import require_sandbox
from bywhom.lab.grading.cluster import executor_for
from bywhom.lab.run_folder import Plan, RunFolder, runs_of
from bywhom.lab.task import Task, changed, load
from bywhom.storage.ledger import create_store, new_id

STOP = "stop"
_CHANGEABLE = ("limits", "heartbeats", "stall", "stagger", "graders", "timeout", "sandbox", "executor", "ray")
_PATIENCE_SECONDS = 30


def scaffold(folder: Path, example: str) -> Path:
    examples = Path(__file__).with_name("examples")
    if example not in (names := sorted(path.name for path in examples.iterdir())):
        raise InvalidInput(f"there is no example named {example!r}; the examples are {', '.join(names)}")
    if taken := [path.name for path in (examples / example).iterdir() if (folder / path.name).exists()]:
        raise InvalidInput(f"{folder} has a {taken[0]} already; give another folder")
    with writing(folder):
        return shutil.copytree(
            examples / example, folder, ignore=shutil.ignore_patterns("__pycache__"), dirs_exist_ok=True
        )


def validate(store: Path, place: Path, overrides: Mapping[str, Any]) -> Grade:
    with (
        tempfile.TemporaryDirectory() as name,
        closing(_laid_out(Path(name), store, *load(place, overrides), False)) as site,
    ):
        grade = site.logbook.named(SEED).grade
    assert grade
    return grade


def start(store: Path, place: Path, overrides: Mapping[str, Any], bypass: bool) -> RunFolder:
    task, origin = load(place, overrides)
    _require_runnable(task, bypass)
    create_store(store)
    while (folder := runs_of(store) / f"{time.strftime('%Y%m%d-%H%M%S', time.gmtime())}-{task.name}").exists():
        time.sleep(0.2)
    try:
        with writing(folder):
            (folder / "logs").mkdir(parents=True)
            site = _laid_out(folder, store, task, origin, bypass)
            _require_graded((seed := site.logbook.named(SEED)).grade)
            for n, member in enumerate(task.members):
                name = f"{member.runtime}-{n + 1}"
                _furnish(site, name, seed)
                place_of = name, member.runtime, member.role, n % task.islands + 1, str(site.tree(name))
                site.logbook.put_agent(LabAgent(*place_of, "waiting", seed.id, 0, 0, 0, 0, 0.0, None, None))
            site.save()
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    _launch(site)
    return site


def resume(
    site: RunFolder, overrides: Mapping[str, Any], instruction: str | None, attempt: str | None, bypass: bool
) -> None:
    """Bypassing permissions must be chosen each time."""
    from bywhom.lab.referee import limit_reached

    if fixed := [key for key in overrides if key.partition(".")[0] not in _CHANGEABLE]:
        raise InvalidInput(f"{fixed[0]} cannot change within a run; only {', '.join(_CHANGEABLE)} can")
    with mailbox.hold(site.lock):
        site.task = site.plan.task = changed(msgspec.to_builtins(site.task), overrides)
        site.plan.bypass, start = bypass, site.logbook.named(attempt) if attempt else None
        _require_runnable(site.task, bypass)
        if (reason := limit_reached(site)) and not site.logbook.pending():
            raise InvalidInput(f"{reason}; raise it, as with --set limits.attempts=200")
        processes.end_marked(site.mark)
        if any(key.partition(".")[0] in ("executor", "ray") for key in overrides):
            with closing(executor_for(site.task)) as executor:
                _require_graded(site.grade(site.logbook.named(SEED).commit, True, executor))
        site.repo.unlock()
        shutil.rmtree(site.folder / "grading", ignore_errors=True)
        for name in (one.name for one in site.logbook.agents()):
            with site.logbook.changing(name) as agent:
                agent.state, agent.crashes, agent.problem = "waiting", 0, None
                if start:
                    site.repo.reset(site.tree(name), start.commit)
                    agent.base = start.id
                    site.logbook.tell(name, f"Your work tree has been set to attempt {start.number}. Go on from there.")
                if instruction:
                    site.logbook.tell(name, instruction)
        site.save()
    if _has_other_grader(site):
        logging.getLogger("bywhom").warning(
            "The task's grader has changed. This run keeps its own copy; `bywhom lab start` uses the new one."
        )
    _launch(site)


def _require_graded(seed: Grade | None) -> None:
    if seed and seed.failure == GRADER_ERROR:
        raise InvalidInput(f"{seed.feedback} `bywhom lab validate` shows more")


def _has_other_grader(site: RunFolder) -> bool:
    pairs = ((site.folder / "private" / name, Path(site.plan.origin, name)) for name in site.task.hidden)
    return any(kept.is_file() and own.is_file() and not filecmp.cmp(kept, own, shallow=False) for kept, own in pairs)


def stop(site: RunFolder) -> None:
    """It also ends whatever a killed manager left."""
    (site.folder / STOP).touch()
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while mailbox.is_held(site.lock) and time.monotonic() < deadline:
        time.sleep(0.02)
    processes.end_marked(site.mark)


def _laid_out(folder: Path, store: Path, task: Task, origin: Path, bypass: bool) -> RunFolder:
    """With the seed graded. The private files are copied, so that editing them changes no run."""
    seed, private = (origin / task.seed).resolve(), folder / "private"
    private.mkdir()
    for name in task.hidden:
        (private / name).parent.mkdir(parents=True, exist_ok=True)
        if (origin / name).is_dir():
            shutil.copytree(origin / name, private / name, dirs_exist_ok=True)
        else:
            shutil.copy2(origin / name, private / name)
    base = git(seed, "rev-parse", "--verify", "HEAD")
    site = RunFolder(folder, Plan(task, str(origin), str(store), base, task.fingerprint(private), now(), bypass))
    commit = site.repo.create(seed, [(origin / name).resolve() for name in task.hidden])
    with closing(executor_for(task)) as executor:
        grade = site.grade(commit, False, executor)
    site.logbook.put(
        Attempt(new_id(), 0, SEED, 0, "The seed", commit, None, now(), 0, [], SEED, grade.failure or SAME, {}, grade)
    )
    return site


def _furnish(site: RunFolder, name: str, seed: Attempt) -> None:
    site.repo.add_tree(tree := site.tree(name), seed.commit)
    (tree / mailbox.FOLDER).mkdir()
    (tree / mailbox.FOLDER / mailbox.ALIVE).touch()
    (tree / mailbox.FOLDER / "store").write_bytes(bytes(site.store))
    for command in site.task.setup:
        done = subprocess.run(command, shell=True, cwd=tree, stdin=subprocess.DEVNULL, capture_output=True, check=False)
        if done.returncode:
            raise InvalidInput(
                f"setup: {command!r} failed: {(done.stdout + done.stderr).decode(errors='replace')[-300:]}"
            )


def _require_runnable(task: Task, bypass: bool) -> None:
    if not task.agents:
        raise InvalidInput("agents: there are none; name them in the task, or give --agent claude")
    for member in task.agents:
        program = filled(RUNTIMES[member.runtime].start, {})[:1]
        if program and not shutil.which(program[0]):
            raise InvalidInput(f"agents: {program[0]} is not on the PATH; install it, or give another --agent")
        if member.runtime in NEED_BYPASS and not bypass:
            raise InvalidInput(f"agents: {member.runtime} can run commands only with --bypass-permissions")
    executor_for(task).close()
    if task.sandbox:
        require_sandbox()


def _launch(site: RunFolder) -> None:
    """It returns once the manager is serving."""
    (site.folder / STOP).unlink(missing_ok=True)
    site.logbook.note_fact("ended", None)
    command = [sys.executable, "-Pm", "bywhom.lab.managing", str(site.folder)]
    with site.log("manager").open("ab") as log:
        manager = processes.start(command, Path.cwd(), f"{site.mark}manager", log, log, {})
    last = site.tree(site.logbook.agents()[-1].name) / mailbox.FOLDER / mailbox.ALIVE
    while manager.poll() is None and not mailbox.is_held(last):
        time.sleep(0.02)
    if manager.returncode:
        raise StoreError(f"the run's manager did not start; see {site.log('manager')}")
    threading.Thread(target=manager.wait, daemon=True).start()
