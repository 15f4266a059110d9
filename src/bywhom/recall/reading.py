"""A passage set out for answering: its units, and the one text of them that the reader model is given."""

from bisect import bisect_right
from functools import cached_property
from itertools import accumulate

from bywhom.language.captions import captioned
from bywhom.language.units import Unit, is_header, units
from bywhom.recall.search import Ranked


class Reading:
    def __init__(self, ranked: Ranked) -> None:
        self.ranked, self.passage = ranked, ranked.passage
        self.units: list[Unit] = units(self.passage.text)

    def caption(self, words: str) -> str:
        passage = self.passage
        return captioned(words, passage.source.kind, passage.source.title, passage.heading, passage.speaker)

    @cached_property
    def text(self) -> str:
        return "".join(self._parts).rstrip()

    def unit_at(self, offset: int) -> int | None:
        """The unit at an offset of `text`, or None within the caption."""
        n = bisect_right(list(accumulate(map(len, self._parts))), offset) - 1
        return min(n, len(self.units) - 1) if n >= 0 else None

    @cached_property
    def _parts(self) -> list[str]:
        said = ("" if is_header(self.units, n) else _closed(unit) for n, unit in enumerate(self.units))
        return [self.caption(""), *said]


def _closed(unit: Unit) -> str:
    words = f"{unit.speaker}: {unit.words}" if unit.speaker else unit.words
    return f"{words}. " if words[-1:].isalnum() else f"{words} "
