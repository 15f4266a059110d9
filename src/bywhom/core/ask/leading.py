"""Which statement leads an answer, where the one that matches the question best is not the one that holds today."""

import re
from dataclasses import replace

from bywhom.base.records import Source
from bywhom.core.ask.choosing import BYGONE, Candidate, gives_reason
from bywhom.core.ask.question import Question
from bywhom.core.search.sections import decides, is_background
from bywhom.core.search.succession import is_partly_retired, is_unsettled
from bywhom.nlp.english.cues import NEGATION
from bywhom.nlp.english.stems import stems

_AT_THE_TIME = re.compile(r"\b(?:currently|at (?:the moment|present)|today|until now|so far)\b", re.IGNORECASE)
# In the reranker's logits. Further behind than this, a later statement is about something else.
_SAME_POINT = 2.5
_LONGEST_DENIAL = 8


def led_by(ranked: list[Candidate], lead: Candidate | None) -> list[Candidate]:
    if lead is None:
        return ranked
    return [replace(lead, value=ranked[0].value), *(other for other in ranked if other is not lead)]


def replacement(question: Question, ranked: list[Candidate], successors: dict[Source, Source]) -> Candidate | None:
    """The successor's word. A document that is only partly superseded still leads on the rest."""
    first = ranked[0]
    later = [candidate for candidate in ranked if candidate.source == successors.get(first.source)]
    if is_partly_retired(first.source):
        later = [candidate for candidate in later if candidate.logit >= first.logit - _SAME_POINT]
    elif _is_gist(first) and question.form != "why":
        later.sort(key=lambda candidate: not _is_gist(candidate))
    return next(iter(later), None)


def denial_of(question: Question, ranked: list[Candidate]) -> Candidate | None:
    """ "Staging is not backed up" answers a question about staging, however well the line on production fits it."""
    first = ranked[0]
    lacking = question.keywords - first.reading.units[first.unit].stems - set(stems(first.reading.caption("")))
    beside = (c for c in ranked if c.reading is first.reading and abs(c.unit - first.unit) == 1)
    brief = (c for c in beside if len(c.words.split()) <= _LONGEST_DENIAL and NEGATION.search(c.words))
    return next((c for c in brief if lacking & set(stems(c.words))), None)


def outcome_of(question: Question, ranked: list[Candidate]) -> Candidate | None:
    """A record's "Currently we..." tells of the time before its decision, so the decision goes first."""
    first, passage = ranked[0], ranked[0].reading.passage
    so_far = " ".join(first.reading.units[n].words for n in first.reading.own if n <= first.unit)
    dated = is_background(passage) and bool(BYGONE.search(so_far) or _AT_THE_TIME.search(so_far))
    dated = dated or (is_unsettled(first.source) and not decides(passage) and question.form == "yes-no")
    decided = (c for c in ranked if c.source == first.source and decides(c.reading.passage))
    if question.form == "why" and is_background(passage) and NEGATION.search(question.text):
        # "Why not X?" matches the background's case for X best.
        return next((c for c in decided if gives_reason(question, c.reading, c.unit)), None)
    return next(decided, None) if dated and question.form not in ("why", "list") and not question.past else None


def _is_gist(candidate: Candidate) -> bool:
    """The sentence that opens a record's decision."""
    reading = candidate.reading
    return decides(reading.passage) and candidate.unit == reading.own[0] and len(candidate.words.split()) > 4


def reason_for(question: Question, quoted: list[Candidate]) -> Candidate:
    """Of the leading source's quoted statements, the best that gives a reason."""
    own = (candidate for candidate in quoted if candidate.source == quoted[0].source)
    return next((c for c in own if gives_reason(question, c.reading, c.unit)), quoted[0])
