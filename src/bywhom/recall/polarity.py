"""Whether an answer may open with Yes or No: only if the check supports that, and no quote says otherwise."""

import re

from bywhom.checking import judge
from bywhom.models import Models
from bywhom.recall.question import Question, as_statements
from bywhom.recall.quoting import Quote
from bywhom.recall.succession import warning

# The statement is made from the question by rule, so a bare pass of the check is not enough.
_SURE = 0.95
_LEAST_COVERAGE = 0.6
# Such sections tell how things stood, or might have gone, before the decision.
BACKGROUND = re.compile(
    r"\b(?:context|background|problem|history|alternatives?|options|rejected)\b[^>]*$", re.IGNORECASE
)


def polarity(question: Question, quotes: list[Quote], models: Models) -> tuple[str, Quote] | None:
    """The word, and the quote that bears it out."""
    if not (statements := as_statements(question)):
        return None
    votes = [
        (_vote(question, statements, quote, models), quote)
        for quote in quotes
        if not warning(quote.reading.passage.source)
    ]
    firm = [(word, quote) for word, quote in votes if word and not BACKGROUND.search(quote.reading.passage.heading)]
    return firm[0] if len({word for word, _ in firm}) == 1 else None


def _vote(question: Question, statements: tuple[str, str], quote: Quote, models: Models) -> str | None:
    if question.coverage(quote.reading.stems) < _LEAST_COVERAGE:
        return None
    evidence = "\n".join(f"{c.speaker}: {c.quote}" if c.speaker else c.quote for c in quote.citations())
    affirmed, denied = (judge(statement, evidence, models) for statement in statements)
    if affirmed.score >= _SURE and denied.label != "supported":
        return "Yes"
    refuted = affirmed.label == "contradicted" and denied.label == "supported"
    return "No" if refuted or (denied.score >= _SURE and affirmed.label != "supported") else None
