"""Takes in a repository's commit messages, each once, with the paths that they touched."""

from pathlib import Path

from bywhom.base.errors import InvalidInput
from bywhom.base.paths import work_tree
from bywhom.base.records import Progress
from bywhom.base.repository import git
from bywhom.core.ingest.batch import Batch
from bywhom.core.ingest.history import Commit, boundary, commits
from bywhom.core.ingest.intake import Provenance
from bywhom.core.ingest.origins import Origins
from bywhom.readers.layout import Layout
from bywhom.storage.index import Index

_AT_A_TIME = 500
# A commit that touches more than this is a sweep, and explains none of its files. Only its renames are kept.
_MOST_PATHS = 200
SHALLOW = "this clone is shallow, so older commits and their authors are missing; `git fetch --unshallow` gets them"


def add_commits(folder: Path, batch: Batch, index: Index | None, progress: Progress) -> None:
    """Adds the commits that lead to HEAD, the oldest first. A merge with only a subject is left out."""
    if not folder.exists() or not (tree := work_tree(folder.resolve())) or not git(tree, "rev-parse", "--git-dir"):
        raise InvalidInput(f"{folder} is not in a git repository that can be read")
    prefix, cut_off = f"{Origins().repository(tree)}@", boundary(tree)
    if cut_off:
        batch.warn(tree.name, SHALLOW)
    # A commit that was stored without its paths is read again, to gain them.
    stored = index.commits.with_paths(prefix, batch.audience) if index else set()
    listed = git(tree, "rev-list", "--reverse", "HEAD", "--", patient=True).split()
    new = [commit for commit in listed if prefix + commit not in stored]
    batch.count_unchanged(len(listed) - len(new))
    for start in range(0, len(new), _AT_A_TIME):
        read = commits(tree, "--no-walk=unsorted", *new[start : start + _AT_A_TIME], "--", messages=True)
        for done, commit in enumerate(read, start=start + 1):
            subject, _, body = commit.message.strip().partition("\n")
            if subject and (body or not commit.is_merge):
                layout = Layout()
                layout.add(commit.message, f"commit {commit.id[:10]}")
                paths = None if commit.id in cut_off else _paths(commit)
                provenance = Provenance(prefix + commit.id, kind="commit", paths=paths)
                batch.take([layout.document(subject, commit.date, commit.author)], commit.id, provenance)
            progress("Reading commits", done, len(new))


def _paths(commit: Commit) -> dict[str, str]:
    is_a_sweep = len(commit.touched) > _MOST_PATHS
    return {touch.path: touch.was or "" for touch in commit.touched if touch.was or not is_a_sweep}
