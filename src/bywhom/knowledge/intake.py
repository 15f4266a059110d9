"""Records documents and conversations. What the store already holds is not recorded again."""

from collections.abc import Iterator, Sequence
from dataclasses import astuple
from typing import Literal

from bywhom.index import Index
from bywhom.knowledge.origins import from_content
from bywhom.ledger import Blobs, Event, Log
from bywhom.ledger.bodies import MessageBody, SourceBody, event_of
from bywhom.records import Actor, Document, Message, Source

Outcome = Literal["added", "updated", "unchanged"]

# A long conversation is several operations of about this many characters, so that segments stay bounded.
_OPERATION_SIZE = 400_000
_MESSAGE_OVERHEAD = 300


class Intake:
    """Each call looks and writes under the store's lock, so that two processes adding one thing record it once."""

    def __init__(self, log: Log, blobs: Blobs, index: Index, actor: Actor, audience: str) -> None:
        self._log, self._blobs, self._index, self._actor, self._audience = log, blobs, index, actor, audience

    def document(self, document: Document, origin: str, original: bytes | None = None) -> tuple[Source, Outcome]:
        text = document.text.encode()
        described = (document.title, document.date, document.author, document.status)
        with self._log.locked():
            heads = self._heads(origin)
            # Storing comes first even when nothing has changed, since it restores a blob that was damaged.
            name = self._blobs.put("texts", self._audience, text)
            for head in heads:
                held, held_original = self._index.blobs_of(head)
                if held == name and (head.title, head.date, head.author, head.status) == described:
                    if original and self._blobs.name(original) == held_original:
                        self._blobs.put("originals", self._audience, original)
                    return head, "unchanged"
            kept = self._blobs.put("originals", self._audience, original) if original and original != text else None
            sections = [astuple(section) for section in document.sections]
            body = SourceBody("document", origin, document.title or origin, *described[1:], name, kept, sections)
            event = event_of(body, replaces=self._replaced(origin))
            self._append([event])
            return self._source(event.id), "updated" if heads else "added"

    def conversation(self, messages: Sequence[Message], title: str, origin: str | None, date: str | None) -> Source:
        """New messages join the conversation at this origin. A message that has changed makes a new version."""
        with self._log.locked():
            origin = origin or self._origin_for(messages, title, date)
            for head in self._heads(origin):
                held = {message.id: message for message in self._index.messages(head)}
                if head.kind == "conversation" and all(held.get(m.id, m) == m for m in messages):
                    self._extend(
                        [], head.id, [m for m in messages if m.id not in held], self._index.next_position(head)
                    )
                    return head
            event = event_of(SourceBody("conversation", origin, title, date), replaces=self._replaced(origin))
            self._extend([event], event.id, messages, 0)
            return self._source(event.id)

    def _origin_for(self, messages: Sequence[Message], title: str, date: str | None) -> str:
        """With no origin given, a conversation goes on from a stored one only if it begins with all of that one."""
        opening = from_content("conversation", title, date, astuple(messages[0]))
        origin, taken = opening, 1
        while heads := self._heads(origin):
            held = self._index.messages(heads[0])
            if all(old == new for old, new in zip(held, messages, strict=False)):
                break
            taken += 1
            origin = f"{opening}-{taken}"
        return origin

    def _extend(self, events: list[Event], source: str, messages: Sequence[Message], position: int) -> None:
        for batch in _batches(messages):
            for message in batch:
                body = MessageBody(position, message.id, message.text, message.speaker, message.date)
                events.append(event_of(body, source=[source]))
                position += 1
            self._append(events)
            events = []

    def _heads(self, origin: str) -> list[Source]:
        self._index.catch_up()
        return [source for source in self._index.versions(origin, (self._audience,)) if source.current]

    def _replaced(self, origin: str) -> list[str]:
        return self._index.unreplaced(origin, self._audience)

    def _append(self, events: list[Event]) -> None:
        self._log.append(self._audience, self._actor, events, self._index.clock(self._audience))
        self._index.catch_up()

    def _source(self, id: str) -> Source:
        return self._index.with_id(id, (self._audience,))[0]


def _batches(messages: Sequence[Message]) -> Iterator[list[Message]]:
    batch: list[Message] = []
    size = 0
    for message in messages:
        batch.append(message)
        size += len(message.text) + _MESSAGE_OVERHEAD
        if size >= _OPERATION_SIZE:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
