"""Every name and technical term in a statement must be in the evidence, by itself or by an alias."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from bywhom.base.text.dates import MONTHS, WEEKDAYS
from bywhom.base.text.terms import STOP_WORDS, fold, terms
from bywhom.nlp.english.inflections import stem

# A run of words with capitals is one name, and any other word stands alone.
_NAME_OR_WORD = re.compile(r"\b(?:[A-Z][^\W\d_]+(?:(?:[ -]| [A-Z]['’])[A-Z][^\W\d_]+)*|[^\W\d_]{2,})\b")
# Two words that begin with this many letters in common are forms of one name, as Postgres and PostgreSQL are.
_SAME_START = 5
_ENGLISH_ENDINGS = ("ed", "ing", "ings", "ble", "ers", "ly", "ates", "ises", "ness")


@dataclass(frozen=True)
class SourceNames:
    """What a store knows beside the evidence's own words."""

    title: str = ""
    aliases: Callable[[str], Iterable[str]] = lambda _: ()


def missing_names(statement: str, text: str, source: SourceNames, is_a_word: Callable[[str], bool]) -> list[str]:
    """`is_a_word` tells ordinary words from technical terms, such as `argparse`, that have no capital."""
    names = [match[0] for match in _NAME_OR_WORD.finditer(statement) if _is_a_name(match, is_a_word)]
    if not names:
        return []
    known = _Vocabulary(f"{source.title}\n{text}")
    return [name for name in dict.fromkeys(names) if not any(map(known.has, [name, *source.aliases(name)]))]


def spelt_out(statement: str, evidence: str) -> str:
    """The statement with the evidence's words in place of their initials, which a model may not know."""

    def words_for(initials: re.Match[str]) -> str:
        words = re.search(r"\b" + "[ -]".join(rf"{letter}\w+" for letter in initials[0]), evidence, re.IGNORECASE)
        return words[0] if words and initials[0] not in evidence else initials[0]

    return re.sub(r"\b[A-Z]{3,6}\b", words_for, statement)


def _is_a_name(match: re.Match[str], is_a_word: Callable[[str], bool]) -> bool:
    word, before = match[0], match.string[: match.start()].rstrip(" \"'“‘(")
    if word.lower() in (*STOP_WORDS, *MONTHS, *WEEKDAYS) or before.endswith(("'", "’")):
        return False
    if word[0].isupper() and before and before[-1] not in ".:!?":
        return True
    last = word.split()[-1].lower()
    return not last.endswith(_ENGLISH_ENDINGS) and not any(map(is_a_word, (last, stem(last), f"{stem(last)}e")))


class _Vocabulary:
    def __init__(self, text: str) -> None:
        words = terms(text)
        self._stems = {stem(word) for word in set(words)}
        self._joined = "".join(words)
        # Initials may skip the small words, as "FBI" does, or keep them, as "SSO" does.
        main_words = [word for word in words if word not in STOP_WORDS]
        self._initials = " ".join("".join(word[0] for word in some) for some in (main_words, words))

    def has(self, name: str) -> bool:
        """One word of a name is enough, since people are often called by one."""
        words = [word for word in terms(name) if word not in STOP_WORDS]
        forms = (stem(word) in self._stems or self._has_a_form_of(word) for word in words)
        is_spelt_out = name.removesuffix("s").isupper() and fold(name.removesuffix("s")) in self._initials
        is_abbreviated = len(words) > 1 and "".join(word[0] for word in words) in self._stems
        return is_spelt_out or is_abbreviated or any(forms)

    def _has_a_form_of(self, word: str) -> bool:
        return len(word) >= _SAME_START and word[: max(_SAME_START, len(word) - 3)] in self._joined
