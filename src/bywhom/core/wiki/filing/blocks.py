"""A document as the passages that can be shown alone: a paragraph, or a whole list, table or code with its lead-in."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from bywhom.base.text.framing import OURS
from bywhom.base.text.language import ENGLISH
from bywhom.base.text.markup import cells, plain
from bywhom.base.text.sentences import Piece, pieces
from bywhom.core.claims.evidence import EvidenceText
from bywhom.core.wiki.filing.exclusions import is_unfilled
from bywhom.nlp.english import headings
from bywhom.nlp.english.cues import LIMIT, PLANTED
from bywhom.nlp.mixed import language_within
from bywhom.nlp.units import QUESTION_MARKS, units
from bywhom.nlp.wording import count_content_words
from bywhom.readers import metadata

_POINTS_ELSEWHERE = re.compile(r"\b(?:diagram|figure|image|screenshot|see (?:above|below))\b", re.IGNORECASE)
_LINK = re.compile(r"!?\[[^\[\]]*\]\([^()]*\)")
# Words that end in a colon, or are all in bold.
_OPENS = re.compile(r".*[:：][*_]*|(\*\*|__)[^*_]{0,200}[^*_.!。！]\1", re.DOTALL)
_FIELD_LINE = re.compile(r"\W*\w[\w /-]{0,30}[*_ ]*[:=|].{0,300}|[\s|:-]*")
# In characters: a paragraph, a block of code, a part of a list, a table, and the head that may hold metadata.
_PARAGRAPH, _CODE, _LIST, _TABLE, _HEAD = 1200, 1200, 3500, 12_000, 1500
_LEAST_WORDS = 4


class Excerpt(NamedTuple):
    start: int
    end: int
    heading: str
    language: str = ENGLISH


class _Block(NamedTuple):
    """A paragraph, an item, a row or some code."""

    start: int
    end: int
    kind: str
    indent: int
    sentences: list[Piece]


def passages(text: EvidenceText, usual: str = ENGLISH) -> list[Excerpt]:
    """In the source's order. Metadata, unfilled forms, lists of links and what speaks to a model are left out."""
    whole, found = text.text, []
    injected, head = [match.span() for match in OURS.finditer(whole)], metadata.front_matter(whole)[1] + _HEAD
    for heading, held in groupby(text.sections, lambda section: section.heading):
        sections = list(held)
        if headings.BOILERPLATE.search(heading):
            continue
        blocks = _blocks(whole, sections[0].start, sections[-1].end, usual)
        for group in _groups(_without_metadata(blocks, whole, head), whole):
            for start, end in _fitted(group, whole, usual):
                ours = any(first < end and start < last for first, last in injected)
                language = _language_of(whole[start:end], usual)
                # At the top, a word or two that no rule knows may be the document's status.
                may_be_a_status = usual != ENGLISH and start < head
                if not ours and _says_something(whole[start:end], group[-1].kind, language, may_be_a_status):
                    found.append(Excerpt(start, end, heading, language))
    return found


def _language_of(words: str, usual: str) -> str:
    """A table of names and marks may look like any language as a whole, so one of its rows must show it too."""
    found = language_within(plain(words), usual)
    is_shown = found == usual or any(unit.language == found for unit in units(words, language=None, usual=usual))
    return found if is_shown else usual


def _blocks(whole: str, start: int, end: int, language: str) -> list[_Block]:
    start, found = whole.rfind("\n", max(0, start - 40), start) + 1 or start, list[_Block]()
    for _, group in groupby(pieces(whole[start:end], language), lambda piece: piece.block):
        held = [one._replace(start=start + one.start, end=start + one.end) for one in group if one.kind != "rule"]
        if held and not whole.startswith("<!--", held[0].start):
            margin = whole[max(start, whole.rfind("\n", 0, held[0].start) + 1) : held[0].start]
            kind, indent = held[0].kind, len(margin.expandtabs(4))
            within_a_list = found and (found[-1].kind == "item" or 0 < found[-1].indent < 4)
            kind = "code" if kind == "sentence" and indent >= 4 and not within_a_list else kind
            found.append(_Block(held[0].start, held[-1].end, kind, indent, held))
    return found


def _without_metadata(blocks: list[_Block], whole: str, head: int) -> Iterator[_Block]:
    """Near the top, a run of fields is about the document if it has a known one. Further down, only a known one is."""

    def is_a_field(block: _Block) -> bool:
        return all(map(_FIELD_LINE.fullmatch, whole[block.start : block.end].split("\n"))) and block.kind != "code"

    for (are_fields, kind), held in groupby(blocks, lambda block: (is_a_field(block), block.kind)):
        run = list(held)
        known = [block for block in run if headings.FIELD.match(whole, block.start)]
        if are_fields and run[0].start < head and kind != "sentence":
            yield from () if known or metadata.fields(whole[run[0].start : run[-1].end]) else run
        elif kind == "sentence":
            at_the_top = (one for one in run if are_fields and one.start < head)
            known += [one for one in at_the_top if metadata.fields(whole[one.start : one.end])]
            yield from (block for block in run if block not in known)
        else:
            yield from run


def _groups(blocks: Iterator[_Block], whole: str) -> list[list[_Block]]:
    groups: list[list[_Block]] = []
    for block in blocks:
        if groups and _continues(groups[-1], block, whole):
            groups[-1].append(block)
        else:
            groups.append([block])
    return [group for group in groups if group[0].kind != "heading"]


def _continues(group: list[_Block], block: _Block, whole: str) -> bool:
    last = group[-1]
    if "heading" in (last.kind, block.kind):
        return False
    if block.kind == "sentence" and last.kind != "row" and _is_wrapped(last, block, whole):
        return True
    if _leads_in(last, whole) or (block.indent > 1 and any(one.kind == "item" for one in group)):
        return True
    if block.kind == "item":
        return last.kind == "sentence" or any(one.kind == "item" for one in group)
    if block.kind == "row" and last.kind == "row":
        return "\n\n" not in whole[last.end : block.start]
    is_more_code = last.kind == "code" and last.indent and block.indent
    return block.kind != "sentence" and (last.kind in ("sentence", "item") or bool(is_more_code))


def _is_wrapped(last: _Block, block: _Block, whole: str) -> bool:
    """Whether a sentence goes on in the next line, as it does around a long link."""
    is_next_line = whole.count("\n", last.end, block.start) == 1 and last.kind != "code"
    return is_next_line and not re.search(r"[.!?。！？]\W{0,3}$", whole[last.end - 4 : last.end])


def _leads_in(block: _Block, whole: str) -> bool:
    """By a colon, or as a label or a question on a line of its own."""
    words = whole[block.start : block.end]
    asks = words.rstrip("*_").endswith(QUESTION_MARKS) and len(block.sentences) == 1
    return block.kind == "sentence" and (asks or bool(_OPENS.fullmatch(words)))


def _fitted(group: list[_Block], whole: str, language: str) -> list[tuple[int, int]]:
    """Nothing is cut short: a long list goes on in the next passage, and long code or a huge table is left out."""
    shaped = next((block for block in group if block.kind != "sentence"), None)
    start, end = group[0].start, group[-1].end
    if not shaped:
        return _paragraphs([one for block in group for one in block.sentences], whole, language)
    if shaped.kind == "item" and end - start > _LIST:
        return _in_parts(group, shaped)
    rows = [cells(whole[one.start : one.end]) for one in group if one.kind == "row"]
    is_a_bare_header = shaped.kind == "row" and not any(map(any, rows[1:]))
    if is_a_bare_header or end - shaped.start > {"code": _CODE, "row": _TABLE}.get(shaped.kind, _LIST):
        lead_in = group[: group.index(shaped)]
        return _paragraphs([one for block in lead_in for one in block.sentences], whole, language)
    return [(start, end)]


def _paragraphs(sentences: list[Piece], whole: str, language: str) -> list[tuple[int, int]]:
    """A condition is never parted from what it limits, and a lead-in to nothing is dropped.

    Only an English condition can be told, so a paragraph in another language stays whole.
    """
    while sentences and _OPENS.fullmatch(whole, sentences[-1].start, sentences[-1].end):
        sentences = sentences[:-1]
    spans: list[tuple[int, int]] = []
    for one in sentences:
        may_limit = language != ENGLISH or LIMIT.match(whole, one.start)
        goes_on = spans and (one.end - spans[-1][0] <= _PARAGRAPH or may_limit)
        spans.append((spans.pop()[0] if goes_on else one.start, one.end))
    return [(start, end) for start, end in spans if end - start <= _LIST]


def _in_parts(group: list[_Block], first: _Block) -> list[tuple[int, int]]:
    """Cut only before an item of the outermost list."""
    tops = [n for n, one in enumerate(group) if one.kind == "item" and one.indent <= first.indent + 1]
    spans: list[tuple[int, int]] = []
    for top, following in pairwise([0, *tops[1:], len(group)]):
        start, end = group[top].start, group[following - 1].end
        spans.append((spans.pop()[0] if spans and end - spans[-1][0] <= _LIST else start, end))
    return [(start, end) for start, end in spans if end - start <= _TABLE]


def _says_something(words: str, ends_with: str, language: str, may_be_short: bool) -> bool:
    if words.startswith(("![", "[![", "<", ">")) or PLANTED.search(plain(words, keep_markup=True)):
        return False
    if is_unfilled(words):
        return False
    said, is_prose = plain(words), ends_with == "sentence"
    if is_prose and (said.endswith(QUESTION_MARKS) or (language == ENGLISH and _points_elsewhere(said))):
        return False
    unlinked = plain(_LINK.sub("", words))
    has_few_others = unlinked != said and count_content_words(unlinked, language) < 2
    only_links = 4 * len(unlinked.replace("- ", "")) < len(said) or has_few_others
    least = 1 if may_be_short else _LEAST_WORDS if is_prose else _LEAST_WORDS // 2
    return not only_links and count_content_words(said, language) >= least


def _points_elsewhere(said: str) -> bool:
    return bool(_POINTS_ELSEWHERE.search(said)) and len(said) < 120
