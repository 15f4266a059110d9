"""What the library returns. With `--json`, a command prints one of these with the same field names."""

import re
from dataclasses import dataclass, field

from bywhom.base.records.claims import Claim, Conflict
from bywhom.base.records.contents import Message
from bywhom.base.records.sources import Citation, Source


@dataclass(frozen=True)
class Hit:
    kind: str
    """`passage` or `claim`."""
    text: str
    score: float
    """Orders the hits of one search. It cannot be compared between searches."""
    source: Source | None
    """For a claim, the first source that it cites, if any."""
    locator: str
    speaker: str | None
    date: str | None
    claim: Claim | None = None
    start: int = 0
    """Where a passage begins, in code points of the document's text or of the message."""


def claim_hit(claim: Claim, score: float) -> Hit:
    cited = next(iter(claim.citations), None)
    source, locator = (cited.source, cited.locator) if cited else (None, "")
    return Hit("claim", claim.statement, round(score, 4), source, locator, claim.author, claim.date, claim)


@dataclass(frozen=True)
class Answer:
    answered: bool
    text: str
    citations: list[Citation] = field(default_factory=list)
    reason: str | None = None
    nearest: list[Hit] = field(default_factory=list)
    """With no answer, the passages that came closest."""
    computed: bool = False
    """The text is a figure worked out from a sheet's rows, and not the source's own words."""
    claims: list[Claim] = field(default_factory=list)
    """The claims that the answer rests on."""
    written: bool = False
    """The text is a model's prose, of which each sentence passed the check."""
    dropped: int = 0
    """How many sentences that a model wrote did not pass."""
    highlight: tuple[int, int] | None = None
    """Where the exact answer stands within `text`, in code points, if the reader model is sure of it."""
    from_records: bool = False
    """The text is put together from the authors, dates, paths and statuses of the records that it cites."""


def quotes_to_show(answer: Answer) -> list[tuple[Citation, bool]]:
    """Each citation, with whether its quote adds to the text. A quoted answer's text starts with its first quote."""
    from bywhom.base.text.markup import plain

    if answer.from_records:
        return [
            (cited, cited.quote.strip() not in answer.text and len(cited.quote) < 400) for cited in answer.citations
        ]
    if answer.written or answer.computed or answer.claims:
        return [(cited, True) for cited in answer.citations]
    said, *quotes = (re.sub(r"[\W_]", "", plain(text)) for text in (answer.text, *(c.quote for c in answer.citations)))
    return [(cited, n > 0 and quotes[n] not in said) for n, cited in enumerate(answer.citations)]


@dataclass(frozen=True)
class Context:
    text: str
    hits: list[Hit]
    omitted: int
    """How many relevant items did not fit the budget."""
    conflicts: list[Conflict] = field(default_factory=list)


@dataclass(frozen=True)
class Verdict:
    label: str
    """`supported`, `unconfirmed` or `contradicted`."""
    score: float
    """The estimated support, from 0 to 1."""
    reasons: list[str]
    quotes: list[str]
    """The sentences of the evidence that were judged."""
    checker: str


@dataclass(frozen=True)
class Problem:
    path: str
    reason: str


@dataclass(frozen=True)
class AddReport:
    added: list[Source] = field(default_factory=list)
    updated: list[Source] = field(default_factory=list)
    unchanged: int = 0
    skipped: list[Problem] = field(default_factory=list)
    """Files in a folder that hold nothing to read, such as images."""
    failed: list[Problem] = field(default_factory=list)
    moved: list[Source] = field(default_factory=list)
    removed: list[Source] = field(default_factory=list)
    masked: int = 0
    """How many secrets were masked."""
    warnings: list[Problem] = field(default_factory=list)
    stale: list[Claim] = field(default_factory=list)
    """The claims that these changes left without support."""
    copies: list[Source] = field(default_factory=list)
    """What other audiences still hold of these sources: at the same origin, or with the same text."""
    restricted: list[Source] = field(default_factory=list)
    """With no audience named, those that are not for the default one: transcripts, and what was restricted before."""
    erasures: list[str] = field(default_factory=list)
    """The ids of the erasures that kept something out."""
    namesakes: list[Source] = field(default_factory=list)
    """For a file from the web app that was not added: the uploads of its name, of which it may be a new version."""

    @property
    def changed(self) -> list[Source]:
        return [*self.added, *self.updated, *self.moved, *self.removed]


@dataclass(frozen=True)
class Transcript:
    host: str
    path: str
    title: str | None
    date: str | None


@dataclass(frozen=True)
class BackfillReport:
    found: list[Transcript]
    dry_run: bool
    report: AddReport


@dataclass(frozen=True)
class SourceText:
    """A source with all that it says."""

    source: Source
    text: str
    messages: list[Message]
    versions: list[Source]
    copies: list[Source] = field(default_factory=list)
    """What the reader's other audiences hold of it: at the same origin, or with the same text."""
    pull_requests: list[Source] = field(default_factory=list)
    """For a commit, those that merged it."""


@dataclass(frozen=True)
class StoreStatus:
    store: str
    format: int
    sources: int
    claims: int
    passages: int
    operations: int
    audiences: list[str]
    digest: str
    waiting: int = 0
    """How many claims wait for review."""
    outdated: str | None = None
    """What has changed in the project since `init` last ran, if anything."""
    stopped: str | None = None
    """The connections whose last pull stopped, if any did. On a server, only admins are told."""
    unembedded: str | None = None
    """How many passages wait for their vectors, if any do."""


@dataclass(frozen=True)
class Issue:
    severity: str
    """`error` where something is damaged or missing, `note` otherwise."""
    where: str
    problem: str
    remedy: str


@dataclass(frozen=True)
class HostStatus:
    name: str
    scope: str | None
    """Where `setup` has set it up: `project`, `user`, or None for neither."""
    problem: str | None
    has_hooks: bool
    hooks_last_ran: str | None
    """The time in UTC at which one last ran in this project."""


@dataclass(frozen=True)
class DoctorReport:
    healthy: bool
    operations: int
    blobs: int
    issues: list[Issue]
    hosts: list[HostStatus] = field(default_factory=list)
    """The coding hosts on the caller's machine."""


@dataclass(frozen=True)
class ExportReport:
    path: str
    sources: int
    operations: int
    audiences: list[str]
    claims: int


@dataclass(frozen=True)
class Setting:
    key: str
    value: str
    layer: str
    """`default`, `user`, `project`, `store`, or an environment variable's name."""
    untrusted: str | None = None
    """A committed value that would count, once `trust` has approved it."""


@dataclass(frozen=True)
class ModelInfo:
    job: str
    name: str
    ready: bool
    disk_mb: int
    download_mb: int | None
    folder: str
    enabled: bool
    """False while the setting `models.enabled` is off."""
    server: str | None = None
    """For `embed`, any server that embeds passages for search. This model then embeds all else."""
