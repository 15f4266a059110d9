"""A passage set out for answering: its statements, among those that stand around it in its section."""

from dataclasses import replace
from functools import cached_property
from itertools import takewhile

from bywhom.base.records import Message, Passage, Source
from bywhom.base.text.captions import caption, captioned
from bywhom.base.text.markup import BULLET
from bywhom.base.text.scripts import UNSPACED_LANGUAGES, size_in_letters
from bywhom.core.search.passages import Ranked
from bywhom.core.state.succession import Succession
from bywhom.nlp.stems import stems
from bywhom.nlp.units import QUESTION_MARKS, Unit, is_header, spoken, units
from bywhom.storage.index import Index
from bywhom.storage.ledger import Blobs

# How many passages back a table's header or a list's opening is looked for.
_SECTION_REACH = 60
# How many messages on a correction is looked for.
_LATER_TURNS = 6
# In characters.
_LONGEST_PROMPT, _LONGEST_LEAD, _LONGEST_UNIT = 300, 120, 600


def has_a_question(text: str) -> bool:
    return any(mark in text for mark in QUESTION_MARKS)


class PassageView:
    """`units` have offsets into `whole`, the document's text or the message's. `own` are those in the passage."""

    def __init__(self, ranked: Ranked, whole: str, span: tuple[int, int], around: list[Message | None]) -> None:
        self.ranked, self.passage, self.source, self.whole = ranked, ranked.passage, ranked.passage.source, whole
        self.before, self.later = next(iter(around), None), [message for message in around[1:] if message]
        self.language = self.passage.language
        found = units(whole[slice(*span)], self.passage.heading, self.language)
        self.units: list[Unit] = [replace(one, start=one.start + span[0], end=one.end + span[0]) for one in found]
        start, end = self.passage.start, self.passage.start + len(self.passage.text)
        inside = (n for n, unit in enumerate(self.units) if unit.start < end and start < unit.end and unit.words)
        self.when = ""
        """The question's own words for the passage's date, such as "yesterday". The models know no calendar."""
        self.standing = Succession()
        self.own = [n for n in inside if not is_header(self.units, n)]

    @property
    def prompt(self) -> Message | None:
        """The question that this message replies to."""
        asks = self.before and has_a_question(self.before.text[-_LONGEST_PROMPT:])
        return self.before if self.before and asks and self.before.speaker != self.passage.speaker else None

    @cached_property
    def caption(self) -> str:
        """What a person would know from the page, or from the question that the message replies to."""
        own = caption(replace(self.passage, text=""))
        own = f"{self.when}. {own}" if self.when else own
        if not self.prompt:
            return own
        return f"{captioned(self.prompt.text[-_LONGEST_PROMPT:], 'conversation', '', '', self.prompt.speaker)} {own}"

    @cached_property
    def parts(self) -> list[str]:
        """The text for the reader model: the caption, and then each of its own units."""
        said = (spoken(self.units[n])[:_LONGEST_UNIT] for n in self.own)
        return [self.caption, *(f"{words}. " if words[-1].isalnum() else f"{words} " for words in said)]

    @cached_property
    def stems(self) -> frozenset[str]:
        return frozenset(stems("".join(self.parts), self.language))

    @cached_property
    def set_out(self) -> dict[tuple[int, int], str]:
        """Runs of units as `excerpts` has shown them. Growing an excerpt needs each many times."""
        return {}

    def size(self, text: str) -> int:
        """How many characters some of its text would take in an alphabet. Chinese and Japanese say more in each."""
        return size_in_letters(text) if self.language in UNSPACED_LANGUAGES else len(text)

    def unit_text(self, n: int) -> str:
        """One unit for the reranker, with the caption and with the opening of its list."""
        unit = self.units[n]
        lead = "" if unit.lead is None or unit.kind == "row" else self.units[unit.lead].words[-_LONGEST_LEAD:]
        return f"{self.caption}{lead} {spoken(unit)[:_LONGEST_UNIT]}"


class PassageLoader:
    """Opens passages for one question, reading each source's text once."""

    def __init__(self, index: Index, blobs: Blobs) -> None:
        self._index, self._blobs = index, blobs
        self._texts: dict[Source, str] = {}

    def text(self, source: Source) -> str:
        """A document's text, or nothing if it has been damaged since it was indexed."""
        if source not in self._texts:
            stored = self._blobs.get("texts", source.audience, self._index.blobs_of(source)[0] or "")
            self._texts[source] = (stored or b"").decode(errors="replace")
        return self._texts[source]

    def open(self, ranked: Ranked) -> PassageView:
        passage, source = ranked.passage, ranked.passage.source
        if ranked.claim:
            return PassageView(ranked, passage.text, (0, len(passage.text)), [])
        if source.kind != "conversation":
            return PassageView(ranked, self.text(source), self._surroundings(passage), [])
        before, own, *later = (self._index.messages(source, passage.position + n) for n in range(-1, _LATER_TURNS + 1))
        matching = (m.text for m in own if m.id == passage.locator and m.text.startswith(passage.text, passage.start))
        span = passage.start, passage.start + 2 * len(passage.text)
        return PassageView(ranked, next(matching, ""), span, [next(iter(one), None) for one in (before, *later)])

    def _surroundings(self, passage: Passage) -> tuple[int, int]:
        """The passage with its neighbours under the same heading. A list or a table is taken from its start."""
        reach = _SECTION_REACH if passage.text.startswith("|") or BULLET.match(passage.text) else 1
        near = self._index.passages_of(passage.source, passage.position - reach, passage.position + 1)
        earlier = (one for one in reversed(near) if one.position < passage.position)
        section = [*takewhile(lambda one: one.heading == passage.heading, earlier), passage]
        section += [one for one in near if one.position > passage.position and one.heading == passage.heading]
        return min(one.start for one in section), max(one.start + len(one.text) for one in section)
