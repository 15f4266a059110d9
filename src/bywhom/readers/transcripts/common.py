"""Reads the JSON in transcripts, which may be broken or of an unexpected shape."""

import math
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, field
from typing import IO, Any

import msgspec

Record = dict[str, Any]

# In bytes. A longer line is a file that a tool returned, and would take several times its size to read.
_LONGEST_LINE = 64 << 20


@dataclass(frozen=True)
class JsonLines:
    open: Callable[[], AbstractContextManager[IO[bytes]]]
    broken: set[int] = field(default_factory=set)
    """The numbers of the whole lines found so far that are not JSON."""


def records(lines: JsonLines, max_bytes: float = math.inf) -> Iterator[tuple[int, Record]]:
    """Yields each line's number and object. Any other line, such as a half-written last one, is skipped."""
    with lines.open() as stream:
        number = 0
        while max_bytes > 0 and (line := stream.readline(_LONGEST_LINE)):
            number, max_bytes = number + 1, max_bytes - len(line)
            if len(line) == _LONGEST_LINE:
                while line and not line.endswith(b"\n"):
                    line = stream.readline(1 << 20)
            elif isinstance(record := loads(line.removeprefix(b"\xef\xbb\xbf")), dict):
                yield number, record
            elif record is None and line.strip() and line.endswith(b"\n"):
                lines.broken.add(number)


def loads(content: Any) -> Any:
    """Returns None if the content is not JSON. Hosts cut strings within a surrogate pair, which msgspec refuses."""
    try:
        return msgspec.json.decode(content)
    except (ValueError, msgspec.DecodeError, RecursionError):
        import json

        with suppress(ValueError, RecursionError):
            return json.loads(content if isinstance(content, str) else bytes(content).decode(errors="replace"))
    return None


def at(value: Any, *keys: str) -> Any:
    """The value at a path of keys, or None. No host's format is stable, so no key is assumed to exist."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def objects(value: Any) -> list[Record]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []
