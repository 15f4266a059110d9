"""One store, open for many callers at once. Each sees it through their own audiences."""

import logging
import queue
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from functools import cached_property
from importlib.util import find_spec
from typing import TYPE_CHECKING

from bywhom.api.audit_trail import Trail
from bywhom.api.http_errors import failure_of
from bywhom.api.memory import Memory
from bywhom.api.memory.session import Session
from bywhom.base.errors import BywhomError, MissingExtra
from bywhom.base.records import TEAM, Progress, is_private
from bywhom.base.records.team import Caller
from bywhom.core.store.actors import current_actor
from bywhom.nlp.models import Models
from bywhom.server.sign_on.config import config_of
from bywhom.storage.backend import Storage

if TYPE_CHECKING:
    from bywhom.server.sign_on.gate import Gate

# Each session has its own connections and vectors. The models are shared.
_SESSIONS = 8
_warnings: ContextVar[list[str] | None] = ContextVar("warnings", default=None)


class SessionPool:
    def __init__(self, storage: Storage, embeds: bool = True) -> None:
        """If `embeds` is false, a worker embeds what is added."""
        self.storage, self.accounts, self.settings = storage, storage.accounts, storage.settings
        self._embeds, self._free = embeds, queue.LifoQueue[Session | None]()
        for _ in range(_SESSIONS):
            self._free.put(None)
        self._models = Models(self.settings)
        self.owner = Caller(current_actor(self.settings["actor"], None, "server").person, admin=True)
        logging.getLogger("bywhom").addFilter(_divert_warning)

    @property
    def models(self) -> Models:
        """Those that the settings now choose."""
        self._models = self._models.current()
        return self._models

    @cached_property
    def gate(self) -> "Gate | None":
        """Single sign-on, if it is set."""
        if not self.settings["oidc.issuer"]:
            return None
        if not find_spec("authlib"):
            raise MissingExtra('single sign-on needs an extra: pip install "bywhom[oidc]"')
        from bywhom.server.sign_on.gate import Gate

        return Gate(config_of(self.settings), self.accounts)

    def confirmed(self, caller: Caller) -> Caller:
        """The caller, if the identity provider still vouches for them or has nothing to do with them."""
        return self.gate.confirmed(caller) if self.gate else caller

    @contextmanager
    def lend(
        self, caller: Caller, door: str, progress: Progress | None = None, trail: Trail | None = None
    ) -> Iterator[Memory]:
        with self.session(caller, door, progress, trail) as session:
            yield Memory(session)

    @contextmanager
    def audited(
        self, caller: Caller, door: str, address: str, action: str, progress: Progress | None = None
    ) -> Iterator[Memory]:
        """Like `lend`, for work that needs a line of its own in the audit trail."""
        trail, status = Trail(address), 500
        try:
            with self.lend(caller, door, progress, trail) as memory:
                yield memory
            status = 200
        except BywhomError as error:
            status = failure_of(error, {})[0]
            raise
        finally:
            self.accounts.audit.note(caller, address, action, status, trail.subject)

    @contextmanager
    def session(
        self, caller: Caller, door: str, progress: Progress | None = None, trail: Trail | None = None
    ) -> Iterator[Session]:
        """Lends a session for a caller, and waits if none is free."""
        session = self._free.get()
        try:
            session = session or self._new_session()
            with collect_warnings() if _warnings.get() is None else nullcontext():
                yield session.for_caller(caller, door, progress, trail)
        finally:
            self._free.put(session)

    def close(self) -> None:
        """Closes the idle sessions and the storage. They open again if the pool is used."""
        for session in filter(None, list(self._free.queue)):
            Memory(session).close()
        self.storage.close()

    def _new_session(self) -> Session:
        session = Session(self.storage.reopen(), None, None, None, "server")
        session.project.semantic.is_deferred = session.project.claim_semantic.is_deferred = not self._embeds
        return session


@contextmanager
def collect_warnings() -> Iterator[list[str]]:
    """The library's warnings may quote stored text, so they are for the caller, and not for the server's log."""
    warnings: list[str] = []
    earlier = _warnings.set(warnings)
    try:
        yield warnings
    finally:
        _warnings.reset(earlier)


def _divert_warning(record: logging.LogRecord) -> bool:
    if (warnings := _warnings.get()) is not None:
        warnings.append(record.getMessage())
    return warnings is None


def make_first_admin(memory: Memory, person: str) -> None:
    """Makes the owner an admin of every audience, since the first token makes them a caller like any other."""
    memory.admin.add_person(person, admin=True)
    for name in (name for name in memory.audiences() if name != TEAM and not is_private(name)):
        memory.admin.grant(name, [person])
