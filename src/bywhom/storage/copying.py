"""Copies a whole store into an empty one, line for line, so that the digest stays the same."""

from contextlib import suppress

from bywhom.ledger import DamagedLine, Segment
from bywhom.ledger.blobs import Blob
from bywhom.ledger.receiving import Line
from bywhom.records import Progress
from bywhom.storage.base import Storage

_BESIDE = ("config.toml", "local/compared", "local/expired", "local/unsettled", "local/usage.jsonl")


def copy_store(source: Storage, target: Storage, progress: Progress, only_to_read: bool = False) -> list[Blob]:
    """Gives the blobs that were missing. A copy that is `only_to_read` has no originals, and nothing of a server's."""
    # An upload that is read meanwhile is then copied twice, which does no harm, and never left out.
    if source.has_office and not only_to_read:
        source.office.copy_to(target.office)
    named: dict[Blob, None] = {}
    with source.log.locked(), target.log.locked():
        segments = source.log.segments()
        for done, segment in enumerate(segments, start=1):
            target.log.rewrite(segment.name, content := source.log.read(segment))
            named |= dict.fromkeys(_blobs_in(segment, content))
            progress("Copying the ledger", done, len(segments))
        for name in _BESIDE:
            if (kept := source.files.get(name)) is not None:
                target.files.put(name, kept)
    wanted, missing = [blob for blob in named if blob.shelf == "texts" or not only_to_read], []
    for done, blob in enumerate(wanted, start=1):
        if (held := source.blobs.get(*blob)) is None:
            missing.append(blob)
        else:
            target.blobs.files.put(blob.place, held)
        progress("Copying texts", done, len(wanted))
    return missing


def _blobs_in(segment: Segment, content: bytes) -> list[Blob]:
    found = []
    for raw in (raw for raw in content.splitlines() if b'"source"' in raw):
        with suppress(DamagedLine):
            found += [blob for _, blob in Line(segment.operation(raw), raw).blobs]
    return found
