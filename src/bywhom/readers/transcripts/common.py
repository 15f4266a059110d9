"""What the hosts' transcripts share: lines of JSON, blocks of text, and injected text to be kept from the person."""

import math
import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, field
from itertools import islice
from typing import IO, Any

import msgspec

from bywhom.base.records import ASSISTANT, TOOL, USER, Conversation, Message
from bywhom.base.text.captions import opening
from bywhom.base.text.dates import moment
from bywhom.base.text.framing import OURS
from bywhom.readers.decoding import cleaned

Record = dict[str, Any]

# In bytes. A longer line is a file that a tool returned, and would take several times its size to read.
_LONGEST_LINE = 64 << 20
# In characters: enough of a tool's output to find it by, and one passage at most.
_MAX_TOOL_OUTPUT = 800
_TITLED_WITHIN = 200

# Hosts put these in the person's turn, and hooks' text with them. bywhom's own is in square brackets, since one host
# escapes angle brackets.
_TAGS = (
    r"system[-_](?:reminder|notification|instruction)s?|(?:local-)?command-\w+|bash-\w+|ide_\w+|task-notification"
    r"|user-prompt-submit-hook|\w+_context|\w+_instructions|INSTRUCTIONS|hook_prompt|turn_aborted|user_shell_command"
    r"|user_action|subagent_notification|state_snapshot|attached_files|user_info|timestamp|skill|teammate-message"
)
_INJECTED = re.compile(rf"<({_TAGS})(?: [^<>]{{0,500}})?>.*?(?:</\1>|\Z)|{OURS.pattern}", re.DOTALL)
_NOT_TYPED = re.compile(
    r"This session is being continued|Caveat: The messages below|\[Request interrupted|\w+ hook (?:feedback|additional)"
    r"|# AGENTS\.md instructions|Another language model started to solve|System: Please continue"
    r"|Base directory for this skill:|The conversation history before this point was compacted"
)


@dataclass(frozen=True)
class Opener:
    open: Callable[[], AbstractContextManager[IO[bytes]]]
    broken: set[int] = field(default_factory=set)
    """The numbers of the whole lines found so far that are not JSON."""


class Replay:
    """Messages that are read again each time they are gone through, so that a transcript is never held whole."""

    def __init__(self, produce: Callable[[], Iterator[Message | None]]) -> None:
        self._produce = produce

    def __iter__(self) -> Iterator[Message]:
        return filter(None, self._produce())

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (list(self),)


def conversation(
    origin: str, produce: Callable[[], Iterator[Message | None]], title: object = None, folder: object = None
) -> Conversation:
    messages = Replay(produce)
    first = list(islice(messages, _TITLED_WITHIN))
    asked = next((message.text for message in first if message.speaker == USER), None)
    date = next((message.date for message in first if message.date), None)
    title = cleaned(title) if title and isinstance(title, str) else opening(asked) if asked else None
    return Conversation(messages, title, cleaned(origin), date, True, True, folder if isinstance(folder, str) else None)


def records(opener: Opener, within: float = math.inf) -> Iterator[tuple[int, Record]]:
    """Each line's number and object. Lines that are anything else, such as a half-written last one, are passed over."""
    with opener.open() as stream:
        number = 0
        while within > 0 and (line := stream.readline(_LONGEST_LINE)):
            number, within = number + 1, within - len(line)
            if len(line) == _LONGEST_LINE:
                while line and not line.endswith(b"\n"):
                    line = stream.readline(1 << 20)
            elif isinstance(record := loads(line.removeprefix(b"\xef\xbb\xbf")), dict):
                yield number, record
            elif record is None and line.strip() and line.endswith(b"\n"):
                opener.broken.add(number)


def loads(content: Any) -> Any:
    """None if it is not JSON. Hosts cut strings within a pair of surrogates, which msgspec refuses."""
    try:
        return msgspec.json.decode(content)
    except (ValueError, msgspec.DecodeError, RecursionError):
        import json

        with suppress(ValueError, RecursionError):
            return json.loads(content if isinstance(content, str) else bytes(content).decode(errors="replace"))
    return None


def at(value: Any, *keys: str) -> Any:
    """What stands at a path of keys, or None. No host's shapes are stable, so none is taken on trust."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def objects(value: Any) -> list[Record]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def texts(content: Any) -> list[str]:
    """The text in a string, a block or a list of blocks, without thoughts, pictures, tool calls and their results."""
    found = []
    for block in content if isinstance(content, list) else [content]:
        kind = str(at(block, "type") or "text").lower()
        text = block if isinstance(block, str) else at(block, "text") if kind.endswith("text") else None
        if isinstance(text, str) and not at(block, "thought"):
            found.append(text)
    return found


def typed(id: object, content: Any, time: Any) -> Message | None:
    """What the person wrote in a turn of theirs, if anything."""
    kept = (_INJECTED.sub(_arguments, text).strip() for text in texts(content))
    return said(id, USER, [text for text in kept if not _NOT_TYPED.match(text)], time)


def _arguments(injected: re.Match[str]) -> str:
    """What follows a slash command is the one part of it that the person typed."""
    return injected[0][len("<command-args>") :].removesuffix("</command-args>") if injected[1] == "command-args" else ""


def replied(id: object, content: Any, time: Any) -> Message | None:
    return said(id, ASSISTANT, content, time)


def returned(id: object, content: Any, time: Any) -> Message | None:
    """The start of a tool's output. It is cut between words, so that no half of a key escapes masking."""
    text = _INJECTED.sub("", "\n".join(text[: 8 * _MAX_TOOL_OUTPUT] for text in texts(content)[:8])).strip()
    if len(text) > _MAX_TOOL_OUTPUT:
        text = re.sub(r"\S*$", "", text[: _MAX_TOOL_OUTPUT + 1], count=1) + "…"
    return said(id, TOOL, text.rstrip() if text != "…" else "", time)


def said(id: object, speaker: str | None, content: Any, time: Any) -> Message | None:
    text = cleaned("\n\n".join(filter(None, texts(content)))).strip()
    return Message(cleaned(str(id)), speaker and cleaned(speaker), text, moment(time)) if text else None
