"""The language of one sentence of a text that may mix several."""

import re

from bywhom.base.text.language import language_of

_LETTERS = re.compile(r"[^\W\d_]+")
# The last letter of the extended Latin alphabet.
_LAST_LATIN = "\u024f"


def language_within(sentence: str, usual: str) -> str:
    """Headings, names and commands look like any language, so another one must show by its script or small words."""
    found = language_of(sentence, usual)
    if found == usual:
        return usual
    from bywhom.base.text.stemming import stop_words

    words = _LETTERS.findall(sentence.lower())
    letters = "".join(words)
    if 3 * sum(letter > _LAST_LATIN for letter in letters) > len(letters):
        return found
    return found if len(stop_words(found).intersection(words) - stop_words(usual)) > 1 else usual
