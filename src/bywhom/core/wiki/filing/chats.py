"""A chat that was saved as plain text: its rules and decisions, and the exchanges that say something."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from bywhom.base.records import ASSISTANT, TOOL, Message
from bywhom.base.records.claims import FACT, SUPPORTED
from bywhom.base.text.evident import evident_language
from bywhom.base.text.language import ENGLISH
from bywhom.base.text.markup import plain
from bywhom.base.text.scripts import one_line
from bywhom.core.check import judge_span
from bywhom.core.check.own_words import judge_own_turn
from bywhom.core.check.verdict import NEEDS_A_MODEL
from bywhom.core.claims.extracting import extract_claims
from bywhom.core.claims.lasting import WORD_WEIGHTS, judge_lasting
from bywhom.nlp.english import headings
from bywhom.nlp.english.cues import PLANTED
from bywhom.nlp.english.word_model import kinds_of
from bywhom.nlp.mixed import language_within
from bywhom.nlp.models import Models
from bywhom.nlp.units import QUESTION_MARKS, speaker_of
from bywhom.nlp.wording import count_content_words

_TIME = r"[\[(]?(?:\d[\d./-]{5,9}[,T]? ?)?\d\d?:\d\d(?::\d\d)?(?: ?[AaPp][Mm])?[\])]?(?: -)? +"
_NAME = r"[^\W\d][\w.'’-]*(?: [^\W\d][\w.'’-]*){0,2}"
_TURN = re.compile(
    rf"(?P<time>{_TIME})?(?:<[@+ ]?(?P<nick>[^\s<>/]{{1,30}})>|\**(?P<name>{_NAME})\**"
    r"(?: [\[(][\d: APM]+[\])])?(?P<gap>[ \xa0\u202f])?[:：]\**)(?: +|(?<=：))(?=\S)"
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


def said_in(text: str, turns: list[Turn], models: Models, usual: str) -> list[Said]:
    turns = [one for one in turns if one.end - one.start <= _LONGEST_TURN and not PLANTED.search(_words(text, one))]
    lasting = {n: found for n in range(len(turns)) if (found := list(_lasting(text, turns, n, models, usual)))}
    exchanges = list(_exchanges(text, turns, set(lasting), models, usual))[-_MOST_EXCHANGES:]
    return sorted([*(one for found in lasting.values() for one in found), *exchanges], key=lambda one: one.span)


def _speaker(match: re.Match[str]) -> str | None:
    """With no time before it, a name needs its capital, and must not be a label such as "Note"."""
    name = match["name"]
    if not name:
        return match["nick"]
    if match["gap"] and evident_language(match.string) == ENGLISH:
        # Only other languages put a space before a colon.
        return None
    is_a_label = headings.FIELD.match(f"{name}:") or _LOG_LEVEL.search(name)
    return name if not is_a_label and (match["time"] or speaker_of(f"{name}: ")) else None


def _lasting(text: str, turns: list[Turn], n: int, models: Models, usual: str) -> Iterator[Said]:
    """The check reads the replies too, in the one layout that it knows."""
    turn, nearby = turns[n], turns[n : n + 1 + _REPLIES]
    if turn.speaker.lower() in (ASSISTANT, TOOL, "system"):
        return
    words = text[turn.start : turn.end]
    for (start, end), kind, _ in extract_claims(words, models, False, usual):
        if kind:
            lines = [f"{one.speaker.title()}: {text[one.start : one.end]}" for one in nearby]
            offset, statement = len(lines[0]) - len(words), one_line(words[start:end])
            verdict = judge_span(statement, "\n\n".join(lines), (offset + start, offset + end), None)
            if NEEDS_A_MODEL in verdict.reasons:
                later = [Message("", one.speaker, _words(text, one), None) for one in nearby[1:]]
                verdict = judge_own_turn(statement, turn.speaker, later, language_within(words, usual), models)
            if verdict.label == SUPPORTED:
                yield Said(kind, statement, (turn.start + start, turn.start + end), turn.speaker)


def _exchanges(text: str, turns: list[Turn], taken: set[int], models: Models, usual: str) -> Iterator[Said]:
    """A turn goes with another's reply, however short, since "No" may be all that matters of it."""
    n = 0
    while n < len(turns):
        turn, last = turns[n], n
        if n not in taken and _has_substance(_words(text, turn), models, usual):
            while last + 1 < len(turns) and last - n < _REPLIES and last + 1 not in taken:
                asked, reply = _asks(text, turns[last]), turns[last + 1]
                if not asked and (last > n or reply.speaker == turn.speaker or _asks(text, reply)):
                    break
                last += 1
            if not _asks(text, turns[last]) or last > n:
                statement = "\n\n".join(f"{one.speaker}: {_words(text, one)}" for one in turns[n : last + 1])
                yield Said(FACT, statement, (turn.start, turns[last].end), turn.speaker)
        n = last + 1


def _has_substance(words: str, models: Models, usual: str) -> bool:
    language, least = (
        language_within(words, usual),
        _LEAST_WORDS // 2 if words.endswith(QUESTION_MARKS) else _LEAST_WORDS,
    )
    if count_content_words(plain(words), language) < least:
        return False
    if language != ENGLISH:
        return judge_lasting([words], models, False, language)[0].label != "chat"
    shares = kinds_of(words, WORD_WEIGHTS)
    return max(shares, key=shares.__getitem__) != "chat"


def _asks(text: str, turn: Turn) -> bool:
    return _words(text, turn).endswith(QUESTION_MARKS)


def _words(text: str, turn: Turn) -> str:
    return one_line(text[turn.start : turn.end])
