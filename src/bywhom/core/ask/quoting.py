"""Turns a unit into a quote: whole sentences, with what they lean on and any condition on them."""

import re
from dataclasses import dataclass

from bywhom.base.records import MACHINE_READ, Citation, Message
from bywhom.core.ask.reading import PassageView
from bywhom.core.check.blind_spots import revises, turns_down
from bywhom.core.search.succession import warning
from bywhom.nlp.english.cues import NEGATION
from bywhom.nlp.english.units import Unit, opens, units

_LEANS_BACK = re.compile(r"(?:This|These|That|Those|It|They|He|She|His|Her|Their|However|But|So|In light of this)\b")
_MISREAD = "This was read from a picture by a machine, which can mistake letters and digits."
_LONGEST_LIST = 900
_LONGEST_TURN = 300


@dataclass(frozen=True)
class Quote:
    reading: PassageView
    first: int
    last: int

    @property
    def span(self) -> tuple[int, int]:
        return self.reading.units[self.first].start, self.reading.units[self.last].end

    @property
    def size(self) -> int:
        return self.span[1] - self.span[0]

    @property
    def text(self) -> str:
        return self.reading.whole[slice(*self.span)]

    def overlaps(self, other: "Quote") -> bool:
        same = self.reading.whole is other.reading.whole or self.reading is other.reading
        return same and self.span[0] < other.span[1] and other.span[0] < self.span[1]

    def citations(self) -> list[Citation]:
        """In a conversation, also the question that it replies to, or the turn that refuses or limits it."""
        reading, passage = self.reading, self.reading.passage
        start, end = self.span
        locator = passage.locator
        if passage.source.kind == "document" and re.search(r"lines? [\d-]+$", locator):
            first, last = (reading.whole.count("\n", 0, offset) + 1 for offset in (start, end))
            locator = re.sub(r"lines? [\d-]+$", f"line {first}" if first == last else f"lines {first}-{last}", locator)
        own = Citation(
            passage.source,
            locator,
            self.text,
            start,
            end,
            passage.speaker,
            passage.date,
            warning(passage.source) or (_MISREAD if locator.endswith(MACHINE_READ) else None),
        )
        following = units(reading.after.text[: 4 * _LONGEST_TURN])[:1] if reading.after else []
        qualified = any(unit.limits_previous or turns_down(unit.words) for unit in following)
        before = [self._turn(reading.prompt, last=True)] if reading.prompt else []
        later = self.revision or (reading.after if qualified else None)
        return [*before, own, *([self._turn(later, last=False)] if later else [])]

    @property
    def revision(self) -> Message | None:
        """A later message that changes what this one said."""
        later = (message for message in self.reading.later if len(message.text) <= _LONGEST_TURN)
        return next((message for message in later if revises(message.text, self.text)), None)

    def _turn(self, message: Message, last: bool) -> Citation:
        said = units(message.text)
        if len(message.text) > _LONGEST_TURN and said:
            asking = [unit for unit in said if "?" in unit.words] or said
            said = asking[-1:] if last else said[: 2 if len(said) > 1 and said[1].limits_previous else 1]
        start, end = (said[0].start, said[-1].end) if said else (0, len(message.text))
        source = self.reading.passage.source
        return Citation(
            source, message.id, message.text[start:end], start, end, message.speaker, message.date or source.date
        )


def quote_around(reading: PassageView, n: int, size: int, taken: list[Quote]) -> Quote:
    """The unit and what it cannot do without, whatever their size. Then its neighbours, as far as `size` allows."""
    all_units, quote = reading.units, _closed(Quote(reading, n, n))
    lead = all_units[n].lead
    opener = n if all_units[n].words.endswith(":") or opens(all_units, n) else lead
    if opener is not None:
        members = [m for m, unit in enumerate(all_units) if unit.lead == opener]
        introduced = all_units[opener].lead if all_units[opener].kind == "row" else None
        for first, last in ((introduced, max([n, *members])), (opener, max([n, *members])), (opener, n)):
            wider = _closed(Quote(reading, opener if first is None else first, last))
            if wider.size <= max(size, _LONGEST_LIST if size else 0) and not any(map(wider.overlaps, taken)):
                quote = wider
                break
    while grown := next((q for q in _widenings(quote) if q.size <= size and not any(map(q.overlaps, taken))), None):
        quote = grown
    return quote


def leans_back(unit: Unit) -> bool:
    return bool(_LEANS_BACK.match(unit.words))


def _closed(quote: Quote) -> Quote:
    """With every condition that follows it, and with the statement that it is itself a condition on."""
    all_units, first, last = quote.reading.units, quote.first, quote.last
    while first and all_units[first].limits_previous and all_units[first - 1].kind != "heading":
        first -= 1
    while last + 1 < len(all_units) and (
        all_units[last + 1].limits_previous or _is_upshot(*all_units[last : last + 2])
    ):
        last += 1
    return Quote(quote.reading, first, last)


def _is_upshot(unit: Unit, following: Unit) -> bool:
    """Such as "No effect." after what was tried."""
    return (
        following.block == unit.block and len(following.words.split()) <= 3 and bool(NEGATION.search(following.words))
    )


def _widenings(quote: Quote) -> list[Quote]:
    """One unit more, within the passage: back if it opens with "this" or the like, else its own block first."""
    reading, all_units = quote.reading, quote.reading.units
    # A list is taken from its opening, or not at all.
    lead = all_units[quote.first - 1].lead
    back = (
        [Quote(reading, quote.first - 1 if lead is None else lead, quote.last)]
        if quote.first - 1 in reading.own
        else []
    )
    on = [Quote(reading, quote.first, quote.last + 1)] if quote.last + 1 in reading.own else []
    # A quote does not end on the opening of a list that it leaves out, nor run into a FAQ's other questions.
    on = [wider for wider in on if not all_units[wider.last].words.endswith(":") and not opens(all_units, wider.last)]
    back = [] if reading.asked_by(quote.first - 1) else back
    leans = leans_back(all_units[quote.first])
    block_ends = on and all_units[quote.last + 1].block != all_units[quote.last].block
    same_block = back and all_units[quote.first - 1].block == all_units[quote.first].block
    return [_closed(wider) for wider in (back + on if leans or (block_ends and same_block) else on + back)]
