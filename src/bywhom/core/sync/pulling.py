"""Reads the remote's files that have changed, verifies them, and lands what is sound."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field

from bywhom.base.errors import StoreTooNew
from bywhom.core.maintenance.operation_importer import OperationImporter
from bywhom.core.store.store import Store
from bywhom.core.sync.layout import is_litter, is_segment
from bywhom.core.sync.remote_state import RemoteState
from bywhom.storage.ledger import DamagedLine, Segment, lines
from bywhom.storage.ledger.blobs import Blob
from bywhom.storage.ledger.receiving import Line, verified
from bywhom.storage.remotes import Listing, Transport

# In bytes: how much is landed at a time, and the most that one file may have.
_BATCH, _LARGEST = 8_000_000, 500_000_000


@dataclass
class Puller:
    store: Store
    audience: str
    transport: Transport
    known: RemoteState
    importer: OperationImporter
    bad: dict[str, str] = field(default_factory=dict)
    """The files that were set aside, each with the cause."""
    replaceable: set[str] = field(default_factory=set)
    """Those of them whose every line is in this store, so that nothing is lost by writing over them."""
    lost: int = 0
    """How many operations the remote had, and no longer has."""
    gaps: dict[str, str] = field(default_factory=dict)
    """For each operation that is nowhere, the file that goes on from it."""
    _damaged: dict[str, bytes] = field(default_factory=dict)
    _dropped: set[str] = field(default_factory=set)

    def pull(self, listing: Listing) -> None:
        self.bad, self.replaceable = {}, set()
        versions, files = self.known.versions(), {}
        for name, file in listing.ledger.items():
            if is_segment(name, self.audience) and file.size <= _LARGEST and not is_litter(name):
                files[name] = file.version
            elif not is_litter(name):
                self.bad[name] = (
                    "it is too large" if file.size > _LARGEST else "no segment of this audience has such a path"
                )
        self._record({name: [] for name in versions.keys() - files.keys()}, {})
        changed = sorted(name for name, version in files.items() if versions.get(name) != version)
        batch, size = dict[str, list[Line]](), 0
        for done, (name, content) in enumerate(zip(changed, self.transport.read(changed), strict=True), start=1):
            batch[name], size = self._verified(name, content), size + len(content or b"")
            if size > _BATCH or done == len(changed):
                self._land(batch, files)
                batch, size = {}, 0
            self.store.progress("Receiving", done, len(changed))
        self._conclude()

    def fetch(self, blobs: list[Blob]) -> Iterable[tuple[Blob, bytes | None]]:
        return zip(blobs, self.transport.read([blob.place for blob in blobs]), strict=True)

    def _verified(self, name: str, content: bytes | None) -> list[Line]:
        try:
            return [] if content is None else verified(Segment(name.removeprefix("ledger/"), ""), content)
        except StoreTooNew:
            self.bad[name] = "a later version wrote it; upgrade bywhom"
        except DamagedLine as damage:
            self.bad[name], self._damaged[name] = str(damage), content or b""
        return []

    def _land(self, batch: dict[str, list[Line]], versions: dict[str, str]) -> None:
        arrived = [line for held in batch.values() for line in held]
        self.known.trace((id, blob.place) for line in arrived for id, blob in line.blobs)
        self.importer.take(arrived, self.fetch)
        self._record(batch, versions)
        self.gaps |= {held[0].operation.previous or "": name for name, held in batch.items() if held}

    def _record(self, batch: dict[str, list[Line]], versions: dict[str, str]) -> None:
        known = self.known
        with known.database.transaction():
            had = {hash for name in batch for hash in known.hashes(name)}
            for name, held in batch.items():
                known.drop(name)
                if held:
                    known.add(name, held)
                    known.confirm(name, versions[name])
                elif name in self._damaged:
                    known.add(name, [])
                    known.trace((id, name) for id in lines.ids_in(self._damaged[name]))
            if lost := known.lacking(had):
                self._dropped |= lost
                known.offer_again()

    def _conclude(self) -> None:
        index = self.store.index
        for name, content in self._damaged.items():
            with suppress(StoreTooNew):
                held = _sound_hashes(content)
                # Only its writer can be sure to have a line whose very hash is damaged.
                if name.split("/")[2] != self.store.log.own():
                    held.update(lines.hash_in(raw) or "" for raw in content.split(b"\n") if raw.strip())
                self.replaceable |= {name} if index.has_operations(held) == held else set()
        self.lost += len(self.known.lacking(self._dropped))
        found = {"", *index.has_operations(self.gaps)}
        self.gaps = {hash: name for hash, name in self.gaps.items() if hash not in found}
        self._damaged, self._dropped = {}, set()


def _sound_hashes(content: bytes) -> set[str]:
    found = set()
    for raw in content.split(b"\n"):
        with suppress(DamagedLine):
            found.add(lines.decode(raw).hash)
    return found
