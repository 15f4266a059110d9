"""Cursor's agent. Its records have neither ids nor times."""

import re
from collections.abc import Iterator

from bywhom.base.records import Conversation, Message
from bywhom.readers.transcripts.common import Opener, Record, at, conversation, records, replied, texts, typed

_QUERY = re.compile(r"<user_query>(.*?)(?:</user_query>|\Z)", re.DOTALL)


def read(head: list[Record], opener: Opener, name: str) -> Conversation | None:
    if not any("role" in record and isinstance(at(record, "message", "content"), list) for record in head):
        return None
    # A file's name is its conversation's id, unless someone has renamed it.
    found = conversation(f"cursor:{name}", lambda: _messages(opener))
    return found if len(name) == 36 else Conversation(found.messages, found.title, private=True, with_agent=True)


def _messages(opener: Opener) -> Iterator[Message | None]:
    for number, record in records(opener):
        content = at(record, "message", "content")
        if record.get("role") == "user":
            yield typed(f"line {number}", _QUERY.findall("\n".join(texts(content))), None)
        elif record.get("role") == "assistant":
            yield replied(f"line {number}", content, None)
