"""Changes to the user's files: all worked out before any is written."""

import difflib
import os
from pathlib import Path

from bywhom.base.disk import replace_text
from bywhom.base.errors import InvalidInput, explain, writing
from bywhom.base.records.reports import FileEdit
from bywhom.base.text.secrets import mask


class FileChanges:
    def __init__(self) -> None:
        self._before: dict[Path, str | None] = {}
        self._after: dict[Path, str | None] = {}
        self._what: dict[Path, dict[str, None]] = {}

    def text(self, path: Path) -> str | None:
        """A file's text after the changes, or None if there is no file. Bytes that are not UTF-8 pass unharmed."""
        path = self._first_path(path)
        if path not in self._before:
            try:
                self._before[path] = path.read_bytes().decode(errors="surrogateescape")
            except FileNotFoundError:
                self._before[path] = None
            except OSError as error:
                raise InvalidInput(f"cannot read {path}: {explain(error)}") from error
            if "\0" in (self._before[path] or ""):
                raise InvalidInput(f"{path} is not UTF-8, and was left alone; save it as that")
        return self._after.get(path, self._before[path])

    def set(self, path: Path, text: str | None, what: str) -> None:
        path = self._first_path(path)
        if self.text(path) is not None or text is not None:
            self._after[path] = text
            self._what.setdefault(path, {})[what] = None

    def edits(self) -> list[FileEdit]:
        return [self._edit(path, self._before[path], text) for path, text in self._after.items()]

    def apply(self) -> None:
        for path, text in self._after.items():
            if text is None and self._before[path] is not None:
                with writing(path):
                    Path(os.path.realpath(path)).unlink()
            elif text is not None and text != self._before[path]:
                replace_text(path, text)

    def _first_path(self, path: Path) -> Path:
        """A file that is reached by two paths is tracked under the first."""
        return next((known for known in self._before if known.resolve() == path.resolve()), path)

    def _edit(self, path: Path, before: str | None, after: str | None) -> FileEdit:
        if before == after:
            action = "unchanged"
        elif before is None:
            action = "created"
        else:
            action = "removed" if after is None else "changed"
        lines = difflib.unified_diff((before or "").splitlines(), (after or "").splitlines(), lineterm="", n=0)
        diff = "\n".join(line for line in list(lines)[2:] if not line.startswith("@@"))
        return FileEdit(str(path), action, ", ".join(self._what[path]), mask(diff.encode(errors="replace").decode()))
