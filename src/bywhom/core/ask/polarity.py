"""Whether an answer may open with Yes or No: only if the check supports that from the answer's own quotes."""

import re

from bywhom.base.records import Citation
from bywhom.base.text.language import ENGLISH
from bywhom.core.ask.choosing import Option
from bywhom.core.ask.question import AUXILIARY, Question
from bywhom.core.check import judge
from bywhom.core.search.sections import is_background
from bywhom.nlp.english.grammar import DETERMINERS, PREPOSITIONS, SUBJECTS
from bywhom.nlp.english.inflections import is_past
from bywhom.nlp.english.negation import NEGATION
from bywhom.nlp.models import Models
from bywhom.nlp.stems import stems

_LEAST_COVERAGE = 0.6
_AFTER_SUBJECT = PREPOSITIONS.union(
    "a an the our any still already always currently ever be been being have need use support accept allow require "
    "run get work include store send own take".split()
)


def polarity(question: Question, lead: Option, citations: list[Citation], models: Models) -> str | None:
    view, statements = lead.best.view, as_statements(question)
    is_firm = not is_background(view.passage) and not any(cited.warning for cited in citations)
    # An empty box says neither.
    is_firm = is_firm and not view.units[lead.best.unit].is_unticked
    # Only shared words show that the quote speaks of all that was asked.
    if view.language != question.language:
        return None
    if not statements or not is_firm or len(question.keywords & view.stems) < _LEAST_COVERAGE * len(question.keywords):
        return None
    evidence = "\n".join(f"{cited.speaker}: {cited.quote}" if cited.speaker else cited.quote for cited in citations)
    affirmed = judge(statements[0], evidence, models)
    denied = judge(statements[1], evidence, models)
    # Silence on one word of the question must not pass for a Yes.
    spoken_of = frozenset(stems(" ".join([view.caption, *affirmed.quotes])))
    if affirmed.label == "supported" and denied.label != "supported" and question.keywords <= spoken_of:
        return "Yes"
    return "No" if denied.label == "supported" and affirmed.label != "supported" else None


def as_statements(question: Question) -> tuple[str, str] | None:
    """A yes-or-no question as a statement, and as its denial. None where that cannot be done safely."""
    if question.language != ENGLISH:
        return None
    match = re.fullmatch(rf"({AUXILIARY}) (.+)\?", question.text, re.IGNORECASE)
    if not match or " or " in match[2] or NEGATION.search(match[2]):
        return None
    auxiliary, words = match[1].lower(), match[2].split()
    cut = _subject_length(auxiliary, words)
    if cut is None or cut >= len(words):
        return None
    subject, rest = " ".join(words[:cut]), " ".join(words[cut:])
    if subject.lower() in ("i", "you"):
        subject, auxiliary = "we", {"am": "are", "was": "were"}.get(auxiliary, auxiliary)
    subject = subject[0].upper() + subject[1:]
    affirmed = f"{subject} {rest}." if auxiliary == "do" else f"{subject} {auxiliary} {rest}."
    return affirmed, f"{subject} {'cannot' if auxiliary == 'can' else f'{auxiliary} not'} {rest}."


def _subject_length(auxiliary: str, words: list[str]) -> int | None:
    """Without a parser: the subject is a pronoun, or runs up to the first word that cannot be part of it."""
    if words[0].lower() in SUBJECTS:
        return 1
    first = 2 if words[0].lower() in DETERMINERS else 1
    being = auxiliary in ("is", "are", "was", "were", "has", "have", "had")
    for n in range(first, len(words)):
        if being and (
            words[n] in _AFTER_SUBJECT or is_past(words[n]) or (words[n].endswith("ing") and words[n].islower())
        ):
            return n
        if not being and words[n] in _AFTER_SUBJECT:
            # Before an article or a preposition stands the verb.
            return n - 1 if words[n] in DETERMINERS | PREPOSITIONS and n > first else n
    if being:
        return len(words) - 1
    return next((n for n in range(first, len(words)) if words[n].islower()), None)
