"""Reads only the numbers, and runs none of the attempt's code."""

import json
import math
from itertools import combinations
from pathlib import Path


def grade(checkout: Path) -> dict[str, object]:
    circles = [tuple(map(float, circle)) for circle in json.loads((checkout / "solution.json").read_bytes())]
    if len(circles) != 26 or any(len(circle) != 3 or not all(map(math.isfinite, circle)) for circle in circles):
        return {"score": None, "feedback": "There must be 26 circles, each as [x, y, radius]."}
    for n, (x, y, r) in enumerate(circles):
        if not 0 <= r <= min(x, y, 1 - x, 1 - y):
            return {"score": None, "feedback": f"Circle {n} crosses a side, or its radius is negative."}
    for (m, one), (n, other) in combinations(enumerate(circles), 2):
        if (overlap := one[2] + other[2] - math.dist(one[:2], other[:2])) > 0:
            return {"score": None, "feedback": f"Circles {m} and {n} overlap by {overlap:.3g}."}
    radii = [r for _, _, r in circles]
    return {"score": math.fsum(radii), "scores": {"smallest radius": min(radii)}}
