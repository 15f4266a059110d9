"""Reads git's log: the commits with the paths that they touched, and who wrote each file."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from bywhom.base.repository import git

_LOG = ("log", "--no-show-signature", "--encoding=UTF-8", "-z", "--name-status", "--find-renames", "--root")
_FORMAT = "--format=%x00%x00%H%n%aI%n%aN%n%P%n"
# For this few files, following each is quicker than reading the whole log.
_FOLLOWED = 12
_MOST_AUTHORS = 3


class Touch(NamedTuple):
    path: str
    was: str | None
    """Its path before, if the commit renamed it."""
    is_edit: bool
    is_new: bool


class Commit(NamedTuple):
    id: str
    date: str
    author: str
    is_merge: bool
    message: str
    touched: list[Touch]


class Credit(NamedTuple):
    author: str | None = None
    date: str | None = None


class Written(NamedTuple):
    """What git says of a file. A decision record is credited to the commit that began it, and any other file to all."""

    first: Credit = Credit()
    every: Credit = Credit()


def commits(tree: Path, *arguments: str, messages: bool = False) -> Iterator[Commit]:
    """The oldest commits of a shallow clone seem to add every file, so they are given as touching none."""
    cut_off = boundary(tree)
    printed = git(tree, *_LOG, f"{_FORMAT}{'%B' if messages else ''}", *arguments, patient=True)
    for record in filter(None, (one.strip("\0") for one in printed.split("\0\0"))):
        head, _, listed = record.partition("\0")
        id, date, author, parents, message = f"{head}\n".split("\n", 4)
        touched = [] if id in cut_off else list(_touches(iter(listed.lstrip("\n").split("\0"))))
        yield Commit(id, date, author, " " in parents, message, touched)


def boundary(tree: Path) -> set[str]:
    """The commits at which a shallow clone's history is cut off."""
    listed = tree / git(tree, "rev-parse", "--git-path", "shallow")
    return set(listed.read_text(encoding="ascii").split()) if listed.is_file() else set()


def _touches(fields: Iterator[str]) -> Iterator[Touch]:
    for status in filter(None, fields):
        first = next(fields)
        if status[0] == "R":
            yield Touch(next(fields), first, status != "R100", False)
        else:
            yield Touch(next(fields) if status[0] == "C" else first, None, True, status[0] in "AC")


class FileHistory:
    """Who wrote a work tree's files, through renames and .mailmap. `count` is how many will be asked about."""

    def __init__(self, tree: Path, count: int) -> None:
        self._tree, self._count = tree, count

    def written(self, path: str) -> Written:
        if self._count > _FOLLOWED:
            edits = self._all_edits.get(path)
        else:
            edits = _edits(commits(self._tree, "--follow", "HEAD", "--", f":(literal){path}")).get(path)
        if not edits:
            return Written()
        (last, _), (first, is_whole) = edits[0], edits[-1]
        by_work = [name for name, _ in Counter(commit.author for commit, _ in reversed(edits)).most_common()]
        authors = list(dict.fromkeys([*([first.author] if is_whole else []), *by_work]))[:_MOST_AUTHORS]
        every = Credit(", ".join(authors), None if self.is_uncommitted(path) else last.date)
        return Written(Credit(first.author, first.date) if is_whole else Credit(), every)

    def is_uncommitted(self, path: str) -> bool:
        return path in self._edited or path not in self._tracked

    @cached_property
    def _edited(self) -> set[str]:
        return set(git(self._tree, "diff", "--name-only", "-z", "HEAD", "--", patient=True).split("\0"))

    @cached_property
    def _tracked(self) -> set[str]:
        return set(git(self._tree, "ls-files", "-z", patient=True).split("\0"))

    @cached_property
    def _all_edits(self) -> dict[str, list[tuple[Commit, bool]]]:
        return _edits(commits(self._tree, "--date-order", "HEAD", "--"))


def _edits(latest_first: Iterator[Commit]) -> dict[str, list[tuple[Commit, bool]]]:
    """By each file's present path: the commits that changed it, the latest first, each with whether it began it."""
    found, now_called = defaultdict(list), dict[str, str | None]()
    for commit in latest_first:
        changes = dict[str, str | None]()
        for touch in commit.touched:
            present = now_called.get(touch.path, touch.path)
            if present and touch.is_edit:
                found[present].append((commit._replace(touched=[]), touch.is_new))
            if touch.is_new or touch.was:
                # Whatever had this path earlier was another file.
                changes.setdefault(touch.path, None)
            if touch.was:
                changes[touch.was] = present
        now_called |= changes
    return found
