"""Whether two texts differ only in spelling. When in doubt they do not, since a mended claim keeps its author."""

import re

from bywhom.base.text.language import is_english
from bywhom.base.text.terms import STOP_WORDS
from bywhom.base.text.topics import word_vectors
from bywhom.nlp.english.inflections import stem
from bywhom.nlp.english.negation import NEGATION

# Figures, code, paths and addresses are not words, so any change to them is a change of meaning.
_WORD = re.compile(r"([(\[\"“*_]*)([^\W\d_]+(?:['’][^\W\d_]+)?)([)\]\"”*_.,;:!?]*)")
# One letter tells short words apart, and names still more often: Nuxt is not Next.
_SHORTEST_WORD, _SHORTEST_NAME = 5, 7


def differs_only_in_spelling(old: str, new: str) -> bool:
    """Also true if they are the same. Spacing, a last full stop and a first capital do not count."""
    before, after = _words(old), _words(new)
    if before != after and not is_english(new):
        # With no list of its words, a slip cannot be told from another word, as "pero" is from "perro".
        return False
    return len(before) == len(after) and all(a == b or _is_slip(a, b) for a, b in zip(before, after, strict=True))


def _words(text: str) -> list[str]:
    """A small word that was typed twice is given once."""
    words = text.strip().removesuffix(".").split()
    if words and words[0].islower():
        words[0] = words[0].capitalize()
    return [
        word
        for word, following in zip(words, [*words[1:], ""], strict=False)
        if not (word == following and word in STOP_WORDS and not NEGATION.match(word))
    ]


def _is_slip(old: str, new: str) -> bool:
    """The old word must be none, since "form" may not mean "from", nor "shared" "sharded"."""
    before, after = _WORD.fullmatch(old), _WORD.fullmatch(new)
    if not before or not after or before.group(1, 3) != after.group(1, 3):
        return False
    wrong, right = before[2].lower().replace("’", "'"), after[2].lower().replace("’", "'")
    if not all(word[1:].islower() for word in (before[2], after[2])):
        return False
    if wrong == right:
        # A capital changes a unit, as from ms to Ms.
        return len(wrong) > 3 or wrong == "i" or before[2][0] == after[2][0]
    if wrong.replace("ie", "ei") == right.replace("ie", "ei") or wrong == right.replace("n't", "nt"):
        return True
    if _is_known(wrong):
        return False
    if _is_a_swap(wrong, right) or _undoubled(wrong) == _undoubled(right) or wrong == right.replace("'", ""):
        return True
    shortest = _SHORTEST_NAME if after[2].istitle() else _SHORTEST_WORD
    return len(right) >= shortest and wrong[0] == right[0] and _is_known(right) and _is_one_letter_off(wrong, right)


def _is_known(word: str) -> bool:
    """A word with an ending that the table lacks is known by its stem, as "sharded" is."""
    root = stem(word)
    is_a_form = word.endswith(("s", "ed", "ing")) and word_vectors().has(root) and not word.endswith("ss")
    return word in STOP_WORDS or word_vectors().has(word) or is_a_form


def _is_a_swap(one: str, other: str) -> bool:
    return any(one[:n] + one[n + 1] + one[n] + one[n + 2 :] == other for n in range(len(one) - 1))


def _undoubled(word: str) -> str:
    return re.sub(r"(.)\1+", r"\1", word)


def _is_one_letter_off(one: str, other: str) -> bool:
    short, long = sorted((one, other), key=len)
    if len(short) == len(long):
        return sum(a != b for a, b in zip(short, long, strict=True)) == 1
    return any(long[:n] + long[n + 1 :] == short for n in range(len(long)))
