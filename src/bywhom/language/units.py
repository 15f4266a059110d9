"""A text as a list of statements, each with the surroundings that give it its meaning."""

import re
from dataclasses import dataclass
from functools import cached_property

from bywhom.language.sentences import SPEAKER, Kind, cells, pieces, plain
from bywhom.language.stems import stems

# Words that label a line, where a name would say who spoke it.
_LABELS = frozenset(
    "action answer author cause context date decision example fix from issue note notes owner problem question re "
    "reason result status subject summary title to todo update warning".split()
)
_ALTERNATIVES = re.compile(r"(\w[\w-]*) (?:and|or|vs\.?|versus|with|against) (\w[\w-]*)[^,.]{0,40}\.$")
_LIMIT = re.compile(
    r"\W*(?:but |and |though |however,? |(?:this|that|it)(?: is|'s| applies| holds)? )?"
    r"(?:only|unless|except|provided|providing|as long as|so long as|subject to|assuming|until|not (?:for|in|on|if"
    r"|when)"
    r"|just (?:for|in|on)|(?:does not|doesn't) apply|for [^.,]{1,40} only|on condition|if and only)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Unit:
    start: int
    end: int
    kind: Kind
    block: int
    words: str
    """As a model should read it: plain, and a table's row with the names of its columns."""
    heading: str
    speaker: str | None
    lead: int | None
    """The unit that this one cannot be read without: a table's header, or the sentence that opens a list."""

    @cached_property
    def stems(self) -> frozenset[str]:
        return frozenset(stems(self.words))

    @property
    def limits_previous(self) -> bool:
        """Whether it is a condition on the statement before it, as "Only for the pilot." is."""
        return bool(_LIMIT.match(self.words))


def units(text: str, heading: str = "") -> list[Unit]:
    found: list[Unit] = []
    header: list[str] = []
    lead: int | None = None
    speaker, block = None, -1
    for piece in pieces(text):
        raw = text[piece.start : piece.end]
        if piece.kind == "rule":
            continue
        words = plain(re.sub(r"^(```|~~~).*", "", raw, flags=re.MULTILINE) if piece.kind == "code" else raw)
        if piece.block != block:
            block, speaker = piece.block, _speaker(words)
            words = SPEAKER.sub("", words, count=1) if speaker else words
            if found and found[-1].words.endswith(":") and (lead is None or found[-1].kind == "sentence"):
                lead = len(found) - 1
            elif piece.kind in ("sentence", "heading"):
                lead = None
        if piece.kind == "heading":
            heading = words
        if piece.kind != "row":
            header = []
        elif header:
            words = _row(header, cells(raw))
        else:
            header = cells(raw)
            found.append(Unit(*piece, ", ".join(header), heading, None, lead))
            lead = len(found) - 1
            continue
        if found and (named := _ALTERNATIVES.search(found[-1].words)):
            words = re.sub(r"\b[Tt]he latter\b", named[2], re.sub(r"\bthe former(?=[.,;])", named[1], words))
        found.append(Unit(*piece, words, heading, speaker, lead))
    return found


def is_header(all_units: list[Unit], n: int) -> bool:
    return all_units[n].kind == "row" and n + 1 < len(all_units) and all_units[n + 1].lead == n


def needed_by(all_units: list[Unit], n: int) -> list[int]:
    """What a unit cannot be judged without: its lead, a condition after it, the reply to it."""
    unit, needed = all_units[n], []
    if unit.lead is not None:
        needed.append(unit.lead)
    following = all_units[n + 1 : n + 5]
    if following and following[0].limits_previous:
        needed.append(n + 1)
    if unit.speaker:
        needed += [n + step for step, other in enumerate(following, 1) if other.speaker not in (None, unit.speaker)][:1]
    return needed


def spoken(unit: Unit) -> str:
    return f"{unit.speaker}: {unit.words}" if unit.speaker else unit.words


def _speaker(words: str) -> str | None:
    match = SPEAKER.match(words)
    return match[1] if match and match[1].lower() not in _LABELS else None


def _row(header: list[str], values: list[str]) -> str:
    """ "For Plan Team, Seats is 25, Price is $99." Models read this far better than bars."""
    (name, subject), *rest = zip([*header, *[""] * len(values)], values, strict=False)
    facts = ", ".join(f"{column} is {value}" if column else value for column, value in rest if value)
    return f"For {name} {subject}, {facts}." if facts else f"{name} {subject}."
