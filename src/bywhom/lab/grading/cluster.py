"""Grading on Ray. The driver is a separate process, since Ray takes over signals and ends a driver that loses it."""

import json
import os
import shutil
import site
import subprocess
import sys
import tempfile
import threading
from concurrent.futures import Future
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from bywhom.base.errors import MissingExtra
from bywhom.base.records.lab import Grade
from bywhom.lab import processes
from bywhom.lab.grading.executor import Executor, Job, Local, grade_of, job_spec
from bywhom.lab.task import Task
from bywhom.storage.ledger import new_id

LOCAL = "local"
_ENDING_SECONDS = 10


def executor_for(task: Task) -> Executor:
    """A rubric is judged here, where the language model's settings and costs are."""
    if task.executor != "ray" or task.judge.rubric:
        return Local()
    if not find_spec("ray"):
        raise MissingExtra('grading on Ray needs an extra: pip install "bywhom[ray]"')
    return Ray(task)


def environment(is_local: bool, scratch: Path) -> dict[str, str]:
    """The variables for a driver. A local cluster reports nothing, listens on loopback, and requires a token."""
    if not is_local:
        return {"RAY_USAGE_STATS_ENABLED": "0"}
    # Even with its statistics off, a head asks the clouds' metadata addresses where it is, unless it finds this file.
    (scratch / "ray_bootstrap_config.yaml").write_text("max_workers: 0\n", encoding="ascii")
    return {
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
        "RAY_AUTH_MODE": "token",
        "RAY_AUTH_TOKEN": os.urandom(32).hex(),
        "RAY_TMPDIR": str(scratch),
        "HOME": str(scratch),
        "PYTHONUSERBASE": site.getuserbase(),
    }


class Ray:
    def __init__(self, task: Task) -> None:
        self._address = task.ray.address or os.environ.get("RAY_ADDRESS") or LOCAL
        self._resources = {"cpus": task.ray.cpus, "gpus": task.ray.gpus, "wait": task.ray.wait}
        self._lock = threading.RLock()
        self._driver: _Driver | None = None

    def grade(self, job: Job) -> Grade | None:
        with self._lock:
            if not self._driver or self._driver.has_ended:
                self.close()
                self._driver = _Driver(self._address, job.mark)
            spec = job_spec(job)
            if self._address == LOCAL:
                spec["variables"]["HOME"] = str(Path.home())
            places = {"checkout": str(job.checkout), "private": str(job.private)}
            reply = self._driver.submit({"spec": spec, **places, **self._resources})
        return grade_of(job, outcome) if (outcome := reply.result()) else None

    def close(self) -> None:
        with self._lock:
            if self._driver:
                self._driver.close()
                self._driver = None


class _Driver:
    """The driver's process. It takes requests and replies in JSON lines, and ends when its input does."""

    def __init__(self, address: str, mark: str) -> None:
        # A socket's path is short, and a Mac's temporary folder is long.
        self._scratch, self._mark = Path(tempfile.mkdtemp(prefix="bywhom-", dir="/tmp")), f"{mark}-{new_id()}"
        self._waiting: dict[str, Future[dict[str, Any] | None]] = {}
        self._lock, self.has_ended = threading.Lock(), False
        env = {**os.environ, **environment(address == LOCAL, self._scratch), processes.MARK: self._mark}
        with (self._scratch / "log").open("wb") as log:
            self._process = subprocess.Popen(
                [sys.executable, "-Pm", "bywhom.lab.grading.driver", address, str(self._scratch)],
                env=env,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                start_new_session=True,
            )
        threading.Thread(target=self._listen, daemon=True).start()

    def submit(self, request: dict[str, Any]) -> Future[dict[str, Any] | None]:
        assert self._process.stdin
        id, reply = new_id(), Future[dict[str, Any] | None]()
        with self._lock:
            self._waiting[id] = reply
        with suppress(OSError):
            self._process.stdin.write(json.dumps({"id": id, **request}).encode() + b"\n")
            self._process.stdin.flush()
        if self.has_ended:
            self._abandon_waiting()
        return reply

    def close(self) -> None:
        assert self._process.stdin
        with suppress(OSError):
            self._process.stdin.close()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_ENDING_SECONDS)
        processes.end_marked(self._mark)
        self._process.wait()
        shutil.rmtree(self._scratch, ignore_errors=True)

    def _listen(self) -> None:
        assert self._process.stdout
        with self._process.stdout as lines:
            for reply in (json.loads(line) for line in lines if line.endswith(b"\n")):
                with self._lock:
                    self._waiting.pop(reply["id"]).set_result(reply["outcome"])
        self.has_ended = True
        self._abandon_waiting()

    def _abandon_waiting(self) -> None:
        """Marks the waiting gradings as lost, so that they are tried once more with a new driver."""
        with self._lock:
            while self._waiting:
                self._waiting.popitem()[1].set_result(None)
