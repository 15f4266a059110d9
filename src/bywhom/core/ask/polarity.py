"""Whether an answer may open with Yes or No: only if the check supports that, and no quote says otherwise."""

from typing import NamedTuple

from bywhom.core.ask.question import Question, as_statements
from bywhom.core.ask.quoting import Quote
from bywhom.core.check import judge
from bywhom.core.search.sections import decides, is_background
from bywhom.core.search.succession import warning
from bywhom.nlp.english.stems import stems
from bywhom.nlp.models import Models

# The statement is made from the question by rule, so a bare pass of the check is not enough.
_SURE = 0.95
_LEAST_COVERAGE = 0.6


class Vote(NamedTuple):
    word: str
    score: float
    quote: Quote
    """The one that bears it out."""


def polarity(question: Question, quotes: list[Quote], models: Models) -> Vote | None:
    if not (statements := as_statements(question)):
        return None
    firm = [q for q in quotes if not warning(q.reading.passage.source) and not is_background(q.reading.passage)]
    firm = [quote for quote in firm if not quote.revision]
    votes = [vote for quote in firm if (vote := _vote(question, statements, quote, models))]
    if len({vote.word for vote in votes}) != 1:
        return None
    return max(votes, key=lambda vote: (decides(vote.quote.reading.passage), vote.score))


def _vote(question: Question, statements: tuple[str, str], quote: Quote, models: Models) -> Vote | None:
    if question.coverage(quote.reading.stems) < _LEAST_COVERAGE:
        return None
    evidence = "\n".join(f"{c.speaker}: {c.quote}" if c.speaker else c.quote for c in quote.citations())
    affirmed, denied = (judge(statement, evidence, models) for statement in statements)
    # Silence on one word of the question must not pass for a Yes.
    spoken_of = frozenset(stems(quote.reading.caption(" ".join(affirmed.quotes))))
    if affirmed.score >= _SURE and denied.label != "supported" and question.coverage(spoken_of) == 1:
        return Vote("Yes", affirmed.score, quote)
    refuted = affirmed.label == "contradicted" and denied.label == "supported"
    sure = denied.score >= _SURE and affirmed.label != "supported"
    return Vote("No", denied.score, quote) if refuted or sure else None
