"""Keeps the index level with the logs, by recording how far it has read each segment."""

import zlib
from contextlib import suppress
from typing import TYPE_CHECKING

from bywhom.base.records import Progress
from bywhom.storage.index.claims import ClaimIndex
from bywhom.storage.index.tables import Tables
from bywhom.storage.ledger import Blobs, DamagedLine, Log, Segment
from bywhom.storage.sql import listed

if TYPE_CHECKING:
    from bywhom.storage.index.projection import Projection


class _Rewritten(Exception):
    """Lines that the index has read are no longer in the log as they were."""


class LogFollower:
    def __init__(self, database: Tables, log: Log, blobs: Blobs) -> None:
        self._db, self._log, self._blobs = database, log, blobs

    def catch_up(self, progress: Progress | None = None) -> None:
        """Takes no lock unless there is something new. A segment is one transaction, so it can be interrupted."""
        try:
            self._read_news(progress)
        except _Rewritten:
            return self.start_again(progress)
        notes = {name for (name,) in self._db.rows("SELECT name FROM notes")}
        if "tainted" in notes:
            return self.start_again(progress, keep_blanks=True)
        if "partial" in notes:
            self._db.run("DELETE FROM notes WHERE name = 'partial'")
        if self._db.value("SELECT 1 FROM waiting") and (projection := self.projection()).arrived():
            with self._db.transaction():
                projection.index_arrivals()
        return None

    def start_again(self, progress: Progress | None = None, keep_blanks: bool = False) -> None:
        """Nothing of the old index stays in its files. Blanks known beforehand keep erased bodies from coming in."""
        with self._db.transaction():
            blanks = self._db.rows("SELECT audience, id FROM blanks") if keep_blanks else []
            self._db.clear()
            for blank in blanks:
                self._db.insert("blanks", *blank, False)
        self._db.compact()
        self.catch_up(progress)

    def projection(self) -> "Projection":
        """Imported late, since most commands find nothing new."""
        from bywhom.storage.index.projection import Projection

        return Projection(self._db, self._blobs)

    def _read_news(self, progress: Progress | None) -> None:
        # In this order, a segment that another process adds meanwhile cannot look like one that has gone.
        known = dict(self._db.rows("SELECT name, stamp FROM segments"))
        segments = self._log.segments()
        if known.keys() - {segment.name for segment in segments}:
            raise _Rewritten
        changed = [segment for segment in segments if known.get(segment.name) != segment.stamp]
        for done, segment in enumerate(changed, start=1):
            with self._db.transaction():
                self._read(segment)
            if progress and len(changed) > 2:
                progress("Indexing", done, len(changed))
        if changed and self._db.value("SELECT 1 FROM suspects WHERE new LIMIT 1"):
            self._clear_suspects()

    def _clear_suspects(self) -> None:
        """Only once all the logs are read, since until then a chain has gaps."""
        with self._db.transaction():
            contested = listed(ClaimIndex(self._db, None).maybe_contested(only_new=True))
            self._db.run("DELETE FROM suspects WHERE new AND NOT (name $IN_LIST)", [contested])
            self._db.run("UPDATE suspects SET new = FALSE WHERE new")

    def _read(self, segment: Segment) -> None:
        state = self._db.rows("SELECT consumed, checksum, damaged FROM segments WHERE name = ?", (segment.name,))
        consumed, checksum, damaged = state[0] if state else (0, 0, 0)
        if (news := self._log.read_on(segment, consumed, checksum)) is None:
            raise _Rewritten
        *whole, rest = news.split(b"\n")
        projection = self.projection()
        for line in filter(bytes.strip, whole):
            try:
                projection.apply(segment.operation(line))
            except DamagedLine:
                damaged += 1
        if rest:
            # An operation that lacks only its line end counts. Anything less is still being written, or is torn.
            with suppress(DamagedLine):
                projection.apply(segment.operation(rest))
                rest = b""
        projection.settle()
        taken = memoryview(news)[: len(news) - len(rest)]
        self._db.run("DELETE FROM segments WHERE name = ?", (segment.name,))
        self._db.insert("segments", *segment, consumed + len(taken), zlib.crc32(taken, checksum), damaged)
