"""Takes erased words out of the remote, and sends it the operations that it lacks."""

import secrets
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain

from bywhom.base.errors import StoreTooNew
from bywhom.core.maintenance.operation_importer import tally
from bywhom.core.store.store import Store
from bywhom.core.sync.layout import name_for
from bywhom.core.sync.remote_state import RemoteState
from bywhom.storage.ledger import DamagedLine, Segment, lines
from bywhom.storage.ledger.blanking import blanked
from bywhom.storage.ledger.blobs import Blob
from bywhom.storage.ledger.receiving import Line, checked, runs
from bywhom.storage.remotes import ConcurrentWrite, Listing, Put, Transport

# In bytes. New lines join a file that is smaller than this, so that many small syncs do not make as many files.
_OPEN_FILE = 32_000


@dataclass
class Pusher:
    store: Store
    audience: str
    transport: Transport
    known: RemoteState
    counts: Counter[str] = field(default_factory=Counter)
    rewritten: set[str] = field(default_factory=set)
    written: set[str] = field(default_factory=set)
    _planned: dict[str, Counter[str]] = field(default_factory=dict)
    """For each segment that is being written, a tally of its new operations."""

    def push(self, listing: Listing, first: list[Put], replaceable: set[str], blobs: list[Blob], full: bool) -> None:
        """Sends `first` before the rest, and `blobs` even if no operation names them. May raise `ConcurrentWrite`."""
        erased, offered, self._planned = self.store.current().erased.ids(self.audience), self.known.offered(), {}
        own = (segment for segment in self.store.log.segments() if segment.name.startswith(f"{self.audience}/"))
        changed = [segment for segment in own if offered.get(segment.name) != segment.stamp]
        erasures = self._erasures(erased, listing)
        puts = chain(first, erasures, self._blobs(blobs), self._news(changed, listing, replaceable))
        # Words that are no longer in the remote's files may still be in its history.
        erasing = bool(erasures) or (bool(erased) and (full or any(map(self._has_new_erasure, changed))))
        for name, version in self.transport.write(puts, erasing):
            self.written.add(name)
            if name in self._planned:
                self.counts += self._planned[name]
                self.known.confirm(name, version)
            self.rewritten.update(put.name for put in erasures if put.name == name)
        self.known.untrace(erased)
        self.known.keep_offered(dict(changed))

    def _erasures(self, erased: set[str], listing: Listing) -> list[Put]:
        """Blobs go first, since only the bodies say which they are."""
        traced = self.known.traces(erased)
        segments, places, puts = [name for name in traced if name in listing.ledger], set(traced), []
        for name, content in zip(segments, self.transport.read(segments), strict=True):
            with suppress(StoreTooNew):
                kept, named = blanked(content or b"", erased, self.audience)
                places.update(blob.place for blob in named)
                if content and kept != content:
                    puts.append(Put(name, kept or None, listing.ledger[name].version))
                    self._planned[name] = Counter()
        self.known.doubt(put.name for put in puts)
        dead = self._unneeded(places)
        held = self.transport.blobs() if dead else set()
        return [*(Put(blob.place, None) for blob in dead if blob.place in held), *puts]

    def _has_new_erasure(self, segment: Segment) -> bool:
        return any(event.kind == "erasure" for line in self._unsent(segment) for event in line.operation.events)

    def _unneeded(self, places: set[str]) -> list[Blob]:
        """Those that no source still has. One may be here too, if a sync was killed before its line arrived."""
        store, blobs = self.store, filter(None, map(Blob.at, sorted(places)))
        with store.log.locked():
            dead = [blob for blob in blobs if not store.current().erased.holders(blob.name, blob.audience)]
            for blob in dead:
                store.blobs.remove(*blob)
        return dead

    def _blobs(self, blobs: list[Blob]) -> Iterator[Put]:
        contents = ((blob, self.store.blobs.get(*blob)) for blob in dict.fromkeys(blobs))
        return (Put(blob.place, content) for blob, content in contents if content is not None)

    def _news(self, segments: list[Segment], listing: Listing, replaceable: set[str]) -> Iterator[Put]:
        for done, segment in enumerate(segments, start=1):
            for run in runs(self._unsent(segment)):
                named = [pair for line in run for pair in line.blobs]
                self.known.trace((id, blob.place) for id, blob in named)
                yield from self._blobs([blob for _, blob in named])
                put = self._placed(run, listing, replaceable)
                with self.known.database.transaction():
                    self.known.add(put.name, run)
                self._planned[put.name] = tally(line.operation for line in run)
                yield put
            self.store.progress("Sending", done, len(segments))

    def _unsent(self, segment: Segment) -> list[Line]:
        """A line that is damaged, or is still being written, stays here."""
        raws = {lines.hash_in(raw) or "": raw for raw in self.store.log.read(segment).split(b"\n")}
        found = []
        for hash in self.known.lacking(raws):
            with suppress(DamagedLine):
                found.append(checked(segment, raws[hash]))
        return found

    def _placed(self, run: list[Line], listing: Listing, replaceable: set[str]) -> Put:
        name, added = name_for(run[0]), b"".join(line.raw for line in run)
        if name in replaceable and name not in self._planned:
            return Put(name, added, listing.ledger[name].version)
        tail = self.known.ending_in(run[0].operation.previous)
        if tail in listing.ledger and tail and tail not in self._planned and listing.ledger[tail].size < _OPEN_FILE:
            [held] = self.transport.read([tail])
            if held is None:
                raise ConcurrentWrite
            return Put(tail, held.rstrip() + b"\n" + added, listing.ledger[tail].version)
        taken = name in listing.ledger or name in self._planned
        return Put(name.replace(".jsonl", f"-{secrets.token_hex(2)}.jsonl") if taken else name, added, "")
