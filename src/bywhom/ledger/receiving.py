"""Takes another copy's segments into this one. Nothing that is here is lost, and a blank wins over a body."""

import hashlib
from collections.abc import Iterator

from bywhom.ledger import lines
from bywhom.ledger.lines import Operation
from bywhom.ledger.log import Log, Segment


def verified(segment: Segment, content: bytes) -> Iterator[tuple[Operation, bytes]]:
    """Each line with its operation. It raises `DamagedLine` at one that is altered or belongs to another log."""
    for line in filter(bytes.strip, content.splitlines()):
        yield segment.operation(line), line + b"\n"


def receive(log: Log, segment: Segment, arrived: list[tuple[Operation, bytes]]) -> int:
    """Gives how many operations were new. The caller holds the lock."""
    held = log.read(segment) if log.has(segment.name) else b""
    ours = held.splitlines(keepends=True)
    places = {lines.hash_in(line): n for n, line in enumerate(ours)}
    new = []
    for operation, line in arrived:
        if (n := places.get(operation.hash)) is None:
            new.append((operation, line))
        elif ours[n].rstrip() != line.rstrip():
            ours[n] = _merged(ours[n], line)
    follows = not ours or (bool(new) and ours[-1].endswith(b"\n") and new[0][0].previous == lines.hash_in(ours[-1]))
    added = b"".join(line for _, line in new)
    if (content := b"".join(ours) + added * follows) != held:
        log.rewrite(segment.name, content)
    if new and not follows:
        # The log has forked, as after a restored backup. The other side's name is the same wherever it is made.
        mark = hashlib.sha256(new[0][0].hash.encode()).hexdigest()[:8]
        name = f"{segment.name.rpartition('/')[0]}/{new[0][0].sequence:010}-{mark}.jsonl"
        return receive(log, Segment(name, ""), new) if name != segment.name else 0
    return len(new)


def _merged(ours: bytes, theirs: bytes) -> bytes:
    """Their copy is known to be sound, so it mends ours if that is not."""
    try:
        blanks = {event.id for event in lines.decode(ours).events if event.body is None}
    except lines.DamagedLine:
        return theirs
    return lines.blank(theirs, blanks)
