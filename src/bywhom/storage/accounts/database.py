"""The server's own tables, and what they ask of a database. Unlike the index, they cannot be made again."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any, Protocol

SCHEMA = (
    "CREATE TABLE records (kind $TEXT, key $TEXT, value $TEXT NOT NULL, PRIMARY KEY (kind, key))",
    """CREATE TABLE audit (
        time $TEXT NOT NULL, person $TEXT, agent $TEXT, token $TEXT, address $TEXT NOT NULL, action $TEXT NOT NULL,
        status $INTEGER NOT NULL, subject $TEXT NOT NULL, number $INTEGER PRIMARY KEY)""",
    "CREATE INDEX audit_by_time ON audit (time)",
    """CREATE TABLE jobs (
        id $TEXT PRIMARY KEY, kind $TEXT NOT NULL, owner $TEXT NOT NULL, state $TEXT NOT NULL,
        attempts $INTEGER NOT NULL, updated $TEXT NOT NULL, due $REAL NOT NULL, given $TEXT, told $TEXT NOT NULL,
        lane $TEXT NOT NULL, turn $INTEGER NOT NULL)""",
    "CREATE INDEX jobs_by_lane ON jobs (lane, turn)",
    "CREATE INDEX jobs_by_state ON jobs (kind, state, due)",
)


class Database(Protocol):
    def rows(self, sql: str, values: Sequence[Any] = ()) -> list[Any]: ...

    def transaction(self, flushed: bool = True) -> AbstractContextManager[object]:
        """A transaction that is not `flushed` survives a killed process, but maybe not a power cut."""

    def exclusive(self, name: str) -> AbstractContextManager[bool]:
        """Tries to take a lock that no other process may share, and yields whether it did."""

    def announce(self, id: str, kind: str, lane: str, seconds: float) -> None:
        """Tells the workers that a job is due in `seconds`. It is called within the job's transaction."""

    def has_workers(self) -> bool: ...

    def compact(self) -> None: ...

    def close(self) -> None: ...
