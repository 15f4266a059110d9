"""One operation as one line: a permanent envelope, and bodies that can be blanked.

Hashes are taken over the bytes as they stand in the line, so there is no canonical form to agree on, and fields
that this version does not know are covered and kept.
"""

import hashlib
import re
import secrets
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass
from typing import Annotated, Any

import msgspec

from bywhom.base.clock import now
from bywhom.base.errors import StoreTooNew
from bywhom.base.records import Actor
from bywhom.storage.ledger.events import Event

FORMAT = 1

_BLANK = b"null"
_Count = Annotated[int, msgspec.Meta(ge=1, le=2**62)]


class DamagedLine(Exception):
    """A line is not a whole, unaltered operation."""


@dataclass(frozen=True)
class Operation:
    hash: str
    audience: str
    writer: str
    sequence: int
    previous: str | None
    clock: int
    time: str
    actor: dict[str, Any] | None
    events: list[Event]


class _EventHeader(msgspec.Struct):
    kind: str
    id: str
    refs: dict[str, list[str]]
    seal: str


class _Envelope(msgspec.Struct):
    audience: str
    writer: str
    sequence: _Count
    previous: str | None
    clock: _Count
    time: str
    actor: str
    events: list[_EventHeader]


class _Versioned(msgspec.Struct):
    """All that a line of any format is known to have."""

    v: int


class _Line(_Versioned):
    hash: str
    envelope: msgspec.Raw
    bodies: list[msgspec.Raw]


def encode(
    audience: str, writer: str, previous: Operation | None, clock: int, actor: Actor, events: Sequence[Event]
) -> bytes:
    bodies = [_encode_with_salt(body) for body in (asdict(actor), *(event.body for event in events))]
    headers = [_EventHeader(e.kind, e.id, e.refs, _hash(body)) for e, body in zip(events, bodies[1:], strict=True)]
    sequence, link = (previous.sequence + 1, previous.hash) if previous else (1, None)
    envelope = msgspec.json.encode(_Envelope(audience, writer, sequence, link, clock, now(), _hash(bodies[0]), headers))
    line = _Line(FORMAT, _hash(envelope), msgspec.Raw(envelope), [msgspec.Raw(body) for body in bodies])
    return msgspec.json.encode(line) + b"\n"


def decode(raw: bytes) -> Operation:
    """The operation in a line, once every hash in it has been verified."""
    try:
        if (version := msgspec.json.decode(raw, type=_Versioned).v) > FORMAT:
            raise too_new(version)
        line = msgspec.json.decode(raw, type=_Line)
        if line.v != FORMAT or _hash(line.envelope) != line.hash:
            raise DamagedLine("its envelope does not match its hash")
        head = msgspec.json.decode(line.envelope, type=_Envelope)
        seals = [head.actor, *(event.seal for event in head.events)]
        actor, *bodies = (_verified_body(body, seal) for body, seal in zip(line.bodies, seals, strict=True))
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise DamagedLine("it is not a whole operation") from error
    events = [Event(e.kind, e.id, body, e.refs) for e, body in zip(head.events, bodies, strict=True)]
    return Operation(
        line.hash, head.audience, head.writer, head.sequence, head.previous, head.clock, head.time, actor, events
    )


def blank(raw: bytes, ids: Collection[str]) -> bytes:
    """Returns the line without the bodies of these events. Its hash, and so its chain, is unchanged."""
    line = msgspec.json.decode(raw, type=_Line)
    for n, event in enumerate(decode(raw).events, start=1):
        if event.id in ids:
            line.bodies[n] = msgspec.Raw(_BLANK)
    return msgspec.json.encode(line) + b"\n"


def ids_in(raw: bytes) -> list[str]:
    """The ids of a line's events, found without decoding it, so that this works on a damaged line too."""
    return [id.decode() for id in re.findall(rb'"id": ?"(\w+)"', raw)]


def hash_in(raw: bytes) -> str | None:
    match = re.search(rb'"hash": ?"(\w+)"', raw)
    return match[1].decode() if match else None


def too_new(version: int) -> StoreTooNew:
    return StoreTooNew(f"the store is in format {version} and this bywhom reads format {FORMAT}; upgrade bywhom")


def _encode_with_salt(body: dict[str, Any] | None) -> bytes:
    """The salt stops anyone from confirming a guess at an erased body against its seal."""
    return msgspec.json.encode({"salt": secrets.token_hex(16), **(body or {})})


def _verified_body(body: msgspec.Raw, seal: str) -> dict[str, Any] | None:
    if len(body) == len(_BLANK) and bytes(body) == _BLANK:
        return None
    if _hash(body) != seal:
        raise DamagedLine("a body does not match its seal")
    return msgspec.json.decode(body, type=dict[str, Any])


def _hash(content: bytes | msgspec.Raw) -> str:
    return hashlib.sha256(memoryview(content)).hexdigest()
