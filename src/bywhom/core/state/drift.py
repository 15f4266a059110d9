"""Finds what has become of cited code in the working tree. Nothing is recorded."""

import re
from bisect import bisect_left
from itertools import accumulate
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from bywhom.base.repository import git
from bywhom.nlp.stems import stems

_LARGEST_FILE = 5_000_000
# The share of the cited lines' characters that a changed region must still have, to be taken for the same code.
_ALIKE = 0.6
_MOST_FILES = 20
_ASSIGNMENT = re.compile(r"[\w\s.]*\w[\"']?\s*[=:]|\s*[\"'][\w.-]+[\"']\s*[=:]")


class Region(NamedTuple):
    path: str
    first: int
    last: int
    text: str
    intact: bool
    """The code has only moved or been reformatted, or has changed only in lines that the statement is not about."""


def lines_of(tree: Path, path: str) -> list[str]:
    """A file's lines, masked as cited code is when stored. A path that leads out of the tree has none."""
    try:
        file = (tree / path).resolve()
        if not file.is_relative_to(tree.resolve()) or not file.is_file() or file.stat().st_size > _LARGEST_FILE:
            return []
        content = file.read_bytes()
    except (OSError, ValueError):
        return []
    try:
        return masked_lines(content.decode("utf-8-sig"))
    except UnicodeDecodeError:
        # The hook comes this way, and has no time to load the readers for every file.
        from bywhom.readers.decoding import as_text

        return masked_lines(as_text(content))


def masked_lines(text: str) -> list[str]:
    from bywhom.base.text.secrets import find_secrets, mask

    text = re.sub(r"\r\n?", "\n", text)
    # A line at a time, so that a key of many lines does not change the numbers of those after it.
    spans = [(a + m.start(), a + m.end()) for a, b in find_secrets(text) for m in re.finditer(".+", text[a:b])]
    return mask(text, spans).removesuffix("\n").split("\n")


def follow(tree: Path, path: str, cited: str, statement: str) -> Region | None:
    """Where the cited lines are now: in their own file, or in another that they were moved to."""
    if found := find_in(path, lines_of(tree, path), cited, statement):
        return found
    old = cited.split("\n")
    longest = max((line.strip() for line in old), key=len)
    holders = git(tree, "grep", "-lzF", "--untracked", "-e", longest).split("\0")
    others = [name for name in holders if name and PurePosixPath(name).suffix == PurePosixPath(path).suffix]
    return next(filter(None, (_find_unchanged(name, lines_of(tree, name), old) for name in others[:_MOST_FILES])), None)


def find_in(path: str, lines: list[str], cited: str, statement: str) -> Region | None:
    old = cited.split("\n")
    return _find_unchanged(path, lines, old) or _find_changed(path, lines, old, statement)


def _normalised(line: str) -> str:
    return "".join(line.split()).replace("'", '"')


def _find_unchanged(path: str, lines: list[str], old: list[str]) -> Region | None:
    """White space and the style of quotes do not count, but a match must be of whole lines."""
    normalised, wanted = list(map(_normalised, lines)), "".join(map(_normalised, old))
    ends, whole = list(accumulate(map(len, normalised))), "".join(normalised)
    bounds, at = {0, *ends}, -1
    while wanted and (at := whole.find(wanted, at + 1)) >= 0:
        if at in bounds and at + len(wanted) in bounds:
            first, last = bisect_left(ends, at + 1), bisect_left(ends, at + len(wanted))
            return Region(path, first + 1, last + 1, "\n".join(lines[first : last + 1]), True)
    return None


def _find_changed(path: str, lines: list[str], old: list[str], statement: str) -> Region | None:
    from difflib import SequenceMatcher

    wanted, normalised = [line for line in map(_normalised, old) if line], list(map(_normalised, lines))
    words = set(re.findall(r"\w+", "\n".join(old)))
    shared = [0, *accumulate(len(words.intersection(re.findall(r"\w+", line))) for line in lines)]
    # The likeliest places by their words, each at a few lengths, since lines may have been added or removed.
    starts = sorted(range(len(lines)), key=lambda n: shared[n] - shared[min(len(lines), n + len(old))])[:8]
    spans = {(max(0, n - a), n + len(old) + b) for n in starts for a in (0, 2) for b in (-1, 0, 1, 3)}

    def likeness(span: tuple[int, int]) -> float:
        new = [line for line in normalised[slice(*span)] if line]
        if len(wanted) > 5:
            return SequenceMatcher(None, wanted, new, autojunk=False).ratio()
        return SequenceMatcher(None, "".join(wanted)[:500], "".join(new)[:500], autojunk=False).ratio()

    best = max(sorted(spans), key=likeness, default=None)
    if best is None or not wanted or likeness(best) < _ALIKE:
        return None
    filled = [n for n in range(best[0], min(best[1], len(lines))) if normalised[n]]
    first, new = filled[0], lines[filled[0] : filled[-1] + 1]
    said = set(stems(statement)).intersection(stems("\n".join(old)))
    # One assignment that has all the statement's words is what it is about. A comment that has them may be out of date.
    least = len(said) if any(said.issubset(stems(line)) and _ASSIGNMENT.match(line) for line in old) else 1
    before, after = (_relevant_lines(part, said, max(least, 1)) for part in (old, new))
    intact = bool(before) and before == after and keeps_numbers(statement, "\n".join(old), "\n".join(new))
    return Region(path, first + 1, first + len(new), "\n".join(new), intact)


def keeps_numbers(statement: str, old: str, new: str) -> bool:
    """Whether each number in the statement is in the code as often as before, and not just left in a comment."""
    said, before, after = (re.findall(r"\d+(?:\.\d+)?", text) for text in (statement, old, new))
    return all(after.count(number) >= before.count(number) for number in said)


def _relevant_lines(lines: list[str], wanted: set[str], least: int) -> list[str]:
    """The lines that have at least `least` of the wanted words, and the code indented under them."""
    found, depth = [], None
    for line in filter(str.strip, lines):
        indent = len(line) - len(line.lstrip())
        under = depth is not None and indent > depth
        named = len(wanted.intersection(stems(line))) >= least
        if not under:
            depth = indent if named else None
        if named or (under and not line.lstrip().startswith(("#", "//"))):
            found.append(_normalised(line))
    return found
