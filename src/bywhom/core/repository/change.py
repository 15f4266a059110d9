"""A change as git sees it: the lines that it takes from and gives to each file."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from bywhom.base.errors import InvalidInput
from bywhom.base.repository import git
from bywhom.base.text.secrets import mask
from bywhom.core.state.drift import lines_of

_DIFF = ("-c", "core.quotePath=false", "diff", "--no-ext-diff", "--no-textconv", "--no-color", "--find-renames")
_STAGED = ""


@dataclass
class FileChange:
    before: str | None
    after: str | None
    """None for a file that is deleted, as `before` is for one that is new."""
    removed: list[str] = field(default_factory=list)
    added: list[str] = field(default_factory=list)
    first_line: int = 1

    @property
    def path(self) -> str:
        return self.after or self.before or ""


@dataclass(frozen=True)
class Change:
    tree: Path
    base: str
    end: str | None
    """A commit; or empty, for what is staged; or None, for the working tree."""
    described: str

    def files(self) -> list[FileChange]:
        ends = ["--cached", self.base] if self.end == _STAGED else [self.base, *filter(None, [self.end])]
        fields = iter(git(self.tree, *_DIFF, "--name-status", "-z", *ends, "--", patient=True).split("\0"))
        found = []
        for status in filter(None, fields):
            first = next(fields)
            second = next(fields) if status[0] in "RC" else first
            found.append(FileChange(None if status[0] in "AC" else first, None if status[0] == "D" else second))
        # A file whose type changes has two patches under one header.
        printed = re.split(r"^(diff --git .*)", git(self.tree, *_DIFF, "-U0", *ends, "--", patient=True), flags=re.M)
        for one, patch in zip(found, dict(zip(printed[1::2], printed[2::2], strict=True)).values(), strict=False):
            lines = mask(patch.partition("\n@@")[2]).split("\n")
            one.removed, one.added = ([line[1:].rstrip("\r") for line in lines if line[:1] == sign] for sign in "-+")
            one.first_line = max(1, int(match[1])) if (match := re.search(r"\+(\d+)", lines[0])) else 1
        new = git(self.tree, "ls-files", "-z", "--others", "--exclude-standard") if self.end is None else ""
        return found + [FileChange(None, path) for path in new.split("\0") if path]

    def text_before(self, path: str) -> str:
        return mask(git(self.tree, "show", "--no-textconv", f"{self.base}:{path}"))

    def text_after(self, path: str) -> str:
        if self.end is None:
            return "\n".join(lines_of(self.tree, path))
        return mask(git(self.tree, "show", "--no-textconv", f"{self.end}:{path}", strip=False))

    def holders(self, words: list[str]) -> dict[str, set[str]]:
        """For each of these words that is in some file after the change, the files."""
        found: dict[str, set[str]] = {}
        where = ["--untracked"] if self.end is None else [self.end or "--cached"]
        for start in range(0, len(words), 200):
            patterns = (part for word in words[start : start + 200] for part in ("-e", word))
            for line in git(self.tree, "grep", "-IFwoz", *patterns, *where, "--", patient=True).split("\n"):
                path, _, word = line.rpartition("\0")
                found.setdefault(word, set()).add(path.partition("\0")[0].removeprefix(f"{self.end}:"))
        return found


def change_of(tree: Path | None, given: str | None, staged: bool) -> Change:
    """With no range: all since the branch left the default one, up to the working tree or to what is staged."""
    if not tree or not git(tree, "rev-parse", "--verify", "--quiet", "HEAD"):
        raise InvalidInput("there is no change to check, since this is not a git repository with a commit")
    if staged and given:
        raise InvalidInput("give a range, or ask for what is staged, and not both")
    if staged:
        return Change(tree, _commit(tree, "HEAD"), _STAGED, "what is staged")
    if not given:
        default = next(filter(None, (_known(tree, name) for name in _default_branches(tree))), "HEAD")
        start = git(tree, "merge-base", default, "HEAD") or _commit(tree, "HEAD")
        return Change(tree, start, None, f"the working tree, against {start[:10]}")
    first, dots, second = [*re.split(r"(\.{2,3})", given, maxsplit=1), "", ""][:3]
    base, end = _commit(tree, first or "HEAD"), _commit(tree, second or "HEAD") if dots else None
    if dots == "..." and not (base := git(tree, "merge-base", base, end or "")):
        raise InvalidInput(f"the ends of {given} share no commit; if the clone is shallow, run `git fetch --unshallow`")
    return Change(tree, base, end, given if dots else f"the working tree, against {given}")


def _default_branches(tree: Path) -> list[str]:
    return [git(tree, "symbolic-ref", "--short", "refs/remotes/origin/HEAD"), "main", "master", "origin/main"]


def _known(tree: Path, name: str) -> str:
    is_a_name = name.isprintable() and not name.startswith("-")
    return git(tree, "rev-parse", "--verify", "--quiet", f"{name}^{{commit}}") if name and is_a_name else ""


def _commit(tree: Path, name: str) -> str:
    if not (commit := _known(tree, name)):
        raise InvalidInput(f"git knows no commit {name!r} here; if the clone is shallow, run `git fetch --unshallow`")
    return commit
