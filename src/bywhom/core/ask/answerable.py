"""Whether the passages hold an answer, from what the reranker and the reader make of them.

The reader model is a good judge of "no answer" only on what it was trained on: a factual question about an article.
It declines most questions about a team's own writing, even as it points at the right words. So there are two tests.
"""

import re
from dataclasses import dataclass

from bywhom.core.ask.question import Question
from bywhom.core.ask.reading import PassageView
from bywhom.core.search.sections import explains
from bywhom.nlp.english.units import Unit
from bywhom.nlp.models.jobs import Embedder, Reader

REASON = re.compile(
    r"\b(?:because|due to|so that|so (?:we|it|they|the|this|there|I)|in order to|reasons?|since|as (?:we|it|they|the)"
    r"|owing to|caused?|causes|thanks to|that's why|which (?:will|would|means|allows?|lets)|this (?:is a problem|gives"
    r"|means|allows|lets|will|should|would|ensures)|advantages?|will (?:simplify|save|reduce|cut)|benefits?|cheaper"
    r"|faster|safer|simpler|easier"
    r"|to (?:not|concentrate|focus|avoid|reduce|remove|save|keep|make|ensure|allow|prevent|simplify|improve|maintain"
    r"|protect|cut"
    r"|stop))\b",
    re.IGNORECASE,
)

UNREAD = -12.0
"""The reranker's logit for a passage that it did not read: about the lowest that it gives."""

# In the reader's logits: the cost of a span that is no figure though one is asked for, or that is in the caption.
_MISFIT = 6.0
# The strict test: the reader's margin, with a share of the reranker's logit and of its gap to the best passage's.
_STRICT_RELEVANCE, _GAP, _STRICT_BAR = 1.2, 0.5, 3.7
_LEAST_RELEVANCE, _AMPLE_RELEVANCE = -4.0, 4.0
# The lenient test is a logistic regression on model-labelled questions about decision records, rounded.
_RELEVANCE, _MARGIN, _COVERAGE, _LIKENESS = 0.15, 0.2, 2.7, 5.0
# The reader is as dismissive of a passage with several answers as of one with none, so its say is bounded.
_MARGINS = (-8.0, 4.0)
# A figure or a name is what the reader finds best, so a question for one is held to more, unless it is sure.
_BY_FORM = {"why": 3.0, "list": 1.5, "amount": -1.7, "when": -1.7, "who": -1.7}
_UNKNOWN_NAME, _SCATTERED_FOCUS = -4.0, -2.0
_LENIENT_BAR = 3.75
_MOST_COMPARED = 16


@dataclass(frozen=True)
class AnswerSpan:
    """The reader's best span in one passage."""

    reading: PassageView
    words: str
    unit: int | None
    margin: float

    @property
    def relevance(self) -> float:
        logit = self.reading.ranked.logit
        return UNREAD if logit is None else logit


def read(question: Question, readings: list[PassageView], reader: Reader) -> list[AnswerSpan]:
    sightings = []
    for reading, span in zip(readings, reader.read(question.text, [r.text for r in readings]), strict=True):
        words, unit = _whole_words(reading.text, span.start, span.end), reading.unit_at(span.start)
        if unit is None:
            unit = reading.unit_at(span.end - 1)
            words = "" if unit is not None else words
        if reading.in_prompt(span.start) or (unit is not None and reading.units[unit].words.endswith("?")):
            words = ""
        # A heading may well hold the version or the date that is asked for.
        stray = unit is None and question.form not in ("amount", "when")
        faults = [stray, not question.could_be_answered_by(words)]
        misfit = 0.0 if reading.is_article else _MISFIT * sum(faults)
        sightings.append(AnswerSpan(reading, words, unit, span.margin - misfit))
    return sightings


def is_strict(question: Question, readings: list[PassageView]) -> bool:
    return readings[0].is_article and not question.personal and question.form != "yes-no"


def certainty(sighting: AnswerSpan, sightings: list[AnswerSpan]) -> float:
    """Above zero, the span passes the strict test."""
    if sighting.relevance < _LEAST_RELEVANCE:
        return UNREAD
    gap = sighting.relevance - max(other.relevance for other in sightings)
    return sighting.margin + _GAP * gap + _STRICT_RELEVANCE * min(sighting.relevance, _AMPLE_RELEVANCE) - _STRICT_BAR


def plausibility(question: Question, sightings: list[AnswerSpan], embedder: Embedder | None) -> float:
    """Above zero, the passages pass the lenient test."""
    readings, margin = [sighting.reading for sighting in sightings], max(sighting.margin for sighting in sightings)
    if (
        question.form == "why"
        and margin < 0
        and not any(REASON.search(r.text) or explains(r.passage) for r in readings)
    ):
        return UNREAD
    if readings[0].is_article and max(sighting.relevance for sighting in sightings) < _LEAST_RELEVANCE:
        return UNREAD
    known = frozenset().union(*(reading.stems for reading in readings))
    units = [reading.units[n] for reading in readings for n in reading.own]
    together = len(question.focus) < 2 or any(question.coverage(unit.stems, question.focus) == 1 for unit in units)
    by_form = _BY_FORM.get(question.form, 0.0)
    return (
        _RELEVANCE * max(sighting.relevance for sighting in sightings)
        + _MARGIN * min(max(margin, _MARGINS[0]), _MARGINS[1])
        + _COVERAGE * max(question.coverage(reading.stems) for reading in readings)
        + _LIKENESS * _likeness(question, units, embedder)
        + (max(by_form, 0.0) if margin >= _MARGINS[1] else by_form)
        + (_UNKNOWN_NAME if question.coverage(known, question.names) < 1 else 0.0)
        + (0.0 if together else _SCATTERED_FOCUS)
        - _LENIENT_BAR
    )


def _likeness(question: Question, units: list[Unit], embedder: Embedder | None) -> float:
    """The highest cosine between the question and one statement. With no embedder, a middling one."""
    if not embedder:
        return 0.5
    likeliest = sorted(units, key=lambda unit: -question.coverage(unit.stems))[:_MOST_COMPARED]
    vectors = embedder.embed([question.text, *(unit.words for unit in likeliest)])
    return float((vectors[1:] @ vectors[0]).max())


def _whole_words(text: str, start: int, end: int) -> str:
    """Half a host name or a path would mislead, so a span grows to the whole of one."""
    before = re.search(r"\w[^\s(\[\"“'‘–—]*$", text[max(0, start - 200) : start])
    after = re.match(r"[^\s)\]\"”'’–—]*[\w>}]", text[end:])
    return text[start - len(before[0] if before else "") : end + len(after[0] if after else "")].rstrip(".,;:")
