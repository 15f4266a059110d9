"""Stems and stop words in languages other than English, from Snowball and the stop-words package."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, lru_cache

from bywhom.base.text.terms import terms, unaccented

_WORD = re.compile(r"[^\W\d_]+")
_LONGEST_UNSEARCHED = 4


def stems_in(text: str, language: str) -> list[str]:
    """The text's terms without their endings, less its stop words, in order and with repeats."""
    return [stem_in(word, language) for _, word in as_written(text) if word not in stop_words(language)]


def added_stems(text: str, language: str) -> list[str]:
    """The stems that are not the words themselves, for an index. A word typed without accents may have another."""
    return [
        stem
        for term, word in as_written(text)
        if term not in unsearched(language)
        for stem in dict.fromkeys((stem_in(word, language), stem_in(term, language)))
        if stem != term
    ]


def as_written(text: str) -> Iterator[tuple[str, str]]:
    """Each term with its word as it is written, since a stemmer needs the accents that terms have lost."""
    written = {_term_of(word): word for word in _WORD.findall(unicodedata.normalize("NFC", text).lower())}
    return ((term, written.get(term, term)) for term in terms(text) if "_" not in term)


@cache
def unsearched(language: str) -> frozenset[str]:
    """The short stop words, as terms. Among the long ones are words that people search for, such as "trabajo"."""
    return frozenset(unaccented(word).casefold() for word in stop_words(language) if len(word) <= _LONGEST_UNSEARCHED)


@lru_cache(maxsize=50_000)
def _term_of(word: str) -> str:
    return "".join(terms(word))


@lru_cache(maxsize=50_000)
def stem_in(word: str, language: str) -> str:
    """As a term. In a language that has no stemmer, such as Chinese, a word is its own stem."""
    import Stemmer

    with suppress(KeyError):
        # A stemmer must not be shared between threads, and is cheap to make.
        word = Stemmer.Stemmer(language, 0).stemWord(word)
    return terms(word)[-1] if word.isalpha() and terms(word) else word


@cache
def stop_words(language: str) -> frozenset[str]:
    from stop_words import safe_get_stop_words

    return frozenset(safe_get_stop_words(language))
