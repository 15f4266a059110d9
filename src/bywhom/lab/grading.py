"""From a clean checkout to a grade. All grading goes through an `Executor`."""

import json
import math
import statistics
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Any, Protocol

from bywhom.lab import processes
from bywhom.lab.runtimes import filled
from bywhom.lab.task import Task
from bywhom.language.secrets import mask
from bywhom.language.strings import words
from bywhom.records.lab import CRASHED, GRADER_ERROR, TIMED_OUT, Grade

SCORE = "score"
# In characters, from the end of what was printed.
_LONGEST_OUTPUT, _LONGEST_LOG, _LONGEST_FEEDBACK, _MOST_SCORES = 1_000_000, 20_000, 4000, 50


@dataclass(frozen=True)
class Job:
    task: Task
    checkout: Path
    private: Path
    store: Path
    tuning: bool
    mark: str


class Executor(Protocol):
    def grade(self, job: Job) -> Grade | None:
        """Once. None if the grader was lost through no fault that is known to be its own or the attempt's."""


class Local:
    def grade(self, job: Job) -> Grade | None:
        with tempfile.TemporaryDirectory() as name, tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as errors:
            result, timed_out = Path(name, "result"), threading.Event()
            variables = {"BYWHOM_PRIVATE": str(job.private), "BYWHOM_TUNING": "1" * job.tuning}
            try:
                process = processes.start(_command(job, result), job.checkout, job.mark, out, errors, variables)
            except (OSError, ValueError) as error:
                return _failed(GRADER_ERROR, f"The grader could not be started: {error}.")
            _wait(process, job.task.timeout, timed_out)
            printed, complaint = _tail(out), _tail(errors)
            told = result.read_text(encoding="ascii", errors="replace") if result.exists() else printed
        last = complaint.strip().rpartition("\n")[2]
        if timed_out.is_set():
            grade = _failed(TIMED_OUT, f"There was no score within {job.task.timeout:g} seconds.")
        elif process.returncode in (-9, -15):
            return None
        elif process.returncode and job.task.judge.python and told.startswith("the grader"):
            grade = _failed(GRADER_ERROR, f"The grader could not be loaded: {last}")
        elif process.returncode:
            grade = _failed(CRASHED, last or f"It ended with the status {process.returncode}.")
        else:
            grade = _read(told)
        return replace(grade, log=_safe(printed + complaint, _LONGEST_LOG))


def combined(grades: list[Grade]) -> Grade:
    """The mean of several, with its standard error. One failure fails them all."""
    if len(grades) == 1 or grades[-1].failure:
        return grades[-1]
    values = {name: [one.scores[name] for one in grades if name in one.scores] for name in grades[0].scores}
    values[SCORE] = [one.score for one in grades if one.score is not None]
    noise = {name: statistics.stdev(all) / len(all) ** 0.5 for name, all in values.items() if len(all) > 1}
    means = {name: statistics.mean(all) for name, all in values.items()}
    return replace(grades[-1], score=means.pop(SCORE), scores=means, noise=noise)


def _command(job: Job, result: Path) -> list[str]:
    grader, here = job.task.judge, Path(__file__).parent
    if grader.python:
        file, _, name = grader.python.rpartition(":")
        # -P keeps this package's own modules from hiding the grader's.
        return [sys.executable, "-BP", str(here / "runner.py"), str(job.private / file), name, str(result)]
    if grader.rubric:
        return [sys.executable, "-Pm", "bywhom.lab.judge", str(job.store), job.task.description, *grader.rubric]
    return filled(grader.command, {"private": str(job.private)})


def _wait(process: subprocess.Popen[bytes], seconds: float, timed_out: threading.Event) -> None:
    """By a timer, since waiting with a time-out polls, and would add to every attempt's time."""

    def cut_off() -> None:
        timed_out.set()
        process.kill()

    timer = threading.Timer(seconds, cut_off)
    timer.start()
    try:
        process.wait()
    finally:
        timer.cancel()
        processes.end_group(process)


def _read(printed: str) -> Grade:
    """A number, or an object with a `score`: all that was printed, or its last line."""
    told: Any = printed
    for text in (printed, printed.strip().rpartition("\n")[2]):
        with suppress(ValueError, RecursionError):
            told = json.loads(text)
            break
    told = {SCORE: told} if isinstance(told, int | float) else told
    if not isinstance(told, dict) or SCORE not in told or not isinstance(scores := told.get("scores") or {}, dict):
        return _failed(
            GRADER_ERROR, f"The grader gave no JSON with a score, but: {str(told).strip()[-200:] or 'nothing'}"
        )
    feedback = str(told.get("feedback") or "")
    if told[SCORE] is None:
        return _failed(CRASHED, feedback or "The grader gave it no score.")
    for name, value in {**scores, SCORE: told[SCORE]}.items():
        if not isinstance(value, int | float) or abs(value) > 1e150 or math.isnan(value):
            return _failed(GRADER_ERROR, f"The grader gave {value!r:.40} as the {name:.40}, which is no finite number.")
    named = {_safe(name, 60): float(value) for name, value in list(scores.items())[:_MOST_SCORES] if name != SCORE}
    return Grade(float(told[SCORE]), _safe(feedback, _LONGEST_FEEDBACK), None, named)


def _failed(failure: str, feedback: str) -> Grade:
    return Grade(None, _safe(feedback, _LONGEST_FEEDBACK), failure)


def _safe(text: str, longest: int) -> str:
    return mask(words(text[-longest:], "it"))


def _tail(file: IO[bytes]) -> str:
    file.seek(max(0, file.seek(0, 2) - _LONGEST_OUTPUT))
    return file.read().decode(errors="replace")
