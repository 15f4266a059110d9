"""The body of each kind of event. Fields that a later version adds are ignored here, and kept in the log."""

from typing import Any

import msgspec

from bywhom.ledger.lines import Event, new_id
from bywhom.records import Column


class SourceBody(msgspec.Struct, omit_defaults=True):
    """Refs: `replaces`, the versions at this origin that its writer had seen."""

    kind: str
    origin: str
    title: str
    date: str | None = None
    author: str | None = None
    status: str | None = None
    text: str | None = None
    original: str | None = None
    sections: list[tuple[int, int, str, str]] = []
    since: str | None = None
    fields: dict[str, str] = {}
    columns: list[Column] = []


class RemovalBody(msgspec.Struct):
    """Refs: `replaces`, the versions of a file that has gone."""


class MessageBody(msgspec.Struct, omit_defaults=True):
    """Refs: `source`, its conversation. Each message is an event of its own, so that it can be erased alone."""

    position: int
    locator: str
    text: str
    speaker: str | None = None
    date: str | None = None


Body = SourceBody | MessageBody | RemovalBody

_KINDS: dict[str, type[Body]] = {"source": SourceBody, "message": MessageBody, "removal": RemovalBody}


def event_of(body: Body, **refs: list[str]) -> Event:
    kind = next(kind for kind, shape in _KINDS.items() if isinstance(body, shape))
    fields: dict[str, Any] = msgspec.to_builtins(body)
    return Event(kind, new_id(), fields, {role: ids for role, ids in refs.items() if ids})


def body_of(event: Event) -> Body | None:
    """None if the event is erased, or of a kind or shape that this version does not know."""
    if event.body is None or event.kind not in _KINDS:
        return None
    try:
        return msgspec.convert(event.body, _KINDS[event.kind])
    except msgspec.ValidationError:
        return None
