"""The built-in agent. It tunes the numbers in `solution.json` against `problem.py`, through the lab's own commands."""

import json
import os
import random
import runpy
import subprocess
import sys
from pathlib import Path
from typing import Any

# Several agents share the cores.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import numpy as np

from bywhom.lab.agents.optimiser import Point, maximum

_SOLUTION, _PROBLEM = Path("solution.json"), Path("problem.py")
# Each move's words, with the share of the numbers that it disturbs, and by how many of their standard deviations.
_MOVES = {
    "Polishing in place": (0, 0),
    "Nudging all values slightly": (1, 0.05),
    "Shaking all values hard": (1, 0.3),
    "Scattering several values widely": (0.1, 1),
}
_FAVOURED, _SHUNNED = 3, 0.15


def lab(*arguments: str) -> Any:
    """None if it was refused."""
    done = subprocess.run(
        [sys.executable, "-Pm", "bywhom", "lab", *arguments, "--json"], stdout=subprocess.PIPE, check=False
    )
    return json.loads(done.stdout) if done.stdout else None


def chosen() -> str:
    """What the team has found to help is tried more often, and a dead end seldom."""
    weights = dict.fromkeys(_MOVES, 1.0)
    for claim in (claim for claim in reversed(lab("findings") or ()) if claim["standing"] == "supported"):
        for move in (move for move in _MOVES if claim["statement"].startswith(move)):
            weights[move] = _SHUNNED if claim["kind"] == "dead-end" else _FAVOURED
    return random.choices(list(weights), list(weights.values()))[0]


def disturbed(values: Point, move: str) -> Point:
    share, size = _MOVES[move]
    dice = np.random.default_rng()
    moved: Point = values + (dice.random(values.shape) < share) * dice.normal(0, 1, values.shape) * size * (
        values.std(0) + 1e-3
    )
    return moved


def step(problem: dict[str, Any]) -> None:
    before, move = lab("checkout", "best"), chosen()
    values = np.array(json.loads(_SOLUTION.read_bytes()), float)
    limits = problem.get("constraints", lambda values: np.zeros(0))
    found = maximum(
        lambda x: problem["objective"](x.reshape(values.shape)),
        lambda x: limits(x.reshape(values.shape)),
        disturbed(values, move).ravel(),
    )
    if found is None:
        print(f"{move}: no feasible point", flush=True)
        return
    _SOLUTION.write_text(
        json.dumps(found.reshape(values.shape).tolist()).replace("], ", "],\n ") + "\n", encoding="ascii"
    )
    if not before or not (attempt := lab("eval", "-m", move)):
        sys.exit("the run takes no more attempts")
    print(f"{move}: {attempt['grade']['score']}, {attempt['status']}", flush=True)
    if attempt["against"].get("team") == "improved":
        lab("finding", f"{move} improves the score to {attempt['grade']['score']:.4f}.", "--attempt", attempt["id"])
    elif not any(claim["statement"].startswith(f"{move} does not") for claim in lab("findings") or ()):
        # It may have helped before, so the finding says where it stopped helping.
        said = f"{move} does not help from {before['score']:.4f}."
        lab("finding", said, "--attempt", attempt["id"], "--dead-end")


if __name__ == "__main__":
    if not (_SOLUTION.is_file() and _PROBLEM.is_file()):
        sys.exit(f"the search agent needs {_SOLUTION} and {_PROBLEM} in the seed")
    loaded = runpy.run_path(str(_PROBLEM))
    while True:
        step(loaded)
