"""pi, and omp, which writes the same records after a line for its title."""

from collections.abc import Iterator

from bywhom.base.records import Conversation, Message
from bywhom.readers.transcripts.common import Opener, Record, at, conversation, records, replied, returned, typed


def read(head: list[Record], opener: Opener, name: str) -> Conversation | None:
    header = next((record for record in head[:2] if record.get("type") == "session" and "cwd" in record), None)
    if header is None:
        return None
    return conversation(
        f"pi:{header.get('id') or name}", lambda: _messages(opener), head[0].get("title"), header["cwd"]
    )


def _messages(opener: Opener) -> Iterator[Message | None]:
    for number, record in records(opener):
        message = record.get("message") if record.get("type") == "message" else None
        parts = (record.get("id") or f"line {number}", at(message, "content"), record.get("timestamp"))
        if at(message, "role") == "assistant":
            yield replied(*parts)
        elif at(message, "role") == "toolResult":
            yield returned(*parts)
        elif at(message, "role") == "user" and not at(message, "synthetic") and at(message, "attribution") != "agent":
            yield typed(*parts)
