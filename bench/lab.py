"""What a whole `lab eval` costs with an instant grader, and how far the search agents get: `lab.py [SMALL BIG]`."""

import json
import os
import statistics
import sys
import tempfile
from contextlib import ExitStack, chdir
from pathlib import Path

from processes import BYWHOM, run

import bywhom

ROUNDS = 15
TASK = {"description": "Raise it.", "grader": "grader.py:grade", "agents": [{"runtime": "manual"}]}


def filled(scratch, attempts, stack):
    """A run that has had this many attempts, with the usual heartbeats. It gives its agent's work tree."""
    (seed := scratch / "seed").mkdir(parents=True)
    (seed / "n").write_text("0")
    (scratch / "task.yaml").write_text(json.dumps(TASK))
    (scratch / "grader.py").write_text("def grade(checkout):\n    return int((checkout / 'n').read_text())\n")
    lab = bywhom.Lab(scratch / "store")
    tree = Path(lab.start(scratch).agents[0].folder)
    stack.callback(lab.stop)
    with chdir(tree):
        for n in range(attempts):
            Path("n").write_text(str(n * 7919 % 1000))
            bywhom.Lab().eval(f"Try {n}")
    return tree


def evaluating(scratch, sizes):
    """The sizes and Python take turns."""
    with ExitStack() as stack:
        trees, times = [filled(scratch / str(size), size - ROUNDS // 2 - 1, stack) for size in sizes], [[], [], []]
        for n in range(ROUNDS):
            for tree, took in zip(trees, times, strict=False):
                with chdir(tree):
                    Path("n").write_text(str(2000 + n))
                    printed, seconds, _ = run(BYWHOM, "lab", "eval", "-m", f"Timed {n}")
                assert "improved" in printed
                took.append(seconds)
            times[2].append(run(sys.executable, "-c", "import json, sqlite3")[1])
    small, large, python = (1000 * statistics.median(took) for took in times)
    print(f"attempt {sizes[0]}: {small:.0f} ms, {small / python:.1f} times Python's start of {python:.0f} ms")
    print(
        f"attempt {sizes[1]:,}: {large:.0f} ms, {large / python:.1f} times that; {large / small:.2f} times the earlier"
    )


def circles(scratch):
    lab = bywhom.Lab(scratch / "store")
    lab.start(lab.init(scratch, example="circles"))
    attempts, ended = list(lab.follow()), lab.status()
    print(f"circles: from {ended.seed.score:.2f} to {ended.best.score:.4f} in {len(attempts)} attempts; {ended.ended}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        os.environ.update(BYWHOM_HOME=f"{name}/home")
        evaluating(Path(name), [int(size) for size in sys.argv[1:] or (10, 1000)])
        circles(Path(name, "circles"))
