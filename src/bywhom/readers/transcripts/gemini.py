"""Gemini CLI: a log to be replayed, or in older versions one object."""

import re
from collections.abc import Iterator
from typing import Any

from bywhom.base.records import Conversation, Message
from bywhom.readers.transcripts.common import JsonLines, Record, at, objects, records
from bywhom.readers.transcripts.turns import assistant_message, conversation, texts, tool_message, user_message

# What the host adds after the prompt, for each file named with @.
_ATTACHED = re.compile(r"\s*--- Content from referenced files ---")


def read(head: list[Record], lines: JsonLines, name: str) -> Conversation | None:
    if not head or not {"sessionId", "projectHash"} <= head[0].keys():
        return None
    return conversation(f"gemini-cli:{head[0]['sessionId']}", lambda: _replay(lines, head[0].get("kind")))


def read_whole(value: Record) -> Conversation | None:
    if "sessionId" not in value or not any("type" in record for record in objects(value.get("messages"))):
        return None
    kept = [m for record in objects(value["messages"]) for m in _messages(record, value.get("kind"))]
    return conversation(f"gemini-cli:{value['sessionId']}", lambda: iter(kept))


def _replay(lines: JsonLines, kind: object) -> Iterator[Message | None]:
    """A first pass finds the line with each message's last version, so that no text is held meanwhile."""
    last: dict[str, int] = {}
    for number, record in records(lines):
        if "$rewindTo" in record and str(record["$rewindTo"]) in last:
            while last.popitem()[0] != str(record["$rewindTo"]):
                pass
        last.update((str(one.get("id")), number) for one in _messages_in(record))
    order, waiting = iter(last), dict[str, list[Message | None]]()
    wanted = next(order, None)
    for number, record in records(lines):
        current = (one for one in _messages_in(record) if last.get(str(one.get("id"))) == number)
        waiting.update((str(one.get("id")), list(_messages(one, kind))) for one in current)
        while wanted in waiting:
            yield from waiting.pop(wanted)
            wanted = next(order, None)


def _messages_in(record: Record) -> list[Record]:
    listed = objects(record.get("messages") or at(record, "$set", "messages"))
    return [record] if "id" in record and "type" in record else listed


def _messages(record: Record, kind: object) -> Iterator[Message | None]:
    id, time = record.get("id"), record.get("timestamp")
    if record.get("type") == "user" and kind != "subagent":
        text = _ATTACHED.split("\n".join(texts(record.get("displayContent") or record.get("content"))))[0]
        # A command is one word after its slash, where a prompt may start with a path.
        if not re.match(r"\s*(?:/[\w:-]+(?:\s|$)|\?)", text):
            yield user_message(id, text, time)
    elif record.get("type") == "gemini":
        yield assistant_message(id, record.get("content"), time)
        for n, call in enumerate(objects(record.get("toolCalls")), start=1):
            yield tool_message(f"{id}/{n}", _outputs(call.get("result")), time)


def _outputs(result: Any) -> Any:
    return [at(part, "functionResponse", "response", "output") for part in objects(result)] or result
