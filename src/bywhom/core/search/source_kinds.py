"""Tells prose, code and tests apart by a source's name."""

import re
from pathlib import PurePosixPath

from bywhom.base.records import Source
from bywhom.readers.formats import CODE

PLAIN_PROSE = (".md", ".markdown", ".mdx", ".txt", ".rst")
_PROSE = ("", *PLAIN_PROSE, ".html", ".htm", ".pdf", ".docx", ".odt", ".eml", ".epub")
_TEST = re.compile(r"(?:^|/)(?:tests?|specs?|__tests__)/|(?:^|/)test_|[._](?:test|spec)\.\w+$")


def is_prose(source: Source) -> bool:
    """Whether a source is prose, going by its suffix. A part of an archive or a mail goes by its own name."""
    is_path = "/" in source.origin or ":" in source.origin
    if source.kind != "document" or not is_path or "://" in source.origin:
        return True
    whole, *parts = (PurePosixPath(name).suffix.lower() for name in source.origin.split("#"))
    return next((one for one in reversed(parts) if re.fullmatch(r"\.[a-z][a-z0-9]{0,7}", one)), whole) in _PROSE


def is_code(source: Source) -> bool:
    return source.kind == "document" and PurePosixPath(source.origin).suffix.lower() in CODE


def is_test(path: str) -> bool:
    return bool(_TEST.search(path))


def path_of(source: Source) -> str:
    """A file's path from its repository's root; or outside any, its whole path."""
    return source.origin.partition(":")[2] or source.origin
