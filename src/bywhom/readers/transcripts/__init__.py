"""Agents' transcripts and chat exports, told apart by the shape of their first records."""

import io
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path, PurePath
from typing import IO

import msgspec

from bywhom.base.errors import InvalidInput
from bywhom.base.records import Conversation
from bywhom.readers.file import DAMAGED, Item, Notice
from bywhom.readers.transcripts import chat, chatgpt, claude, codex, cursor, gemini, opencode, pi
from bywhom.readers.transcripts.common import JsonLines, loads, records

_LINE_READERS = (gemini.read, codex.read, pi.read, claude.read, cursor.read, chat.read)
_DOCUMENT_READERS = (chatgpt.read_whole, gemini.read_whole, opencode.read_whole, chat.read_whole)
_CHAT_KEYS = re.compile(rb'"(?:mapping|messages)"\s*:')
# A file's format is told from the lines that start within this many bytes.
_HEAD_BYTES = 1 << 18
_ZSTANDARD, _SQLITE = b"\x28\xb5\x2f\xfd", b"SQLite format 3\x00"


def in_file(path: Path) -> Iterable[Item] | None:
    """Returns None unless the file is a transcript that can be streamed. `in_bytes` finds the smaller ones later."""
    with path.open("rb") as stream:
        start = stream.read(1 << 16)
    if start.startswith(_SQLITE):
        return opencode.read_database(path) if opencode.is_database(path) else None
    if start.startswith(_ZSTANDARD):
        return _read_lines(JsonLines(lambda: _open_zstd(path)), path.name)
    if not re.match(rb'(?:\xef\xbb\xbf)?\s*(?:\[\s*)?\{\s*"', start):
        return None
    found = _read_lines(JsonLines(lambda: path.open("rb")), path.name) if re.match(rb"[^\[\n]{0,4}\{.", start) else None
    return found or (_read_document(path.read_bytes()) if _CHAT_KEYS.search(start) else None)


def in_bytes(content: bytes, name: str) -> Iterable[Item] | None:
    found = _read_lines(JsonLines(lambda: io.BytesIO(content)), name) if re.match(rb"\s*\{.", content) else None
    return found or _read_document(content)


def _read_lines(lines: JsonLines, name: str) -> Iterator[Item] | None:
    head = [record for _, record in records(lines, _HEAD_BYTES)]
    stem = PurePath(name).name.partition(".")[0]
    return next((_with_notice(found, lines) for read in _LINE_READERS if (found := read(head, lines, stem))), None)


def _with_notice(found: Conversation, lines: JsonLines) -> Iterator[Item]:
    """Which lines are broken is known only once the caller has been through the messages."""
    yield found
    if lines.broken:
        others = f" and {len(lines.broken) - 1:,} more" if len(lines.broken) > 1 else ""
        yield Notice(f"line {min(lines.broken)}{others} could not be read as JSON, and is left out")


def _read_document(content: bytes) -> Iterator[Conversation] | None:
    """A list of conversations is decoded one at a time."""
    content = content.removeprefix(b"\xef\xbb\xbf")
    try:
        listed = msgspec.json.decode(content, type=list[msgspec.Raw])
    except (msgspec.DecodeError, RecursionError):
        listed = []
    found = (_read_conversation(loads(raw)) for raw in listed)
    # Plain chats have no ids, so several in one file could not be told apart later. They are read as JSON.
    if (first := next(found, None)) and first.origin:
        return chain([first], filter(None, found))
    single = _read_conversation(loads(content))
    return iter([single]) if single else None


def _read_conversation(value: object) -> Conversation | None:
    if isinstance(value, dict):
        return next(filter(None, (read(value) for read in _DOCUMENT_READERS)), None)
    return chat.read_whole(value)


@contextmanager
def _open_zstd(path: Path) -> Iterator[IO[bytes]]:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd

    try:
        with io.BufferedReader(zstd.ZstdFile(path)) as stream:
            yield stream
    except (zstd.ZstdError, EOFError) as error:
        raise InvalidInput(DAMAGED) from error
