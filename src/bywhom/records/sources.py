"""Evidence: sources, their passages, and what a reader makes of a file."""

from collections.abc import Iterable
from dataclasses import dataclass, field

TEAM = "team"
PRIVATE = "private"
# The one audience of the store in the user's own folder.
PERSONAL = "personal"

SOURCE_KINDS = ("document", "conversation", "commit")

# The speakers in an agent's transcript. USER has only what a person typed.
USER, ASSISTANT, TOOL = "user", "assistant", "tool"
# Ends the locator of a passage that OCR read.
MACHINE_READ = "machine-read"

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
    """`document`, `conversation` or `commit`; or, stored only to be cited, `code` or `excerpt`."""
    author: str | None
    status: str | None
    """What a document says of itself, such as "Accepted" or "Superseded by ADR 15"."""
    audience: str
    added: str
    added_by: str | None
    current: bool
    """False once it has a later version, or its file has been moved or removed."""
    fields: dict[str, str] = field(default_factory=dict, hash=False)


@dataclass(frozen=True)
class Citation:
    source: Source | None
    """None where an answer quotes a claim itself."""
    locator: str
    quote: str
    start: int
    """The quote's span, in code points of the document's text or of the message."""
    end: int
    speaker: str | None
    date: str | None
    warning: str | None = None
    """Why the quote may not hold today, such as that its document is superseded."""
    claim: str | None = None
    """The id of the claim that it belongs to."""


@dataclass(frozen=True)
class Section:
    """A span of a document's text, in code points."""

    start: int
    end: int
    locator: str
    heading: str


@dataclass(frozen=True)
class Column:
    """What a sheet's column adds up to. Figures are exact decimals, and None unless all its values are numbers."""

    sheet: str
    name: str
    rows: int
    count: int
    locator: str
    """This, `start` and `end` are of the sheet's header."""
    start: int
    end: int
    sum: str | None = None
    minimum: str | None = None
    maximum: str | None = None
    unit: str | None = None


@dataclass(frozen=True)
class Document:
    """A file or a text as a reader understood it."""

    text: str
    sections: tuple[Section, ...]
    title: str | None = None
    date: str | None = None
    author: str | None = None
    status: str | None = None
    columns: tuple[Column, ...] = ()
    part: str = ""
    """Which of a file's several documents it is, such as a mailbox's message or an archive's member."""


@dataclass(frozen=True)
class Message:
    id: str
    speaker: str | None
    text: str
    date: str | None = None

    @property
    def spoken(self) -> str:
        return f"{self.speaker}: {self.text}" if self.speaker else self.text


@dataclass(frozen=True)
class Conversation:
    """A chat or a transcript as a reader understood it."""

    messages: Iterable[Message]
    """They can be gone through more than once."""
    title: str | None = None
    origin: str | None = None
    """Its host and id, if it has an identity apart from its file."""
    date: str | None = None
    private: bool = False
    with_agent: bool = False
    folder: str | None = None
    """Where the agent was working."""
    part: str = ""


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
    fields: tuple[tuple[str, str], ...] = ()
    as_of: str | None = None
    """The versions that held at the end of this date, in place of the current ones."""
    speaker: str | None = None
    """The name that `speakers` were found by, for claims' authors."""
