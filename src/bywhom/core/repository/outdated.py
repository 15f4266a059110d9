"""The sentences of a repository's documents that name what a change removes, or give a value that it changes."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import NamedTuple

from bywhom.base.records.repository import DiffNote
from bywhom.base.text.sentences import pieces
from bywhom.core.repository.change import Change, FileChange
from bywhom.core.search.record_names import is_a_record
from bywhom.core.search.source_kinds import PLAIN_PROSE, is_test
from bywhom.nlp.stems import stems

# A name that could be no English word: with an underscore, with a capital within it, or an option.
_NAME = re.compile(
    r"(?<![\w-])(?:--[a-z][\w-]{2,}|[A-Za-z][A-Za-z\d]*(?:_[A-Za-z\d]+)+|[A-Za-z]+[a-z][A-Z]\w+)(?![\w-])"
)
_SETTING = re.compile(
    r"""\s*(?:\w+ )*["']?([\w.-]+)["']?(?:: ?\w+)?\s*[=:]\s*["']?[<>=~^]*([\w./-]+)["']?[,;]?\s*(?:(?:#|//).*)?"""
)
# These tell of the past, and are right to name what has gone.
_HISTORICAL = re.compile(r"change_?log|changes|history|news|release[-_ ]?notes|upgrad|migrat", re.IGNORECASE)
_MOST_NAMES = 2000
# Chinese and Japanese stand right against a name.
_LETTER = r"[^\W\u3040-\u9fff]"


class _Sought(NamedTuple):
    word: str
    reason: str
    name: str = ""
    """For a value, the setting of which the sentence must speak."""
    new: str = ""
    """What a sentence that is up to date would have."""


def outdated_statements(change: Change, files: list[FileChange]) -> list[DiffNote]:
    code = [one for one in files if not _is_a_document(one.path) and not is_test(one.path)]
    kept = {name for one in code for line in one.added for name in _NAME.findall(line)}
    lost = {name: one for one in code for line in one.removed for name in _NAME.findall(line) if name not in kept}
    sought = [*_moved_files(files), *(value for one in code for value in _changed_values(one))]
    holders = change.holders([*list(lost)[:_MOST_NAMES], *{one.word for one in sought}])
    sought += [
        _Sought(name, f"{name} is gone from {one.path}")
        for name, one in lost.items()
        if all(map(_is_a_document, holders.get(name, ())))
    ]
    notes: list[DiffNote] = []
    for path in sorted({path for one in sought for path in holders.get(one.word, ()) if _speaks_of_today(path)}):
        notes += _sentences(path, change.text_after(path), [one for one in sought if path in holders.get(one.word, ())])
    return notes


def _moved_files(files: list[FileChange]) -> Iterator[_Sought]:
    present = {one.after for one in files}
    for one in (one for one in files if one.before not in present):
        if one.before:
            yield _Sought(
                one.before, f"{one.before} is {f'now {one.after}' if one.after else 'deleted'}", new=one.after or ""
            )


def _changed_values(file: FileChange) -> Iterator[_Sought]:
    before, after = (
        {match[1]: match[2] for match in map(_SETTING.fullmatch, lines) if match}
        for lines in (file.removed, file.added)
    )
    for name in before.keys() & after.keys():
        if before[name] != after[name]:
            yield _Sought(before[name], f"{name} is now {after[name]} in {file.path}", name, after[name])


def _sentences(path: str, text: str, sought: list[_Sought]) -> Iterator[DiffNote]:
    for piece in pieces(text):
        said = text[piece.start : piece.end]
        for one in sought:
            at = _find(one.word, said)
            if at is not None and _speaks_of(one.name, said) and not (one.new and _find(one.new, said) is not None):
                line = text.count("\n", 0, piece.start + at) + 1
                shown = text.split("\n")[line - 1] if piece.kind == "code" else said
                yield DiffNote("outdates", path, line, " ".join(shown.split()), one.reason)
                break


def _find(word: str, said: str) -> int | None:
    match = re.search(rf"(?<!{_LETTER}|-)(?<!{_LETTER}[./]){re.escape(word)}(?!{_LETTER}|-|\.{_LETTER})", said)
    return match.start() if match else None


def _speaks_of(name: str, said: str) -> bool:
    """By its name, or by at least half of the words in its name, the last among them."""
    words = stems(re.sub(r"(?<=[a-z])(?=[A-Z])|[_.-]", " ", name))
    shared = set(words).intersection(stems(said))
    return name in said or (bool(words) and words[-1] in shared and 2 * len(shared) >= len(words))


def _is_a_document(path: str) -> bool:
    return PurePosixPath(path).suffix.lower() in PLAIN_PROSE and "requirements" not in path


def _speaks_of_today(path: str) -> bool:
    return _is_a_document(path) and not (_HISTORICAL.search(path) or is_a_record(path) or is_test(path))
