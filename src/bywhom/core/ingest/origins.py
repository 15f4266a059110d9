"""Where a source came from, in words that are the same on a teammate's machine."""

import hashlib
import json
from pathlib import Path

from bywhom.base.paths import work_tree
from bywhom.base.repository import git, printable, repository_name
from bywhom.base.text.secrets import MASK


class Origins:
    """Names files, asking git once for each repository."""

    def __init__(self) -> None:
        self._trees: dict[Path, Path | None] = {}
        self._names: dict[Path, str] = {}
        self._on_default: dict[Path, bool] = {}

    def of(self, path: Path) -> str:
        """`github.com/acme/shop:docs/a.md` within a repository; outside any, the absolute path."""
        if (tree := self._tree(path)) is None:
            return printable(path.as_posix())
        return f"{self.repository(tree)}:{printable(path.relative_to(tree).as_posix())}"

    def within(self, folder: Path) -> str:
        """What the origin of every file in a folder starts with."""
        return self.of(folder / "_")[:-1]

    def repository(self, tree: Path) -> str:
        if tree not in self._names:
            self._names[tree] = repository_name(tree)
        return self._names[tree]

    def is_gone(self, origin: str) -> bool:
        """Whether it names a file of this machine, or of a repository met so far, that is now missing or empty."""
        inside = (tree / origin[len(name) + 1 :] for tree, name in self._names.items() if origin.startswith(f"{name}:"))
        path = next(inside, Path(origin))
        try:
            # A name that is not Unicode, or that held a secret, cannot be told from its origin.
            return path.is_absolute() and "\\x" not in origin and MASK not in origin and not path.stat().st_size
        except OSError as error:
            return isinstance(error, FileNotFoundError | NotADirectoryError)

    def on_default_branch(self, path: Path) -> bool:
        """Outside a repository, or in one with no plain default branch, any state counts as that."""
        if (tree := self._tree(path)) is not None and tree not in self._on_default:
            remote = git(tree, "symbolic-ref", "--short", "refs/remotes/origin/HEAD").partition("/")[2]
            local = git(tree, "for-each-ref", "--format=%(refname:short)", "refs/heads/main", "refs/heads/master")
            defaults, branch = (remote or local).split(), git(tree, "branch", "--show-current")
            # A build often checks out the default branch's commit without its name.
            tips = (
                [] if branch else git(tree, "branch", "--all", "--points-at=HEAD", "--format=%(refname:short)").split()
            )
            self._on_default[tree] = not defaults or any(
                one.removeprefix("origin/") in defaults for one in (branch, *tips)
            )
        return tree is None or self._on_default[tree]

    def _tree(self, path: Path) -> Path | None:
        if path.parent not in self._trees:
            self._trees[path.parent] = work_tree(path.parent)
        return self._trees[path.parent]


def from_content(scheme: str, *content: object) -> str:
    """An origin for what has none, so that the same thing added again is known. It is erased with the source."""
    return f"{scheme}:{hashlib.sha256(json.dumps(content).encode()).hexdigest()[:16]}"
