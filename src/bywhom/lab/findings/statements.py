"""What a finding says of the scores, read by rule."""

import re
from typing import NamedTuple

from bywhom.nlp.english.negation import NOT
from bywhom.nlp.stems import stems

BETTER, WORSE, UNMOVED, FAILED, UP, DOWN = "better", "worse", "unmoved", "failed", "up", "down"
NO_BETTER = frozenset((WORSE, UNMOVED, FAILED))

_NOT = rf"(?:(?!without)(?:{NOT})|fail(?:s|ed)? to)(?: \w+){{0,3}}? "
# A comparative that is said of the result, and not of the change: "makes it faster", but not "a faster sort".
_SAID = r"(?= *(?:$|[.,;:(]|than\b|by\b|on\b|for\b|when\b|in\b|at\b|and\b|but\b|with\b|from\b|scores?\b|results?\b))"
# Each with the outcomes that fit it, and whether it speaks of speed. The first that matches takes its words.
_CUES = [
    (rf"{_NOT}(?:faster|quicker|speed\w*(?: \w+)? up|speed-?up)", NO_BETTER, True),
    (rf"{_NOT}(?:slower|slow\w*(?: \w+)?(?: down)?)", {BETTER, UNMOVED}, True),
    (rf"{_NOT}(?:work|help|improve\w*|pay off|better|gain|beat|worth\w*)|useless|(?:a )?dead end", NO_BETTER, False),
    (rf"{_NOT}(?:hurt|worse)", {BETTER, UNMOVED}, False),
    (
        rf"{_NOT}(?:difference|effect|change|matter|affect)|changes nothing|(?:the same|unchanged){_SAID}",
        {UNMOVED},
        False,
    ),
    (r"crash(?:es|ed)|time[sd] out|breaks|broke", {FAILED}, False),
    (rf"(?:faster|quicker){_SAID}|as fast|(?:speeds|sped)(?: \w+){{0,2}}? up|speed-?up", {BETTER}, True),
    (rf"slower{_SAID}|as slow|slow(?:s|ed)(?: \w+){{0,2}}? down|slow(?:s|ed)|slowdown", {WORSE}, True),
    (rf"improve[sd]?|help(?:s|ed)?|work(?:s|ed){_SAID}|beats|outperforms|pays off|better{_SAID}", {BETTER}, False),
    (rf"hurts?|regress(?:es|ed)|worsen(?:s|ed)|degrade[sd]|worse{_SAID}", {WORSE}, False),
    (rf"raise[sd]|increase[sd]|lift(?:s|ed)|boost(?:s|ed)|higher{_SAID}", {UP}, False),
    (rf"lower(?:s|ed)|reduce[sd]|cuts|decrease[sd]|drop(?:s|ped)|lower{_SAID}", {DOWN}, False),
]
_FIGURE = re.compile(
    r"(?:\b(from|to|by) (?:about |around |roughly )?)?(?<![\w.])(-?\d+(?:,\d{3})*(?:\.(\d+))?(?:e-?\d+)?)"
    r"(?: ?(%|percent\b|[x×](?!\w)|times\b))?",
    re.IGNORECASE,
)
_UNDOES = re.compile(
    rf"\b(?:{NOT}|remov|revert|undo|undid|drop|disabl|avoid|skip|stop)(?:e|es|ed|ing|ping|s)?\b",
    re.IGNORECASE,
)
# What a change takes the place of, or is only built on.
_NOT_THE_CHANGE = re.compile(
    r"\b(?:instead of|rather than|in place of|on top of|after|keep(?:s|ing)?|kept)\b.*?(?=[,;:]|\.\s|\b(?:and|but)\b|$)"
    r"|\b(?:replac|swap)\w* .*?\b(?:with|by|for)\b|\bfrom\b.*?\bto\b",
    re.IGNORECASE,
)
_NEXT_CHANGE = re.compile(r"[,;:+]|\.\s|\b(?:and|plus|also|then)\b", re.IGNORECASE)
_WHERE = re.compile(r"\b(?:to|in|into|inside|within|for|of|on|around)\b", re.IGNORECASE)
_GENERAL = set(
    stems(
        "make makes made give gives gave get gets use uses using add adding try trying run runs running score scores "
        "result results attempt attempts seed baseline before code solution overall about around roughly times percent "
        "performance thing things much instead switch change again"
    )
)


class Figure(NamedTuple):
    written: str
    value: float
    margin: float
    """Half of its last digit."""
    role: str
    """`from`, `to`, `by`, `%`, `x`, or nothing."""
    is_a_result: bool


class ParsedFinding(NamedTuple):
    cues: list[tuple[frozenset[str], bool]]
    subject: str
    """What was changed: the words before the first cue."""
    rest: str
    figures: list[Figure]


def parse(statement: str) -> ParsedFinding:
    left, cues, first = statement, [], len(statement)
    for pattern, outcomes, of_speed in _CUES:
        # The first word, or one after an article, names the change.
        for match in re.finditer(rf"(?<=\S )(?<!^a )(?<!^an )(?<!^the )(?:{pattern})\b", left, re.IGNORECASE):
            cues.append((frozenset(outcomes), of_speed))
            first = min(first, match.start())
            left = left[: match.start()] + "_" * len(match[0]) + left[match.end() :]
    figures = []
    for match in _FIGURE.finditer(statement):
        unit = (match[4] or "").lower()
        role = {"percent": "%", "times": "x", "×": "x"}.get(unit, unit) or (match[1] or "").lower()
        # "2x faster" is a result, but "setting it to 64 helps" is a part of the change.
        is_a_result = bool(role) and match.end() >= (first - 1 if role in ("%", "x") else first)
        exponent = int(match[2].lower().partition("e")[2][:3] or 0)
        margin = 0.5 * 10.0 ** min(300, exponent - len(match[3] or ""))
        figures.append(Figure(match[2], float(match[2].replace(",", "")), margin, role, is_a_result))
        left = left[: match.start()] + " " * len(match[0]) + left[match.end() :] if is_a_result else left
    left = left.replace("_", " ")
    return ParsedFinding(cues, left[:first], left[first:], figures)


def content_words(words: str) -> set[str]:
    return {one for one in stems(_UNDOES.sub(" ", _FIGURE.sub(" ", words))) if one not in _GENERAL}


def missing(words: str, within: str) -> set[str]:
    """The content words that `within` lacks. A long word's start is enough, which joins -ise and -ize."""
    present = set(stems(within))
    long = tuple(one for one in present if len(one) > 4)
    unknown = (one for one in content_words(words) - present if not one.startswith(long))
    return {one for one in unknown if len(one) <= 4 or not any(other.startswith(one) for other in long)}


def is_about(parsed: ParsedFinding, message: str) -> bool:
    """Whether an attempt with this message made the change that the statement speaks of, and did not undo it."""
    settings = {one.written for one in parse(parsed.subject).figures} <= {one.written for one in parse(message).figures}
    same_way = bool(_UNDOES.search(parsed.subject)) == bool(_UNDOES.search(message))
    own, made = (_NOT_THE_CHANGE.sub(" ", text) for text in (parsed.subject, message))
    is_made = not missing(own, made) and any(_shares_words(change, own) for change in _changes(message))
    return is_made and not missing(parsed.subject, message) and same_way and settings


def repeats(parsed: ParsedFinding, message: str, first: str) -> bool:
    """Whether an attempt made that change again, and no other that the `first` attempt's message does not name."""
    return is_about(parsed, message) and all(_shares_words(change, first) for change in _changes(message))


def _changes(message: str) -> list[str]:
    """What each clause did, without where it did it: "add logging to the cache" does not add a cache."""
    clauses = _NEXT_CHANGE.split(_NOT_THE_CHANGE.sub(" ", message))
    return list(filter(None, (next(filter(content_words, _WHERE.split(clause)), "") for clause in clauses)))


def _shares_words(words: str, other: str) -> bool:
    return bool(content_words(words) - missing(words, other))
