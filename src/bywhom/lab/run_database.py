"""A run's own SQLite file: its attempts, its agents, and the notes that are due to them."""

import json
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec

from bywhom.base.errors import InvalidInput, NotFound, StoreError
from bywhom.base.records.lab import ATTEMPT, PENDING, SEED, Attempt, LabAgent

_SCHEMA = f"""
PRAGMA journal_mode = WAL;
CREATE TABLE attempts (
    number INTEGER PRIMARY KEY, id TEXT UNIQUE, agent TEXT, island INTEGER, counted_as TEXT, merit REAL,
    recorded INTEGER NOT NULL DEFAULT 0, attempt BLOB);
CREATE INDEX by_merit ON attempts (merit DESC, number) WHERE counted_as IN ('{ATTEMPT}', '{SEED}');
CREATE INDEX by_count ON attempts (counted_as);
CREATE INDEX unrecorded ON attempts (number) WHERE NOT recorded;
CREATE TABLE agents (name TEXT PRIMARY KEY, agent BLOB);
CREATE TABLE notes (agent TEXT, text TEXT, prompted INTEGER NOT NULL DEFAULT 0);
CREATE TABLE claims (id TEXT PRIMARY KEY, agent TEXT, island INTEGER);
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT);
PRAGMA user_version = 1;
"""


class RunDatabase:
    """Threads may share it."""

    def __init__(self, path: Path, maximize: bool) -> None:
        is_new, self._path, self._sign, self._lock = not path.exists(), path, 1 if maximize else -1, threading.RLock()
        self._db = sqlite3.connect(path, 60, isolation_level=None, check_same_thread=False)
        if is_new:
            self._db.executescript(_SCHEMA)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self._lock:
            if self._db.in_transaction:
                yield
                return
            self._rows("BEGIN IMMEDIATE")
            with self._db:
                yield

    def close(self) -> None:
        with self._lock:
            self._db.close()

    def fact(self, name: str, otherwise: Any = None) -> Any:
        return next(
            (json.loads(one) for (one,) in self._rows("SELECT value FROM facts WHERE name = ?", [name])), otherwise
        )

    def note_fact(self, name: str, value: object) -> None:
        self._rows("REPLACE INTO facts VALUES (?, ?)", [name, json.dumps(value)])

    # Attempts

    def put(self, one: Attempt) -> Attempt:
        counted, merit = PENDING if one.status == PENDING else one.counted_as, one.score and one.score * self._sign
        values = [one.number, one.id, one.agent, one.island, counted, merit, msgspec.json.encode(one)]
        self._rows("REPLACE INTO attempts VALUES (?, ?, ?, ?, ?, ?, 0, ?)", values)
        return one

    def next_number(self) -> int:
        return int(self._rows("SELECT max(number) + 1 FROM attempts")[0][0])

    def with_id(self, id: str) -> Attempt | None:
        return next(iter(self._attempts("id = ?", [id])), None)

    def named(self, name: str) -> Attempt:
        """By the start of its id, its number, `seed` or `best`."""
        if name == "best":
            return self.best() or self.named(SEED)
        number = "0" if name == SEED else name.removeprefix("#")
        found = self._attempts("number = ?", [int(number)]) if number.isdecimal() and len(number) < 8 else []
        found = found or self._attempts("id >= ?1 AND id < ?1 || '~' AND length(?1) > 3 LIMIT 2", [name])
        if len(found) != 1:
            raise (InvalidInput if found else NotFound)(f"{name!r} is not one attempt; `bywhom lab log` lists them")
        return found[0]

    def best(self, agent: str | None = None, island: int | None = None) -> Attempt | None:
        """The seed counts for everyone."""
        whose = "number = 0 OR agent = coalesce(?, agent) AND island = coalesce(?, island)"
        where = f"counted_as IN ('{ATTEMPT}', '{SEED}') AND merit IS NOT NULL AND ({whose})"
        return next(iter(self._attempts(f"{where} ORDER BY merit DESC, number LIMIT 1", [agent, island])), None)

    def listed(self, agent: str | None, island: int | None, best: bool, limit: int) -> list[Attempt]:
        """The latest first, or the best."""
        where = "agent = coalesce(?1, agent) AND (number = 0 OR island = coalesce(?2, island))"
        order = (
            f"AND counted_as IN ('{ATTEMPT}', '{SEED}') ORDER BY merit DESC, number" if best else "ORDER BY number DESC"
        )
        return self._attempts(f"{where} {order} LIMIT ?3", [agent, island, limit])

    def pending(self) -> list[Attempt]:
        return self._attempts(f"counted_as = '{PENDING}' ORDER BY number")

    def unrecorded(self) -> list[Attempt]:
        """Those that are graded, and not yet in the ledger."""
        return self._attempts(f"NOT recorded AND +counted_as != '{PENDING}' ORDER BY number")

    def mark_recorded(self, one: Attempt) -> None:
        self._rows("UPDATE attempts SET recorded = 1 WHERE id = ?", [one.id])

    def counts(self) -> dict[str, int]:
        return dict(self._rows(f"SELECT counted_as, count(*) FROM attempts WHERE counted_as != '{SEED}' GROUP BY 1"))

    # Agents

    def agents(self) -> list[LabAgent]:
        return [
            msgspec.json.decode(one, type=LabAgent) for (one,) in self._rows("SELECT agent FROM agents ORDER BY rowid")
        ]

    def agent(self, name: str) -> LabAgent:
        if not (found := [one for one in self.agents() if one.name == name]):
            raise NotFound(f"there is no agent named {name!r}; `bywhom lab status` lists them")
        return found[0]

    def put_agent(self, one: LabAgent) -> None:
        kept = "INSERT INTO agents VALUES (?1, ?2) ON CONFLICT (name) DO UPDATE SET agent = ?2"
        self._rows(kept, [one.name, msgspec.json.encode(one)])

    @contextmanager
    def changing(self, name: str) -> Iterator[LabAgent]:
        with self.transaction():
            yield (agent := self.agent(name))
            self.put_agent(agent)

    def tell(self, agent: str, text: str) -> None:
        self._rows("INSERT INTO notes VALUES (?, ?, 0)", [agent, text])

    def take_notes(self, agent: str, for_a_prompt: bool = False) -> list[str]:
        """Those for a prompt are kept until `settle_notes`, in case its turn crashes."""
        with self.transaction():
            due = "agent = ? AND NOT prompted"
            notes = [text for (text,) in self._rows(f"SELECT text FROM notes WHERE {due} ORDER BY rowid", [agent])]
            if notes:
                self._rows(
                    f"{'UPDATE notes SET prompted = 1' if for_a_prompt else 'DELETE FROM notes'} WHERE {due}", [agent]
                )
        return notes

    def settle_notes(self, agent: str, heard: bool) -> None:
        self._rows(
            f"{'DELETE FROM notes' if heard else 'UPDATE notes SET prompted = 0'} WHERE agent = ? AND prompted", [agent]
        )

    def note_claim(self, id: str, agent: LabAgent) -> None:
        self._rows("INSERT OR IGNORE INTO claims VALUES (?, ?, ?)", [id, agent.name, agent.island])

    def claims_hidden_from(self, agent: LabAgent) -> set[str]:
        """Those of other islands, unless their author has since come to this one."""
        here = {one.name for one in self.agents() if one.island == agent.island}
        rows = self._rows("SELECT id, agent FROM claims WHERE island != ?", [agent.island])
        return {id for id, author in rows if author not in here}

    def _attempts(self, where: str, values: Sequence[Any] = ()) -> list[Attempt]:
        rows = self._rows(f"SELECT attempt FROM attempts WHERE {where}", values)
        return [msgspec.json.decode(one, type=Attempt) for (one,) in rows]

    def _rows(self, sql: str, values: Sequence[Any] = ()) -> list[Any]:
        with self._lock:
            try:
                return self._db.execute(sql, values).fetchall()
            except sqlite3.Error as error:
                raise StoreError(f"cannot use {self._path}: {error}") from error
