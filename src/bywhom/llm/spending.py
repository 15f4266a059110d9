"""The tokens and cost of each request, in this copy of the store. It holds no text."""

import json
from contextlib import suppress

from bywhom.ledger import Files
from bywhom.ledger.events import now
from bywhom.records.wiki import Usage

_FILE = "local/usage.jsonl"


class Spending:
    def __init__(self, files: Files) -> None:
        self._files = files

    def note(self, model: str, task: str, tokens_in: int, tokens_out: int, cost: float | None) -> None:
        line = {"time": now(), "model": model, "task": task, "in": tokens_in, "out": tokens_out, "cost": cost}
        self._files.append(_FILE, f"{json.dumps(line)}\n".encode())

    def totals(self) -> list[Usage]:
        """For each month, model and task."""
        sums: dict[tuple[str, str, str], list[float]] = {}
        for raw in (self._files.get(_FILE) or b"").splitlines():
            with suppress(ValueError, KeyError, TypeError):
                line = json.loads(raw)
                key, new = (
                    (line["time"][:7], line["model"], line["task"]),
                    (1, line["in"], line["out"], line["cost"] or 0),
                )
                sums[key] = [a + b for a, b in zip(sums.get(key, [0] * 4), new, strict=True)]
        return [
            Usage(*key, int(n), int(read), int(written), round(cost, 6))
            for key, (n, read, written, cost) in sorted(sums.items())
        ]

    def this_month(self) -> float:
        return sum(one.cost or 0 for one in self.totals() if one.month == now()[:7])
