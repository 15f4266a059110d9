"""The server's own tables, and the SQLite file that holds them in a folder. Unlike the index, they are no cache."""

import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, Protocol

from bywhom.base.errors import StoreError, StoreTooNew, writing

_VERSION = 1
SCHEMA = (
    "CREATE TABLE records (kind TEXT, key TEXT, value TEXT NOT NULL, PRIMARY KEY (kind, key))",
    """CREATE TABLE audit (
        time TEXT NOT NULL, person TEXT, agent TEXT, token TEXT, address TEXT NOT NULL, action TEXT NOT NULL,
        status INTEGER NOT NULL, subject TEXT NOT NULL, number INTEGER PRIMARY KEY)""",
    "CREATE INDEX audit_by_time ON audit (time)",
    """CREATE TABLE jobs (
        id TEXT PRIMARY KEY, kind TEXT NOT NULL, owner TEXT NOT NULL, state TEXT NOT NULL, attempts INTEGER NOT NULL,
        updated TEXT NOT NULL, due REAL NOT NULL, given TEXT, told TEXT NOT NULL, lane TEXT NOT NULL,
        turn INTEGER NOT NULL)""",
    "CREATE INDEX jobs_by_lane ON jobs (lane, turn)",
    "CREATE INDEX jobs_by_state ON jobs (kind, state, due)",
)


class Database(Protocol):
    def rows(self, sql: str, values: Sequence[Any] = ()) -> list[Any]: ...

    def transaction(self, flushed: bool = True) -> AbstractContextManager[object]:
        """What is not `flushed` survives a killed process, but maybe not a power cut."""

    def exclusive(self, name: str) -> AbstractContextManager[bool]:
        """Takes a lock that no other process may share, if it is free, and says whether it was."""

    def announce(self, id: str, kind: str, lane: str, seconds: float) -> None:
        """Tells the workers of a job that is due in so long. It is called within the job's transaction."""

    def has_workers(self) -> bool: ...

    def compact(self) -> None: ...

    def close(self) -> None: ...


class SqliteDatabase:
    def __init__(self, folder: Path) -> None:
        self.folder, self._lock = folder, threading.RLock()
        self._connection: sqlite3.Connection | None = None

    def rows(self, sql: str, values: Sequence[Any] = ()) -> list[Any]:
        with self._connected() as connection:
            return connection.execute(sql, values).fetchall()

    @contextmanager
    def transaction(self, flushed: bool = True) -> Iterator[None]:
        with self._connected() as connection:
            if connection.in_transaction:
                yield
                return
            connection.execute(f"PRAGMA synchronous = {'FULL' if flushed else 'NORMAL'}")
            connection.execute("BEGIN IMMEDIATE")
            with connection:
                yield

    @contextmanager
    def exclusive(self, name: str) -> Iterator[bool]:
        from filelock import FileLock, Timeout

        with ExitStack() as stack:
            lock = FileLock(self.folder / f"{name}.lock", timeout=0)
            with self._connected(), suppress(Timeout):
                stack.enter_context(lock)
            yield lock.is_locked

    def announce(self, id: str, kind: str, lane: str, seconds: float) -> None:
        """Its workers look for themselves."""

    def has_workers(self) -> bool:
        """A server is its own."""
        return True

    def compact(self) -> None:
        self.rows("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        with self._lock:
            if self._connection:
                self._connection.close()
                self._connection = None

    @contextmanager
    def _connected(self) -> Iterator[sqlite3.Connection]:
        with self._lock:
            try:
                self._connection = self._connection or self._opened()
                yield self._connection
            except sqlite3.Error as error:
                raise StoreError(f"cannot use {self.folder}: {error}; if it is damaged, restore a backup") from error

    def _opened(self) -> sqlite3.Connection:
        from filelock import FileLock

        with writing(self.folder):
            self.folder.mkdir(mode=0o700, exist_ok=True)
        with writing(self.folder), FileLock(self.folder / "opening.lock"):
            connection = sqlite3.connect(self.folder / "server.db", 60, isolation_level=None, check_same_thread=False)
            connection.executescript("PRAGMA journal_mode = WAL; PRAGMA secure_delete = ON")
            if not (version := connection.execute("PRAGMA user_version").fetchone()[0]):
                connection.executescript(";".join(["BEGIN", *SCHEMA, f"PRAGMA user_version = {_VERSION}", "COMMIT"]))
        if version > _VERSION:
            raise StoreTooNew(f"{self.folder} was written by a later bywhom; upgrade this one")
        return connection
