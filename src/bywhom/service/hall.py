"""One store, open for many callers at once. Each sees it through their own audiences."""

import logging
import queue
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from pathlib import Path

from bywhom.memory import Memory
from bywhom.memory.session import Session
from bywhom.records import Progress
from bywhom.records.team import Caller
from bywhom.settings import Settings
from bywhom.team import Office

# Each has its own connections and vectors. The models are shared.
_SEATS = 8
_warnings: ContextVar[list[str] | None] = ContextVar("warnings", default=None)


class Hall:
    def __init__(self, store: Path) -> None:
        self.path, self.office, self.settings = store, Office(store), Settings(store)
        self._free = queue.LifoQueue[Session]()
        for _ in range(_SEATS):
            self._free.put(session := Session(store, None, None, None, "server"))
        self.models, self.owner = session.models, Caller(session.actor.person, admin=True)
        logging.getLogger("bywhom").addFilter(_is_for_the_log)

    @contextmanager
    def visit(self, caller: Caller, door: str, progress: Progress | None = None) -> Iterator[Memory]:
        with self.session(caller, door, progress) as session:
            yield Memory(session)

    @contextmanager
    def session(self, caller: Caller, door: str, progress: Progress | None = None) -> Iterator[Session]:
        """It waits for a free seat."""
        seat = self._free.get()
        try:
            with heard() if _warnings.get() is None else nullcontext():
                yield seat.for_caller(caller, door, progress)
        finally:
            self._free.put(seat)

    def close(self) -> None:
        while not self._free.empty():
            Memory(self._free.get()).close()
        self.office.close()


@contextmanager
def heard() -> Iterator[list[str]]:
    """The library's warnings may quote stored text, so they are for the caller, and not for the server's log."""
    told: list[str] = []
    earlier = _warnings.set(told)
    try:
        yield told
    finally:
        _warnings.reset(earlier)


def _is_for_the_log(record: logging.LogRecord) -> bool:
    if (told := _warnings.get()) is not None:
        told.append(record.getMessage())
    return told is None
