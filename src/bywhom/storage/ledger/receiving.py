"""Takes another copy's operations into this one. Which files content them there does not matter."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from bywhom.storage.ledger import lines
from bywhom.storage.ledger.blobs import NAME, Blob
from bywhom.storage.ledger.bodies import SHAPES, SourceBody, body_of
from bywhom.storage.ledger.lines import DamagedLine, Operation
from bywhom.storage.ledger.log import SEGMENT_BYTES, WRITER, Log, Segment, last_line, new_segment

_ID = re.compile(r"[0-9a-f]{24}")
_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z")
# Our next clock is one more than any that has arrived, and must still be a valid one.
_LATEST_CLOCK = 2**53


class Line(NamedTuple):
    operation: Operation
    raw: bytes
    """The line's bytes, with its line end."""

    def follows(self, other: "Line") -> bool:
        ours, theirs = self.operation, other.operation
        return (ours.previous, ours.sequence, ours.writer) == (theirs.hash, theirs.sequence + 1, theirs.writer)

    @property
    def blobs(self) -> list[tuple[str, Blob]]:
        """The blobs that the line names, each with the id of the event that names it."""
        found = []
        for event in self.operation.events:
            if event.kind == "source" and isinstance(body := body_of(event), SourceBody):
                found += [(event.id, Blob(shelf, self.operation.audience, name)) for shelf, name in body.blobs]
        return found


def checked(segment: Segment, raw: bytes) -> Line:
    """Decodes a line for sync. The checks are stricter than for a stored line, as every replica would take it in."""
    line = Line(operation := segment.operation(raw), raw.strip() + b"\n")
    if not WRITER.fullmatch(operation.writer) or not _TIME.fullmatch(operation.time) or operation.clock > _LATEST_CLOCK:
        raise DamagedLine("its writer, time or clock is not valid")
    for event in operation.events:
        if not _ID.fullmatch(event.id) or (event.body is not None and event.kind in SHAPES and body_of(event) is None):
            raise DamagedLine("an event's id or fields are not valid")
    if not all(NAME.fullmatch(blob.name) for _, blob in line.blobs):
        raise DamagedLine("it names a text by something other than a hash")
    return line


def verified(segment: Segment, content: bytes) -> list[Line]:
    """Decodes a segment. Raises `DamagedLine` unless its lines are sound and form one chain from its named start."""
    found: list[Line] = []
    for number, raw in enumerate(filter(bytes.strip, content.split(b"\n")), start=1):
        try:
            found.append(checked(segment, raw))
        except DamagedLine as damage:
            raise DamagedLine(f"line {number} is damaged: {damage}") from None
    start = re.match(r"(\d{10})-", segment.name.rpartition("/")[2])
    if not found or (start and int(start[1]) != found[0].operation.sequence):
        raise DamagedLine("its first line is missing")
    if broken := next((n for n, (a, b) in enumerate(pairwise(found), start=2) if not b.follows(a)), None):
        raise DamagedLine(f"line {broken} does not follow the one before it")
    return found


def runs(given: Sequence[Line]) -> Iterator[list[Line]]:
    """Splits lines into unbroken pieces of chain, each of which fits in a segment."""
    run: list[Line] = []
    size = 0
    for line in sorted(given, key=lambda one: (one.operation.audience, one.operation.writer, one.operation.sequence)):
        if run and (not line.follows(run[-1]) or size + len(line.raw) > SEGMENT_BYTES):
            yield run
            run, size = [], 0
        run.append(line)
        size += len(line.raw)
    if run:
        yield run


def receive(log: Log, new: Sequence[Line]) -> None:
    """Stores new lines, under the caller's lock. A log forked by a restored backup gets a segment for each side."""
    last = {segment.name.rpartition("/")[0]: segment for segment in log.segments()}
    for run in runs(new):
        first, added = run[0].operation, b"".join(line.raw for line in run)
        folder = f"{first.audience}/{first.writer}"
        content = log.read(last[folder]) if folder in last else b""
        tip = lines.hash_in(last_line(content)) if content.endswith(b"\n") else ""
        if tip != first.previous or not tip or len(content) + len(added) > SEGMENT_BYTES:
            last[folder], content = Segment(new_segment(folder, first.sequence), ""), b""
        log.rewrite(last[folder].name, content + added)


def repair_log(log: Log, new: Sequence[Line]) -> list[Line]:
    """Replaces damaged lines with their sound copies from `new`, and returns the rest of `new`."""
    missing = {line.operation.hash: line for line in new}
    folders = {f"{line.operation.audience}/{line.operation.writer}" for line in new}
    for segment in (one for one in log.segments() if one.name.rpartition("/")[0] in folders):
        stored = log.read(segment).split(b"\n")
        mended = [line.raw[:-1] if (line := missing.pop(lines.hash_in(raw) or "", None)) else raw for raw in stored]
        if mended != stored:
            log.rewrite(segment.name, b"\n".join(mended))
    return list(missing.values())
