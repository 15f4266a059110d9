"""The logs: one for each audience and writer, in bounded segments. Only the writer's own store appends to it."""

import json
import os
import platform
import re
import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from bywhom.errors import StoreError, explain, writing
from bywhom.ledger import lines
from bywhom.ledger.disk import append_whole, make_folder, write_whole
from bywhom.ledger.events import Event
from bywhom.ledger.layout import AUDIENCE
from bywhom.ledger.lines import DamagedLine, Operation
from bywhom.records import Actor

if TYPE_CHECKING:
    from filelock import BaseFileLock

# A segment that changed is read whole, to notice a rewrite, and sync copies it whole. This keeps both cheap.
SEGMENT_BYTES = 1 << 20

_LOCK_SECONDS = 120
WRITER = re.compile(r"[0-9a-f]{16}")


class Segment(NamedTuple):
    name: str
    """Its path below ledger/: audience, writer and file."""
    stamp: str
    """Changes whenever its content may have."""

    def operation(self, line: bytes) -> Operation:
        """Decodes one of its lines. A line put in another audience's or writer's folder is refused."""
        operation = lines.decode(line)
        if not self.name.startswith(f"{operation.audience}/{operation.writer}/") or "/" in operation.audience:
            raise DamagedLine("it belongs to another log")
        return operation


class Log:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._lock: BaseFileLock | None = None

    def segments(self) -> list[Segment]:
        found = []
        for audience in _entries(self._root / "ledger"):
            for writer in _entries(audience.path) if AUDIENCE.fullmatch(audience.name) else ():
                for file in _entries(writer.path):
                    if file.name.endswith(".jsonl") and not file.name.startswith("."):
                        with suppress(FileNotFoundError):
                            stat = file.stat()
                            stamp = f"{stat.st_size}:{stat.st_mtime_ns}:{stat.st_ctime_ns}"
                            found.append(Segment(f"{audience.name}/{writer.name}/{file.name}", stamp))
        return sorted(found)

    def has(self, name: str) -> bool:
        return (self._root / "ledger" / name).is_file()

    def read(self, segment: Segment) -> bytes:
        """All its bytes. What follows the last line end is an append under way, or a torn one."""
        try:
            return (self._root / "ledger" / segment.name).read_bytes()
        except OSError as error:
            raise StoreError(f"cannot read ledger/{segment.name}: {explain(error)}") from error

    @contextmanager
    def locked(self, patience: float = _LOCK_SECONDS) -> Iterator[None]:
        """Keeps out this store's other writers. The system frees the lock if its holder dies."""
        from filelock import FileLock, Timeout

        with writing(self._root):
            make_folder(self._root / "local")
            self._lock = self._lock or FileLock(self._root / "local" / "lock")
            try:
                self._lock.acquire(patience, poll_interval=0.005)
            except Timeout as error:
                raise StoreError(f"another process has held {self._root} for too long; end it or wait") from error
        try:
            yield
        finally:
            self._lock.release()

    def append(self, audience: str, actor: Actor, events: Sequence[Event], seen_clock: int) -> None:
        """Adds one operation, which is on the disk when this returns."""
        with self.locked(), writing(self._root):
            writer = self.own() or self._new_writer()
            try:
                path, previous = self._tip(audience, writer)
            except DamagedLine:
                # Nothing can be chained to a damaged line. It stays for `doctor`, and a new log begins.
                writer, path, previous = self._new_writer(), None, None
            clock = max(seen_clock, previous.clock if previous else 0) + 1
            line = lines.encode(audience, writer, previous, clock, actor, events)
            if path and path.stat().st_size + len(line) <= SEGMENT_BYTES:
                append_whole(path, line)
            else:
                name = f"{previous.sequence + 1 if previous else 1:010}-{secrets.token_hex(4)}.jsonl"
                write_whole(self._root / "ledger" / audience / writer / name, line)

    def rewrite(self, name: str, content: bytes) -> None:
        """Puts a segment in place whole. The caller holds the lock, and keeps every operation that it had."""
        with writing(self._root):
            write_whole(self._root / "ledger" / name, content)

    def own(self) -> str | None:
        """This copy's writer. A copied store must not go on with its original's log, so an id holds only in place."""
        with suppress(OSError, ValueError, KeyError, TypeError):
            saved = json.loads((self._root / "local" / "writer").read_bytes())
            if saved["place"] == self._place() and WRITER.fullmatch(saved["id"]):
                return str(saved["id"])
        return None

    def disown(self) -> None:
        """Another copy writes under this one's id, so the next write takes a new one."""
        with writing(self._root):
            (self._root / "local" / "writer").unlink(missing_ok=True)

    def set_aside(self) -> list[Path]:
        return sorted((self._root / "local" / "torn").glob("*"))

    def _tip(self, audience: str, writer: str) -> tuple[Path | None, Operation | None]:
        """The writer's last segment and operation, once any torn line is out of the way."""
        folder = self._root / "ledger" / audience / writer
        names = [entry.name for entry in _entries(folder) if entry.name.endswith(".jsonl") and entry.name[0] != "."]
        if not names:
            return None, None
        path = folder / max(names)
        content = path.read_bytes()
        if not content.endswith(b"\n"):
            content = self._mend(path, content)
        return path, lines.decode(content[content.rfind(b"\n", 0, -1) + 1 :])

    def _mend(self, path: Path, content: bytes) -> bytes:
        whole = content.rfind(b"\n") + 1
        with suppress(DamagedLine):
            # Only its line end is missing, as when an editor has saved the file.
            lines.decode(content[whole:])
            append_whole(path, b"\n")
            return content + b"\n"
        write_whole(self._root / "local" / "torn" / f"{path.parents[1].name}-{secrets.token_hex(4)}", content[whole:])
        os.truncate(path, whole)
        return content[:whole]

    def _new_writer(self) -> str:
        writer = secrets.token_hex(8)
        write_whole(self._root / "local" / "writer", json.dumps({"id": writer, "place": self._place()}).encode())
        return writer

    def _place(self) -> list[str]:
        return [platform.node(), str(self._root.resolve()), str((self._root / "local").stat().st_ino)]


def _entries(folder: str | Path) -> list[os.DirEntry[str]]:
    try:
        return list(os.scandir(folder))
    except (FileNotFoundError, NotADirectoryError):
        return []
    except OSError as error:
        raise StoreError(f"cannot read {folder}: {explain(error)}") from error
