"""A passage set out for answering: its units among those around it, and the text that the reader model is given."""

import re
from bisect import bisect_right
from dataclasses import replace
from functools import cached_property
from itertools import accumulate, takewhile

from bywhom.base.records import Message, Passage, Source
from bywhom.base.text.captions import captioned
from bywhom.base.text.terms import fold
from bywhom.core.search.passages import Ranked
from bywhom.nlp.english.stems import stems
from bywhom.nlp.english.units import Unit, is_header, spoken, units
from bywhom.storage.index import Index
from bywhom.storage.ledger import Blobs

# How many passages back a table's header or a list's opening is looked for.
_SECTION_REACH = 60
# In characters: enough of what follows a passage to hold a condition on its last sentence.
_FOLLOWING = 600
_LONGEST_PROMPT = 300
# How many messages on a correction is looked for.
_LATER_TURNS = 6
_SHORTEST_ARTICLE = 300
_PERSON = re.compile(r"\b(?:[Ww]e|[Oo]ur|[Yy]our?|[Pp]lease)\b")
_LONG_NAME = re.compile(r"\b[A-Z][a-z]+(?: [A-Z][a-z]+){2,4}\b")
_QUOTED = re.compile(r'"[^"]*"|“[^”]*”')


class PassageView:
    """`units` have offsets into `whole`: the document's text, or the message's. `own` are those in the passage."""

    def __init__(self, ranked: Ranked, whole: str, start: int, before: Message | None, later: list[Message]) -> None:
        self.ranked, self.passage, self.whole, self.before, self.later = ranked, ranked.passage, whole, before, later
        self.after = next(iter(later), None)
        first, last = self.passage.start, self.passage.start + len(self.passage.text)
        found = units(whole[start : last + _FOLLOWING], self.passage.heading)
        self.units: list[Unit] = [replace(u, start=u.start + start, end=u.end + start) for u in found]
        if last + _FOLLOWING < len(whole) and self.units and self.units[-1].start >= last:
            # It may have been cut in the middle.
            self.units.pop()
        inside = (n for n, unit in enumerate(self.units) if unit.start < last and first < unit.end and unit.words)
        self.own = [n for n in inside if not is_header(self.units, n)]

    @property
    def prompt(self) -> Message | None:
        """The question that this message replies to."""
        asked = (
            self.before and "?" in self.before.text[-_LONGEST_PROMPT:] and self.before.speaker != self.passage.speaker
        )
        return self.before if asked else None

    def caption(self, words: str) -> str:
        passage = self.passage
        said = captioned(words, passage.source.kind, passage.source.title, passage.heading, passage.speaker)
        if self.prompt:
            return (
                f"{captioned(self.prompt.text[-_LONGEST_PROMPT:], 'conversation', '', '', self.prompt.speaker)} {said}"
            )
        return said

    @cached_property
    def text(self) -> str:
        return "".join(self._parts).rstrip()

    @cached_property
    def stems(self) -> frozenset[str]:
        """With the initials of long names, since people ask about "AWS" where a text spells it out."""
        initials = ("".join(word[0] for word in name.split()) for name in _LONG_NAME.findall(self.text))
        return frozenset(stems(" ".join([self.text, *initials])))

    @property
    def is_article(self) -> bool:
        """Running third-person prose, as in an encyclopedia, which is what the reader model was trained on."""
        passage = self.passage
        if passage.source.kind != "document" or passage.source.status or len(passage.text) < _SHORTEST_ARTICLE:
            return False
        return all(self.units[n].kind == "sentence" for n in self.own) and not _PERSON.search(
            _QUOTED.sub("", passage.text)
        )

    def only_repeats(self, question: str) -> bool:
        """Code that has the very question, as an example or a test does, looks like a perfect match and is none."""
        asked = fold(question).rstrip("?")
        code = (self.units[n].words for n in self.own if self.units[n].kind == "code")
        return len(asked.split()) > 3 and any(f"{asked}?" in fold(words) for words in code)

    def asked_by(self, n: int) -> str:
        """In a FAQ, the question that a unit answers."""
        lead = self.units[n].lead
        return self.units[lead].words if lead is not None and self.units[lead].words.endswith("?") else ""

    def in_prompt(self, offset: int) -> bool:
        """Whether an offset of `text` is in the question that this message replies to."""
        return bool(self.prompt) and offset < len(self.caption("")) - len(f"{self.passage.speaker}: ")

    def unit_at(self, offset: int) -> int | None:
        """The unit at an offset of `text`, or None within the caption."""
        n = bisect_right(list(accumulate(map(len, self._parts))), offset) - 1
        return self.own[min(n, len(self.own) - 1)] if n >= 0 else None

    @cached_property
    def _parts(self) -> list[str]:
        said = (spoken(self.units[n]) for n in self.own)
        return [self.caption(""), *(f"{words}. " if words[-1].isalnum() else f"{words} " for words in said)]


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
        passage = ranked.passage
        if ranked.claim:
            return PassageView(ranked, passage.text, 0, None, [])
        if passage.source.kind != "conversation":
            return PassageView(ranked, self.text(passage.source), self._section_start(passage), None, [])
        before, own = (self._index.messages(passage.source, passage.position + step) for step in (-1, 0))
        later = [
            m for step in range(_LATER_TURNS) for m in self._index.messages(passage.source, passage.position + 1 + step)
        ]
        whole = next(
            (m.text for m in own if m.id == passage.locator and m.text.startswith(passage.text, passage.start)), ""
        )
        return PassageView(ranked, whole, passage.start, next(iter(before), None), later)

    def _section_start(self, passage: Passage) -> int:
        if not re.match(r"\s*(?:\||[-*+•] |\d+[.)] )", passage.text):
            return passage.start
        earlier = self._index.passages_of(passage.source, passage.position - _SECTION_REACH, passage.position)
        return min(p.start for p in takewhile(lambda p: p.heading == passage.heading, reversed(earlier)))
