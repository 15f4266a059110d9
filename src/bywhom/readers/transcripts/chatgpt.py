"""ChatGPT's export. A conversation is a tree of edits, of which the branch last shown is read."""

import re
from collections.abc import Iterator

from bywhom.base.records import Conversation, Message
from bywhom.readers.transcripts.common import Record, at
from bywhom.readers.transcripts.turns import assistant_message, conversation, texts, tool_message, user_message

_CITATION = re.compile("【[^【】]*†[^【】]*】|\ue200[^\ue200\ue201]*\ue201|[\ue200-\ue20f]")


def read_whole(value: Record) -> Conversation | None:
    if not isinstance(value.get("mapping"), dict) or "current_node" not in value:
        return None
    kept = list(_messages(value))
    origin = f"chatgpt:{value.get('conversation_id') or value.get('id') or next(iter(value['mapping']), '')}"
    return conversation(origin, lambda: iter(kept), value.get("title"))


def _messages(value: Record) -> Iterator[Message | None]:
    branch, id = {}, value["current_node"] or next(reversed(value["mapping"]), None)
    while isinstance(id, str) and id in value["mapping"] and id not in branch:
        branch[id], id = at(value["mapping"][id], "message"), at(value["mapping"][id], "parent")
    for id, message in reversed(branch.items()):
        role, content = at(message, "author", "role"), at(message, "content")
        time, parts = at(message, "create_time") or value.get("create_time"), _parts(content)
        if at(message, "metadata", "is_visually_hidden_from_conversation"):
            continue
        if role == "user":
            yield user_message(id, parts, time)
        elif role == "assistant" and at(message, "recipient") in (None, "all"):
            yield assistant_message(id, [_CITATION.sub("", part) for part in parts], time)
        elif role == "tool":
            yield tool_message(id, parts or at(content, "text") or at(content, "result"), time)


def _parts(content: object) -> list[str]:
    return texts(at(content, "parts")) if at(content, "content_type") in ("text", "multimodal_text") else []
