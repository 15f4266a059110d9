"""It is given a clean checkout of an attempt. A score of None says that the attempt is not valid."""

import runpy
from pathlib import Path


def grade(checkout: Path) -> dict[str, object]:
    answer = runpy.run_path(str(checkout / "solution.py"))["answer"]()
    return {"score": abs(answer - 42), "feedback": f"The answer was {answer}."}
