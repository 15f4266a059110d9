"""A cache of what a remote holds, so that only what is new is sent or fetched. It is safe to delete."""

import json
from collections.abc import Iterable
from pathlib import Path

from bywhom.storage.folder.tables import SqliteTables
from bywhom.storage.ledger.receiving import Line
from bywhom.storage.sql import listed

_SCHEMA = (
    "CREATE TABLE notes (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    # The version is empty for a file that must be read again. `last` is the hash that its chain ends in.
    "CREATE TABLE files (name TEXT PRIMARY KEY, version TEXT NOT NULL, last TEXT NOT NULL)",
    # An operation that is being sent is not `sure` until the remote has taken it.
    "CREATE TABLE held (hash TEXT, file TEXT, sure INTEGER NOT NULL, PRIMARY KEY (hash, file)) WITHOUT ROWID",
    "CREATE INDEX held_by_file ON held (file)",
    # The files, blobs too, that may hold an event's words. A blob is noted before it travels either way.
    "CREATE TABLE traces (id TEXT, file TEXT, PRIMARY KEY (id, file)) WITHOUT ROWID",
    "CREATE INDEX traces_by_file ON traces (file)",
    # This store's own segments, as they were when all their lines were known to be on the remote.
    "CREATE TABLE offered (name TEXT PRIMARY KEY, stamp TEXT NOT NULL)",
)


class RemoteState:
    def __init__(self, path: Path) -> None:
        self._db = self.database = SqliteTables(path, _SCHEMA)

    def get_note(self, name: str) -> str:
        return str(self._db.value("SELECT value FROM notes WHERE name = ?", (name,)) or "")

    def set_note(self, name: str, value: str) -> None:
        self._db.run("INSERT OR REPLACE INTO notes VALUES (?, ?)", (name, value))

    # The remote's files

    def versions(self) -> dict[str, str]:
        return dict(self._db.rows("SELECT name, version FROM files"))

    def file_ending_in(self, hash: str | None) -> str | None:
        sql = "SELECT name FROM held JOIN files ON name = file WHERE hash = ?1 AND last = ?1 AND version != ''"
        return next((name for (name,) in self._db.rows(sql, (hash,))), None)

    def hashes(self, file: str) -> set[str]:
        return {hash for (hash,) in self._db.rows("SELECT hash FROM held WHERE file = ? AND sure", (file,))}

    def missing_hashes(self, hashes: Iterable[str]) -> set[str]:
        sql = "SELECT value FROM json_each(?) WHERE NOT EXISTS (SELECT 1 FROM held WHERE hash = value)"
        return {hash for (hash,) in self._db.rows(sql, [listed(hashes)])}

    def drop(self, file: str) -> None:
        for table, column in (("files", "name"), ("held", "file"), ("traces", "file")):
            self._db.run(f"DELETE FROM {table} WHERE {column} = ?", (file,))

    def add(self, file: str, lines: list[Line]) -> None:
        """Records a file's operations as unconfirmed. Until `confirm`, the file is read again at each sync."""
        last = lines[-1].operation.hash if lines else ""
        self._db.run("INSERT OR REPLACE INTO files VALUES (?, '', ?)", (file, last))
        hashes = json.dumps([line.operation.hash for line in lines])
        self._db.run("INSERT OR IGNORE INTO held SELECT value, ?, 0 FROM json_each(?)", (file, hashes))
        self.add_traces((event.id, file) for line in lines for event in line.operation.events if event.body is not None)

    def confirm(self, file: str, version: str) -> None:
        self._db.run("UPDATE files SET version = ? WHERE name = ?", (version, file))
        self._db.run("UPDATE held SET sure = 1 WHERE file = ?", (file,))

    def mark_unread(self, files: Iterable[str]) -> None:
        self._db.run("UPDATE files SET version = '' WHERE name $IN_LIST", [listed(files)])

    # Erased words

    def add_traces(self, pairs: Iterable[tuple[str, str]]) -> None:
        """Each pair is an event's id, and a file that may hold that event's words."""
        each = "SELECT json_extract(value, '$[0]'), json_extract(value, '$[1]') FROM json_each(?)"
        self._db.run(f"INSERT OR IGNORE INTO traces {each}", [listed(pairs)])

    def files_with(self, ids: Iterable[str]) -> list[str]:
        sql = "SELECT DISTINCT file FROM traces WHERE id $IN_LIST ORDER BY file"
        return [file for (file,) in self._db.rows(sql, [listed(ids)])]

    def traced_files(self) -> set[str]:
        return {file for (file,) in self._db.rows("SELECT DISTINCT file FROM traces")}

    def drop_traces(self, ids: Iterable[str]) -> None:
        """Compacts the database afterwards, since a blob's name is a hash of the erased text."""
        if self._db.run("DELETE FROM traces WHERE id $IN_LIST", [listed(ids)]):
            self._db.compact()

    # This store's segments

    def sent_segments(self) -> dict[str, str]:
        return dict(self._db.rows("SELECT name, stamp FROM offered"))

    def mark_sent(self, stamps: dict[str, str]) -> None:
        self._db.run("INSERT OR REPLACE INTO offered SELECT key, value FROM json_each(?)", [json.dumps(stamps)])

    def forget_sent(self) -> None:
        """Call this after a loss on either side. Segments and blobs are then compared until an exchange completes."""
        self._db.run("DELETE FROM offered")
        self.set_note("epoch", "")
