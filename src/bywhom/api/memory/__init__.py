"""`Memory` holds every operation. Each imports its heavy modules itself, so that commands start fast."""

import os
from pathlib import Path
from typing import Self

from bywhom.api.memory.admin import Admin
from bywhom.api.memory.agents import AgentOperations, Review
from bywhom.api.memory.areas import Areas
from bywhom.api.memory.connections import ConnectionList, PullOperations
from bywhom.api.memory.entities import Entities
from bywhom.api.memory.hooks import Hooks
from bywhom.api.memory.ingest import IngestOperations
from bywhom.api.memory.llm import Llm
from bywhom.api.memory.maintenance import MaintenanceOperations
from bywhom.api.memory.reading import check_statement
from bywhom.api.memory.recording import ClaimOperations
from bywhom.api.memory.remotes import Remotes, SyncOperations
from bywhom.api.memory.repository import RepositoryOperations
from bywhom.api.memory.session import Session
from bywhom.api.memory.settings import Configuration, LocalModels
from bywhom.api.memory.tasks import Tasks
from bywhom.api.memory.wiki import GardenOperations, Wiki
from bywhom.api.operations import Access, Invoker, operation
from bywhom.base.records import Verdict
from bywhom.base.records.team import Caller
from bywhom.base.settings import Settings
from bywhom.nlp.models import Models


class Memory(
    IngestOperations,
    PullOperations,
    ClaimOperations,
    RepositoryOperations,
    SyncOperations,
    AgentOperations,
    GardenOperations,
    MaintenanceOperations,
):
    """One store, as one reader sees it. Get one from `bywhom.open`."""

    def __init__(self, session: Session) -> None:
        self._assemble(session, session.project.path, session.settings)

    def _assemble(self, invoker: Invoker, path: Path, settings: Settings) -> None:
        self._invoker, self.path, self.models = invoker, path, LocalModels(settings)
        self.settings, self.llm, self.admin = Configuration(invoker), Llm(invoker), Admin(invoker)
        self.entities, self.tasks, self.remotes = Entities(invoker), Tasks(invoker), Remotes(invoker)
        self.review, self.wiki, self.areas = Review(invoker), Wiki(invoker), Areas(invoker)
        self.hooks, self.connections = Hooks(invoker), ConnectionList(invoker)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @operation(Access.READ)
    def me(self) -> Caller:
        """Who is calling, and what they may read."""
        session = self._session
        audiences = None if session.audiences is None else [*session.audiences]
        return session.project.caller or Caller(session.actor.person, session.actor.agent, audiences is None, audiences)

    def close(self) -> None:
        with self._session.lock:
            self._session.project.close()
            self._session.personal.close()


def check(statement: str, evidence: str | bytes | os.PathLike[str], *, quote: str | None = None) -> Verdict:
    """Whether the evidence supports the statement. With a quote, whether that part of it does, read in context."""
    settings = Settings()
    return check_statement(statement, evidence, quote, settings, Models(settings))
