"""Chooses the sentences of the evidence that bear on a statement, and sets them out for the model."""

import math
import re
from bisect import bisect_right
from collections import Counter

from bywhom.base.text.language import ENGLISH, language_of
from bywhom.base.text.scripts import size_in_letters
from bywhom.core.check.exact import occurs
from bywhom.core.check.local_exact import stated_in
from bywhom.nlp.english.figures import Figure
from bywhom.nlp.english.headings import DECIDING
from bywhom.nlp.local_figures import figures_in
from bywhom.nlp.locales import has_the_extra
from bywhom.nlp.mixed import language_within
from bywhom.nlp.models import Models
from bywhom.nlp.stems import stems
from bywhom.nlp.units import COLONS, QUESTION_MARKS, Unit, is_header, needed_by, spoken, units

# In characters. Evidence this short is read whole. Entailment models lose their way in much more.
_SHORT = 900
_PREMISE = 1100
_LONGEST_UNIT = 700
_SHORTLIST = 24
_MOST_ANCHORS = 5
# Words in common find nothing across languages, so there the reranker reads many more units.
_SHORTLIST_ACROSS = 300
_ENDS = (".", "!", "。", "！", *COLONS, *QUESTION_MARKS)


class Evidence:
    def __init__(
        self, text: str, models: Models | None, within: tuple[int, int] | None = None, usual: str = ENGLISH
    ) -> None:
        """A text that says too little to tell, as a table may, is taken to be in the `usual` language."""
        self.text, self._models, self._within = text, models, within
        self.units = units(text, language=None, usual=usual)
        self._usual, self._languages = language_of(text, usual), {unit.language for unit in self.units}
        self._frequency = Counter(
            word for unit in self.units for word in {*unit.stems, *stems(unit.speaker or "", unit.language)}
        )
        self._heading_places = [n for n, unit in enumerate(self.units) if unit.kind == "heading"]
        self._is_long = sum(size_in_letters(unit.words) for unit in self.units) > _SHORT
        self._relevance: dict[tuple[str, int], float] = {}
        self.is_searched = self._is_long and not within

    def language_of(self, statement: str) -> str:
        """With no models, a statement is the evidence's own words, though maybe without their markup."""
        is_own = not self._models or statement in self.text
        return (language_within if is_own else language_of)(statement, self._usual)

    def languages(self, statement: str, chosen: list[int]) -> set[str]:
        """Those of the statement, of these units, and of the turns that may answer them."""
        turns = (unit for n in chosen if self.units[n].speaker for unit in self.units[n + 1 : n + 5])
        return {self.language_of(statement), *(unit.language for unit in (*(self.units[n] for n in chosen), *turns))}

    def is_english(self, statement: str, chosen: list[int]) -> bool:
        """Whether the rules that know only English apply to a statement and these units."""
        return self.languages(statement, chosen) == {ENGLISH}

    def is_translated(self, statement: str, chosen: list[int]) -> bool:
        """Whether any of these units is in another language than the statement, so that words in common say little."""
        return any(self.units[n].language != self.language_of(statement) for n in chosen)

    def relevance(self, statement: str, among: list[int]) -> dict[int, float]:
        """How much each unit bears on the statement, as the reranker's logit."""
        unread = [n for n in among if (statement, n) not in self._relevance]
        if unread and self._models and (reranker := self._models.reranker()):
            logits = reranker.score(statement, [self.units[n].words[:_LONGEST_UNIT] for n in unread])
            self._relevance.update({(statement, n): logit for n, logit in zip(unread, logits, strict=True)})
        return {n: self._relevance.get((statement, n), 0.0) for n in among}

    def stems_of(self, statement: str) -> set[str]:
        """Cut as the evidence's own words are, so that at least names match across languages."""
        language = self.language_of(statement)
        return set(stems(statement, language if language in self._languages else self._usual))

    def before(self, n: int) -> list[Unit]:
        """The units that set the scene for one: the top of the text, its lead, and those just before it."""
        lead = self.units[n].lead
        wanted = {*range(min(n, 6)), *range(max(0, n - 4), n), *([] if lead is None else [lead])}
        return [self.units[m] for m in sorted(wanted)]

    def decides(self, n: int) -> bool:
        headings = [self.units[m].words for m in self._headings(n)]
        return not self._is_long or len(headings) < 2 or any(map(DECIDING.search, headings))

    def needed_by(self, n: int) -> list[int]:
        return needed_by(self.units, n)

    def weight(self, word: str) -> float:
        return math.log(1 + (len(self.units) + 1) / (self._frequency[word] + 1))

    def select(self, statement: str) -> list[int]:
        """The units to read, in their order in the text."""
        if self._within:
            start, end = self._within
            return self.with_surroundings([n for n, u in enumerate(self.units) if u.start < end and start < u.end])
        if not self.is_searched:
            return self._without_other_rows(statement)
        return self.with_surroundings(self.anchors(statement))

    def cited(self, chosen: list[int]) -> list[int]:
        """Those of the units that may themselves be the support: with a quote, the others are only its context."""
        start, end = self._within or (0, len(self.text))
        return [n for n in chosen if self.units[n].start < end and start < self.units[n].end]

    def premise(self, chosen: list[int]) -> str:
        """The units on one line, with marks for a heading, for an item of a list, and for what is left out."""
        lines, before = [], None
        for n in (n for n in chosen if not is_header(self.units, n)):
            unit, follows = self.units[n], before == n - 1
            continues = follows and self.units[n - 1].block == unit.block
            words = (unit.words if continues else spoken(unit))[:_LONGEST_UNIT]
            if unit.kind == "heading":
                words = f"# {words.rstrip(':')}:"
            elif unit.kind == "item" and not continues:
                words = f"- {words}"
            elif before is not None and not follows:
                words = f"… {words}"
            lines.append(words if words.rstrip("\"')”").endswith(_ENDS) else f"{words}.")
            before = n
        return " ".join(lines)

    def _without_other_rows(self, statement: str) -> list[int]:
        """Where a statement names some of a table's rows, the others would only be taken for contradictions."""
        rows = [n for n, unit in enumerate(self.units) if unit.kind == "row" and not is_header(self.units, n)]
        if not self.is_english(statement, rows):
            return list(range(len(self.units)))
        wanted = set(stems(statement)) - {word for word, count in self._frequency.items() if count > len(rows)}
        others = {n for n in rows if not wanted & self.units[n].stems}
        if len(others) == len(rows) or re.search(
            r"\b(?:all|every|each|only|no|none|any|most|\w+est)\b", statement, re.I
        ):
            others = set()
        return [n for n in range(len(self.units)) if n not in others]

    def anchors(self, statement: str) -> list[int]:
        """The most relevant unit, then whichever add most of what the statement says and the others lack."""
        wanted = self.stems_of(statement)
        overlap = [sum(map(self.weight, wanted & unit.stems)) / (1 + len(unit.stems) / 100) for unit in self.units]
        ranked, language = sorted(range(len(self.units)), key=lambda n: -overlap[n]), self.language_of(statement)
        can_cross = self._models and self._models.is_multilingual
        across = [n for n in ranked[_SHORTLIST:] if can_cross and self.units[n].language != language]
        relevance = self.relevance(statement, ranked[:_SHORTLIST] + across[:_SHORTLIST_ACROSS])
        figures = stated_in(statement, language) if language == ENGLISH or has_the_extra() else []
        holds = {n: _held(figures, self.units[n]) for n in relevance}
        total = sum(map(self.weight, wanted)) or 1.0
        anchors: list[int] = []
        lacking = set(figures)
        while relevance and len(anchors) < _MOST_ANCHORS:
            gains = {
                n: sum(map(self.weight, wanted & self.units[n].stems)) / total
                + 0.3 * len(lacking & holds[n])
                + logit / 25
                for n, logit in relevance.items()
            }
            best = max(gains, key=gains.__getitem__)
            del relevance[best]
            if not anchors or size_in_letters(self.premise([*anchors, best])) <= _PREMISE:
                anchors.append(best)
                wanted -= self.units[best].stems
                lacking -= holds[best]
        return anchors

    def with_surroundings(self, anchors: list[int]) -> list[int]:
        """Each with its heading and its lead. As room allows, the first also has its neighbours and its list."""
        chosen = {m for n in anchors for m in (n, *self.frame(n))}
        first, last = anchors[0], anchors[-1] if self._within else anchors[0]
        items = [n for n in range(first + 1, min(first + 30, len(self.units))) if self.units[n].lead == first]
        for n in (*self._headings(first), first - 1, last + 1, *items, last + 2):
            if 0 <= n < len(self.units) and size_in_letters(self.premise(sorted({*chosen, n}))) <= _PREMISE + 200:
                chosen.add(n)
        return sorted(chosen)

    def frame(self, n: int) -> list[int]:
        """What a unit is always read with."""
        return [*self._headings(n)[:1], *self.needed_by(n)]

    def _headings(self, n: int) -> list[int]:
        """Those that a unit is under, the nearest first. An underlined one has no level, and counts as deepest."""
        found, level = list[int](), math.inf
        for m in reversed(self._heading_places[: bisect_right(self._heading_places, n)]):
            written = self.text[self.units[m].start : self.units[m].end]
            own = len(written) - len(written.lstrip("#")) or 7
            if own < level or m == self._heading_places[0]:
                found, level = [*found, m], own
        return found


def _held(figures: list[Figure], unit: Unit) -> set[Figure]:
    if not figures or not (unit.language == ENGLISH or has_the_extra()):
        return set()
    known = figures_in(unit.words, unit.language)
    return {figure for figure in figures if occurs(figure, known, unit.words if unit.language == ENGLISH else "")}
