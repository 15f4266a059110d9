"""Tells a file's format, by its content first and its name second, and gives it to that format's reader."""

import re
from collections.abc import Iterator
from dataclasses import replace
from importlib import import_module
from pathlib import PurePath

from bywhom.base.errors import EmptyInput, InvalidInput, MissingExtra, OverLimit, UnknownFormat
from bywhom.readers import plugins
from bywhom.readers.decoding import encoding_of
from bywhom.readers.file import File, Item, Notice
from bywhom.readers.patterns import patterns

_SIGNATURES = {
    b"%PDF-": "pdf",
    b"PK\x03\x04": "archive",
    b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1": "compound",
    b"{\\rtf": "rtf",
    b"\x89PNG\r\n": "ocr",
    b"\xff\xd8\xff": "ocr",
}
_BINARY = ".pdf .docx .docm .pptx .xlsx .xlsm .xlsb .ods .odt .odp .ppt .epub .zip .msg .png .jpg .jpeg".split()
_TEXT = {
    "markdown": ".md .markdown .mdown .mkd .mdx .qmd .adoc",
    "rst": ".rst",
    "notebook": ".ipynb",
    "html": ".html .htm .xhtml",
    # Many programs export a table as text or HTML, and call it .xls.
    "delimited": ".csv .tsv .tab .psv .xls",
    "mail": ".eml .mbox",
    "calendars": ".ics",
    "subtitles": ".vtt .srt",
    "structured": ".json .jsonl .ndjson .canvas",
    "code": ".py .pyi .js .jsx .mjs .cjs .ts .tsx .go .rs .java .kt .scala .swift .c .h .cc .cpp .hpp .cs .rb .php .pl"
    " .lua .r .jl .ex .exs .erl .hs .clj .dart .zig .sh .bash .zsh .ps1 .sql .tf .proto .graphql .vue .svelte .css"
    " .scss .yaml .yml .toml .ini .cfg .conf .xml .gradle .cmake",
}
_BY_SUFFIX = {suffix: module for module, suffixes in _TEXT.items() for suffix in suffixes.split()}
CODE = frozenset(_TEXT["code"].split())
_WANTED = {"", ".txt", ".text", ".doc", ".rtf", *_BINARY, *_BY_SUFFIX}
_GENERATED = re.compile(r"(?:.*[.-]lock\.(?:json|yaml)|npm-shrinkwrap\.json|.*\.min\.(?:js|css)|~\$.*)$")
_OPENINGS = {
    "html": r"(?is)(?:<\?xml[^>]*>\s*|<!--.*?-->\s*)*<(?:!doctype html|html|head|body|table)\b",
    "subtitles": r"WEBVTT|\d+\s*\n\d\d:\d\d:\d\d,\d+ -->",
    "calendars": r"(?i)BEGIN:VCALENDAR",
    "mail": r"(?i)From \S+ .*\d\d:\d\d.*\n[\w-]+:|(?=[\w-]+:)(?:.+\n)*?(?:MIME-Version|Message-ID|Received):",
    "structured": r'\{\s*"|\[\s*\{\s*"',
}
# These run no parser but our own, in Python, so they need no process of their own.
PLAIN = {"markdown", "rst", "notebook", "code", "delimited", "subtitles", "structured"}


def is_wanted(name: str) -> bool:
    """Whether a file met in a folder or an archive is opened. One that is named outright always is."""
    stem, dot, suffix = name.lower().rpartition(".")
    known = not dot or f".{suffix}" in _WANTED or f".{suffix}" in plugins.suffixes() or name.endswith(".jsonl.zst")
    return known and not _GENERATED.match(stem + dot + suffix)


def format_of(file: File) -> str:
    """The name of the module that reads the file."""
    if file.suffix in plugins.suffixes():
        return "plugins"
    if not file.content.strip():
        raise EmptyInput("it is empty")
    if found := next((module for start, module in _SIGNATURES.items() if file.content.startswith(start)), None):
        return found
    if file.suffix == ".pdf" and b"%PDF-" in file.content[:1024]:
        return "pdf"
    start = file.content[:8192].decode(file.options.encoding or encoding_of(file.content, 8192), errors="replace")
    opening = start.replace("\r\n", "\n").removeprefix("\ufeff").lstrip()
    by_content = next((module for module, pattern in _OPENINGS.items() if re.match(pattern, opening)), None)
    if file.suffix in _BINARY and not (file.suffix == ".msg" and by_content == "mail"):
        raise InvalidInput(f"it is named {file.suffix} but is not such a file; it may be damaged or misnamed")
    by_suffix = _BY_SUFFIX.get(file.suffix)
    # Code and Markdown may well open with HTML or JSON.
    whole_page = by_content == "html" and by_suffix == "markdown" and re.match(r"(?i)<!doctype|<html", opening)
    if by_suffix and by_suffix in ("code", "markdown", "rst", "notebook") and not whole_page:
        return by_suffix
    return by_content or by_suffix or "markdown"


def read(file: File, format: str | None = None) -> Iterator[Item]:
    yield from import_module(f"bywhom.readers.{format or format_of(file)}").read(file)
    if file.encodings:
        yield Notice(f"it is not UTF-8, and was read as {' and '.join(sorted(file.encodings))}", aside=True)


def read_member(parent: File, content: bytes, name: str) -> Iterator[Item]:
    """Reads an archive's member or an attachment. A failure becomes a notice, so that the rest are still read."""
    try:
        if not is_wanted(name.rpartition("/")[2]):
            return
        if parent.options.exclude and patterns(parent.options.exclude).match_file(name):
            yield Notice("it is excluded", name, excluded=True)
            return
        parent.limits.require_size(len(content))
        items = list(read(parent.member(content, name)))
    except (EmptyInput, UnknownFormat):
        return
    except Exception as error:
        if isinstance(error, MemoryError) or (isinstance(error, OverLimit) and error.setting == "inflated_mb"):
            raise
        items = [Notice(describe_error(error), failed=not isinstance(error, MissingExtra))]
    for item in items:
        item = item if isinstance(item, Notice) else replace(item, title=item.title or PurePath(name).stem)
        yield replace(item, part="/".join(filter(None, (name, item.part))))


def describe_error(error: Exception) -> str:
    """Leaves out a parser's own message, which may quote the file."""
    return str(error) if isinstance(error, InvalidInput) else f"it is cut short or damaged ({type(error).__name__})"
