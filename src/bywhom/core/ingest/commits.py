"""Takes in a repository's commit messages, each once."""

from pathlib import Path

from bywhom.base.errors import InvalidInput
from bywhom.base.paths import work_tree
from bywhom.base.records import Progress
from bywhom.base.repository import git
from bywhom.core.ingest.batch import Batch
from bywhom.core.ingest.intake import Provenance
from bywhom.core.ingest.origins import Origins
from bywhom.readers.layout import Layout
from bywhom.storage.index import Index

_AT_A_TIME = 500
_LOG = ("log", "--no-walk=unsorted", "--no-show-signature", "--encoding=UTF-8", "-z", "--format=%H%n%P%n%aI%n%aN%n%B")


def add_commits(folder: Path, batch: Batch, index: Index | None, progress: Progress) -> None:
    """Adds the commits that lead to HEAD, the oldest first. A merge with only a subject is left out."""
    if not folder.exists() or not (tree := work_tree(folder.resolve())) or not git(tree, "rev-parse", "--git-dir"):
        raise InvalidInput(f"{folder} is not in a git repository that can be read")
    prefix = f"{Origins().repository(tree)}@"
    origins = index.origins_under(prefix, batch.audience) if index else []
    stored = {origin.removeprefix(prefix) for origin, _ in origins}
    listed = git(tree, "rev-list", "--reverse", "HEAD", "--", patient=True).split()
    new = [commit for commit in listed if commit not in stored]
    batch.count_unchanged(len(listed) - len(new))
    for start in range(0, len(new), _AT_A_TIME):
        log = git(tree, *_LOG, *new[start : start + _AT_A_TIME], "--", patient=True)
        for done, record in enumerate(filter(None, log.split("\x00")), start=start + 1):
            commit, parents, date, author, message = f"{record}\n\n".split("\n", 4)
            subject, _, body = message.strip().partition("\n")
            if subject and (body or " " not in parents):
                layout = Layout()
                layout.add(message, f"commit {commit[:10]}")
                batch.take([layout.document(subject, date, author)], commit, Provenance(prefix + commit, kind="commit"))
            progress("Reading commits", done, len(new))
