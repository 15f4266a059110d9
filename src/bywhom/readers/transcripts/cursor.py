"""Cursor's agent. Its records have neither ids nor times."""

import re
from collections.abc import Iterator

from bywhom.base.records import Conversation, Message
from bywhom.readers.transcripts.common import JsonLines, Record, at, records
from bywhom.readers.transcripts.turns import assistant_message, conversation, texts, user_message

_QUERY = re.compile(r"<user_query>(.*?)(?:</user_query>|\Z)", re.DOTALL)


def read(head: list[Record], lines: JsonLines, name: str) -> Conversation | None:
    if not any("role" in record and isinstance(at(record, "message", "content"), list) for record in head):
        return None
    # A file's name is its conversation's id, unless someone has renamed it.
    found = conversation(f"cursor:{name}", lambda: _messages(lines))
    return found if len(name) == 36 else Conversation(found.messages, found.title, private=True, with_agent=True)


def _messages(lines: JsonLines) -> Iterator[Message | None]:
    for number, record in records(lines):
        content = at(record, "message", "content")
        if record.get("role") == "user":
            yield user_message(f"line {number}", _QUERY.findall("\n".join(texts(content))), None)
        elif record.get("role") == "assistant":
            yield assistant_message(f"line {number}", content, None)
