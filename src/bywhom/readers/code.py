"""Source code and settings files, as they stand, cut at their top-level definitions."""

import re
from collections.abc import Iterator

from bywhom.base.records import PASSAGE_SIZE, Document, Section
from bywhom.readers.decoding import decode
from bywhom.readers.file import File, Item
from bywhom.readers.markdown import line_starts, locator

_DEFINITION = re.compile(
    r"^(?:(?:export|default|public|private|protected|static|final|abstract|async|pub(?:\(\w+\))?) )*"
    r"(?:def|class|function|func|fn|interface|struct|enum|trait|impl|type|module"
    r"|resource)\s+(?:\([^)\n]*\) )?\"?([\w.]+)",
    re.MULTILINE,
)


def read(file: File) -> Iterator[Item]:
    text = decode(file.content)
    lines, sections = line_starts(text), []
    for name, start, end in _spans(text):
        sections.append(Section(start, end, locator(name, lines, start, end), name))
    yield Document(text, tuple(sections), file.name.rpartition("/")[2] or None)


def _spans(text: str) -> Iterator[tuple[str, int, int]]:
    name, start, end = "", 0, 0
    for first, last in _blocks(text):
        defined = _DEFINITION.search(text, first, last)
        if end and (defined or last - start > PASSAGE_SIZE):
            yield name, start, end
            end = 0
        if not end:
            start = first
            name = defined[1] if defined else name if text[first].isspace() else ""
        end = last
    yield name, start, end


def _blocks(text: str) -> Iterator[tuple[int, int]]:
    """Runs of lines with no blank one between, cut at a line's end where they are too long for one passage."""
    for block in re.finditer(r"^[^\S\n]*+\S.*(?:\n[^\S\n]*+\S.*)*+", text, re.MULTILINE):
        start, end = block.span()
        while end - start > PASSAGE_SIZE:
            cut = text.rfind("\n", start + 1, start + PASSAGE_SIZE)
            yield start, cut if cut > 0 else start + PASSAGE_SIZE
            start = cut + 1 if cut > 0 else start + PASSAGE_SIZE
        yield start, end
