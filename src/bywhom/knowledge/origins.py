"""Where a source came from, in words that are the same on a teammate's machine."""

import hashlib
import json
import os
import re
from pathlib import Path

from bywhom.knowledge.actors import git
from bywhom.places import main_tree, work_tree


class Origins:
    """Names files, asking git once for each repository."""

    def __init__(self) -> None:
        self._trees: dict[Path, Path | None] = {}
        self._names: dict[Path, str] = {}

    def of(self, path: Path) -> str:
        """`github.com/acme/shop:docs/a.md` within a repository; outside any, the absolute path."""
        if path.parent not in self._trees:
            self._trees[path.parent] = work_tree(path.parent)
        if (tree := self._trees[path.parent]) is None:
            return printable(path.as_posix())
        if tree not in self._names:
            self._names[tree] = _repository(git(tree, "config", "remote.origin.url")) or main_tree(tree).name
        return printable(f"{self._names[tree]}:{path.relative_to(tree).as_posix()}")


def from_content(scheme: str, *content: object) -> str:
    """An origin for what has none, so that the same thing added again is known. It is erased with the source."""
    return f"{scheme}:{hashlib.sha256(json.dumps(content).encode()).hexdigest()[:16]}"


def printable(path: str) -> str:
    """A file's name need not be valid Unicode."""
    return os.fsencode(path).decode(errors="backslashreplace")


def _repository(url: str) -> str:
    """Host and path, the same over SSH and HTTPS, and without any credentials. Nothing for a remote on a disk."""
    match = re.fullmatch(r"\w[\w+]*://(?:[^/]*@)?([^/:@]+)(?::\d+)?/(.+)|(?:[^/]*@)?([^/:@]{2,}):(?!//)/?(.+)", url)
    if not match:
        return ""
    host, path = filter(None, match.groups())
    return f"{host.lower()}/{path.partition('?')[0].rstrip('/').removesuffix('.git')}"
