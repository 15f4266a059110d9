"""A page's text as sentences, each known by a hash, so that an edit can be told without keeping the old text."""

import hashlib
import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple
from unicodedata import normalize

from bywhom.base.text.evident import evident_language
from bywhom.base.text.language import ENGLISH
from bywhom.base.text.markup import BULLET, plain
from bywhom.base.text.scripts import joined, one_line
from bywhom.base.text.sentences import Piece, pieces
from bywhom.core.wiki.rendering.sections import NOTES as NOTES
from bywhom.core.wiki.rendering.sections import SEE_ALSO

FRONT_MATTER = re.compile(r"\A--- *\n(.*?\n)--- *\n", re.DOTALL)
_NOTE = re.compile(r"^\[\^[^\]\n]+\]:.*$", re.MULTILINE)


class Sentence(NamedTuple):
    key: str
    text: str
    section: str | None
    """None unless it is prose that could be a claim."""
    lead: str | None = None
    """In a list: its bullet, or nothing if it goes on from the sentence before."""


def key_of_sentence(text: str) -> str:
    words = plain(joined(normalize("NFC", text)).replace("\\", ""))
    return hashlib.blake2b(words.encode(errors="replace"), digest_size=6).hexdigest()


def pieces_by_block(text: str) -> Iterator[Piece]:
    """Each paragraph is cut by its own language, so that a claim has the same sentences alone as on any page."""
    for _, held in groupby(pieces(text, ENGLISH), lambda piece: piece.block):
        block = list(held)
        first, words = block[0], text[block[0].start : block[-1].end]
        if first.kind not in ("sentence", "item") or (language := evident_language(words)) == ENGLISH:
            yield from block
        else:
            for one in pieces(words, language):
                yield one._replace(start=first.start + one.start, end=first.start + one.end, block=first.block)


def sentences_of(page: str) -> Iterator[Sentence]:
    """A page's sentences. Their keys depend neither on line wrapping nor on footnote marks."""
    front = FRONT_MATTER.match(page)
    body, section = page[front.end() if front else 0 :], ""
    for line in [*(front[1].splitlines() if front else ()), *_NOTE.findall(body)]:
        yield Sentence(key_of_sentence(line), line, None)
    body = re.sub(r"(?<!\\)\[\^[\w-]+\]", "", _NOTE.sub("", body))
    for piece in pieces_by_block(body):
        raw = body[piece.start : piece.end]
        if piece.kind == "heading":
            section = plain(raw) if raw.startswith("##") else ""
        is_prose = piece.kind in ("sentence", "item") and not raw.startswith(">")
        is_prose = is_prose and (section != SEE_ALSO or piece.kind == "sentence")
        text = one_line(re.sub(r"\\(?=\W|_)", "", raw[bullet.end() if (bullet := BULLET.match(raw)) else 0 :]))
        if piece.kind != "rule":
            yield Sentence(
                key_of_sentence(raw),
                text if is_prose else raw,
                section.replace(SEE_ALSO, NOTES) if is_prose and re.search(r"\w", text) else None,
                (bullet[0] if bullet else "") if piece.kind == "item" else None,
            )
