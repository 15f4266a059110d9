"""What a reader makes of a file, who adds it, and the passages that are searched."""

from collections.abc import Iterable
from dataclasses import dataclass

from bywhom.base.records.sources import Column, Source


@dataclass(frozen=True)
class Actor:
    """Who did something: a person, the agent acting for them if any, and the interface (`door`) it came through."""

    person: str
    agent: str | None
    door: str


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
    author: str | None = None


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
    language: str = "en"
    """An ISO 639 code. A passage that says too little to tell has that of its document."""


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
    name: str | None = None
    """Words that a source's title or origin must hold, in any letter case."""
    lab: bool = True
    """Whether the lab's attempts and dead ends are among them."""
