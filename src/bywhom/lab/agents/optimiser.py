"""Finds a local maximum under constraints: an augmented Lagrangian, minimised by L-BFGS on numerical gradients."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Point = NDArray[np.float64]

# Constraints are met by this much more than they must be, so that what is nearly converged is feasible.
_MARGIN, _STEP = 2e-7, 1e-8
_ROUNDS, _STEPS, _MEMORY, _FIRST_PENALTY, _LAST_PENALTY = 14, 70, 12, 20.0, 1e5


def maximum(objective: Callable[[Point], float], constraints: Callable[[Point], Point], x: Point) -> Point | None:
    """Near `x`, with every constraint at or above zero. None if no such point was reached."""
    prices, penalty = np.zeros_like(constraints(x)), _FIRST_PENALTY

    def cost(at: Point) -> float:
        pressed = np.maximum(0, prices - penalty * (constraints(at) - _MARGIN))
        return float(pressed @ pressed / (2 * penalty) - objective(at))

    for done in range(_ROUNDS):
        x = _minimum(cost, x)
        slack = constraints(x)
        if (slack >= 0).all() and (done >= _ROUNDS // 3 or not len(slack)):
            return x
        prices, penalty = np.maximum(0, prices - penalty * (slack - _MARGIN)), min(3 * penalty, _LAST_PENALTY)
    return None


def _minimum(cost: Callable[[Point], float], x: Point) -> Point:
    def slope(at: Point, level: float) -> Point:
        return np.array([(cost(moved) - level) / _STEP for moved in at + _STEP * np.eye(len(at))])

    level = cost(x)
    gradient, past = slope(x, level), list[tuple[Point, Point]]()
    for _ in range(_STEPS):
        way, size = _direction(gradient, past), 1.0
        while not (lower := cost(x + size * way)) <= level + 1e-4 * size * (gradient @ way):
            if (size := size / 2) < 1e-9:
                return x
        step, before = size * way, gradient
        x, level = x + step, lower
        gradient = slope(x, level)
        if step @ (gradient - before) > 1e-18:
            past = [*past[1 - _MEMORY :], (step, gradient - before)]
    return x


def _direction(gradient: Point, past: list[tuple[Point, Point]]) -> Point:
    way, weights = -gradient, []
    for step, change in reversed(past):
        weights.append(step @ way / (step @ change))
        way = way - weights[-1] * change
    way = way * (past[-1][0] @ past[-1][1] / (past[-1][1] @ past[-1][1]) if past else 0.01)
    for (step, change), weight in zip(past, reversed(weights), strict=True):
        way = way + (weight - change @ way / (step @ change)) * step
    return way
