"""Where a source came from, in words that are the same on a teammate's machine."""

import hashlib
import json
from functools import cache
from pathlib import Path

from bywhom.base.paths import work_tree
from bywhom.base.repository import git, printable, repository_name
from bywhom.base.text.secrets import MASK


class Origins:
    """Gives files their origins. It asks git only once for each folder or repository."""

    def __init__(self) -> None:
        self.work_tree = cache(work_tree)
        self.head = cache(lambda tree: git(tree, "rev-parse", "--short", "HEAD") if tree else "")
        self._on_default_branch = cache(_on_default_branch)
        self._names: dict[Path, str] = {}

    def of(self, path: Path) -> str:
        """`github.com/acme/shop:docs/a.md` within a repository; outside any, the absolute path."""
        if (tree := self.work_tree(path.parent)) is None:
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
        """Whether the origin is a file, on this machine or in a repository seen so far, that is missing or empty."""
        inside = (tree / origin[len(name) + 1 :] for tree, name in self._names.items() if origin.startswith(f"{name}:"))
        path = next(inside, Path(origin))
        try:
            # A name that is not Unicode, or that held a secret, cannot be told from its origin.
            return path.is_absolute() and "\\x" not in origin and MASK not in origin and not path.stat().st_size
        except OSError as error:
            return isinstance(error, FileNotFoundError | NotADirectoryError)

    def on_default_branch(self, path: Path) -> bool:
        """A path outside any repository counts as on the default branch."""
        tree = self.work_tree(path.parent)
        return tree is None or self._on_default_branch(tree)


def _on_default_branch(tree: Path) -> bool:
    """In a repository with no clear default branch, any branch counts."""
    remote = git(tree, "symbolic-ref", "--short", "refs/remotes/origin/HEAD").partition("/")[2]
    local = git(tree, "for-each-ref", "--format=%(refname:short)", "refs/heads/main", "refs/heads/master")
    defaults, branch = (remote or local).split(), git(tree, "branch", "--show-current")
    # A build often checks out the default branch's commit without its name.
    tips = [] if branch else git(tree, "branch", "--all", "--points-at=HEAD", "--format=%(refname:short)").split()
    return not defaults or any(name.removeprefix("origin/") in defaults for name in (branch, *tips))


def from_content(scheme: str, *content: object) -> str:
    """An origin made from content, so that it is recognised if added again. It is erased with the source."""
    return f"{scheme}:{hashlib.sha256(json.dumps(content).encode()).hexdigest()[:16]}"
