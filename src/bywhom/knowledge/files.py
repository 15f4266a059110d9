"""Takes in a file, or the documents in a folder."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from bywhom.errors import EmptyInput, InvalidInput, NotFound
from bywhom.knowledge.intake import Intake
from bywhom.knowledge.origins import Origins, printable
from bywhom.language.dates import find_dates
from bywhom.ledger import is_store
from bywhom.readers import is_document, read_bytes
from bywhom.records import AddReport, Document, Problem, Progress

_NOT_THE_TEAMS = {"node_modules", "__pycache__", "site-packages"}


def add_paths(paths: Sequence[Path], intake: Callable[[], Intake], limit_mb: int, progress: Progress) -> AddReport:
    """A single file that cannot be read is an error. Among others it is reported, and the rest land.

    `intake` is called only once there is something to record, so that a mistake creates no store.
    """
    for path in paths:
        place = Path(os.path.realpath(path))
        if _is_ours(place) or any(map(is_store, place.parents)):
            raise InvalidInput(
                f"{printable(str(path))} is part of a store or an export; open that with --store instead"
            )
    origins, report, unchanged, named = Origins(), AddReport(), 0, set(paths)
    files = [file for path in paths for file in (_walk(path, report) if _is_folder(path) else [path])]
    for done, file in enumerate(files, start=1):
        try:
            document, content = read_file(file, limit_mb)
        except (InvalidInput, NotFound) as error:
            if [file] == list(paths):
                raise type(error)(f"{printable(str(file))}: {error}") from error
            # A folder may well hold placeholders and programs. Nothing was lost by passing over those.
            harmless = file not in named and (not file.suffix or isinstance(error, EmptyInput))
            (report.skipped if harmless else report.failed).append(Problem(printable(str(file)), str(error)))
        else:
            source, outcome = intake().document(document, origins.of(file.parent.resolve() / file.name), content)
            if outcome == "unchanged":
                unchanged += 1
            else:
                (report.added if outcome == "added" else report.updated).append(source)
        progress("Reading", done, len(files))
    return replace(report, unchanged=unchanged)


def read_file(path: Path, limit_mb: int) -> tuple[Document, bytes]:
    try:
        if path.is_dir():
            raise InvalidInput("it is a folder; name one file in it")
        if path.exists() and not path.is_file():
            raise InvalidInput("it is not an ordinary file; to read from a pipe, give - as the path")
        require_size(path.stat().st_size, limit_mb)
        content = path.read_bytes()
    except FileNotFoundError as error:
        remote = re.match(r"https?:[/\\]", str(path))
        raise NotFound("URLs cannot be read; save the page as text" if remote else "no such file or folder") from error
    except OSError as error:
        raise InvalidInput(f"it cannot be read: {(error.strerror or 'unknown error').lower()}") from error
    document = read_bytes(content)
    named = next((m.iso() for m in find_dates(path.stem[:10]) if m.year and m.day and not m.ambiguous), None)
    return replace(document, title=document.title or printable(path.stem), date=document.date or named), content


def require_size(size: int, limit_mb: int) -> None:
    if size > limit_mb * 1_000_000:
        raise InvalidInput(f"it is over the limit of {limit_mb} MB; `bywhom config limits.file_mb N` raises that")


def _is_folder(path: Path) -> bool:
    """A path that cannot even be looked at is reported when it is read as a file."""
    with suppress(OSError):
        return path.is_dir()
    return False


def _is_ours(folder: Path) -> bool:
    """A store or an export holds old versions and narrower audiences, which must not come back as new team sources."""
    with suppress(OSError):
        return is_store(folder) or ((folder / "sources.jsonl").exists() and is_store(folder / "store"))
    return False


def _walk(folder: Path, report: AddReport) -> Iterator[Path]:
    def unreadable(error: OSError) -> None:
        report.failed.append(Problem(printable(error.filename), f"it cannot be read: {str(error.strerror).lower()}"))

    for parent, folders, names in os.walk(folder, onerror=unreadable):
        wanted = (name for name in folders if not name.startswith(".") and name not in _NOT_THE_TEAMS)
        folders[:] = sorted(name for name in wanted if not _is_ours(Path(parent, name)))
        for file in (Path(parent, name) for name in sorted(names) if not name.startswith(".")):
            if not is_document(file):
                report.skipped.append(Problem(printable(str(file)), "it is not Markdown or plain text"))
            elif file.is_symlink() and not file.resolve().is_relative_to(folder.resolve()):
                report.skipped.append(Problem(printable(str(file)), "it is a link to a file outside the folder"))
            else:
                yield file
