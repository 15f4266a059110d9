"""Claims, and what is made of them: entities, conflicts, histories and tasks."""

from dataclasses import dataclass, field

from bywhom.records.sources import Citation

FACT, DECISION, PREFERENCE, DEAD_END, FINDING = CLAIM_KINDS = ("fact", "decision", "preference", "dead-end", "finding")
SUPPORTED, STATED, UNCONFIRMED = "supported", "stated", "unconfirmed"
CURRENT, DISPUTED, STALE = IN_FORCE = ("current", "disputed", "stale")
SUPERSEDED, RETRACTED, EXPIRED = ENDED = ("superseded", "retracted", "expired")
OPEN, DOING, BLOCKED, DONE, DROPPED = TASK_STATES = ("open", "doing", "blocked", "done", "dropped")


@dataclass(frozen=True)
class Change:
    """What a claim does to the graph."""

    action: str
    """`set`, `unset`, `link` or `unlink`; or, to an entity's name, `alias`, `rename` or `merge`."""
    entity: str
    name: str | None
    """The property, or the link's relation."""
    value: str | None
    """The property's value, or the other entity."""
    claim: str
    replaced_by: str | None = None


@dataclass(frozen=True)
class DeadEnd:
    id: str
    option: str
    reason: str | None


@dataclass(frozen=True)
class Claim:
    id: str
    statement: str
    kind: str
    standing: str
    status: str
    author: str
    citations: list[Citation]
    agent: str | None
    """The coding agent that recorded it for its author."""
    authors: list[str]
    """All who have made this same statement."""
    date: str | None
    """When it took effect, which may be long before it was recorded. None if that is unknown."""
    recorded: str
    audience: str
    relied_on: bool
    """Whether answers and context may use it."""
    warning: str | None = None
    """What must be said wherever it is shown."""
    reason: str | None = None
    rejected: list[DeadEnd] = field(default_factory=list)
    about: list[str] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    paths: list[str] = field(default_factory=list)
    references: list[str] = field(default_factory=list)
    supersedes: list[str] = field(default_factory=list)
    superseded_by: list[str] = field(default_factory=list)
    conflicts: list[str] = field(default_factory=list)
    expires: str | None = None
    review: str | None = None


@dataclass(frozen=True)
class Conflict:
    id: str
    claims: list[Claim]
    reason: str


@dataclass(frozen=True)
class Alias:
    """A name that a source gives to an entity, and that nobody has accepted yet."""

    name: str
    citation: Citation


@dataclass(frozen=True)
class Entity:
    name: str
    kind: str | None
    aliases: list[str]
    description: str | None
    properties: list[Change]
    """Those in force. A disputed property is here once for each value."""
    links: list[Change]
    backlinks: list[Change]
    claims: int
    proposed: list[Alias] = field(default_factory=list)


@dataclass(frozen=True)
class Step:
    """One thing that happened to an entity."""

    action: str
    """`recorded`, `forgotten` or `deleted`."""
    date: str | None
    author: str
    claim: Claim | None
    reason: str | None = None


@dataclass(frozen=True)
class History:
    entity: Entity
    steps: list[Step]


@dataclass(frozen=True)
class Task:
    id: str
    title: str
    state: str
    version: int
    assignee: str | None
    due: str | None
    notes: str | None
    author: str
    updated: str
    updated_by: str
    audience: str
