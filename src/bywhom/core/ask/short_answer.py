"""The few words that head an answer. They are always the source's own."""

import re

from bywhom.core.ask.choosing import Candidate
from bywhom.core.ask.question import Question
from bywhom.core.ask.quoting import quote_around
from bywhom.core.ask.reading import PassageView
from bywhom.core.search.succession import is_partly_retired, warning
from bywhom.nlp.english.units import NOT_SO, Unit, as_written, is_header, opens

_QUALIFIED = re.compile(r"\b(?:only|unless|if|except|provided|not|never)\b|n['’]t", re.IGNORECASE)
_YES_OR_NO = re.compile(r"\W*(?:yes|no)\b", re.IGNORECASE)
# In characters. A longer block of code is left to the quote, where it keeps its lines.
_LONGEST_CODE = 160


def short_answer(question: Question, best: Candidate, span: str = "") -> str:
    """The reader's words if they stand alone. Otherwise the sentence or the list, with any condition on it."""
    reading, unit = best.reading, best.reading.units[best.unit]
    whole_item = unit.kind == "item" and 2 * len(span) > len(unit.words) and unit.lead is not None
    hangs = whole_item or opens(reading.units, best.unit)
    hangs = hangs or (bool(reading.asked_by(best.unit)) and not _stands_alone(question, span, unit))
    quote = quote_around(reading, best.unit, int(question.form in ("list", "how") or hangs), [])
    said = reading.units[quote.first : quote.last + 1]
    if len(said) == 1 and _stands_alone(question, span, unit) and not quote.revision:
        text = span
    elif reading.passage.speaker:
        text = " ".join(f"{turn.speaker or 'Someone'}: “{' '.join(turn.quote.split())}”" for turn in quote.citations())
    else:
        brief = (one for one in said if one.kind != "code" or len(one.words) <= _LONGEST_CODE or one is unit)
        headers = [reading.units[n] for n in range(quote.first, quote.last + 1) if is_header(reading.units, n)]
        text = _joined(reading, [one for one in brief if one is unit or one not in headers])
        # An answer opens with Yes or No only if the check has said so.
        text = f"“{text}”" if _YES_OR_NO.match(text) or reading.asked_by(best.unit) else text
    # A program may show this text without the citations and their warnings.
    doubtful = warning(best.source) and not is_partly_retired(best.source)
    return f"{text} (from a document whose status is: {best.source.status})" if doubtful else text


def _stands_alone(question: Question, span: str, unit: Unit) -> bool:
    if not span or question.form in ("yes-no", "why") or _YES_OR_NO.match(span) or _QUALIFIED.search(unit.words):
        return False
    if NOT_SO.match(unit.words) or re.match(r",? (?:plus|or|and) \W?\d", unit.words.partition(span)[2]):
        return False
    return question.form != "list" or bool(re.search(r",| and ", span))


def _joined(reading: PassageView, units: list[Unit]) -> str:
    parts = [as_written(reading.whole, one, None if one.lead is None else reading.units[one.lead]) for one in units]
    if len(units) > 1 and all(unit.words.startswith(label := f"{parts[0]}: ") for unit in units[1:]):
        parts = [label.strip(), *(part.replace(label, "", 1) for part in parts[1:])]
    ends = (
        ";" if unit.kind in ("item", "row") and part[-1:].isalnum() else ""
        for unit, part in zip(units, parts, strict=True)
    )
    return " ".join(part + end for part, end in zip(parts, ends, strict=True)).rstrip(";")
