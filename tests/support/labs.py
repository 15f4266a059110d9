"""A task whose score is whatever a file says, and ways to act in its run."""

import json
import os
import shutil
import sys
from contextlib import chdir, contextmanager
from pathlib import Path

import psutil

import bywhom
from support.helpers import write

GRADER = """
import json, runpy

def grade(checkout):
    return runpy.run_path(str(checkout / "work.py"))["result"]
"""


def task(folder="task", **keys):
    """YAML takes JSON."""
    given = {"description": "Raise it.", "grader": "grader.py:grade", "agents": [{"runtime": "manual"}], "stagger": 0}
    write(f"{folder}/task.yaml", json.dumps({**given, "heartbeats": [], **keys}))
    write(f"{folder}/grader.py", GRADER)
    write(f"{folder}/seed/work.py", "result = 10\n")
    return folder


def script(text):
    """An agent that runs this Python, in which `lab` is its own."""
    opening = "import os, sys, time, bywhom; lab = bywhom.Lab(); prompt = os.environ['BYWHOM_LAB_PROMPT']\n"
    return {"runtime": "command", "command": [sys.executable, "-c", opening + text]}


@contextmanager
def running(store, **keys):
    lab = bywhom.Lab(store)
    lab.start(task(**keys))
    try:
        yield lab
    finally:
        folder = lab.stop().folder
    assert (processes(), Path(folder, "logs", "manager.log").read_text()) == ([], "")


def as_agent(lab, n=0):
    """The lab as an agent has it, with `attempt` to evaluate some code."""
    with chdir(folder := Path(lab.status().agents[n].folder)):
        own = bywhom.Lab()

    def attempt(result, message="A change", **how):
        (folder / "work.py").write_text(result if isinstance(result, str) else f"result = {result!r}\n")
        return own.eval(message, **how)

    own.attempt, own.folder = attempt, folder
    return own


def processes(ending=""):
    """Those of this test's runs."""
    found = psutil.process_iter(["environ"])
    ours = (one for one in found if (one.info["environ"] or {}).get("BYWHOM_HOME") == os.environ["BYWHOM_HOME"])
    marked = (one for one in ours if "BYWHOM_LAB_PROCESS" in one.info["environ"])
    return [one for one in marked if one.info["environ"]["BYWHOM_LAB_PROCESS"].rstrip("/").endswith(ending)]


def has_sandbox():
    return bool(shutil.which("bwrap") or os.environ.get("CI"))
