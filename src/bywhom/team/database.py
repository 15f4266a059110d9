"""The server's own SQLite file. Unlike the index, it is no cache: nothing can make it again."""

import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from bywhom.errors import StoreError, StoreTooNew, writing

_VERSION = 1
_SCHEMA = (
    "CREATE TABLE records (kind TEXT, key TEXT, value TEXT NOT NULL, PRIMARY KEY (kind, key))",
    """CREATE TABLE audit (
        time TEXT NOT NULL, person TEXT, agent TEXT, token TEXT, address TEXT NOT NULL, action TEXT NOT NULL,
        status INTEGER NOT NULL, subject TEXT NOT NULL)""",
    "CREATE INDEX audit_by_time ON audit (time)",
    """CREATE TABLE jobs (
        id TEXT PRIMARY KEY, kind TEXT NOT NULL, owner TEXT NOT NULL, state TEXT NOT NULL, attempts INTEGER NOT NULL,
        updated TEXT NOT NULL, due REAL NOT NULL, given TEXT, told TEXT NOT NULL)""",
    "CREATE INDEX jobs_by_state ON jobs (kind, state, due)",
    f"PRAGMA user_version = {_VERSION}",
)


class Database:
    def __init__(self, folder: Path) -> None:
        self.folder, self._lock = folder, threading.RLock()
        self._connection: sqlite3.Connection | None = None

    def rows(self, sql: str, values: Sequence[Any] = ()) -> list[Any]:
        with self._connected() as connection:
            return connection.execute(sql, values).fetchall()

    @contextmanager
    def transaction(self, flushed: bool = True) -> Iterator[None]:
        """What is not `flushed` survives a killed process, but maybe not a power cut."""
        with self._connected() as connection:
            if connection.in_transaction:
                yield
                return
            connection.execute(f"PRAGMA synchronous = {'FULL' if flushed else 'NORMAL'}")
            connection.execute("BEGIN IMMEDIATE")
            with connection:
                yield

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
                connection.executescript(";".join(["BEGIN", *_SCHEMA, "COMMIT"]))
        if version > _VERSION:
            raise StoreTooNew(f"{self.folder} was written by a later bywhom; upgrade this one")
        return connection
