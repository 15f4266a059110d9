"""Chooses the units that answer a question, and makes up to three quotes of them."""

import re
from dataclasses import dataclass

from bywhom.models.jobs import Reranker
from bywhom.recall.answerable import EXPLAINING, REASON, UNREAD, Finding
from bywhom.recall.polarity import BACKGROUND
from bywhom.recall.question import Question
from bywhom.recall.quoting import Quote, quote_around
from bywhom.recall.reading import Reading
from bywhom.recall.succession import is_retired, is_unsettled

MOST_QUOTES = 3

_MOST_UNITS = 48
_LONGEST_UNIT = 600
# All in the reranker's logits, added to the one that it gives the unit.
_PASSAGE_SHARE = 0.4
_MOST_FOR_THE_SPAN = 6.0
_DECIDED = 2.5
_GIVES_A_REASON = 3.0
_BEST_SOURCE = 1.5
_OUTDATED = -2.0
_ONLY_ASKS = -6.0
_SAME_PASSAGE = -1.5
# A further quote may be this far behind the first.
_WORTH_ADDING = 9.0

_DECISION = re.compile(r"\b(?:decisions?|outcome|resolution|conclusion)\b[^>]*$", re.IGNORECASE)
_BYGONE = re.compile(r"\b(?:traditionally|historically|previously|formerly|originally|used to|use to)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Candidate:
    reading: Reading
    unit: int
    value: float


def candidates(
    question: Question, readings: list[Reading], findings: list[Finding], reranker: Reranker
) -> list[Candidate]:
    """The passages' units, the best first."""
    spans = {(f.reading, f.unit): min(_MOST_FOR_THE_SPAN, max(0.0, (f.margin + 8) / 2)) for f in findings}
    places = [(reading, n) for reading in readings for n in reading.own]
    if len(places) > _MOST_UNITS:
        places.sort(key=lambda place: (place not in spans, -len(question.keywords & place[0].units[place[1]].stems)))
        places = places[:_MOST_UNITS]
    texts = [reading.caption(reading.units[n].words[:_LONGEST_UNIT]) for reading, n in places]
    found = []
    for (reading, n), logit in zip(places, reranker.score(question.text, texts), strict=True):
        passage = _PASSAGE_SHARE * (UNREAD if reading.ranked.logit is None else reading.ranked.logit)
        best = _BEST_SOURCE * (reading.passage.source == readings[0].passage.source)
        found.append(
            Candidate(reading, n, logit + passage + best + spans.get((reading, n), 0.0) + _fit(question, reading, n))
        )
    return sorted(found, key=lambda candidate: -candidate.value)


def quotes_from(ranked: list[Candidate], size: int, budget: int) -> list[Quote]:
    """The first candidate's quote, then others that add to it, each of about `size` and within the budget in all."""
    quotes = [quote_around(ranked[0].reading, ranked[0].unit, size, [])]
    rest = [candidate for candidate in ranked[1:] if candidate.value >= ranked[0].value - _WORTH_ADDING]
    while rest and len(quotes) < MOST_QUOTES:
        best = max(rest, key=lambda c: c.value + _SAME_PASSAGE * any(c.reading is quote.reading for quote in quotes))
        rest.remove(best)
        room = budget - sum(quote.size for quote in quotes)
        for quote in (quote_around(best.reading, best.unit, limit, quotes) for limit in (min(size, room), 0)):
            repeats = any(quote.overlaps(other) or quote.text == other.text for other in quotes)
            cited = sum(len(one.citations()) for one in (*quotes, quote))
            if quote.size <= room and cited <= MOST_QUOTES and not repeats:
                quotes.append(quote)
                break
    return quotes


def _fit(question: Question, reading: Reading, n: int) -> float:
    words, heading, source = reading.units[n].words, reading.passage.heading, reading.passage.source
    value = _ONLY_ASKS * words.endswith("?") + _OUTDATED * (is_retired(source) or is_unsettled(source))
    if question.form == "why":
        explains = max(
            _GIVES_A_REASON * bool(REASON.search(words)), _GIVES_A_REASON / 3 * bool(EXPLAINING.search(heading))
        )
        return value + explains + _DECIDED * bool(_DECISION.search(heading))
    if _BYGONE.search(question.text):
        return value
    bygone = bool(_BYGONE.search(words)) + 0.5 * bool(BACKGROUND.search(heading))
    return value + _DECIDED * bool(_DECISION.search(heading)) + _OUTDATED * bygone
