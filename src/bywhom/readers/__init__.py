"""Bytes to text and passages, one module a format."""

from pathlib import PurePath

from bywhom.readers.decoding import decode, tidy
from bywhom.readers.markdown import read_markdown
from bywhom.records import Document

__all__ = ["decode", "is_document", "read_bytes", "read_text"]

_SUFFIXES = {"", ".md", ".markdown", ".mdown", ".mkd", ".mdx", ".qmd", ".txt", ".text", ".rst", ".adoc"}


def is_document(path: PurePath) -> bool:
    """Whether a file met in a folder is taken in. One that is named outright is read whatever its name."""
    return path.suffix.lower() in _SUFFIXES


def read_text(text: str) -> Document:
    """Plain text is read as Markdown, whose headings, lists and tables are how people lay out plain text anyway."""
    return read_markdown(tidy(text))


def read_bytes(content: bytes) -> Document:
    return read_markdown(decode(content))
