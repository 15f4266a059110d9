"""Whether one score differs from another by more than noise."""

import math

from bywhom.base.records.lab import IMPROVED, REGRESSED, SAME, Grade
from bywhom.lab.grading.executor import SCORE

# In standard errors of the difference. They come from few repeats, and the best of many attempts is partly luck.
_BEYOND_NOISE = 3
# As a share of the score: less than this is rounding.
_ROUNDING = 1e-9


def value(grade: Grade, name: str = SCORE) -> float | None:
    return grade.score if name == SCORE else grade.scores.get(name)


def spread(new: Grade, old: Grade, name: str = SCORE) -> float:
    """How far the difference between two scores may be off, going by their repeats."""
    return _BEYOND_NOISE * math.hypot(new.noise.get(name, 0), old.noise.get(name, 0))


def movement(new: Grade, old: Grade, least: float, name: str = SCORE) -> int:
    """1 if the score rose, -1 if it fell, and 0 if the change is within the noise or the `least` that counts."""
    after, before = value(new, name) or 0, value(old, name) or 0
    if abs(after - before) > max(spread(new, old, name), least if name == SCORE else 0, _ROUNDING * abs(before)):
        return 1 if after > before else -1
    return 0


def compare(new: Grade, old: Grade | None, maximize: bool, least: float) -> str:
    """Any score improves on none."""
    if not old or old.score is None:
        return IMPROVED
    moved = movement(new, old, least)
    if not moved:
        return SAME
    return IMPROVED if (moved > 0) == maximize else REGRESSED
