"""Hides the grader's files from an agent, with bubblewrap."""

import subprocess
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from bywhom.base.errors import InvalidInput

# With its own processes, it cannot look through another's /proc entry.
_BASE = ["bwrap", "--dev-bind", "/", "/", "--unshare-pid", "--proc", "/proc", "--cap-drop", "ALL"]


def require_sandbox() -> None:
    with suppress(OSError):
        if not subprocess.run([*_BASE, "true"], capture_output=True, check=False).returncode:
            return
    raise InvalidInput(
        "sandbox: bubblewrap (bwrap) is not installed, or may not run here; install it, or turn this off"
    )


def sandboxed(command: Sequence[str], hidden: Sequence[Path], readable: Path, tree: Path) -> list[str]:
    paths = sorted({path.resolve() for path in hidden if path.exists()})
    outermost = (path for path in paths if not any(above in paths for above in path.parents))
    masks = [["--tmpfs", str(path)] if path.is_dir() else ["--ro-bind", "/dev/null", str(path)] for path in outermost]
    mounts = ["--ro-bind", str(readable), str(readable), "--bind", str(tree), str(tree), "--chdir", str(tree)]
    return [*_BASE, *(word for mask in masks for word in mask), *mounts, "--", *command]
