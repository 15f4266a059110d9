"""The logs as rows. A workspace has one writer, which its servers take turns to be."""

import zlib
from contextlib import AbstractContextManager

from bywhom.base.files import Files
from bywhom.storage.ledger import Log, Segment, new_id
from bywhom.storage.ledger.log import LOCK_SECONDS, Tip, last_line
from bywhom.storage.postgres.connection import Connection

_WRITER = "local/writer"


class PostgresLog(Log):
    def __init__(self, connection: Connection, files: Files) -> None:
        self._connection, self._files = connection, files

    def segments(self) -> list[Segment]:
        return [Segment(*row) for row in self._connection.rows("SELECT name, stamp FROM log_segments ORDER BY name")]

    def read(self, segment: Segment) -> bytes:
        return b"".join(content for _, _, content in self._pieces(segment, 0))

    def read_on(self, segment: Segment, consumed: int, checksum: int) -> bytes | None:
        pieces = self._pieces(segment, consumed)
        if pieces and pieces[0][:2] == (consumed, checksum):
            return b"".join(content for _, _, content in pieces)
        return super().read_on(segment, consumed, checksum)

    def locked(self, timeout: float = LOCK_SECONDS) -> AbstractContextManager[object]:
        return self._connection.lock_held("log", timeout)

    def rewrite(self, name: str, content: bytes) -> None:
        with self._connection.transaction():
            self._connection.run("DELETE FROM log_pieces WHERE segment = ?", [name])
            self._add_piece(name, 0, 0, content)

    def own(self) -> str | None:
        return (self._files.get(_WRITER) or b"").decode() or None

    def disown(self) -> None:
        self._files.remove(_WRITER)

    def _save_writer(self, writer: str) -> None:
        self._files.put(_WRITER, writer.encode())

    def _tip(self, audience: str, writer: str) -> Tip | None:
        sql = """SELECT name, size, (SELECT content FROM log_pieces WHERE segment = name ORDER BY start DESC LIMIT 1)
            FROM log_segments WHERE name > ? AND name < ? ORDER BY name DESC LIMIT 1"""
        found = self._connection.rows(sql, [f"{audience}/{writer}/", f"{audience}/{writer}0"])
        return next((Tip(name, size, last_line(piece)) for name, size, piece in found), None)

    def _extend(self, name: str, line: bytes) -> None:
        with self._connection.transaction():
            size, checksum = self._connection.rows("SELECT size, checksum FROM log_segments WHERE name = ?", [name])[0]
            self._add_piece(name, size, checksum, line)

    def _add_piece(self, name: str, start: int, checksum: int, content: bytes) -> None:
        upsert = """WITH piece AS (INSERT INTO log_pieces VALUES (?1, ?2, ?3, ?4))
            INSERT INTO log_segments VALUES (?1, ?5, ?6, ?7)
            ON CONFLICT (name) DO UPDATE SET stamp = ?5, size = ?6, checksum = ?7"""
        whole = new_id(), start + len(content), zlib.crc32(content, checksum)
        self._connection.run(upsert, [name, start, checksum, content, *whole])

    def _pieces(self, segment: Segment, start: int) -> list[tuple[int, int, bytes]]:
        sql = "SELECT start, checksum, content FROM log_pieces WHERE segment = ? AND start >= ? ORDER BY start"
        return self._connection.rows(sql, [segment.name, start])
