"""The past conversations that bear on a task, and what people said in them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from bywhom.base.records import ASSISTANT, TEAM, TOOL, Filter, Hit, Message, Source
from bywhom.base.records.claims import RETRACTED
from bywhom.base.text.evident import evident_language
from bywhom.base.text.framing import OURS
from bywhom.base.text.language import ENGLISH
from bywhom.core.context.briefs import bullet
from bywhom.core.search.finder import Finder, drawn_from
from bywhom.core.search.passages import Ranked
from bywhom.core.search.query import parse_query
from bywhom.nlp.english.turns import amends

_SEARCHED = 30
_MOST_TALKS, _MOST_AMENDING = 4, 2
_LONGEST_QUERY = 1000
# A conversation scores its best message, and these shares of its next best.
_NEXT_BEST = (1.0, 0.3, 0.2, 0.1)
# One further behind the best than this is on something else.
_AS_RELEVANT = 0.4
# In turns: how far from a matching message the same matter is taken to go on.
_REACH = 24
# A reply this short means nothing without its question.
_SHORT_REPLY, _LONGEST_QUESTION = 120, 200


@dataclass
class _Line:
    position: int
    message: Message
    text: str
    worth: float
    amends: bool


@dataclass
class PastConversation:
    source: Source
    score: float
    lines: list[_Line]
    amends: bool = False
    kept: list[_Line] = field(default_factory=list)

    @property
    def date(self) -> str:
        return max((line.message.date or self.source.date or "" for line in self.lines), default="")

    @property
    def left_out(self) -> int:
        return len(self.lines) - len(self.kept)

    def fit(self, room: int) -> str | None:
        """The text of as many whole messages as fit. What follows an amendment goes before what it amends."""
        title = " ".join(self.source.title.split())
        audience = "" if self.source.audience == TEAM else f", {self.source.audience}"
        head = f"{title} [{self.source.id[:8]}, {self.date[:10] or 'undated'}{audience}]"
        amendments = sum(line.amends for line in self.lines)
        room -= len(bullet(head)) + amendments * len("\n  Earlier:")
        for line in sorted(self.lines, key=lambda line: (-line.worth, -line.position)):
            if (size := len(bullet(line.text)) + 1) <= room:
                self.kept.append(line)
                room -= size
        parts: list[list[str]] = []
        for line in sorted(self.kept, key=lambda line: line.position):
            if not parts or line.amends:
                parts.append([])
            parts[-1].append(line.text)
        return bullet(f"{head}\n" + "\nEarlier:\n".join(map("\n".join, reversed(parts)))) if parts else None

    def hits(self) -> list[Hit]:
        said = (line.message for line in sorted(self.kept, key=lambda line: line.position))
        score = round(self.score, 4)
        return [Hit("passage", m.text, score, self.source, m.id, m.speaker, m.date or self.source.date) for m in said]


def conversations_on(task: str, finder: Finder, seen: Filter) -> list[PastConversation]:
    """The conversations about a task: the most relevant, then any that amend it, then the rest."""
    seen = replace(seen, kind="conversation")
    found = _by_source(finder.passages.search(task, seen, _SEARCHED))
    scores = {
        source: sum(share * max(one.score, 0.0) for share, one in zip(_NEXT_BEST, matched, strict=False))
        for source, matched in found.items()
        if matched[0].logit is None or matched[0].logit >= finder.passages.nearness.message_logit
    }
    best = sorted(scores, key=lambda source: (scores[source], source.date or ""), reverse=True)[:_MOST_TALKS]
    close = (source for source in best if scores[source] >= _AS_RELEVANT * scores[best[0]])
    talks = [PastConversation(source, scores[source], _lines(finder, found[source], seen)) for source in close]
    talks = [talk for talk in talks if talk.lines]
    later = list(_amending(talks[0], finder, seen)) if talks else []
    return [*talks[:1], *later, *(talk for talk in talks[1:] if all(talk.source != one.source for one in later))]


def _amending(talk: PastConversation, finder: Finder, seen: Filter) -> Iterator[PastConversation]:
    """An amendment is worded like what it amends, and may have nothing in common with the task."""
    said = " ".join(line.message.text for line in sorted(talk.lines, key=lambda line: -line.worth))[:_LONGEST_QUERY]
    found = _by_source(finder.passages.candidates(parse_query(said, []), seen, _SEARCHED))
    for source in [source for source in found if source != talk.source][:_MOST_AMENDING]:
        later = PastConversation(source, talk.score, _lines(finder, found[source], seen), amends=True)
        if later.date + "~" >= talk.date and any(line.amends for line in later.lines):
            yield later


def _by_source(found: list[Ranked]) -> dict[Source, list[Ranked]]:
    grouped: dict[Source, list[Ranked]] = {}
    for ranked in found:
        grouped.setdefault(ranked.passage.source, []).append(ranked)
    return grouped


def _lines(finder: Finder, matched: list[Ranked], seen: Filter) -> list[_Line]:
    """People's messages near those that matched. What was forgotten is left out, and what was superseded is marked."""
    positions, state = [one.passage.position for one in matched], finder.states[0]
    source, lines, before = matched[0].passage.source, [], None
    for position, message in finder.index.messages_from(source.id, source.audience, min(positions) - _REACH):
        distance = min(abs(position - at) for at in positions)
        text = OURS.sub("", message.text).strip()
        later = bool(seen.as_of and (message.date or "") > seen.as_of + "~")
        if message.speaker not in (ASSISTANT, TOOL) and text and distance <= _REACH and not later:
            histories = drawn_from(state, source.id, message.id, 0, len(message.text))
            ends = [state.statuses.ended(history) for history in histories]
            if RETRACTED not in ends:
                note = f" [since {state.claim(histories[0]).warning}]" if histories and all(ends) else ""
                asked = _question(before) if len(text) <= _SHORT_REPLY else ""
                said = f"{' '.join((message.speaker or 'Someone').split())}{asked}: {text}{note}"
                is_amendment = evident_language(text) == ENGLISH and amends(text)
                lines.append(_Line(position, message, said, is_amendment - distance / _REACH, is_amendment))
        before = before if message.speaker == TOOL else message
    return lines


def _question(before: Message | None) -> str:
    """The whole question that ends the assistant's previous message, as a note on the reply."""
    if not before or before.speaker != ASSISTANT:
        return ""
    asked = re.search(r"[^.!?。！？\n]*[?？]\s*$", before.text[-_LONGEST_QUESTION:])
    if asked and (asked.start() or len(before.text) <= _LONGEST_QUESTION):
        return f' (asked "{asked[0].strip()}")'
    return ""
