"""What `init`, `digest` and `diff` return."""

from dataclasses import dataclass

from bywhom.base.records.claims import Claim, Conflict
from bywhom.base.records.reports import ImportReport
from bywhom.base.records.results import AddReport
from bywhom.base.records.sources import Source


@dataclass(frozen=True)
class InitReport:
    folder: str
    files: AddReport
    records: ImportReport
    """The decision records among the files, and the claims that were made of them."""
    commits: AddReport
    notes: list[str]
    """What could not be taken in, and why."""
    questions: list[str]
    """Questions that were tried just now, and answered."""
    is_first: bool


@dataclass(frozen=True)
class Digest:
    since: str
    until: str | None
    text: str
    decided: list[Claim]
    ended: list[Claim]
    """The claims that were superseded or forgotten."""
    disputed: list[Conflict]
    stale: list[Claim]
    documents: list[Source]
    commits: list[Source]


@dataclass(frozen=True)
class DiffNote:
    kind: str
    """`governs`: a claim governs a changed path. `evidence`: the change removes a claim's evidence. `outdates`: it
    outdates a statement in a document."""
    path: str
    line: int | None
    text: str
    """The claim's statement, or the document's sentence."""
    reason: str
    claim: Claim | None = None


@dataclass(frozen=True)
class DiffReport:
    compared: str
    paths: list[str]
    notes: list[DiffNote]
    text: str
    breaks: bool
    """Whether the change removes any evidence, or outdates any statement."""
