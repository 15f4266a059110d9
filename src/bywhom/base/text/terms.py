"""Text as searchable terms. Passages and queries go through the same function, so any string is a valid query."""

import hashlib
import re
import unicodedata
from collections.abc import Iterator

STOP_WORDS = frozenset(
    """a about after all also am an and any are as at be because been before being both but by can could d did do does
    doing for from had has have having he her here hers him his how i if in into is it its just ll m may me might must
    my no nor not now of off on once or other our ours out over re s shall she should so some such t than that the their
    theirs them then there these they this those to too under up us ve very was we were what when where which while who
    whom whose why will with would you your yours don doesn didn isn aren wasn weren won don_t doesn_t didn_t isn_t
    aren_t wasn_t weren_t won_t can_t it_s that_s what_s who_s where_s how_s we_re we_ve i_m i_ve""".split()
)

# Scripts written without spaces, or with particles attached: Thai, Lao, kana, Han and Hangul.
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\U00020000-\U0003134f"
_LETTER = rf"(?:[^\W_{_UNSPACED}]|[\u0900-\u0963\u0966-\u0dff])"
# Compiled when first needed, which for most text is never: its large classes take as long as Python's start.
_TOKEN = (
    rf"(?P<unspaced>[{_UNSPACED}]+)|(?P<word>{_LETTER}+(?:(?:[-./:'’@]|_+){_LETTER}+)*)(?P<sign>\+\+|#(?!\w))?"
    r"|(?P<symbol>[\u2600-\u27bf\U0001f300-\U0001faff])"
)
_ASCII_TOKEN = re.compile(r"(?P<word>[A-Za-z0-9]+(?:(?:[-./:'@]|_+)[A-Za-z0-9]+)*)(?P<sign>\+\+|#(?!\w))?")
_SEPARATOR = re.compile(r"[-./:'’@_]+")
_CAMEL_CASE_BOUNDARY = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_ACCENT = re.compile("[\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u064b-\u065f\u00ad\u200b-\u200d]")
# Letters whose mark is part of the glyph, so that decomposing leaves it on.
_STROKED = str.maketrans({"đ": "d", "Đ": "D", "ø": "o", "Ø": "O", "ł": "l", "Ł": "L", "ı": "i", "æ": "ae", "œ": "oe"})
_TYPOGRAPHIC = str.maketrans("‘’‚“”„‐‑–—−", "'''\"\"\"-----", "*`")


def terms(text: str) -> list[str]:
    """`src/db.py` gives its parts and the whole, `parseURL` likewise, and `缓存` its characters and their pair."""
    plain = text.isascii()
    found: list[str] = []
    for match in _ASCII_TOKEN.finditer(text) if plain else re.finditer(_TOKEN, unaccented(text)):
        word = match["word"]
        if word is None:
            found += _characters_and_pairs(match[0])
        elif word.isalnum() and (word.islower() or word.istitle()) and not match["sign"]:
            found.append(word.casefold())
        else:
            found += _parts_and_whole(word, match["sign"])
    return found


def query_terms(query: str) -> list[str]:
    """The terms worth searching for: common words count only when there is nothing else."""
    every = list(dict.fromkeys(terms(query)))
    return [term for term in every if term not in STOP_WORDS] or every


def fold(text: str) -> str:
    """Text without its letter case, spacing, emphasis and typographic marks, for comparing phrases."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().translate(_TYPOGRAPHIC).split())


def key_of(text: str) -> int:
    """A 64-bit hash of a text, by which vectors are cached and equal statements are found."""
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), signed=True)


def core_of(folded: str) -> str:
    """A folded name without its punctuation, a plural, or a word such as "service"."""
    plain = re.sub(r"^the | (?:service|team|app|api|server|database|db|project|system)s?$", "", folded)
    return re.sub(r"(?<!\d)[ ._-]|[ ._-](?!\d)|(?<=\w{3})s$", "", plain)


def unaccented(text: str) -> str:
    return unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text))).translate(_STROKED)


def _characters_and_pairs(run: str) -> list[str]:
    return [*run, *(run[n : n + 2] for n in range(len(run) - 1))]


def _parts_and_whole(word: str, sign: str | None) -> Iterator[str]:
    parts = _SEPARATOR.split(word[:-2] if word.endswith(("'s", "’s")) else word)
    for part in parts:
        yield part.casefold()
        if len(humps := _CAMEL_CASE_BOUNDARY.split(part)) > 1:
            yield from (hump.casefold() for hump in humps)
    if len(parts) > 1 or sign:
        yield "_".join(parts).casefold() + (sign or "")
