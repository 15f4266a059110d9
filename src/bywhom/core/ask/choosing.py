"""Chooses the units that answer a question, and makes up to three quotes of them."""

import re
from dataclasses import dataclass, replace

from bywhom.base.records import Source
from bywhom.core.ask.answerable import REASON, UNREAD, AnswerSpan
from bywhom.core.ask.question import Question
from bywhom.core.ask.quoting import Quote, leans_back, quote_around
from bywhom.core.ask.reading import PassageView
from bywhom.core.search.sections import decides, explains, is_background, names_a_cause
from bywhom.core.search.succession import is_partly_retired, is_retired, is_unsettled
from bywhom.nlp.english.units import opens
from bywhom.nlp.models.jobs import Reranker

MOST_QUOTES = 3

_MOST_UNITS = 48
_LONGEST_UNIT = 600
# All in the reranker's logits, added to the one that it gives the unit.
_PASSAGE_SHARE = 0.4
_MOST_FOR_THE_SPAN = 6.0
_DECIDED = 2.5
_GIVES_A_REASON = 3.0
_OPENS_A_LIST = 4.0
_BEST_SOURCE = 1.5
_OUTDATED = -2.0
_ONLY_ASKS = -6.0
_SAME_PASSAGE = -1.5
# A further quote may be this far behind the first.
_WORTH_ADDING = 7.0
# The leading source has a head start for further quotes. More so for "why": other records have other reasons.
_SAME_SOURCE, _SAME_STORY = 4.0, 8.0

BYGONE = re.compile(r"\b(?:traditionally|historically|previously|formerly|originally|used to|use to)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Candidate:
    reading: PassageView
    unit: int
    logit: float
    """The reranker's, for this unit alone."""
    value: float

    @property
    def source(self) -> Source:
        return self.reading.passage.source

    @property
    def words(self) -> str:
        return self.reading.units[self.unit].words

    def holds(self, sighting: AnswerSpan) -> bool:
        return self.reading is sighting.reading and sighting.unit in (self.unit, None)

    def is_in(self, quote: Quote) -> bool:
        return quote.overlaps(Quote(self.reading, self.unit, self.unit))


def candidates(
    question: Question, readings: list[PassageView], sightings: list[AnswerSpan], reranker: Reranker
) -> list[Candidate]:
    """The passages' units, the best first."""
    spans = {(f.reading, f.unit): min(_MOST_FOR_THE_SPAN, max(0.0, (f.margin + 8) / 2)) for f in sightings}
    places = [(reading, n) for reading in readings for n in reading.own if not _is_answered(reading, n)]
    if len(places) > _MOST_UNITS:
        places.sort(key=lambda place: (place not in spans, -question.coverage(place[0].units[place[1]].stems)))
        places = places[:_MOST_UNITS]
    texts = [
        reading.caption(f"{reading.asked_by(n)} {reading.units[n].words}"[:_LONGEST_UNIT]) for reading, n in places
    ]
    found = []
    for (reading, n), logit in zip(places, reranker.score(question.text, texts), strict=True):
        passage = _PASSAGE_SHARE * (UNREAD if reading.ranked.logit is None else reading.ranked.logit)
        best = _BEST_SOURCE if reading.passage.source == readings[0].passage.source else 0.0
        found.append(
            Candidate(
                reading, n, logit, logit + passage + best + spans.get((reading, n), 0.0) + _fit(question, reading, n)
            )
        )
    return sorted(found, key=lambda candidate: -candidate.value)


def quotes_from(question: Question, ranked: list[Candidate], size: int, budget: int) -> list[Quote]:
    """The first candidate's quote, then others that add to it, each of about `size` and within the budget in all."""
    quotes = [quote_around(ranked[0].reading, ranked[0].unit, size, [])]
    start = _SAME_STORY if question.form == "why" else _SAME_SOURCE
    rest = [replace(c, value=c.value + start) if c.source == ranked[0].source else c for c in ranked[1:]]
    rest = [candidate for candidate in rest if candidate.value >= ranked[0].value - _WORTH_ADDING]
    while rest and len(quotes) < MOST_QUOTES:
        quoted = [quote.reading for quote in quotes]
        best = max(rest, key=lambda c: c.value + (_SAME_PASSAGE if c.reading in quoted else 0.0))
        rest.remove(best)
        room = budget - sum(quote.size for quote in quotes)
        for quote in (quote_around(best.reading, best.unit, limit, quotes) for limit in (min(size, room), 0)):
            repeats = any(quote.overlaps(other) or quote.text == other.text for other in quotes)
            cited = sum(len(one.citations()) for one in (*quotes, quote))
            if quote.size <= room and cited <= MOST_QUOTES and not repeats:
                quotes.append(quote)
                break
    return quotes


def gives_reason(question: Question, reading: PassageView, n: int) -> bool:
    """Whether the unit gives a reason, and it or the sentences that it leans on are about what was asked."""
    if names_a_cause(reading.passage) and n == reading.own[0]:
        return True
    first = n
    while first > reading.own[0] and leans_back(reading.units[first]):
        first -= 1
    about = frozenset().union(*(unit.stems for unit in reading.units[first : n + 1]))
    on_topic = question.coverage(about) > 0 or leans_back(reading.units[first])
    return on_topic and bool(REASON.search(reading.units[n].words))


def _is_answered(reading: PassageView, n: int) -> bool:
    return n + 1 in reading.own and bool(reading.asked_by(n + 1)) and reading.units[n + 1].lead == n


def _fit(question: Question, reading: PassageView, n: int) -> float:
    unit, passage = reading.units[n], reading.passage
    outdated = is_unsettled(passage.source) or (is_retired(passage.source) and not is_partly_retired(passage.source))
    value = (_ONLY_ASKS if unit.words.endswith("?") else 0.0) + (_OUTDATED if outdated else 0.0)
    decided = _DECIDED if decides(passage) else 0.0
    if question.form == "why":
        if gives_reason(question, reading, n):
            is_reason_section = decides(passage) or names_a_cause(passage)
            return value + _GIVES_A_REASON + (2 * _DECIDED if is_reason_section else 0.0)
        return value + (_GIVES_A_REASON / 3 if explains(passage) else 0.0) + decided
    if question.form == "list" and opens(reading.units, n):
        value += _OPENS_A_LIST
    if question.past:
        return value
    bygone = (1.0 if BYGONE.search(unit.words) else 0.0) + (0.5 if is_background(passage) else 0.0)
    return value + decided + _OUTDATED * bygone
