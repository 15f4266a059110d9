"""Takes in files and folders, and keeps up with them as they change."""

import datetime
import os
import re
import time
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from bywhom.base.errors import EmptyInput, InvalidInput, MissingExtra, NotFound, UnknownFormat
from bywhom.base.records import Progress
from bywhom.base.repository import printable
from bywhom.base.text.dates import find_dates
from bywhom.core.ingest.batch import Batch
from bywhom.core.ingest.history import FileHistory
from bywhom.core.ingest.intake import Provenance
from bywhom.core.ingest.origins import Origins
from bywhom.core.ingest.slack_folders import export_files, packed
from bywhom.core.ingest.walk import (
    Listing,
    is_excluded,
    is_harmless,
    require_not_a_store,
    skip_reason,
    still_stored,
    walk,
)
from bywhom.readers import Item, Readers
from bywhom.readers.ocr import is_installed
from bywhom.storage.index import Index

# A file changed twice within one tick of its file system's clock would look unchanged, so a stamp this new is not kept.
_TICK_NS = 2 * 10**9
# Raise it when readers come to read a file differently, so that unchanged files are read once more.
_READERS_VERSION = 3


@dataclass(frozen=True)
class _Pending:
    path: Path
    origin: str
    stamp: str | None = None
    """None for a file that was named outright, which is always read."""
    export: list[Path] = field(default_factory=list)
    """If it stands for an unpacked export, all the files of that."""


class FileIntake:
    """`index` is None until there is a store. `refused` holds the stamps of files that need not be tried again.

    With `is_wanted`, only some of a folder's files are read.
    """

    def __init__(
        self,
        batch: Batch,
        readers: Readers,
        index: Callable[[], Index | None],
        person: Callable[[], str],
        refused: dict[str, str],
        is_wanted: Callable[[Path], bool] | None = None,
    ) -> None:
        self._is_wanted, self._histories = is_wanted, dict[Path, FileHistory]()
        self._batch, self._readers, self._index, self._person, self._refused = batch, readers, index, person, refused
        self._origins = Origins()
        self._present: set[str] = set()
        self._stamps: dict[str, str] = {}
        self._ignored: dict[str, Path] = {}
        self._exported: set[str] = set()
        self._exclude, encoding = readers.options.exclude, readers.options.encoding
        self._context = zlib.crc32(repr((batch.key, is_installed(), _READERS_VERSION, self._exclude)).encode())
        self._encoding = f"={zlib.crc32(encoding.encode())}" if encoding else ""

    def add(self, paths: Sequence[Path], alone: bool, progress: Progress) -> None:
        """An unreadable file is an error if it is `alone`. Among others it is reported, and the rest are added."""
        require_not_a_store(paths)
        folders = [path.resolve() for path in paths if os.path.isdir(path)]  # noqa: PTH112
        named = [path for path in paths if not os.path.isdir(path)]  # noqa: PTH112
        if folders and (index := self._index()):
            self._stamps = index.stamps(self._batch.audience)
        pending = []
        for path in named:
            if not is_excluded(path, self._exclude):
                pending.append(_Pending(path, self._origins.of(_real(path))))
            else:
                self._batch.leave_out(_shown(path), self._origins.of(_real(path)))
        pending += [
            file for folder in folders for one in walk(folder, self._exclude) for file in self._changed(one, folder)
        ]
        trees = Counter(self._origins.work_tree(_real(file.path).parent) for file in pending)
        self._histories = {tree: FileHistory(tree, count) for tree, count in trees.items() if tree}
        read = {}
        try:
            for done, file in enumerate(pending, start=1):
                if (result := self._read(file, alone and not folders)) is not None and file.stamp:
                    read[file.origin] = f"{file.stamp}{self._until_committed(file.path)} {result}".strip()
                progress("Reading", done, len(pending))
        finally:
            if read and (index := self._index()):
                index.keep_stamps(self._batch.audience, read)
        for folder in folders:
            self._remove_gone(folder)
            self._note_ignored(folder)

    def _changed(self, listing: Listing, top: Path) -> list[_Pending]:
        if listing.error:
            self._batch.fail(_shown(listing.folder), f"it cannot be read: {str(listing.error.strerror).lower()}")
        prefix, context = self._origins.within(listing.folder), self._context ^ listing.rules.digest
        self._ignored |= {self._origins.of(folder): folder for folder in listing.ignored_folders}
        changed, unchanged, settled = [], 0, time.time_ns() - _TICK_NS
        export = export_files(listing)
        self._exported.update(map(str, export[1:]))
        for entry in listing.files:
            origin = prefix + (entry.name if entry.name.isascii() else printable(entry.name))
            self._present.add(origin)
            if self._is_wanted and not self._is_wanted(Path(entry.path)):
                continue
            if entry.path in self._exported:
                self._ignored[origin] = Path(entry.path)
                continue
            members = export if export and entry.name == export[0].name else []
            try:
                status = max(map(os.stat, members), key=lambda one: one.st_ctime_ns) if members else entry.stat()
            except OSError:
                status = None
            stamp = f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}:{context}" if status else "?"
            stamp += self._encoding
            old_stamp, _, earlier_reason = self._stamps.get(origin, "").partition(" ")
            if "@" in old_stamp:
                old_stamp = old_stamp.removesuffix(f"@{self._origins.head(self._origins.work_tree(listing.folder))}")
            # The encoding that was named for a file holds until the file changes, or another is named.
            old_stamp = old_stamp if self._encoding else old_stamp.partition("=")[0]
            if old_stamp == stamp and not earlier_reason:
                unchanged += 1
            elif listing.ignores(entry.path):
                self._ignored[origin] = Path(entry.path)
            elif self._refused.get(origin) == stamp:
                continue
            elif reason := earlier_reason if old_stamp == stamp else skip_reason(entry, top, status):
                self._batch.skip(_shown(Path(entry.path)), reason)
            else:
                is_settled = status and status.st_ctime_ns < settled
                changed.append(_Pending(Path(entry.path), origin, stamp if is_settled else "", members))
        self._batch.count_unchanged(unchanged)
        return changed

    def _read(self, file: _Pending, alone: bool) -> str | None:
        """Returns the note to keep with the file's stamp: empty if added, or why it was skipped. None means retry."""
        name, walked = _shown(file.path), file.stamp is not None
        try:
            items, content = self._items(file)
            modified = datetime.datetime.fromtimestamp(int(file.path.stat().st_mtime), datetime.UTC).isoformat()
            history, path = self._in_git(file.path)
            may_replace = not walked or self._origins.on_default_branch(file.path)
            provenance = Provenance(
                file.origin,
                {},
                modified,
                content,
                may_replace=may_replace,
                walked=walked,
                is_gone=self._origins.is_gone,
                written=history.written(path) if history else None,
            )
            dates = find_dates(file.path.stem[:10])
            date = next((found.iso() for found in dates if found.year and found.day and not found.ambiguous), None)
            if self._batch.take(items, name, provenance, printable(file.path.stem), date):
                return ""
        except (InvalidInput, NotFound, FileNotFoundError) as error:
            if alone and not isinstance(error, FileNotFoundError):
                raise error.about(name) from None
            if walked and isinstance(error, EmptyInput):
                self._present.discard(file.origin)
            harmless = walked and (is_harmless(file.path) or isinstance(error, EmptyInput))
            if harmless:
                self._batch.skip(name, str(error))
            else:
                self._batch.fail(name, str(error))
            if harmless and isinstance(error, EmptyInput | UnknownFormat | MissingExtra):
                return str(error)
        if file.stamp:
            self._refused[file.origin] = file.stamp
        return None

    def _items(self, file: _Pending) -> tuple[Iterable[Item], bytes | None]:
        if file.export:
            return self._readers.content(packed(file.export, self._readers.limits), "export.zip"), None
        return self._readers.path(file.path)

    def _in_git(self, file: Path) -> tuple[FileHistory | None, str]:
        tree = self._origins.work_tree((real := _real(file)).parent)
        return (self._histories[tree], real.relative_to(tree).as_posix()) if tree else (None, "")

    def _until_committed(self, file: Path) -> str:
        """The stamp of a file that is not committed holds only until HEAD moves, when it may gain an author."""
        history, path = self._in_git(file)
        is_waiting = history and history.is_uncommitted(path)
        return f"@{self._origins.head(self._origins.work_tree(_real(file).parent))}" if is_waiting else ""

    def _remove_gone(self, folder: Path) -> None:
        """Removes only what this copy has seen or this person added, since a teammate's file may not be here yet."""
        if not (index := self._index()):
            return
        prefix, gone = self._origins.within(folder), []
        for origin, person in index.origins_under(prefix, self._batch.audience):
            if origin not in self._present:
                files = [origin, *(origin[: mark.start()] for mark in re.finditer("#", origin))]
                is_ours = person == self._person() or any(file in self._stamps for file in files)
                if is_ours and not self._present.intersection(files) and all(map(self._origins.is_gone, files)):
                    gone.append(origin)
        if gone and self._origins.on_default_branch(folder / "_"):
            self._batch.report.removed.extend(self._batch.intake().remove(gone))

    def _note_ignored(self, folder: Path) -> None:
        """Names what is ignored now and was stored before, since that no longer follows its file."""
        if self._ignored and (index := self._index()):
            stored = index.origins_under(self._origins.within(folder), self._batch.audience)
            for path in still_stored(self._ignored, (origin for origin, _ in stored)):
                self._batch.note_kept(_shown(path))


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path.parent)) / path.name


def _shown(path: Path) -> str:
    return printable(str(path).removeprefix(f"{Path.cwd()}{os.sep}"))
