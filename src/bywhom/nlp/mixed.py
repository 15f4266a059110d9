"""The language of one sentence of a text that may mix several."""

import re
from functools import cache

from bywhom.base.text.language import ENGLISH, LAST_LATIN, OFTEN_IN_ASCII, language_of
from bywhom.base.text.stemming import stop_words
from bywhom.base.text.terms import STOP_WORDS

_LETTERS = re.compile(r"[^\W\d_]+")


def language_within(sentence: str, usual: str) -> str:
    """Headings, names and commands look like any language, so another one must show by its script or small words."""
    words = _LETTERS.findall(sentence.lower())
    if usual == ENGLISH and sentence.isascii() and len(_not_english().intersection(words)) < 2:
        # This spares most of an English text the identifier.
        return ENGLISH
    if (found := language_of(sentence, usual)) == usual:
        return usual
    letters = "".join(words)
    if 3 * sum(letter > LAST_LATIN for letter in letters) > len(letters):
        return found
    return found if len(stop_words(found).intersection(words) - _small_words(usual)) > 1 else usual


def _small_words(language: str) -> frozenset[str]:
    """The long English list has hundreds of words that are small words elsewhere, such as "de" and "il"."""
    return STOP_WORDS if language == ENGLISH else stop_words(language)


@cache
def _not_english() -> frozenset[str]:
    return frozenset().union(*map(stop_words, OFTEN_IN_ASCII)) - STOP_WORDS
