"""Stems and stop words in languages other than English, from Snowball and the stop-words package."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, lru_cache

from bywhom.base.text.terms import terms, unaccented

_WORD = re.compile(r"[^\W\d_]+")


def stems_in(text: str, language: str) -> list[str]:
    """The text's terms without their endings, less its stop words, in order and with repeats."""
    return [stem_in(word, language) for _, word in content_words(text, language)]


def added_stems(text: str, language: str) -> list[str]:
    """The stems that are not the words themselves, for an index. Accents may be left out of a query, and change one."""
    return [
        stem
        for term, word in content_words(text, language)
        for stem in dict.fromkeys((stem_in(word, language), stem_in(term, language)))
        if stem != term
    ]


def without_stop_words(words: list[str], language: str) -> list[str]:
    """For a query's terms, which have no accents. If there is nothing else, the stop words stay."""
    return [term for term in words if term not in _stop_terms(language)] or words


def content_words(text: str, language: str) -> Iterator[tuple[str, str]]:
    """Each term with the word as it is written, since a stemmer needs the accents that terms have lost."""
    written = {_term_of(word): word for word in _WORD.findall(unicodedata.normalize("NFC", text).lower())}
    pairs = ((term, written.get(term, term)) for term in terms(text) if "_" not in term)
    return ((term, word) for term, word in pairs if word not in stop_words(language))


@lru_cache(maxsize=50_000)
def _term_of(word: str) -> str:
    return "".join(terms(word))


@cache
def _stop_terms(language: str) -> frozenset[str]:
    return frozenset(unaccented(word).casefold() for word in stop_words(language))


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
