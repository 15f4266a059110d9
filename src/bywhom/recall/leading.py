"""Which statement leads an answer, where the one that matches the question best is not the one that holds today."""

import re
from dataclasses import replace

from bywhom.checking.blind_spots import NEGATION
from bywhom.recall.choosing import BYGONE, Candidate, gives_reason
from bywhom.recall.question import Question
from bywhom.recall.sections import decides, is_background
from bywhom.recall.succession import is_partly_retired
from bywhom.records import Source

_AT_THE_TIME = re.compile(r"\b(?:currently|at (?:the moment|present)|today|until now|so far)\b", re.IGNORECASE)
# In the reranker's logits. Further behind than this, a later statement is about something else.
_SAME_POINT = 2.5


def led_by(ranked: list[Candidate], lead: Candidate | None) -> list[Candidate]:
    if lead is None:
        return ranked
    return [replace(lead, value=ranked[0].value), *(other for other in ranked if other is not lead)]


def replacement(ranked: list[Candidate], successors: dict[Source, Source]) -> Candidate | None:
    """The successor's word. A document that is only partly superseded still leads on the rest."""
    first = ranked[0]
    later = [candidate for candidate in ranked if candidate.source == successors.get(first.source)]
    if is_partly_retired(first.source):
        later = [candidate for candidate in later if candidate.logit >= first.logit - _SAME_POINT]
    return next(iter(later), None)


def outcome_of(question: Question, ranked: list[Candidate]) -> Candidate | None:
    """A record's "Currently we..." tells of the time before its decision, so the decision goes first."""
    first, passage = ranked[0], ranked[0].reading.passage
    so_far = " ".join(first.reading.units[n].words for n in first.reading.own if n <= first.unit)
    dated = is_background(passage) and (BYGONE.search(so_far) or _AT_THE_TIME.search(so_far))
    decided = (c for c in ranked if c.source == first.source and decides(c.reading.passage))
    if question.form == "why" and is_background(passage) and NEGATION.search(question.text):
        # "Why not X?" matches the background's case for X best.
        return next((c for c in decided if gives_reason(question, c.reading, c.unit)), None)
    return next(decided, None) if dated and question.form not in ("why", "list") and not question.past else None


def reason_for(question: Question, quoted: list[Candidate]) -> Candidate:
    """Of the leading source's quoted statements, the best that gives a reason."""
    own = (candidate for candidate in quoted if candidate.source == quoted[0].source)
    return next((c for c in own if gives_reason(question, c.reading, c.unit)), quoted[0])
