"""A server's own tables, in the workspace's schema."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import Any

from bywhom.storage.postgres.connection import Connection, LockTimeout
from bywhom.storage.postgres.vacuum import vacuum


class PostgresDatabase:
    def __init__(self, link: Connection) -> None:
        self._link = link

    def rows(self, sql: str, values: Sequence[Any] = ()) -> list[Any]:
        return self._link.rows(sql, values)

    def transaction(self, flushed: bool = True) -> AbstractContextManager[object]:
        """Those that are not flushed are single statements, and need no lock."""
        return self._link.transaction("office" if flushed else None, flushed)

    @contextmanager
    def alone(self, name: str) -> Iterator[bool]:
        with ExitStack() as stack:
            try:
                stack.enter_context(self._link.holding(f"work {name}", 0))
            except LockTimeout:
                yield False
            else:
                yield True

    def announce(self, id: str, kind: str, lane: str, seconds: float) -> None:
        from bywhom.storage.postgres import dispatch

        dispatch.send(self._link, id, kind, lane, seconds)

    def has_workers(self) -> bool:
        from bywhom.storage.postgres import dispatch

        return dispatch.has_workers(self._link)

    def compact(self) -> None:
        vacuum(self._link, "jobs")

    def close(self) -> None:
        self._link.close()
