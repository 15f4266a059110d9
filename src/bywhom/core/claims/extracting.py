"""Finds people's lasting rules and decisions in a source. Each is taken word for word, with any condition on it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from bywhom.base.text.framing import OURS
from bywhom.core.search.sections import BACKGROUND
from bywhom.nlp.english import lasting
from bywhom.nlp.english.units import NOT_SO, Unit, units

# In characters. More than this in one message was pasted, and not typed.
_LONGEST_MESSAGE = 6000
_REASON = re.compile(r"\W*(?:because|since|otherwise|the reason)\b", re.IGNORECASE)
_CONDITION = re.compile(r"\b(?:if|when|unless|for|bad|wrong|not|myths?)\b", re.IGNORECASE)


class ExtractedClaim(NamedTuple):
    span: tuple[int, int]
    kind: str | None
    reason: str = ""
    """Why the sentence is passed over, if it has no kind."""


def extract_claims(text: str, formal: bool) -> Iterator[ExtractedClaim]:
    """Yields every sentence. One that is passed over has no kind."""
    if not formal and len(text) > _LONGEST_MESSAGE:
        yield ExtractedClaim((0, len(text)), None, "the message is too long to have been typed")
        return
    if not formal and lasting.is_output(text):
        yield ExtractedClaim((0, len(text)), None, "it is pasted output")
        return
    injected, all_units, taken = [match.span() for match in OURS.finditer(text)], units(text), 0
    for n, unit in enumerate(all_units):
        if unit.end <= taken or unit.kind == "heading":
            continue
        first = last = n
        kind, reason = lasting.read(unit.words, formal)
        if any(start < unit.end and unit.start < end for start, end in injected):
            kind, reason = None, "it is context that bywhom itself gave"
        elif kind and (fault := _fault(text, unit, all_units, formal)):
            kind, reason = None, fault
        elif kind and lasting.leans_back(unit.words):
            first = n - 1
            before = all_units[first] if n else None
            if not before or before.block != unit.block or before.words.endswith("?") or before.end <= taken:
                kind, reason, first = None, "it does not say what it is about", n
        while kind and last + 1 < len(all_units) and _goes_with(all_units[last], all_units[last + 1]):
            last += 1
        taken = all_units[last].end if kind else taken
        yield ExtractedClaim((all_units[first].start, all_units[last].end), kind, reason)


def _goes_with(unit: Unit, following: Unit) -> bool:
    near = following.block == unit.block and (_REASON.match(following.words) or lasting.leans_back(following.words))
    return following.limits_previous or bool(near and not following.words.endswith("?"))


def _fault(text: str, unit: Unit, all_units: list[Unit], formal: bool) -> str | None:
    if unit.kind not in ("sentence", "item") or text[text.rfind("\n", 0, unit.start) + 1 :].lstrip().startswith(">"):
        return "it is code, a table or a quotation"
    if unit.words.endswith(":"):
        return "it only opens a list"
    if formal and (BACKGROUND.search(unit.heading) or NOT_SO.fullmatch(unit.heading)):
        return f'it stands under "{unit.heading}"'
    if unit.lead is not None and _CONDITION.search(all_units[unit.lead].words):
        return "it depends on the line that opens its list"
    return None
