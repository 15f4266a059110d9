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
from bywhom.lab.agents.runtimes import RUNTIMES, filled
from bywhom.lab.agents.sandbox import require_sandbox
from bywhom.lab.grading.cluster import executor_for
from bywhom.lab.run_folder import Plan, RunFolder, runs_of
from bywhom.lab.task import Task, changed, load
from bywhom.storage.folder.layout import create_store
from bywhom.storage.ledger import new_id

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
        closing(_laid_out(Path(name), store, *load(place, overrides), False)) as run_folder,
    ):
        grade = run_folder.database.named(SEED).grade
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
            run_folder = _laid_out(folder, store, task, origin, bypass)
            _require_graded((seed := run_folder.database.named(SEED)).grade)
            for n, member in enumerate(task.members):
                name = f"{member.runtime}-{n + 1}"
                _furnish(run_folder, name, seed)
                place_of = name, member.runtime, member.role, n % task.islands + 1, str(run_folder.tree(name))
                run_folder.database.put_agent(LabAgent(*place_of, "waiting", seed.id, 0, 0, 0, 0, 0.0, None, None))
            run_folder.save()
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    _launch(run_folder)
    return run_folder


def resume(
    run_folder: RunFolder, overrides: Mapping[str, Any], instruction: str | None, attempt: str | None, bypass: bool
) -> None:
    """Bypassing permissions must be chosen each time."""
    from bywhom.lab.referee import limit_reached

    if fixed := [key for key in overrides if key.partition(".")[0] not in _CHANGEABLE]:
        raise InvalidInput(f"{fixed[0]} cannot change within a run; only {', '.join(_CHANGEABLE)} can")
    with mailbox.hold(run_folder.lock):
        run_folder.task = run_folder.plan.task = changed(msgspec.to_builtins(run_folder.task), overrides)
        run_folder.plan.bypass, start = bypass, run_folder.database.named(attempt) if attempt else None
        _require_runnable(run_folder.task, bypass)
        if (reason := limit_reached(run_folder)) and not run_folder.database.pending():
            raise InvalidInput(f"{reason}; raise it, as with --set limits.attempts=200")
        processes.end_marked(run_folder.mark)
        if any(key.partition(".")[0] in ("executor", "ray") for key in overrides):
            with closing(executor_for(run_folder.task)) as executor:
                _require_graded(run_folder.grade(run_folder.database.named(SEED).commit, True, executor))
        run_folder.repo.unlock()
        shutil.rmtree(run_folder.folder / "grading", ignore_errors=True)
        for name in (one.name for one in run_folder.database.agents()):
            with run_folder.database.changing(name) as agent:
                agent.state, agent.crashes, agent.problem = "waiting", 0, None
                if start:
                    run_folder.repo.reset(run_folder.tree(name), start.commit)
                    agent.base = start.id
                    run_folder.database.tell(
                        name, f"Your work tree has been set to attempt {start.number}. Go on from there."
                    )
                if instruction:
                    run_folder.database.tell(name, instruction)
        run_folder.save()
    if _has_other_grader(run_folder):
        logging.getLogger("bywhom").warning(
            "The task's grader has changed. This run keeps its own copy; `bywhom lab start` uses the new one."
        )
    _launch(run_folder)


def _require_graded(seed: Grade | None) -> None:
    if seed and seed.failure == GRADER_ERROR:
        raise InvalidInput(f"{seed.feedback} `bywhom lab validate` shows more")


def _has_other_grader(run_folder: RunFolder) -> bool:
    pairs = (
        (run_folder.folder / "private" / name, Path(run_folder.plan.origin, name)) for name in run_folder.task.hidden
    )
    return any(kept.is_file() and own.is_file() and not filecmp.cmp(kept, own, shallow=False) for kept, own in pairs)


def stop(run_folder: RunFolder) -> None:
    """It also ends whatever a killed manager left."""
    (run_folder.folder / STOP).touch()
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while mailbox.is_held(run_folder.lock) and time.monotonic() < deadline:
        time.sleep(0.02)
    processes.end_marked(run_folder.mark)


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
    run_folder = RunFolder(folder, Plan(task, str(origin), str(store), base, task.fingerprint(private), now(), bypass))
    commit = run_folder.repo.create(seed, [(origin / name).resolve() for name in task.hidden])
    with closing(executor_for(task)) as executor:
        grade = run_folder.grade(commit, False, executor)
    run_folder.database.put(
        Attempt(new_id(), 0, SEED, 0, "The seed", commit, None, now(), 0, [], SEED, grade.failure or SAME, {}, grade)
    )
    return run_folder


def _furnish(run_folder: RunFolder, name: str, seed: Attempt) -> None:
    run_folder.repo.add_tree(tree := run_folder.tree(name), seed.commit)
    (tree / mailbox.FOLDER).mkdir()
    (tree / mailbox.FOLDER / mailbox.ALIVE).touch()
    (tree / mailbox.FOLDER / "store").write_bytes(bytes(run_folder.store))
    for command in run_folder.task.setup:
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
        if RUNTIMES[member.runtime].needs_bypass and not bypass:
            raise InvalidInput(f"agents: {member.runtime} can run commands only with --bypass-permissions")
    executor_for(task).close()
    if task.sandbox:
        require_sandbox()


def _launch(run_folder: RunFolder) -> None:
    """It returns once the manager is serving."""
    (run_folder.folder / STOP).unlink(missing_ok=True)
    run_folder.database.note_fact("ended", None)
    command = [sys.executable, "-Pm", "bywhom.lab.managing", str(run_folder.folder)]
    with run_folder.log("manager").open("ab") as log:
        manager = processes.start(command, Path.cwd(), f"{run_folder.mark}manager", log, log, {})
    last = run_folder.tree(run_folder.database.agents()[-1].name) / mailbox.FOLDER / mailbox.ALIVE
    while manager.poll() is None and not mailbox.is_held(last):
        time.sleep(0.02)
    if manager.returncode:
        raise StoreError(f"the run's manager did not start; see {run_folder.log('manager')}")
    threading.Thread(target=manager.wait, daemon=True).start()
