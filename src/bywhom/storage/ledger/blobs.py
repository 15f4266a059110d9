"""Source texts and original bytes, named by their hash and kept apart for each audience."""

import hashlib
import re
from typing import NamedTuple, cast

from bywhom.base.files import Files
from bywhom.storage.ledger.bodies import Shelf

NAME = re.compile(r"[0-9a-f]{64}")


class Blob(NamedTuple):
    shelf: Shelf
    audience: str
    name: str

    @classmethod
    def at(cls, place: str) -> "Blob | None":
        match = re.fullmatch(rf"(texts|originals)/([^/]+)/\w\w/({NAME.pattern})", place)
        return cls(cast(Shelf, match[1]), match[2], match[3]) if match else None

    @property
    def place(self) -> str:
        return Blobs.place(*self)


class Blobs:
    def __init__(self, files: Files) -> None:
        self.files = files

    @staticmethod
    def name(content: bytes) -> str:
        return hashlib.sha256(content).hexdigest()

    def put(self, shelf: Shelf, audience: str, content: bytes) -> str:
        """Stores the content, flushed, and gives its name. A damaged copy is replaced."""
        name = self.name(content)
        if self.get(shelf, audience, name) is None:
            self.files.put(self.place(shelf, audience, name), content)
        return name

    def get(self, shelf: Shelf, audience: str, name: str) -> bytes | None:
        """The content, or None if it is missing or is not what its name says."""
        content = self.files.get(self.place(shelf, audience, name)) if NAME.fullmatch(name) else None
        return content if content is not None and self.name(content) == name else None

    def remove(self, shelf: Shelf, audience: str, name: str) -> None:
        if NAME.fullmatch(name):
            self.files.remove(self.place(shelf, audience, name))

    @staticmethod
    def place(shelf: Shelf, audience: str, name: str) -> str:
        return f"{shelf}/{audience}/{name[:2]}/{name}"
