"""Evidence: sources, their passages, and what a reader makes of a file."""

from dataclasses import dataclass

TEAM = "team"
PRIVATE = "private"

# In characters. With its heading, such a passage is about as much as the embedding model reads.
PASSAGE_SIZE = 1000


@dataclass(frozen=True)
class Actor:
    """Who did something: a person, the agent acting for them if any, and the door it came through."""

    person: str
    agent: str | None
    door: str


@dataclass(frozen=True)
class Source:
    id: str
    title: str
    origin: str
    date: str | None
    """The source's own date, as precise as it is known: 2026, 2026-03, 2026-03-02, or with a time."""
    kind: str
    """`document` or `conversation`."""
    author: str | None
    status: str | None
    """What a document says of itself, such as "Accepted" or "Superseded by ADR 15"."""
    audience: str
    added: str
    added_by: str | None
    current: bool
    """False once the same origin has a later version."""


@dataclass(frozen=True)
class Section:
    """A span of a document's text, in code points."""

    start: int
    end: int
    locator: str
    heading: str


@dataclass(frozen=True)
class Document:
    """A file or a text as a reader understood it."""

    text: str
    sections: tuple[Section, ...]
    title: str | None = None
    date: str | None = None
    author: str | None = None
    status: str | None = None


@dataclass(frozen=True)
class Message:
    id: str
    speaker: str | None
    text: str
    date: str | None = None


@dataclass(frozen=True)
class Passage:
    """What search ranks: a section of a document, or a message or part of a long one."""

    number: int
    """Its row in this index. A rebuild may change it."""
    source: Source
    position: int
    text: str
    start: int
    locator: str
    heading: str
    speaker: str | None
    date: str | None


@dataclass(frozen=True)
class Filter:
    """Which passages a query may see."""

    audiences: tuple[str, ...] | None = None
    """The reader's audiences. None stands for all that the store holds, as for its owner."""
    since: str | None = None
    until: str | None = None
    origin: str | None = None
    speakers: tuple[str, ...] | None = None
    kind: str | None = None
