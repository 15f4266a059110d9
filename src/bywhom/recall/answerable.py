"""Whether the passages hold an answer, from what the reranker and the reader make of them.

The reader model is a good judge of "no answer" only on what it was trained on: a factual question about an article.
It declines most questions about a team's own writing, even as it points at the right words. So there are two tests.
"""

import re
from dataclasses import dataclass

from bywhom.models.jobs import Reader
from bywhom.recall.question import Question
from bywhom.recall.reading import Reading

REASON = re.compile(
    r"\b(?:because|due to|so that|so (?:we|it|they|the|this|there|I)|in order to|reasons?|since|as (?:we|it|they|the)"
    r"|owing to|caused?|causes|thanks to|that's why|which (?:will|would|means|allows?|lets)|this (?:is a problem|gives"
    r"|means|allows|lets|will|should|would|ensures)|advantages?|benefits?|cheaper|faster|safer|simpler|easier"
    r"|to (?:not|avoid|reduce|remove|save|keep|make|ensure|allow|prevent|simplify|improve|maintain|protect|cut"
    r"|stop))\b",
    re.IGNORECASE,
)
EXPLAINING = re.compile(r"\b(?:context|why|rationale|reasons?|motivation|drivers|consequences|cause|problem)\b", re.I)

UNREAD = -12.0
"""The reranker's logit for a passage that it did not read: about the lowest that it gives."""

# In the reader's logits: the cost of a span that is no figure though one is asked for, or that is in the caption.
_MISFIT = 6.0
# The strict test: the reader's margin, with a share of the reranker's logit and of its gap to the best passage's.
_STRICT_BAR = 1.2
_LEAST_RELEVANCE = -5.5
# The lenient test is a logistic regression on model-labelled questions about decision records, rounded.
_RELEVANCE, _MARGIN, _COVERAGE = 0.19, 0.3, 2.2
_BY_FORM = {"why": 3.0, "how": 0.3, "amount": -1.5, "when": -1.5, "who": -1.5}
_UNKNOWN_NAME, _UNKNOWN_FOCUS = -3.0, -0.4
_LENIENT_BAR = 0.1


@dataclass(frozen=True)
class Finding:
    """The reader's best span in one passage."""

    reading: Reading
    words: str
    unit: int | None
    margin: float

    @property
    def relevance(self) -> float:
        logit = self.reading.ranked.logit
        return UNREAD if logit is None else logit


def read(question: Question, readings: list[Reading], reader: Reader) -> list[Finding]:
    findings = []
    for reading, span in zip(readings, reader.read(question.text, [r.text for r in readings]), strict=True):
        words, unit = reading.text[span.start : span.end], reading.unit_at(span.start)
        if unit is None:
            unit = reading.unit_at(span.end - 1)
            words = "" if unit is not None else words
        misfit = _MISFIT * (not reading.is_article) * ((unit is None) + (not question.could_be_answered_by(words)))
        findings.append(Finding(reading, words, unit, span.margin - misfit))
    return findings


def is_strict(question: Question, readings: list[Reading]) -> bool:
    return readings[0].is_article and not question.personal and question.form != "yes-no"


def certainty(finding: Finding, findings: list[Finding]) -> float:
    """Above zero, the span passes the strict test."""
    if finding.relevance < _LEAST_RELEVANCE:
        return UNREAD
    gap = finding.relevance - max(other.relevance for other in findings)
    return finding.margin + 0.5 * gap + 0.6 * min(finding.relevance, 4.0) - _STRICT_BAR


def plausibility(question: Question, findings: list[Finding]) -> float:
    """Above zero, the passages pass the lenient test."""
    readings, margin = [finding.reading for finding in findings], max(finding.margin for finding in findings)
    known = frozenset().union(*(reading.stems for reading in readings))
    explained = any(REASON.search(r.text) or EXPLAINING.search(r.passage.heading) for r in readings)
    if question.form == "why" and not explained and margin < 0:
        return UNREAD
    return (
        _RELEVANCE * max(finding.relevance for finding in findings)
        + _MARGIN * margin
        + _COVERAGE * max(question.coverage(reading.stems) for reading in readings)
        + _BY_FORM.get(question.form, 0.0)
        + _UNKNOWN_NAME * (question.coverage(known, question.names) < 1)
        + _UNKNOWN_FOCUS * (question.coverage(known, question.focus) < 1)
        - _LENIENT_BAR
    )
