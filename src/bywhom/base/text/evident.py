"""A text's language, for paths that must not load the identifier for English, however short or full of code it is."""

import re
from functools import cache

from bywhom.base.text.language import ENGLISH, LAST_LATIN, OFTEN_IN_ASCII, language_of
from bywhom.base.text.stemming import stop_words
from bywhom.base.text.terms import STOP_WORDS

# In characters: how much of a text is searched for signs.
_SAMPLE = 600
# At least one word in this many must be a sign.
_RAREST = 8
# A shorter text in Latin letters is as likely a name or a heading, such as "Summer fête".
_FEWEST_WORDS = 4
# Shorter ones are words in too many languages, and so are "was", "will" and "also" alone.
_ENGLISH_SIGNS = frozenset(word for word in STOP_WORDS if len(word) > 2)
_ACCENTED = re.compile(r"[^\W\d\0-\x7f]")


def evident_language(text: str, usual: str = ENGLISH) -> str:
    """As `language_of`, but a text is English unless it has accents, another script or another language's small words.

    A wrong "English" is therefore likelier here. It does for cutting and searching, and not for judging.
    """
    return language_of(text, usual) if usual != ENGLISH or _has_signs(text[:_SAMPLE].lower()) else ENGLISH


def _has_signs(sample: str) -> bool:
    words = set(sample.split())
    english = len(words & _ENGLISH_SIGNS)
    if english > 1 and _RAREST * english > len(words) and sample.isascii():
        return False
    if len(words) < 2 * _FEWEST_WORDS and _is_a_few_latin_words(sample):
        return False
    signs = len(words & _small_words())
    if not sample.isascii():
        # A run of Chinese is many words.
        signs += sum(-(-len(_ACCENTED.findall(word)) // 4) for word in words if not word.isascii())
    return signs > english and _RAREST * signs >= len(words)


def _is_a_few_latin_words(sample: str) -> bool:
    words = re.findall(r"[^\W\d_]+", sample)
    return len(words) < _FEWEST_WORDS and max("".join(words), default="") <= LAST_LATIN


@cache
def _small_words() -> frozenset[str]:
    """The stop words, in ASCII, of the languages that are often written in it for a whole sentence."""
    listed = (word for language in OFTEN_IN_ASCII for word in stop_words(language))
    # The long English list has "via" and "plus", but also every pair of letters that is a country's code.
    english = STOP_WORDS.union(word for word in stop_words(ENGLISH) if len(word) > 2)
    return frozenset(word for word in listed if re.fullmatch("(?=.*[aeiou])[a-z]{2,}", word)) - english
