"""The words of a text that carry its meaning, without their endings, for comparing two texts in code."""

from functools import lru_cache

from bywhom.base.text.language import ENGLISH
from bywhom.base.text.terms import STOP_WORDS, terms
from bywhom.nlp.english.inflections import stem


def stems(text: str, language: str = ENGLISH) -> list[str]:
    """The stems of a text's content words, in order and with repeats."""
    if language != ENGLISH:
        from bywhom.base.text.stemming import stems_in

        return stems_in(text, language)
    return [stem(term) for term in terms(text) if term not in STOP_WORDS and "_" not in term]


def overlap(one: str, other: str, language: str = ENGLISH) -> float:
    """How much of their wording two texts share, from 0 to 1."""
    ours, theirs = _stem_set(one, language), _stem_set(other, language)
    return float(len(ours & theirs) / (len(ours) * len(theirs)) ** 0.5) if ours and theirs else 0.0


@lru_cache(maxsize=4096)
def _stem_set(text: str, language: str) -> frozenset[str]:
    """One text is compared with many others in turn."""
    return frozenset(stems(text, language))
