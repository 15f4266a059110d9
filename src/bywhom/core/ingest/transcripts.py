"""Where each coding host keeps its transcripts, and which of them were held in a project."""

import hashlib
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from bywhom.base.errors import InvalidInput, NotFound
from bywhom.base.paths import work_tree
from bywhom.base.records import Conversation, Progress, Transcript
from bywhom.base.repository import git, printable
from bywhom.core.ingest.batch import Batch
from bywhom.core.ingest.intake import Provenance
from bywhom.readers import Notice, Readers
from bywhom.readers.transcripts.common import at, loads


@dataclass(frozen=True)
class _Host:
    name: str
    variable: str
    """Moves its folder."""
    folder: str
    patterns: tuple[str, ...]
    """Subagents' transcripts lie deeper, and are left out: no person speaks in them."""


_HOSTS = (
    _Host("claude-code", "CLAUDE_CONFIG_DIR", ".claude", ("projects/*/*.jsonl",)),
    _Host("codex", "CODEX_HOME", ".codex", ("sessions/**/rollout-*.jsonl*", "archived_sessions/**/rollout-*.jsonl*")),
    _Host("gemini-cli", "", ".gemini", ("tmp/*/chats/session-*.json*",)),
    _Host("cursor", "", ".cursor", ("projects/*/agent-transcripts/*/*.jsonl", "projects/*/agent-transcripts/*.jsonl")),
    _Host("opencode", "XDG_DATA_HOME", ".local/share", ("opencode/opencode.db",)),
    _Host("pi", "PI_CODING_AGENT_DIR", ".pi/agent", ("sessions/*/*.jsonl",)),
    _Host("omp", "", ".omp/agent", ("sessions/*/*.jsonl",)),
)


def backfill(
    project: Path | None, batch: Batch, readers: Readers, dry_run: bool, progress: Progress
) -> list[Transcript]:
    """With no project, those of every project."""
    trees = _trees(project) if project else None
    found: list[Transcript] = []
    files = [(host, root, path) for host in _HOSTS for root, path in _files(host)]
    for done, (host, root, path) in enumerate(files, start=1):
        name = printable(str(path))
        # These hosts file a transcript under its project's name. The rest say within it where it was held.
        filed = _is_filed_under(host, root, path, trees) if trees else True
        try:
            for talk in _conversations(path, readers) if filed is not False else ():
                if isinstance(talk, Notice):
                    batch.take([talk] if filed or (found and found[-1].path == name) else [], name, Provenance(name))
                elif not trees or _is_within(talk.folder, trees) or (filed and not talk.folder):
                    found.append(Transcript(host.name, name, talk.title, talk.date))
                    batch.take([] if dry_run else [talk], name, Provenance(name))
        except (InvalidInput, NotFound) as error:
            batch.fail(name, str(error))
        progress("Reading transcripts", done, len(files))
    return found


def capture(path: Path | None, host: str, conversation: str, batch: Batch, readers: Readers) -> list[str]:
    """Takes in one conversation, and gives its origin. Where a host names no file, that is looked for by the id."""
    files = [path] if path else []
    for one in (one for one in _HOSTS if not path and conversation and one.name.startswith(host)):
        files += [file for _, file in _files(one) if conversation[:8] in file.name or file.suffix == ".db"]
    origins = []
    for file in files:
        name = printable(str(file))
        for talk in _conversations(file, readers):
            origin = None if isinstance(talk, Notice) else talk.origin or name
            if path or (origin and origin.endswith(f":{conversation}")):
                batch.take([talk], name, Provenance(name))
                origins += [origin] if origin else []
    return origins


def _conversations(path: Path, readers: Readers) -> Iterator[Conversation | Notice]:
    items = readers.path(path)[0] if path.stat().st_size else []
    for item in items:
        unknown = Notice("no message from a person was recognised in it; its format may be new")
        yield item if isinstance(item, Conversation | Notice) else unknown


def _files(host: _Host) -> Iterator[tuple[Path, Path]]:
    root = Path(os.environ.get(host.variable) or Path.home() / host.folder)
    return ((root, path) for pattern in host.patterns for path in sorted(root.glob(pattern)) if path.is_file())


def _trees(project: Path) -> list[Path]:
    """The project's folder, and its repository's other work trees."""
    tree = work_tree(project) or project
    listed = git(tree, "worktree", "list", "--porcelain").splitlines()
    return [tree, *(Path(line.removeprefix("worktree ")) for line in listed if line.startswith("worktree "))]


def _is_within(folder: str | None, trees: Sequence[Path]) -> bool:
    return bool(folder) and any(Path(os.path.realpath(folder or "")).is_relative_to(tree) for tree in trees)


def _is_filed_under(host: _Host, root: Path, path: Path, trees: Sequence[Path]) -> bool | None:
    """None where its place does not tell."""
    filed = path.relative_to(root).parts[1]
    if host.name == "gemini-cli":
        named: dict[str, str] = {}
        with suppress(OSError):
            named = at(loads((root / "projects.json").read_bytes()), "projects") or {}
        ids = {id for folder, id in named.items() if _is_within(folder, trees)}
        return filed in ids | {hashlib.sha256(os.fsencode(tree)).hexdigest() for tree in trees}
    if host.name not in ("cursor", "claude-code"):
        return None
    slugs = [_slug(str(tree)) for tree in trees]
    # A longer name may be a subfolder's or another project's. Only Claude Code's records say which.
    longer = host.name == "claude-code" and any(_slug(filed).startswith(slug[:150]) for slug in slugs)
    return _slug(filed) in slugs or (None if longer else False)


def _slug(text: str) -> str:
    return re.sub("[^a-z0-9]+", "-", text.lower()).strip("-")
