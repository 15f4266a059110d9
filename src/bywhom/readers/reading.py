"""Reads files within the limits: transcripts as streams, plain text here, and the rest in a child process."""

import re
import stat
from collections.abc import Iterable
from pathlib import Path
from typing import Self

from bywhom.base.errors import InvalidInput, NotFound
from bywhom.base.records import Limits
from bywhom.readers import formats, transcripts
from bywhom.readers.child import Child
from bywhom.readers.file import File, InflationBudget, Item


class Readers:
    def __init__(self, limits: Limits) -> None:
        self.limits, self._child = limits, Child(limits)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._child.close()

    def content(self, content: bytes, name: str) -> list[Item]:
        self.limits.require_size(len(content))
        file = File(content, name, self.limits, InflationBudget(self.limits.inflated_mb))
        return list(formats.read(file)) if formats.is_plain(file) else self._child.read(content, name)

    def path(self, path: Path) -> tuple[Iterable[Item], bytes | None]:
        """Returns the file's items and its bytes. A transcript is streamed, so its bytes are None."""
        try:
            status = path.stat()
            if stat.S_ISDIR(status.st_mode):
                raise InvalidInput("it is a folder; name one file in it")
            if not stat.S_ISREG(status.st_mode):
                raise InvalidInput("it is not an ordinary file; to read from a pipe, give - as the path")
            if (conversations := transcripts.in_file(path)) is not None:
                return conversations, None
            self.limits.require_size(status.st_size)
            content = path.read_bytes()
        except FileNotFoundError as error:
            raise NotFound("no such file or folder") from error
        except OSError as error:
            raise InvalidInput(f"it cannot be read: {(error.strerror or 'unknown error').lower()}") from error
        return self.content(content, re.sub("[\udc80-\udcff]", "\ufffd", path.name)), content
