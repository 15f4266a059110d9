"""Runs git in a bare repository of our own, so that it never prompts, never hangs, and never sees the user's."""

import os
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from bywhom.base.errors import RemoteError
from bywhom.base.repository import git

# These point git at a repository, as they do within a hook.
_LOCATING = """GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_OBJECT_DIRECTORY GIT_ALTERNATE_OBJECT_DIRECTORIES GIT_COMMON_DIR
    GIT_NAMESPACE GIT_PREFIX GIT_QUARANTINE_PATH GIT_SHALLOW_FILE GIT_GRAFT_FILE GIT_DEFAULT_HASH""".split()
_NO_PROMPTS = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
}
_CONFIG = """[core]
logAllRefUpdates = false
hooksPath = no-hooks
[gc]
autoDetach = false
[maintenance]
autoDetach = false
[push]
gpgSign = false
followTags = false
pushOption =
"""


class GitFailed(Exception):
    """A git command failed. The message is git's output."""


class Mirror:
    """If the remote is one of a `repository`'s own, that repository's login settings are used."""

    def __init__(self, path: Path, repository: Path | None, timeout: int) -> None:
        self._path, self._timeout = path.absolute(), timeout
        self._environment = {name: value for name, value in os.environ.items() if name not in _LOCATING}
        self._environment |= _NO_PROMPTS | {"LC_ALL": "C", "GIT_DIR": str(self._path)}
        login_keys = r"^(credential|http|url)\.|^core\.sshcommand$"
        found = git(repository, "config", "--includes", "-z", "--get-regexp", login_keys) if repository else ""
        for entry in filter(None, found.split("\0")):
            n = int(self._environment.get("GIT_CONFIG_COUNT") or 0)
            key, has_value, value = entry.partition("\n")
            self._environment |= {f"GIT_CONFIG_KEY_{n}": key, f"GIT_CONFIG_VALUE_{n}": value if has_value else "true"}
            self._environment["GIT_CONFIG_COUNT"] = str(n + 1)

    @property
    def exists(self) -> bool:
        return (self._path / "ready").exists()

    def recreate(self) -> None:
        shutil.rmtree(self._path, ignore_errors=True)
        self.run("init", "--quiet", "--bare", "--template=")
        with (self._path / "config").open("a", encoding="utf-8") as config:
            config.write(_CONFIG)
        (self._path / "ready").touch()

    def run(self, *arguments: str) -> bytes:
        with self._running(arguments, subprocess.DEVNULL) as (process, _):
            return process.communicate()[0]

    def call(self, *arguments: str) -> bytes:
        """Runs a command that reaches the remote, and ends it if it reports no progress for too long."""
        with self._running(arguments, subprocess.DEVNULL) as (process, stderr):
            last_size = 0
            while True:
                try:
                    return process.communicate(timeout=self._timeout)[0]
                except subprocess.TimeoutExpired:
                    if (size := os.fstat(stderr.fileno()).st_size) == last_size:
                        raise GitFailed(f"it gave no answer for {self._timeout} seconds") from None
                    last_size = size

    def feed(self, chunks: Iterable[bytes], *arguments: str) -> None:
        with self._running(arguments, subprocess.PIPE) as (process, _):
            assert process.stdin
            with suppress(BrokenPipeError):
                for chunk in chunks:
                    process.stdin.write(chunk)
            process.communicate()

    def objects(self, names: Sequence[str]) -> Iterator[bytes | None]:
        """Each blob's content, or None if there is none of that name."""
        with self._running(("cat-file", "--batch"), subprocess.PIPE) as (process, _):
            assert process.stdin and process.stdout
            for name in names:
                process.stdin.write(f"{name}\n".encode())
                process.stdin.flush()
                if not (header := process.stdout.readline().split()):
                    break
                content = process.stdout.read(int(header[-1]) + 1)[:-1] if header[-1].isdigit() else None
                yield content if header[1] == b"blob" else None
            process.communicate()

    @contextmanager
    def _running(self, arguments: Sequence[str], stdin: int) -> Iterator[tuple[subprocess.Popen[bytes], IO[bytes]]]:
        with tempfile.TemporaryFile() as stderr:
            try:
                # In a session of its own, ssh has no terminal to ask on.
                process = subprocess.Popen(
                    ["git", *arguments],
                    stdin=stdin,
                    stdout=subprocess.PIPE,
                    stderr=stderr,
                    env=self._environment,
                    start_new_session=True,
                )
            except FileNotFoundError as error:
                raise RemoteError("a git remote needs the git program; install it") from error
            with suppress(BrokenPipeError), process:
                try:
                    yield process, stderr
                finally:
                    if process.poll() is None:
                        _end(process)
            if process.returncode:
                stderr.seek(0)
                raise GitFailed(stderr.read().decode(errors="replace"))


def _end(process: subprocess.Popen[bytes]) -> None:
    """Ends git, along with any ssh or helper that it started."""
    with suppress(ProcessLookupError):
        if os.name == "posix":
            os.killpg(process.pid, signal.SIGTERM)
        else:
            process.terminate()
