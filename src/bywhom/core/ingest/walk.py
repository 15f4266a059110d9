"""Finds the files in a folder, as git would see them, at the cost of little more than a stat each."""

import os
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from bywhom.base.errors import Hint, InvalidInput
from bywhom.base.paths import main_tree, project_of, work_tree
from bywhom.base.repository import git, printable
from bywhom.readers import is_wanted
from bywhom.storage.folder.layout import is_store

_THIRD_PARTY = {"node_modules", "__pycache__", "site-packages"}


@dataclass(frozen=True)
class Rules:
    """One ignore file, on top of those above it."""

    folder: str
    text: bytes
    above: "Rules | None"

    @cached_property
    def digest(self) -> int:
        return zlib.crc32(self.text, self.above.digest if self.above else 0)

    @cached_property
    def _spec(self) -> Any:
        from pathspec import GitIgnoreSpec

        lines = []
        for line in self.text.decode("utf-8-sig", errors="replace").splitlines():
            # git passes over a pattern that it cannot read.
            with suppress(ValueError):
                GitIgnoreSpec.from_lines([line])
                lines.append(line)
        return GitIgnoreSpec.from_lines(lines)

    def ignore(self, path: str) -> bool:
        """Whether a path is ignored. A folder's path ends in a separator. The nearest file with a match decides."""
        verdict = self._spec.check_file(path[len(self.folder) :].lstrip(os.sep)).include if self.text else None
        return bool(self.above and self.above.ignore(path)) if verdict is None else bool(verdict)


@dataclass(frozen=True)
class Listing:
    """One folder's files. The caller applies the ignore rules, so that it can skip them for an unchanged file."""

    folder: Path
    files: list[os.DirEntry[str]]
    rules: Rules
    error: OSError | None = None


def walk(top: Path) -> Iterator[Listing]:
    pending = [(str(top), _inherited(top))]
    while pending:
        folder, rules = pending.pop()
        try:
            entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
        except OSError as error:
            yield Listing(Path(folder), [], rules, error)
            continue
        if any(entry.name == ".gitignore" for entry in entries):
            rules = _with_file(Path(folder), Path(folder, ".gitignore"), rules)
        visible = [entry for entry in entries if entry.name[0] != "."]
        inner = [entry for entry in visible if entry.is_dir(follow_symlinks=False)]
        yield Listing(Path(folder), [entry for entry in visible if not entry.is_dir(follow_symlinks=False)], rules)
        for entry in reversed(inner):
            if entry.name in _THIRD_PARTY or rules.ignore(entry.path + os.sep) or is_store_or_export(Path(entry.path)):
                continue
            pending.append((entry.path, rules))


def skip_reason(entry: os.DirEntry[str], top: Path, status: os.stat_result | None) -> str | None:
    if entry.is_symlink() and (not status or not Path(os.path.realpath(entry.path)).is_relative_to(top)):
        return "it is a link that leads nowhere, or outside the folder"
    if not entry.is_file():
        return "it is not an ordinary file"
    return None if is_wanted(entry.name) else "it is not a kind of file that is read"


def is_harmless(unread: Path) -> bool:
    """Whether an unreadable file is likely to be a program or a logo, which can be skipped without loss."""
    return unread.suffix.lower() in ("", ".png", ".jpg", ".jpeg")


def require_not_a_store(paths: Sequence[Path]) -> None:
    for path in paths:
        if is_store_or_export(place := Path(os.path.realpath(path))) or any(map(is_store, place.parents)):
            shown = printable(str(path))
            raise InvalidInput(f"{shown} is part of a store or an export", Hint("--store", "open that with {} instead"))


def is_store_or_export(folder: Path) -> bool:
    """A store or an export holds old versions and narrower audiences, which must not come back as new team sources."""
    return is_store(folder) or (is_store(folder / "store") and os.path.exists(folder / "sources.jsonl"))  # noqa: PTH110


def _inherited(top: Path) -> Rules:
    """The rules from the repository's root down. A folder that is named outright is read even if they ignore it."""
    none = rules = Rules(str(top), b"", None)
    if tree := work_tree(top):
        rules = _with_file(tree, main_tree(tree) / ".git/info/exclude", none)
        for folder in reversed(top.parents[: len(top.relative_to(tree).parts)]):
            rules = _with_file(folder, folder / ".gitignore", rules)
    return none if tree and tree != top and rules.ignore(f"{top}{os.sep}") else rules


def _with_file(folder: Path, file: Path, above: Rules) -> Rules:
    with suppress(OSError):
        return Rules(str(folder), file.read_bytes(), above)
    return above


def within_project(store: Path, given: str) -> Path:
    """Resolves a path that an agent gave. It may reach the whole team, so it must be in the project and not ignored."""
    path, project = Path(os.path.realpath(os.path.expanduser(given))), project_of(store)  # noqa: PTH111
    if not project or not path.is_relative_to(project.resolve()):
        raise InvalidInput(f"{given} is outside the project", Hint("add", "ask the user to add it with {}"))
    if ".git" in path.relative_to(project.resolve()).parts or git(project, "check-ignore", "--", str(path)):
        raise InvalidInput(f"git ignores {given}", Hint("add", "ask the user to add it with {}"))
    return path
