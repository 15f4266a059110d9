"""The library's front door. Each call imports what it needs, so that a command pays only for its own work."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Self

from bywhom.language.strings import words
from bywhom.ledger import create_store, require_store
from bywhom.memory.agents import Connecting, Review
from bywhom.memory.entities import Entities
from bywhom.memory.reading import Reading, checked
from bywhom.memory.recording import Recording
from bywhom.memory.remotes import Remotes, Sharing
from bywhom.memory.session import Location, Session
from bywhom.memory.taking import Taking
from bywhom.memory.tasks import Tasks
from bywhom.memory.upkeep import Upkeep
from bywhom.memory.wiki import Tending, Wiki
from bywhom.models import Models
from bywhom.places import find_store
from bywhom.records import Progress, Verdict
from bywhom.settings import Settings

__all__ = ["Memory", "check", "open"]


class Memory(Taking, Recording, Reading, Sharing, Connecting, Tending, Upkeep):
    """One store, as one reader sees it. Get one from `bywhom.open`."""

    def __init__(
        self, path: Path, audiences: Sequence[str] | None, progress: Progress | None, agent: str | None, door: str
    ) -> None:
        super().__init__(session := Session(path, audiences, progress, agent, door))
        self.path, self.settings, self.models = path, session.settings, session.models
        self.entities, self.tasks, self.remotes = Entities(session), Tasks(session), Remotes(session)
        self.review, self.wiki = Review(session), Wiki(session)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        with self._session.lock:
            self._session.project.close()
            self._session.personal.close()


def open(
    path: Location | None = None,
    *,
    create: bool = False,
    audiences: Sequence[str] | None = None,
    agent: str | None = None,
    progress: Progress | None = None,
) -> Memory:
    """Opens the store at `path`, else at BYWHOM_STORE, else the nearest `.bywhom` folder.

    With `audiences`, only those are read or written. `agent` names the coding agent that is acting for the person,
    if one is. `progress` is called with a step's name, done and total.
    """
    root, agent = find_store(path), words(agent, "agent") if agent else None
    if create:
        create_store(root)
    require_store(root)
    return Memory(root, audiences, progress, agent, "library")


def check(statement: str, evidence: str | bytes | os.PathLike[str], *, quote: str | None = None) -> Verdict:
    """Whether the evidence supports the statement. With a quote, whether that part of it does, read in context."""
    settings = Settings()
    return checked(statement, evidence, quote, settings, Models(settings))
