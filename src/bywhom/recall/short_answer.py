"""The few words that head an answer. They are always the source's own."""

import re

from bywhom.language.units import Unit, spoken
from bywhom.recall.choosing import Candidate
from bywhom.recall.question import Question
from bywhom.recall.quoting import quote_around

_QUALIFIED = re.compile(r"\b(?:only|unless|if|except|provided|not|never)\b|n['’]t", re.IGNORECASE)
_YES_OR_NO = re.compile(r"\W*(?:yes|no)\b", re.IGNORECASE)
# In characters. A longer block of code is left to the quote, where it keeps its lines.
_LONGEST_CODE = 160


def short_answer(question: Question, best: Candidate, span: str = "") -> str:
    """The reader's words if they stand alone. Otherwise the sentence or the list, with any condition on it."""
    reading, unit = best.reading, best.reading.units[best.unit]
    whole_item = unit.kind == "item" and 2 * len(span) > len(unit.words)
    listing = question.form in ("list", "how") or unit.words.endswith(":") or (whole_item and unit.lead is not None)
    quote = quote_around(reading, best.unit, int(listing), [])
    said = reading.units[quote.first : quote.last + 1]
    if len(said) == 1 and _stands_alone(question, span, unit):
        return span
    if reading.passage.speaker:
        return " ".join(f"{turn.speaker or 'Someone'}: “{' '.join(turn.quote.split())}”" for turn in quote.citations())
    text = _joined([one for one in said if one.kind != "code" or len(one.words) <= _LONGEST_CODE or one is unit])
    # An answer opens with Yes or No only if the check has said so.
    return f"“{text}”" if _YES_OR_NO.match(text) else text


def _stands_alone(question: Question, span: str, unit: Unit) -> bool:
    if not span or question.form in ("yes-no", "why") or _YES_OR_NO.match(span) or _QUALIFIED.search(unit.words):
        return False
    return question.form != "list" or bool(re.search(r",| and ", span))


def _joined(units: list[Unit]) -> str:
    parts = (
        f"{spoken(unit)};" if unit.kind == "item" and unit.words[-1:].isalnum() else spoken(unit) for unit in units
    )
    return " ".join(parts).rstrip(";")
