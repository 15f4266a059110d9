"""Times the function on new numbers each time, and checks its results."""

import random
import runpy
import time
from collections import Counter
from pathlib import Path


class Timer:
    def grade(self, checkout: Path) -> dict[str, object]:
        cases = [
            ([random.randint(-99, 99) for _ in range(size)], 2 * random.randint(-9, 9)) for size in (0, 1, 50, 900)
        ]
        expected = [self.count(*case) for case in cases]
        count_pairs = runpy.run_path(str(checkout / "pairs.py"))["count_pairs"]
        began = time.perf_counter()
        results = [count_pairs(*case) for case in cases]
        took = time.perf_counter() - began
        if results != expected:
            return {"score": None, "feedback": "It gave a wrong count."}
        return {"score": 1000 * took}

    def count(self, items: list[int], target: int) -> int:
        seen = Counter(items)
        return sum(seen[target - item] - (2 * item == target) for item in items) // 2
