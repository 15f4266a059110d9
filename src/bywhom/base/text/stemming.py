"""Stems and stop words in languages other than English, from Snowball and the stop-words package."""

import re
import unicodedata
from contextlib import suppress
from functools import cache, lru_cache

from bywhom.base.text.terms import terms

_WORD = re.compile(r"[^\W\d_]+")


def stems_in(text: str, language: str) -> list[str]:
    """The text's terms without their endings, less its stop words, in order and with repeats."""
    # A stemmer needs the accents that terms have lost.
    written = {"".join(terms(word)): word for word in _WORD.findall(unicodedata.normalize("NFC", text).lower())}
    words = (written.get(term, term) for term in terms(text) if "_" not in term)
    return [stem_in(word, language) for word in words if word not in stop_words(language)]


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
