"""The tokens and cost of each request, in this copy of the store. It holds no text."""

from collections.abc import Iterator
from contextlib import suppress

import msgspec

from bywhom.base.clock import now
from bywhom.base.files import Files
from bywhom.base.records.llm import Usage

_FILE = "local/usage.jsonl"


class _Line(msgspec.Struct):
    time: str
    model: str
    task: str
    tokens_in: int
    tokens_out: int
    cost: float | None


class Spending:
    def __init__(self, files: Files) -> None:
        self._files = files

    def note(self, model: str, task: str, tokens_in: int, tokens_out: int, cost: float | None) -> None:
        self._files.append(_FILE, msgspec.json.encode(_Line(now(), model, task, tokens_in, tokens_out, cost)) + b"\n")

    def totals(self) -> list[Usage]:
        """The usage for each month, model and task."""
        lines: dict[tuple[str, str, str], list[_Line]] = {}
        for line in self._lines():
            lines.setdefault((line.time[:7], line.model, line.task), []).append(line)
        return [_summed(*key, found) for key, found in sorted(lines.items())]

    def this_month(self) -> float:
        month = now()[:7]
        return sum(line.cost or 0 for line in self._lines() if line.time.startswith(month))

    def _lines(self) -> Iterator[_Line]:
        for raw in (self._files.get(_FILE) or b"").splitlines():
            with suppress(ValueError, msgspec.DecodeError):
                yield msgspec.json.decode(raw, type=_Line)


def _summed(month: str, model: str, task: str, lines: list[_Line]) -> Usage:
    costs = [line.cost for line in lines if line.cost is not None]
    read, written = sum(line.tokens_in for line in lines), sum(line.tokens_out for line in lines)
    return Usage(month, model, task, len(lines), read, written, round(sum(costs), 6) if costs else None)
