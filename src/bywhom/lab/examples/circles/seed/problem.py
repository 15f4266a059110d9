"""The problem as the `search` agent needs it: what to maximise, and what must stay at or above zero."""

import numpy as np
from numpy.typing import NDArray

FIRST, SECOND = np.triu_indices(26, 1)


def objective(circles: NDArray[np.float64]) -> float:
    return float(circles[:, 2].sum())


def constraints(circles: NDArray[np.float64]) -> NDArray[np.float64]:
    x, y, r = circles.T
    gaps = np.hypot(x[FIRST] - x[SECOND], y[FIRST] - y[SECOND]) - r[FIRST] - r[SECOND]
    return np.concatenate([gaps, r, x - r, y - r, 1 - x - r, 1 - y - r])
