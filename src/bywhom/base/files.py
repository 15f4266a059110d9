"""Whole files by name, wherever they are kept. Blobs, uploads and a store's small records rest on this."""

import shutil
from abc import ABC, abstractmethod
from contextlib import suppress
from pathlib import Path

from bywhom.base.disk import flush_folder, write_whole
from bywhom.base.errors import writing


class Files(ABC):
    """A name is a relative POSIX path."""

    @abstractmethod
    def get(self, name: str) -> bytes | None:
        """None if there is no such file."""

    @abstractmethod
    def put(self, name: str, content: bytes) -> None:
        """The file appears whole, and for good, or not at all."""

    @abstractmethod
    def remove(self, name: str) -> None:
        """Does nothing if the file is missing."""

    @abstractmethod
    def listed(self, folder: str) -> dict[str, float]:
        """The files in a folder at any depth, each with when it was written, in seconds since 1970."""

    def append(self, name: str, content: bytes) -> None:
        self.put(name, (self.get(name) or b"") + content)

    def clear(self, folder: str) -> None:
        for name in self.listed(folder):
            self.remove(name)


class FolderFiles(Files):
    def __init__(self, root: Path) -> None:
        self._root = root

    def get(self, name: str) -> bytes | None:
        try:
            return (self._root / name).read_bytes()
        except OSError:
            return None

    def put(self, name: str, content: bytes) -> None:
        with writing(self._root):
            write_whole(self._root / name, content)

    def remove(self, name: str) -> None:
        with writing(self._root), suppress(FileNotFoundError):
            (self._root / name).unlink()
            flush_folder((self._root / name).parent)

    def listed(self, folder: str) -> dict[str, float]:
        found = {}
        for path in filter(Path.is_file, (self._root / folder).rglob("*")):
            with suppress(OSError):
                found[path.relative_to(self._root).as_posix()] = path.stat().st_mtime
        return found

    def append(self, name: str, content: bytes) -> None:
        with writing(path := self._root / name):
            path.parent.mkdir(exist_ok=True)
            with path.open("ab") as file:
                file.write(content)

    def clear(self, folder: str) -> None:
        shutil.rmtree(self._root / folder, ignore_errors=True)
