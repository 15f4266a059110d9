"""Builds messages and conversations from a transcript's turns, leaving out the text that a host injected."""

import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

from bywhom.base.records import ASSISTANT, TOOL, USER, Conversation, Message
from bywhom.base.text.captions import opening
from bywhom.base.text.dates import moment
from bywhom.base.text.framing import OURS
from bywhom.readers.decoding import cleaned
from bywhom.readers.transcripts.common import at

# In characters: enough of a tool's output to find it by, and one passage at most.
_MAX_TOOL_OUTPUT = 800
_MESSAGES_SEARCHED_FOR_TITLE = 200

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


class Replay:
    """Messages that are read anew on each iteration, so that a whole transcript is never held in memory."""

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
    first = list(islice(messages, _MESSAGES_SEARCHED_FOR_TITLE))
    asked = next((message.text for message in first if message.speaker == USER), None)
    date = next((message.date for message in first if message.date), None)
    title = cleaned(title) if title and isinstance(title, str) else opening(asked) if asked else None
    return Conversation(messages, title, cleaned(origin), date, True, True, folder if isinstance(folder, str) else None)


def texts(content: Any) -> list[str]:
    """The text in a string, a block or a list of blocks, without thoughts, pictures, tool calls and their results."""
    found = []
    for block in content if isinstance(content, list) else [content]:
        kind = str(at(block, "type") or "text").lower()
        text = block if isinstance(block, str) else at(block, "text") if kind.endswith("text") else None
        if isinstance(text, str) and not at(block, "thought"):
            found.append(text)
    return found


def user_message(id: object, content: Any, time: Any) -> Message | None:
    """The part of a user's turn that the person typed, or None if the host wrote all of it."""
    kept = (_INJECTED.sub(_command_arguments, text).strip() for text in texts(content))
    return make_message(id, USER, [text for text in kept if not _NOT_TYPED.match(text)], time)


def _command_arguments(injected: re.Match[str]) -> str:
    """What follows a slash command is the one part of it that the person typed."""
    return injected[0][len("<command-args>") :].removesuffix("</command-args>") if injected[1] == "command-args" else ""


def assistant_message(id: object, content: Any, time: Any) -> Message | None:
    return make_message(id, ASSISTANT, content, time)


def tool_message(id: object, content: Any, time: Any) -> Message | None:
    """The start of a tool's output. It is cut between words, so that no half of a key escapes masking."""
    text = _INJECTED.sub("", "\n".join(text[: 8 * _MAX_TOOL_OUTPUT] for text in texts(content)[:8])).strip()
    if len(text) > _MAX_TOOL_OUTPUT:
        text = re.sub(r"\S*$", "", text[: _MAX_TOOL_OUTPUT + 1], count=1) + "…"
    return make_message(id, TOOL, text.rstrip() if text != "…" else "", time)


def make_message(id: object, speaker: str | None, content: Any, time: Any) -> Message | None:
    text = cleaned("\n\n".join(filter(None, texts(content)))).strip()
    return Message(cleaned(str(id)), speaker and cleaned(speaker), text, moment(time)) if text else None
