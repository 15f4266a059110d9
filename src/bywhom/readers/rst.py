"""reStructuredText, as it stands, with passages that follow its underlined headings."""

import re
from collections.abc import Iterator

from bywhom.readers.decoding import decode
from bywhom.readers.file import File, Item
from bywhom.readers.markdown import Heading, build_document

_HEADING = re.compile(
    r"(?:\A"
    r"|(?<=\n\n))(?P<over>([=\-~^\"'`#*+:._])\2{2,}[ \t]*\n)?"
    r"[ \t]*(?P<words>\S.{0,199})\n(?P<under>([=\-~^\"'`#*+:._])\5+)[ \t]*(?:\n|\Z)"
)


def read(file: File) -> Iterator[Item]:
    text = decode(file.content)
    # A heading's level is given by the order in which its kind of line first appears.
    levels: dict[tuple[bool, str], int] = {}
    headings = [
        Heading(levels.setdefault((bool(m["over"]), m["under"][0]), len(levels) + 1), m["words"].strip(), *m.span())
        for m in _HEADING.finditer(text)
        if len(m["under"]) >= min(3, len(m["words"].strip()))
    ]
    yield build_document(text, headings, {}, 0)
