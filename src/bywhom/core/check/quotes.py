"""A proposed quote is found in its source, and widened to whole sentences."""

import re
import unicodedata

from bywhom.base.text.sentences import pieces

_MARKS = {"'": "'‘’‚′", '"': '"“”„″', "-": "-‐‑‒–—−"}
_CLASSES = {mark: f"[{re.escape(marks)}]" for marks in _MARKS.values() for mark in marks}


def find_quote(text: str, quote: str) -> tuple[int, int] | None:
    """The span of the sentences that hold the quote. Only white space, case and typographic marks may differ."""
    words = quote.replace("…", "...").split()
    if not words:
        return None
    pattern = r"\s+".join("".join(map(_alike, re.findall(r"\.\.\.|.", unicodedata.normalize("NFC", w)))) for w in words)
    # "30 days" is not found within "130 days", nor "signed" within "unsigned".
    edge = "[A-Za-z0-9]"
    before = f"(?<!{edge})" if re.match(edge, words[0]) else ""
    after = f"(?!{edge})" if re.match(edge, words[-1][-1]) else ""
    if not (match := re.search(before + pattern + after, text, re.IGNORECASE)):
        return None
    touched = [piece for piece in pieces(text) if piece.start < match.end() and match.start() < piece.end]
    return touched[0].start, touched[-1].end


def _alike(mark: str) -> str:
    if mark == "...":
        return r"(?:\.\.\.|…)"
    decomposed = unicodedata.normalize("NFD", mark)
    return _CLASSES.get(mark) or (re.escape(mark) if decomposed == mark else f"(?:{mark}|{decomposed})")
