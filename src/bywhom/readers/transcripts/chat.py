"""A plain chat: records that each have a speaker and a text, one to a line or in a list."""

from collections.abc import Iterable, Iterator
from typing import Any

from bywhom.base.records import Conversation, Message
from bywhom.base.text.dates import moment
from bywhom.readers.transcripts.common import (
    Opener,
    Record,
    Replay,
    at,
    objects,
    records,
    replied,
    returned,
    said,
    texts,
    typed,
)

_SPEAKER = ("speaker", "role", "author", "sender", "from", "user", "username")
_TEXT = ("text", "content", "message", "body")
_TIME = ("date", "timestamp", "time", "created_at", "ts")
_ROLES = {
    **dict.fromkeys(("user", "human"), typed),
    **dict.fromkeys(("assistant", "ai", "model", "gpt"), replied),
    **dict.fromkeys(("tool", "function"), returned),
}


def read(head: list[Record], opener: Opener, name: str) -> Conversation | None:
    return _chat(head, Replay(lambda: _messages(records(opener))), None, None)


def read_whole(value: Any) -> Conversation | None:
    listed = objects(at(value, "messages") or value)
    return _chat(
        listed, list(filter(None, _messages(enumerate(listed, start=1)))), at(value, "title"), at(value, "date")
    )


def _chat(sample: list[Record], messages: Iterable[Message], title: object, date: object) -> Conversation | None:
    """Articles and issues have an author and a body too, but also a title."""
    turns = [one for one in sample if _speaker(one) and texts(_first_field(one, _TEXT)) and "title" not in one]
    if not turns or 2 * len(turns) < len(sample):
        return None
    agent = any(
        (_speaker(turn) or "").lower() in ("assistant", "ai", "model", "gpt") or turn.get("role") == "user"
        for turn in turns
    )
    date = moment(date or _first_field(turns[0], _TIME))
    return Conversation(messages, title if isinstance(title, str) else None, None, date, agent, agent)


def _messages(numbered: Iterable[tuple[int, Record]]) -> Iterator[Message | None]:
    ids = set()
    for number, record in numbered:
        speaker, id = _speaker(record), str(record.get("id", number))
        id = f"{id} ({number})" if id in ids else id
        ids.add(id)
        content, time = _first_field(record, _TEXT), _first_field(record, _TIME)
        if (role := (speaker or "").lower()) in _ROLES:
            yield _ROLES[role](id, content, time)
        elif role not in ("system", "developer"):
            yield said(id, speaker, content, time)


def _speaker(record: Record) -> str | None:
    named = _first_field(record, _SPEAKER)
    named = at(named, "name") or at(named, "username") or named
    return named if isinstance(named, str) else None


def _first_field(record: Record, names: tuple[str, ...]) -> Any:
    lowered = {key.lower(): value for key, value in record.items()}
    return next((lowered[name] for name in names if lowered.get(name)), None)
