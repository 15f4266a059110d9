"""A text as a list of statements, each with the surroundings that give it its meaning."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

from bywhom.base.text.boxes import BOX, EMPTY, TICKED, may_have_boxes, with_plain_boxes
from bywhom.base.text.language import ENGLISH, language_of
from bywhom.base.text.markup import cells, plain
from bywhom.base.text.sentences import Kind, pieces, speaker_pattern
from bywhom.base.text.unseen import blanked, unseen_spans
from bywhom.nlp.english import forms
from bywhom.nlp.english.cues import LIMIT
from bywhom.nlp.english.headings import NOT_SO
from bywhom.nlp.mixed import language_within
from bywhom.nlp.stems import stems

# Words that label a line, where a name would say who spoke it.
_LABELS = frozenset(
    "action answer author cause context date decided decision example fix from issue note notes owner problem "
    "question re reason result status subject summary title to todo update warning".split()
)
_LONGEST_LABEL = 5
COLONS, QUESTION_MARKS = (":", "："), ("?", "？", "؟")
_ALTERNATIVES = re.compile(r"(\w[\w-]*) (?:and|or|vs\.?|versus|with|against) (\w[\w-]*)[^,.]{0,40}\.$")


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
    """The unit that this one cannot be read without: a table's header, a list's opening, a FAQ's question."""
    language: str = ENGLISH
    unticked: str = ""
    """Those of its words that an empty box stands for."""

    @cached_property
    def stems(self) -> frozenset[str]:
        return frozenset(stems(self.words, self.language))

    @property
    def is_unticked(self) -> bool:
        return bool(self.words) and self.unticked == self.words

    @property
    def limits_previous(self) -> bool:
        """Whether it is a condition on the statement before it, as "Only for the pilot." is."""
        return self.language == ENGLISH and bool(LIMIT.match(self.words))


def units(text: str, heading: str = "", language: str | None = ENGLISH, usual: str = ENGLISH) -> list[Unit]:
    """With no `language`, each unit's own is found, since a text may mix several. `usual` settles a doubt."""
    found: list[Unit] = []
    header: list[str] = []
    leads, speaker, block = _Leads(found), None, -1
    text = blanked(text, unseen_spans(text))
    usual = language or language_of(text, usual)
    opening = speaker_pattern(usual)
    for piece in pieces(text, usual):
        raw = text[piece.start : piece.end]
        if piece.kind == "rule" or raw == ".":
            continue
        words = plain(raw if piece.kind == "code" else with_plain_boxes(raw))
        own = usual if language or piece.kind == "code" else language_within(words, usual)
        if piece.block != block:
            block, speaker = piece.block, speaker_of(words, usual)
            words = opening.sub("", words, count=1) if speaker else words
            leads.enter(piece.kind, piece.start - text.rfind("\n", max(0, piece.start - 40), piece.start))
            if piece.kind == "item":
                words = _labelled(words, heading, leads.parent)
        elif speaker and (taking_over := speaker_of(words, usual)):
            # A conversation that has lost its line breaks.
            speaker, words = taking_over, opening.sub("", words, count=1)
        if piece.kind == "heading":
            heading = words
        if piece.kind != "row":
            header = []
        elif header:
            words = _row(header, cells(with_plain_boxes(raw)), own)
        elif any(map(BOX.fullmatch, cells(raw))):
            # A checklist's first row is no header.
            words = " ".join(cells(with_plain_boxes(raw)))
        else:
            header = cells(raw)
            found.append(Unit(*piece, ", ".join(header), heading, None, leads.current, own))
            leads.opener = len(found) - 1
            continue
        if found and own == ENGLISH and (named := _ALTERNATIVES.search(found[-1].words)):
            words = re.sub(r"\b[Tt]he latter\b", named[2], re.sub(r"\bthe former(?=[.,;])", named[1], words))
        found.append(Unit(*piece, words, heading, speaker, leads.current, own))
    return _with_boxes(found, text) if may_have_boxes(text) else found


def _with_boxes(found: list[Unit], text: str) -> list[Unit]:
    """A box that opens or ends an item is for all its sentences, and "☐ Yes ☒ No" is for the words before it."""
    for n, unit in enumerate(found):
        if unit.kind == "row":
            header = found[unit.lead] if unit.lead is not None and found[unit.lead].kind == "row" else None
            names = cells(text[header.start : header.end]) if header else []
            options = forms.in_cells(names, cells(text[unit.start : unit.end]))
        else:
            options = [] if unit.kind == "code" else forms.in_words(unit.words)
        before = found[n - 1] if n and found[n - 1].block == unit.block else None
        outer = before or (found[unit.lead] if unit.lead is not None and unit.kind == "item" else None)
        if options and unit.language != ENGLISH:
            is_any_ticked = any(option.is_ticked for option in options)
            found[n] = replace(unit, unticked=forms.left(options) if is_any_ticked else unit.words)
        elif options:
            words = forms.spelled_out(unit.words)
            found[n] = replace(
                unit, words=words, unticked=words if forms.is_unaffirmed(options) else forms.left(options)
            )
            if n and forms.is_bare(words) and forms.withholds(options):
                asked = next((m for m in range(n - 1, max(n - 4, -1), -1) if not forms.is_bare(found[m].words)), n)
                found[asked] = replace(found[asked], unticked=found[asked].words)
        elif outer and outer.is_unticked:
            found[n] = replace(unit, unticked=unit.words)
    return found


class _Leads:
    """Follows which earlier unit each new block hangs from."""

    def __init__(self, found: list[Unit]) -> None:
        self._found = found
        self._items: list[tuple[int, int]] = []
        """The indent and the first unit of the latest item, after those of the items that it is within."""
        self.opener: int | None = None

    @property
    def parent(self) -> Unit | None:
        return self._found[self._items[-2][1]] if len(self._items) > 1 else None

    @property
    def current(self) -> int | None:
        return self._items[-2][1] if len(self._items) > 1 else self.opener

    def enter(self, kind: Kind, indent: int) -> None:
        last = self._found[-1] if self._found else None
        # A space more or less is careless typing, not a deeper level.
        outer = [item for item in self._items if item[0] + 1 < indent]
        self._items = [*outer, (indent, len(self._found))] if kind == "item" else []
        if last and kind != "heading" and (last.words.endswith(COLONS) or self._asks(last)):
            if self.opener is None or last.kind == "sentence":
                self.opener = len(self._found) - 1
        elif kind in ("sentence", "heading"):
            self.opener = None

    def _asks(self, last: Unit) -> bool:
        """A question on a line of its own, as in a FAQ."""
        alone = len(self._found) < 2 or self._found[-2].block != last.block
        return alone and last.kind == "sentence" and last.words.endswith(QUESTION_MARKS) and last.speaker in (None, "Q")


def _labelled(words: str, heading: str, parent: Unit | None) -> str:
    """An item with what its heading or the item above it says of it, unless it has a box to say that."""
    if BOX.match(words):
        return words
    if parent and len(parent.words.split()) <= _LONGEST_LABEL and parent.words[-1:].isalnum():
        return f"{parent.words}: {words}"
    label = heading.rpartition(" > ")[2].strip("[]: ")
    return f"{label}: {words}" if NOT_SO.fullmatch(label) or label.lower() in ("added", "fixed") else words


def is_header(all_units: list[Unit], n: int) -> bool:
    return all_units[n].kind == "row" and n + 1 < len(all_units) and all_units[n + 1].lead == n


def needed_by(all_units: list[Unit], n: int) -> list[int]:
    """What a unit cannot be judged without: its lead, a condition after it, the reply to it."""
    unit, needed = all_units[n], []
    if unit.lead is not None:
        needed.append(unit.lead)
    following = all_units[n + 1 : n + 5]
    if following and (following[0].limits_previous or (unit.words.endswith(QUESTION_MARKS) and following[0].lead == n)):
        needed.append(n + 1)
    if unit.speaker:
        needed += [n + step for step, other in enumerate(following, 1) if other.speaker not in (None, unit.speaker)][:1]
    return needed


def as_written(text: str, unit: Unit, header: Unit | None = None) -> str:
    """For a person. A row is its cells, each after the first with its column's name if there are several."""
    if unit.kind != "row":
        return spoken(unit)
    first, *rest = cells(text[unit.start : unit.end])
    names = cells(text[header.start : header.end])[1:] if header and header.kind == "row" and len(rest) > 1 else []
    told = [f"{name} {value}".strip() for name, value in zip([*names, *[""] * len(rest)], rest, strict=False) if value]
    return f"{first}: {', '.join(told)}" if told else first


def spoken(unit: Unit) -> str:
    return f"{unit.speaker}: {unit.words}" if unit.speaker else unit.words


def speaker_of(words: str, language: str = ENGLISH) -> str | None:
    match = speaker_pattern(language).match(words)
    return match[1] if match and match[1].lower() not in _LABELS else None


def _row(header: list[str], values: list[str], language: str) -> str:
    """ "For Plan Team, Seats is 25, Price is $99." Models read this far better than bars.

    In another language it is "Tarif: Team; Plätze: 25".
    """
    if len(values) > 1 and BOX.fullmatch(values[0]):
        return f"{values[0]} {_row(header[1:], [values[1].strip(EMPTY + TICKED), *values[2:]], language)}"
    named = list(zip([*header, *[""] * len(values)], values, strict=False))
    if language != ENGLISH:
        return "; ".join(f"{column}: {value}" if column else value for column, value in named if value)
    (name, subject), *rest = named
    facts = ", ".join(f"{column} is {value}" if column else value for column, value in rest if value)
    return f"For {name} {subject}, {facts}." if facts else f"{name} {subject}."
