"""One connection, bound to one workspace for life. It reconnects by itself, but never while it holds a lock."""

import hashlib
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import psycopg
from psycopg import errors
from psycopg.pq import TransactionStatus
from psycopg.types.numeric import Int8Dumper

from bywhom.base.errors import BywhomError, InvalidInput, StoreError
from bywhom.storage.postgres import dialect
from bywhom.storage.postgres.address import Address

QUEUE_SCHEMA = "bywhom_queue"
# After a failure to connect, the callers that were waiting fail at once, and do not each try in turn.
_RECONNECT_SECONDS = 0.5
_SESSION_SETTINGS = {
    "jit": "off",
    "random_page_cost": "1.1",
    "default_transaction_isolation": "read committed",
    # So that a machine which vanishes does not keep its locks.
    "tcp_keepalives_idle": "10",
    "tcp_keepalives_interval": "5",
    "tcp_keepalives_count": "3",
    # A filter may turn away most of the nearest vectors, so the scan goes on until enough have passed.
    "hnsw.iterative_scan": "relaxed_order",
    "hnsw.ef_search": "200",
}
# What a superuser made as itself, such as a new index, would be closed to the role that the servers use.
_SET_ROLE_TO_OWNER = """SELECT set_config('role', pg_get_userbyid(owner), false) FROM (SELECT coalesce(
    (SELECT nspowner FROM pg_namespace WHERE nspname = 'bywhom'),
    (SELECT datdba FROM pg_database WHERE datname = current_database())) AS owner) found
    WHERE pg_has_role(owner, 'MEMBER')"""


class LockTimeout(StoreError):
    """A lock was not freed in time."""


class MissingTable(StoreError):
    """A table or a schema is not there."""


class Connection:
    """Threads may share it, and then take turns by statement or by transaction."""

    def __init__(self, address: Address) -> None:
        self.address, self._mutex = address, threading.RLock()
        self._connection: psycopg.Connection[Any] | None = None
        self._lock_depths: dict[str, int] = {}
        self._deferred: list[Callable[[], None]] = []
        self._in_transaction = False
        self._last_failure: tuple[float, str] = (0.0, "")

    def rows(self, sql: str, values: Sequence[Any] = ()) -> list[Any]:
        with self._mutex:
            cursor = self._execute(sql, values)
            return cursor.fetchall() if cursor.rownumber is not None else []

    def value(self, sql: str, values: Sequence[Any] = ()) -> Any:
        return next((row[0] for row in self.rows(sql, values)), None)

    def run(self, sql: str, values: Sequence[Any] = ()) -> int:
        with self._mutex:
            return self._execute(sql, values).rowcount

    @contextmanager
    def transaction(self, lock: str | None = None, flushed: bool = True, kept: bool = True) -> Iterator[None]:
        """A nested transaction is part of the outer one. A `lock` is held until the outermost ends."""
        with self._mutex:
            locking = f"SELECT pg_advisory_xact_lock({self.key(lock)})" if lock else ""
            if self._in_transaction:
                assert kept
                if locking:
                    self.run(locking)
                yield
                return
            try:
                self.run(f"BEGIN; {'' if flushed else 'SET LOCAL synchronous_commit = off;'} {locking}")
                self._in_transaction = True
                yield
                if kept and self._execute("COMMIT", ()).statusmessage != "COMMIT":
                    raise StoreError(f"a write to {self.address.shown} failed, and was undone; send it again")
            finally:
                self._in_transaction = False
                self._roll_back()

    @contextmanager
    def savepoint(self) -> Iterator[None]:
        self.run("SAVEPOINT attempt")
        try:
            yield
        except BywhomError:
            self.run("ROLLBACK TO attempt")
            raise

    @contextmanager
    def lock_held(self, lock: str, seconds: float) -> Iterator[None]:
        """A lock that outlasts transactions, and may be nested. It raises `LockTimeout` after so many seconds."""
        key = self.key(lock)
        with self._mutex:
            if lock not in self._lock_depths and not self.value("SELECT pg_try_advisory_lock(?)", [key]):
                self._wait_for_lock(key, seconds)
            self._lock_depths[lock] = self._lock_depths.get(lock, 0) + 1
        try:
            yield
        finally:
            with self._mutex:
                self._lock_depths[lock] -= 1
                if not self._lock_depths[lock]:
                    self._release(lock)
        while self._deferred and not self._lock_depths:
            self._deferred.pop(0)()

    def when_unlocked(self, action: Callable[[], None]) -> None:
        """Runs the action as soon as no lock is held."""
        if self._lock_depths:
            self._deferred.append(action)
        else:
            action()

    @contextmanager
    def borrow(self) -> Iterator[psycopg.Connection[Any]]:
        """Lends the raw connection to a library that writes its own SQL, within one of our transactions."""
        assert self._in_transaction
        with self._mutex:
            assert self._connection
            yield self._connection

    def key(self, lock: str) -> int:
        """The number of an advisory lock. A name that starts with a slash locks across all workspaces."""
        name = f"bywhom {'' if lock.startswith('/') else self.address.workspace} {lock}"
        return int.from_bytes(hashlib.sha256(name.encode()).digest()[:7])

    def close(self) -> None:
        with self._mutex:
            if self._connection:
                self._connection.close()

    def failure(self, error: psycopg.Error) -> BywhomError:
        """Translates psycopg's error. Only its first line is kept, since the details may quote stored text."""
        shown, cause = self.address.shown, error.diag.message_primary or str(error).strip().partition("\n")[0]
        if isinstance(error, errors.LockNotAvailable):
            return LockTimeout(f"another process has held {shown} for too long; end it or wait")
        if isinstance(error, errors.UndefinedTable | errors.InvalidSchemaName):
            return MissingTable(f"cannot use {shown}: {cause}; the workspace may have been erased")
        if isinstance(error, errors.ProgramLimitExceeded) and "index row" in cause:
            fields = "an origin, a name, a path or a field's key"
            return InvalidInput(f"{fields} is too long for PostgreSQL: keep it to 2 kB")
        if not self._is_open:
            cause = cause.rpartition("failed: ")[2].removeprefix("FATAL:").strip(" .")
            return StoreError(f"cannot reach {self.address.database}: {cause}; check that it is running, and the login")
        return StoreError(f"cannot use {shown}: {cause}")

    def _execute(self, sql: str, values: Sequence[Any]) -> psycopg.RawCursor[Any]:
        text, parameters = dialect.translate(sql), [*map(dialect.parameter, values)]
        may_reconnect, was_open = not self._lock_depths and not self._in_transaction, self._is_open
        try:
            if may_reconnect and not was_open:
                self._connect()
            assert self._connection
            cursor = psycopg.RawCursor(self._connection)
            return cursor.execute(text, parameters or None, prepare=False if ";" in sql else None)
        except psycopg.Error as error:
            # The connection had died while it was idle, as when the database restarts.
            if may_reconnect and was_open and not self._is_open:
                return self._execute(sql, values)
            raise self.failure(error) from None

    @property
    def _is_open(self) -> bool:
        return bool(self._connection and not self._connection.closed)

    def _connect(self) -> None:
        if time.monotonic() < self._last_failure[0]:
            raise StoreError(self._last_failure[1])
        address = self.address
        path = f"{address.ledger_schema}, {address.index_schema}, {QUEUE_SCHEMA}"
        settings = {**_SESSION_SETTINGS, "search_path": path, "bywhom.workspace": address.workspace}
        try:
            self._connection = connection = psycopg.connect(**address.options, autocommit=True)
            connection.adapters.register_dumper(int, Int8Dumper)
            connection.adapters.register_loader("text", dialect.TextLoader)
            connection.execute(
                """SELECT set_config(name, value, false) FROM unnest(%s::text[], %s::text[]) AS given (name, value)
                UNION ALL SELECT set_config('synchronous_commit', 'on', false)
                WHERE current_setting('synchronous_commit') = 'off'""",
                [list(settings), list(settings.values())],
            )
            connection.execute(_SET_ROLE_TO_OWNER)
        except psycopg.Error as error:
            self.close()
            self._last_failure = time.monotonic() + _RECONNECT_SECONDS, str(self.failure(error))
            raise StoreError(self._last_failure[1]) from None

    def _wait_for_lock(self, key: int, seconds: float) -> None:
        if not seconds:
            raise LockTimeout(f"another process is using {self.address.shown}")
        try:
            self.run(f"SET LOCAL lock_timeout = {max(1, int(seconds * 1000))}; SELECT pg_advisory_lock({key})")
        except BaseException:
            # It may have been granted at the last moment, and only the connection's end is sure to free it.
            self.close()
            raise

    def _roll_back(self) -> None:
        if self._connection and self._is_open and self._connection.info.transaction_status != TransactionStatus.IDLE:
            try:
                self._connection.execute("ROLLBACK", prepare=False)
            except psycopg.Error:
                # Closing ends the transaction too.
                self.close()

    def _release(self, lock: str) -> None:
        del self._lock_depths[lock]
        if self._connection and self._is_open:
            try:
                self._connection.execute("SELECT pg_advisory_unlock(%s)", [self.key(lock)])
            except psycopg.Error:
                # Closing frees the lock too.
                self.close()
