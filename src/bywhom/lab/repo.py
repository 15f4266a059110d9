"""A run's own git repository. It starts from a copy of the seed, so no history can give a private file away."""

import os
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from bywhom.base.errors import Hint, InvalidInput, StoreError
from bywhom.base.paths import STORE_NAME, work_tree
from bywhom.lab import mailbox

# An agent can write in its work tree, so git must run nothing that it finds there.
_SAFE_CONFIG = "core.hooksPath=/dev/null core.fsmonitor=false commit.gpgsign=false gc.auto=0 maintenance.auto=false"
_ISOLATED_CONFIG = (
    "core.autocrlf=false core.quotepath=false color.ui=never user.name=lab user.email=lab@example.invalid"
)
_EXCLUDED = f"/{mailbox.FOLDER}/\n{STORE_NAME}/\n__pycache__/\n"
_LIST_FILES = ("ls-files", "-z", "--cached", "--others", "--exclude-standard")


def run_git(folder: Path, *arguments: str, stdin: bytes = b"", isolated: bool = True, **variables: Any) -> str:
    env = {name: value for name, value in os.environ.items() if not isolated or not name.startswith("GIT_")} | variables
    config = f"{_SAFE_CONFIG} {_ISOLATED_CONFIG}" if isolated else _SAFE_CONFIG
    settings = [word for pair in config.split() for word in ("-c", pair)]
    try:
        done = subprocess.run(["git", *settings, *arguments], cwd=folder, env=env, input=stdin, capture_output=True)
    except OSError as error:
        raise StoreError(f"git cannot be run in {folder}: {error.strerror}") from error
    if done.returncode:
        raise StoreError(f"git {arguments[0]} failed: {' '.join(done.stderr.decode(errors='replace').split())[:300]}")
    return os.fsdecode(done.stdout).rstrip("\n")


def _with_nested(folder: Path, listed: str) -> Iterator[str]:
    """git lists a repository within another as one name, and not as its files."""
    for name in filter(None, listed.split("\0")):
        if not (inner := folder / name).is_symlink() and (inner / ".git").exists():
            yield from (f"{name.rstrip('/')}/{one}" for one in _with_nested(inner, run_git(inner, *_LIST_FILES)))
        else:
            yield name


class Repo:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def create(self, seed: Path, hidden: Sequence[Path]) -> str:
        """Commits the seed's files, tracked or not, except those that git ignores. Returns the commit."""
        run_git(self.folder.parent, "init", "-q", "--bare", "--template=", str(self.folder))
        (self.folder / "info").mkdir()
        (self.folder / "info" / "exclude").write_text(_EXCLUDED, encoding="ascii")
        location: dict[str, Any] = {"GIT_DIR": str(self.folder), "GIT_WORK_TREE": str(seed)}
        names = (work_tree(seed) and run_git(seed, *_LIST_FILES)) or run_git(seed, *_LIST_FILES, **location)
        kept = [
            name
            for name in _with_nested(seed, names)
            if ((seed / name).is_symlink() or (seed / name).is_file())
            and not any(map((seed / name).resolve().is_relative_to, hidden))
            and "__pycache__" not in name
        ]
        run_git(seed, "update-index", "--add", "-z", "--stdin", stdin=os.fsencode("\0".join([*kept, ""])), **location)
        return self.keep("seed", self._git("commit-tree", "-m", "The seed", self._git("write-tree")))

    def add_tree(self, tree: Path, commit: str) -> None:
        self._git("worktree", "add", "-q", "-b", tree.name, str(tree), commit)

    def commit(self, tree: Path, message: str) -> str:
        untracked = self._git_in(tree, "ls-files", "-z", "--others", "--exclude-standard").split("\0")
        if nested := [name for name in untracked if name.endswith("/")]:
            raise InvalidInput(
                f"{nested[0]} is a git repository, whose files would be left out; delete {nested[0]}.git, or ignore it"
            )
        self._git_in(tree, "add", "-A")
        # A message may be longer than a command line, or start with a dash.
        self._git_in(tree, "commit", "-q", "--allow-empty", "-F", "-", stdin=message.encode())
        return self._git_in(tree, "rev-parse", "HEAD")

    def keep(self, id: str, commit: str) -> str:
        self._git("update-ref", f"refs/attempts/{id}", commit)
        return commit

    def reset(self, tree: Path, commit: str) -> str | None:
        """Resets a work tree. Changes that were not evaluated are committed first, and that commit is returned."""
        saved = self.commit(tree, "Not evaluated") if self._git_in(tree, "status", "--porcelain") else None
        self._git_in(tree, "reset", "-q", "--hard", commit)
        return saved and self.keep(f"saved-{saved[:8]}", saved)

    def unlock(self) -> None:
        """Removes the git locks that a kill left. Call it only when none of the run's processes is alive."""
        for path in (path for name in ("worktrees", "refs") for path in (self.folder / name).rglob("*.lock")):
            path.unlink()

    def extract(self, commit: str, folder: Path) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            place: dict[str, Any] = {"GIT_DIR": str(self.folder), "GIT_WORK_TREE": str(folder)}
            run_git(folder, "read-tree", "-u", "--reset", commit, GIT_INDEX_FILE=f"{scratch}/index", **place)

    def diff(self, old: str, new: str) -> str:
        return self._git("diff", "--no-ext-diff", "--no-textconv", old, new).encode(errors="replace").decode()

    def export(self, seed_commit: str, commit: str, seed: Path, base: str, branch: str, message: str) -> str:
        """Makes one commit on a new branch of the seed's repository, without touching its work tree or index."""
        if not base or not (top := work_tree(seed)):
            raise InvalidInput(
                f"{seed} was in no git repository with a commit", Hint("lab checkout", "{} copies it", "ID --to DIR")
            )
        if branch.startswith("-") or run_git(top, "for-each-ref", f"refs/heads/{branch}"):
            raise InvalidInput(f"there is already a branch {branch}, or it cannot be named so; give another")
        run_git(top, "fetch", "-q", "--no-tags", "--no-write-fetch-head", str(self.folder), commit, isolated=False)
        prefix = f"{seed.relative_to(top).as_posix()}/".removeprefix("./")
        seed_files = self._git("ls-tree", "-rz", "--name-only", seed_commit).split("\0")
        removals = [f"0 {'0' * len(base)}\t{name}" for name in seed_files if name]
        entries = [*removals, *filter(None, self._git("ls-tree", "-rz", commit).split("\0"))]
        listed = os.fsencode("".join(entry.replace("\t", f"\t{prefix}", 1) + "\0" for entry in entries))
        with tempfile.TemporaryDirectory() as scratch:
            for arguments in (("read-tree", base), ("update-index", "-z", "--index-info"), ("write-tree",)):
                tree = run_git(top, *arguments, stdin=listed, isolated=False, GIT_INDEX_FILE=f"{scratch}/index")
        made = run_git(top, "commit-tree", "-p", base, tree, stdin=message.encode(), isolated=False)
        run_git(top, "branch", branch, made, isolated=False)
        return made

    def _git(self, *arguments: str) -> str:
        return run_git(self.folder, *arguments, GIT_DIR=str(self.folder))

    def _git_in(self, tree: Path, *arguments: str, stdin: bytes = b"") -> str:
        git_dir = self.folder / "worktrees" / tree.name
        return run_git(tree, *arguments, stdin=stdin, GIT_DIR=str(git_dir), GIT_WORK_TREE=str(tree))
