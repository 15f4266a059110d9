"""The logs: one for each audience and writer, in bounded segments. Only the writer's own store appends to it."""

import re
import secrets
import zlib
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import NamedTuple

from bywhom.base.records import Actor
from bywhom.storage.ledger import lines
from bywhom.storage.ledger.events import Event
from bywhom.storage.ledger.lines import DamagedLine, Operation

# A segment that changed is read whole, to notice a rewrite, and sync copies it whole. This keeps both cheap.
SEGMENT_BYTES = 1 << 20

LOCK_SECONDS = 120
WRITER = re.compile(r"[0-9a-f]{16}")


class Segment(NamedTuple):
    name: str
    """The segment's path below ledger/: audience, writer and file."""
    stamp: str
    """A value that changes whenever the segment's content may have changed."""

    def operation(self, line: bytes) -> Operation:
        """Decodes one of its lines. A line put in another audience's or writer's folder is refused."""
        operation = lines.decode(line)
        if not self.name.startswith(f"{operation.audience}/{operation.writer}/") or "/" in operation.audience:
            raise DamagedLine("it belongs to another log")
        return operation


class Tip(NamedTuple):
    """A log's last segment."""

    name: str
    size: int
    line: bytes
    """The segment's last line."""


class Log(ABC):
    @abstractmethod
    def segments(self) -> list[Segment]:
        """Every segment, in order of name."""

    @abstractmethod
    def read(self, segment: Segment) -> bytes:
        """The segment's bytes. Anything after the last line end is an append under way, or a torn one."""

    def read_on(self, segment: Segment, consumed: int, checksum: int) -> bytes | None:
        """The bytes after the first `consumed`; or None, if those first bytes no longer have this CRC-32."""
        content = self.read(segment)
        is_same = len(content) >= consumed and zlib.crc32(memoryview(content)[:consumed]) == checksum
        return content[consumed:] if is_same else None

    @abstractmethod
    def locked(self, timeout: float = LOCK_SECONDS) -> AbstractContextManager[object]:
        """Keeps out this store's other writers. It may be nested, and it is freed if its holder dies."""

    def append(self, audience: str, actor: Actor, events: Sequence[Event], seen_clock: int) -> None:
        """Adds one operation, which is on the disk when this returns."""
        with self.locked():
            writer = self.own() or self._new_writer()
            try:
                tip = self._tip(audience, writer)
                previous = lines.decode(tip.line) if tip else None
            except DamagedLine:
                # Nothing can be chained to a damaged line. It stays for `doctor`, and a new log begins.
                writer, tip, previous = self._new_writer(), None, None
            clock = max(seen_clock, previous.clock if previous else 0) + 1
            line = lines.encode(audience, writer, previous, clock, actor, events)
            if tip and tip.size + len(line) <= SEGMENT_BYTES:
                self._extend(tip.name, line)
            else:
                self.rewrite(new_segment(f"{audience}/{writer}", previous.sequence + 1 if previous else 1), line)

    @abstractmethod
    def rewrite(self, name: str, content: bytes) -> None:
        """Puts a segment in place whole. The caller holds the lock, and keeps every operation that it had."""

    @abstractmethod
    def own(self) -> str | None:
        """The writer id of this copy of the store, if it has one."""

    @abstractmethod
    def disown(self) -> None:
        """Drops the writer id, because another copy uses it too. The next write takes a new one."""

    def _new_writer(self) -> str:
        self._save_writer(writer := secrets.token_hex(8))
        return writer

    @abstractmethod
    def _save_writer(self, writer: str) -> None: ...

    @abstractmethod
    def _tip(self, audience: str, writer: str) -> Tip | None: ...

    @abstractmethod
    def _extend(self, name: str, line: bytes) -> None: ...


def new_segment(folder: str, sequence: int) -> str:
    return f"{folder}/{sequence:010}-{secrets.token_hex(4)}.jsonl"


def last_line(content: bytes) -> bytes:
    return content[content.rfind(b"\n", 0, -1) + 1 :]
