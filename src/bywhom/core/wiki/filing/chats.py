"""A chat that was saved as plain text: its rules and decisions, and the exchanges that say something."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from bywhom.base.records import ASSISTANT, TOOL
from bywhom.base.records.claims import FACT, SUPPORTED
from bywhom.base.text.markup import plain
from bywhom.core.check import judge_span
from bywhom.core.claims.extracting import extract_claims
from bywhom.core.claims.lasting import WORD_WEIGHTS
from bywhom.nlp.english import headings
from bywhom.nlp.english.cues import PLANTED
from bywhom.nlp.english.word_model import kinds_of
from bywhom.nlp.models import Models
from bywhom.nlp.stems import stems
from bywhom.nlp.units import speaker_of

_TIME = r"[\[(]?(?:\d[\d./-]{5,9}[,T]? ?)?\d\d?:\d\d(?::\d\d)?(?: ?[AaPp][Mm])?[\])]?(?: -)? +"
_NAME = r"[^\W\d][\w.'’-]*(?: [^\W\d][\w.'’-]*){0,2}"
_TURN = re.compile(
    rf"(?P<time>{_TIME})?(?:<[@+ ]?(?P<nick>[^\s<>/]{{1,30}})>|\**(?P<name>{_NAME})\**"
    r"(?: [\[(][\d: APM]+[\])])?:\**) +(?=\S)"
)
_LOG_LEVEL = re.compile(r"\b(?:DEBUG|INFO|WARN|WARNING|ERROR|TRACE|FATAL)\b")
_FEWEST_TURNS, _LEAST_WORDS, _MOST_EXCHANGES, _LONGEST_TURN = 3, 4, 80, 1500
# The turns after one, in which it may be turned down.
_REPLIES = 4


class Turn(NamedTuple):
    speaker: str
    start: int
    """Of the words, after the time and the speaker."""
    end: int


class Said(NamedTuple):
    kind: str
    statement: str
    span: tuple[int, int]
    speaker: str


def turns_in(text: str) -> list[Turn]:
    """Empty, unless most lines are turns, and of two people or more who take turns."""
    found, lines = list[Turn](), list(re.finditer(r"(?m)^[^#\s].*\S", text))
    for line in lines:
        if (match := _TURN.match(text, *line.span())) and (speaker := _speaker(match)):
            found.append(Turn(speaker, match.end(), line.end()))
        elif found and line.start() == found[-1].end + 1 and not re.match(_TIME, line[0]):
            found[-1] = found[-1]._replace(end=line.end())
    spoken = Counter(turn.speaker for turn in found)
    is_a_chat = len(found) >= _FEWEST_TURNS and 2 * len(found) > len(lines) and 1 < len(spoken) < len(found)
    return found if is_a_chat else []


def said_in(text: str, turns: list[Turn], models: Models) -> list[Said]:
    turns = [one for one in turns if one.end - one.start <= _LONGEST_TURN and not PLANTED.search(_words(text, one))]
    lasting = {n: found for n in range(len(turns)) if (found := list(_lasting(text, turns, n, models)))}
    exchanges = list(_exchanges(text, turns, set(lasting)))[-_MOST_EXCHANGES:]
    return sorted([*(one for found in lasting.values() for one in found), *exchanges], key=lambda one: one.span)


def _speaker(match: re.Match[str]) -> str | None:
    """With no time before it, a name needs its capital, and must not be a label such as "Note"."""
    name = match["name"]
    if not name:
        return match["nick"]
    is_a_label = headings.FIELD.match(f"{name}:") or _LOG_LEVEL.search(name)
    return name if not is_a_label and (match["time"] or speaker_of(f"{name}: ")) else None


def _lasting(text: str, turns: list[Turn], n: int, models: Models) -> Iterator[Said]:
    """The check reads the replies too, in the one layout that it knows."""
    turn, nearby = turns[n], turns[n : n + 1 + _REPLIES]
    if turn.speaker.lower() in (ASSISTANT, TOOL, "system"):
        return
    words = text[turn.start : turn.end]
    for (start, end), kind, _ in extract_claims(words, models, in_document=False):
        if kind:
            lines = [f"{one.speaker.title()}: {text[one.start : one.end]}" for one in nearby]
            offset, statement = len(lines[0]) - len(words), " ".join(words[start:end].split())
            if judge_span(statement, "\n\n".join(lines), (offset + start, offset + end), None).label == SUPPORTED:
                yield Said(kind, statement, (turn.start + start, turn.start + end), turn.speaker)


def _exchanges(text: str, turns: list[Turn], taken: set[int]) -> Iterator[Said]:
    """A turn goes with another's reply, however short, since "No" may be all that matters of it."""
    n = 0
    while n < len(turns):
        turn, last = turns[n], n
        if n not in taken and _has_substance(_words(text, turn)):
            while last + 1 < len(turns) and last - n < _REPLIES and last + 1 not in taken:
                asked, reply = _words(text, turns[last]).endswith("?"), turns[last + 1]
                if not asked and (last > n or reply.speaker == turn.speaker or _words(text, reply).endswith("?")):
                    break
                last += 1
            if not _words(text, turns[last]).endswith("?") or last > n:
                statement = "\n\n".join(f"{one.speaker}: {_words(text, one)}" for one in turns[n : last + 1])
                yield Said(FACT, statement, (turn.start, turns[last].end), turn.speaker)
        n = last + 1


def _has_substance(words: str) -> bool:
    shares = kinds_of(words, WORD_WEIGHTS)
    enough = len(stems(plain(words))) >= (_LEAST_WORDS // 2 if words.endswith("?") else _LEAST_WORDS)
    return enough and max(shares, key=shares.__getitem__) != "chat"


def _words(text: str, turn: Turn) -> str:
    return " ".join(text[turn.start : turn.end].split())
