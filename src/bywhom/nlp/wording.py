"""Counting and comparing words in any language, with or without spaces between them."""

import re
from functools import cache

from bywhom.base.text.evident import evident_language
from bywhom.base.text.language import ENGLISH, language_of
from bywhom.base.text.scripts import is_unspaced
from bywhom.base.text.stemming import stem_in, stop_words
from bywhom.base.text.terms import STOP_WORDS, unaccented
from bywhom.nlp.english.inflections import stem
from bywhom.nlp.mixed import language_within
from bywhom.nlp.stems import overlap, stems

# A word of Chinese or Japanese has about this many characters.
_CHARACTERS_A_WORD = 2
# A long text's language is told from this many samples, of so many characters.
_SAMPLES, _SAMPLE = 8, 240
_WORD = r"[\u3005\u3400-\u9fff]{2,}|[\u30a1-\u30fa\u30fc]{2,}|[^\W_\u3000-\u9fff]+"


def main_language(text: str) -> str:
    """The language of most of a text, whatever it opens with. A table of names is English for want of any other."""
    step = max(_SAMPLE, len(text) // _SAMPLES)
    sample = text if step == _SAMPLE else " ".join(text[n : n + _SAMPLE] for n in range(0, len(text), step))
    return ENGLISH if language_of(sample) == ENGLISH else language_within(sample, ENGLISH)


def words_in(text: str) -> list[str]:
    """Chinese and Japanese give their runs of Han or of katakana. Hiragana is mostly endings and particles."""
    return re.findall(_WORD, text)


def count_words(text: str) -> int:
    if text.isascii():
        return len(text.split())
    spaced = "".join(" " if is_unspaced(one) else one for one in text)
    return len(spaced.split()) + sum(is_unspaced(one) and one.isalpha() for one in text) // _CHARACTERS_A_WORD


def count_content_words(text: str, language: str) -> int:
    found = stems(text, language)
    # Such a script gives each character as a term, and each pair of them again.
    unspaced = [term for term in found if is_unspaced(term[0])]
    return len(found) - len(unspaced) + sum(len(term) == 1 for term in unspaced) // _CHARACTERS_A_WORD


def shared_wording(one: str, other: str) -> float:
    """As `overlap`, in the language of the first."""
    return overlap(one, other, evident_language(one))


def is_stop_word(word: str, language: str) -> bool:
    """For a word in lower case, with or without its accents."""
    return word in STOP_WORDS if language == ENGLISH else unaccented(word) in _unaccented_stop_words(language)


def stem_of(word: str, language: str) -> str:
    return stem(word) if language == ENGLISH else stem_in(word, language)


@cache
def _unaccented_stop_words(language: str) -> frozenset[str]:
    return frozenset(unaccented(word).casefold() for word in stop_words(language))
