"""Cuts text into the pieces that can be quoted alone: sentences, list items, table rows and code blocks."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Literal, NamedTuple

from bywhom.base.text.boxes import BOX
from bywhom.base.text.evident import evident_language
from bywhom.base.text.language import ENGLISH
from bywhom.base.text.markup import BULLET, COMMENT, plain
from bywhom.base.text.scripts import DENSITY, UNSPACED_LANGUAGES, is_unspaced, one_line, size_in_letters

Kind = Literal["sentence", "item", "row", "code", "heading", "rule"]

# The capitals of Latin, Greek and Cyrillic. Most later scripts have none, and their names are short.
_NAME = rf"[{''.join(filter(str.isupper, map(chr, range(0x530))))}][\w.'’-]*"
_CASELESS_NAME = r"[^\W\0-\u052f]{1,6}"
_SPEAKER = (
    rf"(?:\[[^\]\n]{{1,30}}\] *)?\**({_NAME}(?: {_NAME}){{0,2}}|{_CASELESS_NAME}(?: {_CASELESS_NAME})?|user|assistant)"
    r"\**%s(?::\**[ \t]+|：\**[ \t]*(?=[^\s“「]))"
)
SPEAKER = re.compile(_SPEAKER % "")

_LINE = re.compile(r"[^\n]*\n?")
_FENCE = re.compile(r"[ \t]*(`{3,}|~{3,}|<!--(?!.*-->))")
_HEADING = re.compile(r" {0,3}#{1,6}[ \t\xa0]")
_RULE = re.compile(r"[\s|:+]*[-=*_]{2}[-=*_\s|:+]*$")
_END = re.compile(COMMENT + r"|[.!?]{1,9}[\"'”’)\]*_`]{0,4}(?:\[\w{1,3}\])*(?=\s+\S)|[。！？]+[”」』]?")
# Other languages close a quotation with other marks, and French puts a space before its own.
_ANY_END = (
    COMMENT + r"|[.!?…।؟]{1,9}(?:\s»(?!\w))?[\"'”’“«»)\]*_`]{0,4}(?:\[\w{1,3}\])*(?=\s+\S)"
    r"|(?:[。！？]+|[!?]+(?=[^\W\0-\u2fff]))[”」』）]?(?:\[\w{1,3}\])*"
)
_ABBREVIATIONS = frozenset(
    "mr mrs ms dr prof st sr jr vs e.g i.e eg ie cf fig approx inc ltd co corp gen gov sen rep rev lt col sgt capt mt "
    "jan feb mar apr jun jul aug sep sept oct nov dec u.s u.k a.m p.m ca al vol dept".split()
)
# Text wrapped by an editor fills most of its lines. A shorter line was ended by its writer.
_WRAPPED_WIDTH = 55
_WIDEST_WRAP = 130


class Piece(NamedTuple):
    start: int
    end: int
    kind: Kind
    block: int
    """Shared by the sentences of one paragraph or list item."""


def speaker_pattern(language: str) -> re.Pattern[str]:
    """Matches the name that opens a turn. French puts a space before the colon."""
    return SPEAKER if language == ENGLISH else re.compile(_SPEAKER % r"[ \xa0\u202f]?")


def pieces(text: str, language: str | None = None) -> list[Piece]:
    """Without a `language`, the text's own is used."""
    found, language = [], language or evident_language(text)
    for number, (start, end, kind) in enumerate(_blocks(text)):
        spans = _sentences(text, start, end, language) if kind in ("sentence", "item") else [(start, end)]
        for first, last in (_trimmed(text, *span) for span in spans):
            if first < last:
                # Like a rule, bare markup says nothing.
                is_markup = text[first] in "<{[(.:!?`" and not plain(text[first:last])
                found.append(Piece(first, last, "rule" if is_markup else kind, number))
    return found


def chunks(text: str, size: int, start: int = 0, end: int | None = None) -> Iterator[tuple[int, int]]:
    """Spans of about `size` at most that cover the text, cut between paragraphs, else between sentences.

    In Chinese and Japanese they have fewer characters, and say as much.
    """
    part = text[start:end]
    language = evident_language(part) if len(part) > size // DENSITY else ENGLISH
    if language in UNSPACED_LANGUAGES:
        size = max(1, size * len(part) // size_in_letters(part))
    if len(part) <= size:
        spans = [_trimmed(part, 0, len(part))]
    else:
        blocks: dict[int, list[tuple[int, int]]] = {}
        for piece in pieces(part, language):
            blocks.setdefault(piece.block, []).extend(_forced(part, piece.start, piece.end, size))
        spans = _packed(part, list(blocks.values()), size)
    return ((start + first, start + last) for first, last in spans if first < last)


def unwrapped(text: str) -> str:
    """The text without the line ends that an editor put within its paragraphs and items."""
    lines, done = [], 0
    for start, end, kind in _blocks(text):
        block = text[start:end].rstrip()
        if start > done > 0:
            lines.append("")
        lines.append(one_line(block) if kind in ("sentence", "item") else block)
        done = end
    return "\n".join(lines)


def _blocks(text: str) -> Iterator[tuple[int, int, Kind]]:
    block: tuple[int, int, Kind] | None = None
    fence, before = None, ""
    for match in _LINE.finditer(text):
        line, marker = match[0].rstrip(), _FENCE.match(match[0])
        if block and (fence or (line and not marker and _continues(block[2], before, line))):
            block = (block[0], match.end(), block[2])
            closes = "-->" in line if fence == "<!--" else marker and fence and marker[1].startswith(fence)
            fence = None if closes else fence
        else:
            if block:
                yield block
            fence = marker[1] if marker and marker[1] not in line[marker.end() :] else None
            block = (*match.span(), "code" if fence else _kind(line)) if line else None
        before = line
    if block:
        yield block


def _kind(line: str) -> Kind:
    if _HEADING.match(line):
        return "heading"
    if _RULE.match(line):
        return "rule"
    if line.lstrip().startswith("|") or line.count(" | ") > 1:
        return "row"
    return "item" if BULLET.match(line) or BOX.match(line.lstrip()) else "sentence"


def _continues(kind: Kind, before: str, line: str) -> bool:
    """Whether a line carries on the paragraph or item above it."""
    if kind not in ("sentence", "item") or _kind(line) != "sentence" or line.lstrip().startswith("<tr"):
        return False
    if SPEAKER.match(line) and (SPEAKER.match(before) or len(before) < _WRAPPED_WIDTH or before[-1] in ".!?"):
        return False
    if is_unspaced(line[0]) and not before.isascii():
        return before[-1] in ",，、" or len(before) >= _WRAPPED_WIDTH // DENSITY
    return not line[0].isupper() or before[-1] == "," or _WRAPPED_WIDTH <= len(before) <= _WIDEST_WRAP


def _sentences(text: str, start: int, end: int, language: str) -> Iterator[tuple[int, int]]:
    bullet = BULLET.match(text, start, end)
    first = bullet.end() if bullet else start
    ends = _english_ends(text, start, first, end) if language == ENGLISH else _ends_in(language, text, first, end)
    return pairwise([start, *ends, end])


def _ends_in(language: str, text: str, start: int, end: int) -> Iterator[int]:
    """sentencex knows the language's abbreviations and quotations, but not Markdown, so it only rules marks out."""
    from sentencex import get_sentence_boundaries

    line = re.sub(r"[\s\ud800-\udfff]", " ", text[start:end])
    found = {start + one["start_index"] + len(one["text"].rstrip()) for one in get_sentence_boundaries(language, line)}
    for match in re.compile(_ANY_END).finditer(text, start, end):
        is_initial = match[0] == "." and re.search(
            r"(?<![\w'’])[^\W\d]\Z", text[max(0, match.start() - 2) : match.start()]
        )
        # Japanese goes on after a quotation, with a particle.
        is_quoted = match[0][-1] in "」』" and "ぁ" <= text[match.end() : match.end() + 1] <= "ゖ"
        is_found = match[0][0] != "<" and not found.isdisjoint(range(match.start() + 1, match.end() + 1))
        if is_found and not (is_initial or is_quoted):
            closes_bold = text.startswith("**", match.end()) and text.count("**", start, match.end()) % 2
            yield match.end() + (2 if closes_bold else 0)


def _english_ends(text: str, start: int, first: int, end: int) -> Iterator[int]:
    for match in _END.finditer(text, first, end):
        if _ends_sentence(text, match, start):
            yield (start := match.end())


def _ends_sentence(text: str, match: re.Match[str], start: int) -> bool:
    if match[0][0] != ".":
        return match[0][0] != "<"
    word = re.split(r"[\s(\[\"“]", text[max(start, match.start() - 12) : match.start()])[-1]
    following = text[match.end() : match.end() + 20].lstrip()[:1]
    if word.lower() in _ABBREVIATIONS or re.fullmatch(r"(?:[A-Za-z]\.)*[A-Za-z]", word):
        return False
    if word.lower() in ("no", "etc") or len(match[0]) > 1:
        return not (following.islower() or following.isdigit())
    return True


def _trimmed(text: str, start: int, end: int) -> tuple[int, int]:
    part = text[start:end]
    return start + len(part) - len(part.lstrip()), start + len(part.rstrip())


def _forced(text: str, start: int, end: int, size: int) -> Iterator[tuple[int, int]]:
    """Cuts a piece that is far too long, at a line end or a space if it has one."""
    while end - start > 2 * size:
        cut = next((n for mark in "\n " if (n := text.rfind(mark, start + size // 2, start + size)) > 0), start + size)
        yield start, cut
        start = cut
    yield start, end


def _packed(text: str, blocks: list[list[tuple[int, int]]], size: int) -> list[tuple[int, int]]:
    spans: list[tuple[int, int]] = []
    for block in blocks:
        length = block[-1][1] - block[0][0]
        # A long paragraph is cut into even parts, so that none is a stray last sentence.
        parts = [(block[0][0], block[-1][1])] if length <= size else _even(block, length / -(-length // size))
        introduced = spans and text[max(0, spans[-1][1] - 4) : spans[-1][1]].rstrip("*_").endswith(tuple(":?：？"))
        if spans and parts[0][1] - spans[-1][0] <= (size * 1.5 if introduced else size):
            parts[0] = (spans.pop()[0], parts[0][1])
        spans += parts
    return [_trimmed(text, *span) for span in spans]


def _even(sentences: list[tuple[int, int]], size: float) -> list[tuple[int, int]]:
    parts = [sentences[0]]
    for start, end in sentences[1:]:
        if (start + end) / 2 - parts[-1][0] <= size:
            start = parts.pop()[0]
        parts.append((start, end))
    return parts


def shortened(text: str, longest: int) -> str:
    """On one line. If it is too long, it ends after its last whole sentence that fits, or else after a word."""
    line = one_line(text)
    if len(line) <= longest:
        return line
    ends = [piece.end for piece in pieces(line[: 2 * longest]) if longest // 3 < piece.end < longest]
    return f"{line[: ends[-1]]} …" if ends else f"{line[: longest - 1].rpartition(' ')[0] or line[: longest - 1]}…"
