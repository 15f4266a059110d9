"""The code paths that a claim governs: files, folders and patterns, from the repository's root."""

import os
import re
from pathlib import Path, PurePosixPath

from bywhom.base.errors import InvalidInput
from bywhom.storage.index.entries import stem_of


def project_path(tree: Path | None, given: str) -> str:
    """The path as it is stored. It is taken from the current folder if it exists there, or else from the root."""
    text = os.path.expanduser(given.strip().replace("\\", "/"))  # noqa: PTH111
    if not text:
        raise InvalidInput("a path is empty; give . for the whole repository")
    absolute, stem = Path(text).is_absolute(), stem_of(text)
    here = bool(stem) and (os.path.lexists(stem) or text.startswith(("./", "../")))
    if tree and (absolute or here):
        for base, place in ((tree, os.path.abspath(text)), (tree.resolve(), os.path.realpath(text))):  # noqa: PTH100
            if Path(place).is_relative_to(base):
                text = Path(place).relative_to(base).as_posix()
                break
    path = PurePosixPath(os.path.normpath(text).replace("\\", "/"))
    if path.is_absolute() or ".." in path.parts:
        raise InvalidInput(f"{given} is outside {tree or 'the repository'}; give a path within it")
    return path.as_posix()


def stems_above(path: str) -> list[str]:
    return ["", path, *(parent.as_posix() for parent in PurePosixPath(path).parents)]


def governs(pattern: str, path: str) -> bool:
    """Whether the pattern covers the path, or lies within it. With no slash, a wildcard matches at any depth."""
    stem = stem_of(pattern)
    if "." in (pattern, path) or f"{stem}/".startswith(f"{path}/") or f"{path}/".startswith(f"{pattern}/"):
        return True
    wildcards = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
    # Runs of stars are made one, so that no pattern can take long to match.
    parts = re.split(r"(\*\*/|\*\*|\*|\?)", re.sub(r"(?:\*\*/)+", "**/", re.sub(r"\*{3,}", "**", pattern)))
    anywhere = "(?:.*/)?" if stem != pattern and "/" not in pattern else ""
    return bool(re.match(anywhere + "".join(wildcards.get(part, re.escape(part)) for part in parts) + "(?:/|$)", path))
