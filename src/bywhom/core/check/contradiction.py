"""Whether two statements cannot both hold."""

import re
from dataclasses import replace
from pathlib import Path

from bywhom.base.text.evident import evident_language
from bywhom.base.text.language import ENGLISH, language_of
from bywhom.base.text.stemming import stop_words
from bywhom.base.text.terms import STOP_WORDS, terms
from bywhom.core.check.exact import agrees
from bywhom.core.check.opinions import fitted
from bywhom.core.check.parts import sentences
from bywhom.nlp.english.figures import Figure, find_figures
from bywhom.nlp.english.inflections import stem
from bywhom.nlp.english.negation import NEGATION, is_negative
from bywhom.nlp.models import Models

# Raise the number when a change to the rules or the weights could change a result.
CHECKER = "conflict rules 3"
WEIGHTS = Path(__file__).with_name("conflicts.json")

# In characters: how much of each statement is compared.
_LONGEST = 600
_REASONS = {
    "denial": "one denies what the other says",
    "figure": "they give different figures for one thing",
    "choice": "they give one thing different values",
}


def contradiction(one: str, other: str, models: Models, rivals: int = 1) -> str | None:
    """Why they cannot both hold, in words that give nothing of either away.

    `rivals` is how many statements `other` is being compared with. The more there are, the surer the model must be,
    so that a large store raises no more false alarms for each claim than a small one.
    """
    one, other = (" ".join(sentences(text))[:_LONGEST] for text in (one, other))
    languages = {language_of(one), language_of(other)}
    if not all(map(models.can_read, languages)):
        return None
    entailer = models.entailer()
    if not entailer or not entailer.is_tuned:
        return _plain_clash(one, other) if languages == {ENGLISH} else None
    shares = conflict_shares(entailer.relations([(one, other), (other, one)]))
    likely = sum(shares.values())
    odds = fitted(models, WEIGHTS)["odds" if languages == {ENGLISH} else "odds in other languages"]
    if likely < odds * rivals * (1 - likely):
        return None
    return _REASONS[max(shares, key=shares.__getitem__)]


def conflict_shares(both_ways: list[dict[str, float]]) -> dict[str, float]:
    return {kind: sum(shares[kind] for shares in both_ways) / len(both_ways) for kind in _REASONS}


def least_cosine(models: Models) -> float:
    """Claims that are less alike in meaning than this are not worth comparing."""
    return fitted(models, WEIGHTS)["cosine"]


def topic_terms(statement: str) -> list[str]:
    """The words of a statement, less its sign and its figures. One that plainly clashes with it has the same."""
    statement = statement[:_LONGEST]
    if (language := evident_language(statement)) != ENGLISH:
        return terms(
            " ".join(word for word in re.findall(r"[^\W\d]+", statement) if word.lower() not in stop_words(language))
        )
    for figure in reversed(_values(statement)):
        statement = statement[: figure.start] + statement[figure.end :]
    return [term for term in terms(NEGATION.sub(" ", statement)) if term not in STOP_WORDS and term != "always"]


def _plain_clash(one: str, other: str) -> str | None:
    """With no model: the same words in the same order, but for the sign or for the last figure."""
    ours, theirs = ([stem(term) for term in topic_terms(text)] for text in (one, other))
    if not ours or ours != theirs or len(_values(one)) != len(_values(other)):
        return None
    pairs = list(zip(_values(one), _values(other), strict=True))
    differing = [a for a, b in pairs if not agrees(replace(a, bound=""), replace(b, bound=""))]
    if is_negative(one) != is_negative(other):
        return None if differing else _REASONS["denial"]
    # A bare number early in a sentence, as in "shard 3 is full", says which thing is meant.
    is_value = differing == _values(one)[-1:] != [] and (differing[0].measure or not terms(one[differing[0].end :]))
    return _REASONS["figure"] if is_value and not is_negative(one) else None


def _values(statement: str) -> list[Figure]:
    return [figure for figure in find_figures(statement) if figure.kind not in ("identifier", "weekday")]
