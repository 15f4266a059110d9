"""Writes that survive a crash."""

import os
import secrets
from pathlib import Path

DRAFT_SUFFIX = ".tmp"


def write_whole(path: Path, content: bytes) -> None:
    """The file appears with all its content, flushed, or not at all."""
    make_folder(path.parent)
    draft = path.with_name(f".{secrets.token_hex(6)}{DRAFT_SUFFIX}")
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    flush_folder(path.parent)


def append_whole(path: Path, content: bytes) -> None:
    """If the content cannot all be written and flushed, the file is cut back to what it was."""
    with path.open("r+b", buffering=0) as file:
        size = file.seek(0, os.SEEK_END)
        try:
            rest = memoryview(content)
            while rest:
                rest = rest[file.write(rest) :]
            os.fsync(file.fileno())
        except BaseException:
            file.truncate(size)
            raise


def make_folder(folder: Path) -> None:
    if not folder.is_dir():
        make_folder(folder.parent)
        folder.mkdir(exist_ok=True)
        flush_folder(folder.parent)


def flush_folder(folder: Path) -> None:
    """A new name lasts only once its folder is flushed. Windows has no such call, and needs none."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
