"""Reads files within the limits: transcripts as streams, short plain texts here, and the rest in a child process."""

import re
import stat
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Self

from bywhom.base.errors import InvalidInput, NotFound
from bywhom.base.records import Document, Limits
from bywhom.readers import formats, transcripts
from bywhom.readers.child import Child
from bywhom.readers.decoding import tidy
from bywhom.readers.file import File, InflationBudget, Item, Options
from bywhom.readers.markdown import read_as_shown

# In bytes. A plain text of this size cannot come near the limits, and is read in less time than a process starts in.
_SHORT = 100_000


def read_text(text: str) -> Document:
    """Plain text is read as Markdown, whose headings, lists and tables are how people lay out plain text anyway."""
    return read_as_shown(tidy(text))


def _read_as_text(file: File) -> Iterator[Item]:
    yield read_text(file.content.decode())


class Readers:
    def __init__(self, limits: Limits, options: Options | None = None) -> None:
        self.limits, self.options, self._child = limits, options or Options(), Child(limits)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._child.close()

    def content(self, content: bytes, name: str, charset: str | None = None) -> list[Item]:
        self.limits.require_size(len(content))
        budget = InflationBudget(self.limits.inflated_mb)
        file = File(content, name, self.limits, budget, options=self.options, charset=charset)
        format = formats.format_of(file)
        if format in formats.PLAIN and len(content) <= _SHORT:
            return list(formats.read(file, format))
        return self._child.read(partial(formats.read, format=format), file)

    def text(self, text: str) -> Document:
        """As `read_text`, but within the limits."""
        self.limits.require_size(len(content := text.encode()))
        if len(content) <= _SHORT:
            return read_text(text)
        (document,) = self._child.read(_read_as_text, File(content, "", self.limits, InflationBudget(0)))
        assert isinstance(document, Document)
        return document

    def path(self, path: Path) -> tuple[Iterable[Item], bytes | None]:
        """Returns the file's items and its bytes. A transcript is streamed, so its bytes are None."""
        try:
            status = path.stat()
            if stat.S_ISDIR(status.st_mode):
                raise InvalidInput("it is a folder; name one file in it")
            if not stat.S_ISREG(status.st_mode):
                raise InvalidInput("it is not an ordinary file; to read from a pipe, give - as the path")
            if not self.options.encoding and (conversations := transcripts.in_file(path)) is not None:
                return conversations, None
            self.limits.require_size(status.st_size)
            content = path.read_bytes()
        except FileNotFoundError as error:
            raise NotFound("no such file or folder") from error
        except OSError as error:
            raise InvalidInput(f"it cannot be read: {(error.strerror or 'unknown error').lower()}") from error
        return self.content(content, re.sub("[\udc80-\udcff]", "\ufffd", path.name)), content
