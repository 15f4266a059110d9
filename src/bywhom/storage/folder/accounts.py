"""A server's own tables, in a SQLite file."""

import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from bywhom.base.errors import StoreError, StoreTooNew, writing
from bywhom.storage.accounts.database import SCHEMA
from bywhom.storage.folder.tables import SQLITE
from bywhom.storage.sql import fill

_VERSION = 1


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
        """Does nothing, since the workers poll the table."""

    def has_workers(self) -> bool:
        """A server with a SQLite file is its own worker."""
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
                self._connection = self._connection or self._open()
                yield self._connection
            except sqlite3.Error as error:
                raise StoreError(f"cannot use {self.folder}: {error}; if it is damaged, restore a backup") from error

    def _open(self) -> sqlite3.Connection:
        from filelock import FileLock

        with writing(self.folder):
            self.folder.mkdir(mode=0o700, exist_ok=True)
        with writing(self.folder), FileLock(self.folder / "opening.lock"):
            connection = sqlite3.connect(self.folder / "server.db", 60, isolation_level=None, check_same_thread=False)
            connection.executescript("PRAGMA journal_mode = WAL; PRAGMA secure_delete = ON")
            if not (version := connection.execute("PRAGMA user_version").fetchone()[0]):
                script = ";".join(["BEGIN", *SCHEMA, f"PRAGMA user_version = {_VERSION}", "COMMIT"])
                connection.executescript(fill(script, SQLITE))
        if version > _VERSION:
            raise StoreTooNew(f"{self.folder} was written by a later bywhom; upgrade this one")
        return connection
