"""The logs as files: a folder for each audience and writer."""

import json
import os
import platform
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from bywhom.base.disk import append_whole, make_folder, write_whole
from bywhom.base.errors import StoreError, explain, writing
from bywhom.storage.ledger import lines
from bywhom.storage.ledger.audiences import AUDIENCE
from bywhom.storage.ledger.lines import DamagedLine
from bywhom.storage.ledger.log import LOCK_SECONDS, WRITER, Log, Segment, Tip, last_line

if TYPE_CHECKING:
    from filelock import BaseFileLock


class FolderLog(Log):
    def __init__(self, root: Path) -> None:
        self._root = root
        self._lock: BaseFileLock | None = None

    def segments(self) -> list[Segment]:
        found = []
        for audience in _entries(self._root / "ledger"):
            for writer in _entries(audience.path) if AUDIENCE.fullmatch(audience.name) else ():
                for file in _segment_files(writer.path):
                    with suppress(FileNotFoundError):
                        stat = file.stat()
                        stamp = f"{stat.st_size}:{stat.st_mtime_ns}:{stat.st_ctime_ns}"
                        found.append(Segment(f"{audience.name}/{writer.name}/{file.name}", stamp))
        return sorted(found)

    def read(self, segment: Segment) -> bytes:
        try:
            return (self._root / "ledger" / segment.name).read_bytes()
        except OSError as error:
            raise StoreError(f"cannot read ledger/{segment.name}: {explain(error)}") from error

    @contextmanager
    def locked(self, timeout: float = LOCK_SECONDS) -> Iterator[None]:
        from filelock import FileLock, Timeout

        with writing(self._root):
            make_folder(self._root / "local")
            self._lock = self._lock or FileLock(self._root / "local" / "lock")
            try:
                self._lock.acquire(timeout, poll_interval=0.005)
            except Timeout as error:
                raise StoreError(f"another process has held {self._root} for too long; end it or wait") from error
        try:
            yield
        finally:
            self._lock.release()

    def rewrite(self, name: str, content: bytes) -> None:
        with writing(self._root):
            write_whole(self._root / "ledger" / name, content)

    def own(self) -> str | None:
        """A copied store must not append to its original's log, so a writer id is valid only where it was made."""
        with suppress(OSError, ValueError, KeyError, TypeError):
            saved = json.loads((self._root / "local" / "writer").read_bytes())
            if saved["place"] == self._location() and WRITER.fullmatch(saved["id"]):
                return str(saved["id"])
        return None

    def disown(self) -> None:
        with writing(self._root):
            (self._root / "local" / "writer").unlink(missing_ok=True)

    def set_aside(self) -> list[Path]:
        return sorted((self._root / "local" / "torn").glob("*"))

    def _tip(self, audience: str, writer: str) -> Tip | None:
        """Finds the last segment, after repairing or setting aside a torn last line."""
        folder = self._root / "ledger" / audience / writer
        names = [file.name for file in _segment_files(folder)]
        if not names:
            return None
        with writing(self._root):
            content = (path := folder / max(names)).read_bytes()
            if not content.endswith(b"\n"):
                content = self._repair_last_line(path, content)
        return Tip(f"{audience}/{writer}/{path.name}", len(content), last_line(content))

    def _extend(self, name: str, line: bytes) -> None:
        with writing(self._root):
            append_whole(self._root / "ledger" / name, line)

    def _repair_last_line(self, path: Path, content: bytes) -> bytes:
        whole = content.rfind(b"\n") + 1
        with suppress(DamagedLine):
            # Only its line end is missing, as when an editor has saved the file.
            lines.decode(content[whole:])
            append_whole(path, b"\n")
            return content + b"\n"
        write_whole(self._root / "local" / "torn" / f"{path.parents[1].name}-{secrets.token_hex(4)}", content[whole:])
        os.truncate(path, whole)
        return content[:whole]

    def _save_writer(self, writer: str) -> None:
        with writing(self._root):
            write_whole(self._root / "local" / "writer", json.dumps({"id": writer, "place": self._location()}).encode())

    def _location(self) -> list[str]:
        return [platform.node(), str(self._root.resolve()), str((self._root / "local").stat().st_ino)]


def _segment_files(folder: str | Path) -> list[os.DirEntry[str]]:
    return [entry for entry in _entries(folder) if entry.name.endswith(".jsonl") and not entry.name.startswith(".")]


def _entries(folder: str | Path) -> list[os.DirEntry[str]]:
    try:
        return list(os.scandir(folder))
    except (FileNotFoundError, NotADirectoryError):
        return []
    except OSError as error:
        raise StoreError(f"cannot read {folder}: {explain(error)}") from error
