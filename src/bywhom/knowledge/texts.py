"""A text given directly, with what its caller says of it."""

import datetime
import os
import textwrap
from dataclasses import replace
from pathlib import Path

from bywhom.errors import InvalidInput, NotFound
from bywhom.knowledge.files import read_file, require_size
from bywhom.knowledge.messages import words
from bywhom.knowledge.origins import from_content
from bywhom.language.dates import parse_date
from bywhom.language.sentences import plain
from bywhom.readers import decode, read_bytes, read_text
from bywhom.records import Document

_LONGEST_TITLE = 60


def described_text(
    text: str | bytes,
    title: str | None,
    origin: str | None,
    date: str | datetime.date | None,
    author: str | None,
    limit_mb: int,
) -> tuple[Document, str]:
    """The document and its origin. The caller's title, date and author win over the text's own."""
    try:
        require_size(len(text if isinstance(text, bytes) else words(text, "it").encode()), limit_mb)
        read = read_bytes(text) if isinstance(text, bytes) else read_text(text)
    except InvalidInput as error:
        raise InvalidInput(f"the text cannot be added: {error}") from error
    document = replace(
        read,
        title=words(title, "title") if title else read.title or _opening(read.text),
        date=parse_date(date) if date else read.date,
        author=words(author, "author") if author else read.author,
    )
    if origin:
        return document, words(origin, "origin")
    return document, from_content("text", document.title, document.date, document.author, document.text)


def evidence_text(evidence: str | bytes | os.PathLike[str], limit_mb: int) -> str:
    """A string is the evidence itself. Bytes and files are read as they would be if added."""
    try:
        if isinstance(evidence, os.PathLike):
            return read_file(Path(evidence).expanduser(), limit_mb)[0].text
        return decode(evidence) if isinstance(evidence, bytes) else words(evidence, "it")
    except (InvalidInput, NotFound) as error:
        raise type(error)(f"{evidence if isinstance(evidence, os.PathLike) else 'the evidence'}: {error}") from error


def _opening(text: str) -> str:
    line = plain(text.strip().partition("\n")[0][: 4 * _LONGEST_TITLE])
    shortened = textwrap.shorten(line, _LONGEST_TITLE, placeholder="…")
    return shortened if len(shortened) > 1 else line[:_LONGEST_TITLE] or "Text"
