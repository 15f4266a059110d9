"""Records documents and conversations, masked. What the store already holds is not recorded again."""

import datetime
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import astuple, dataclass, field, replace
from itertools import islice
from typing import Literal, cast

from bywhom.base.records import Actor, Conversation, Document, Message, Source
from bywhom.core.ingest.erasures import Erasures
from bywhom.core.ingest.masking import holds_secret, masked, masked_document, masked_message
from bywhom.core.ingest.origins import from_content
from bywhom.core.store.store import Store
from bywhom.storage.ledger import Event
from bywhom.storage.ledger.bodies import MessageBody, RemovalBody, SourceBody, event_of

Outcome = Literal["added", "updated", "moved", "unchanged", "withheld", "behind"]

# A long conversation is several operations of about this many characters, so that segments stay bounded.
_OPERATION_SIZE = 400_000
_MESSAGE_OVERHEAD = 300


@dataclass(frozen=True)
class Provenance:
    """Where something came from, and how it is to be filed."""

    origin: str
    fields: Mapping[str, str] = field(default_factory=dict)
    """Set over those of the version before. An empty value removes one."""
    modified: str | None = None
    original: bytes | None = None
    kind: str = "document"
    may_replace: bool = True
    walked: bool = False
    """It was found in a folder, and not named outright."""
    is_gone: Callable[[str], bool] = lambda origin: False
    """Whether the file at another origin has gone. If it had this text, it was moved here."""


@dataclass(frozen=True)
class IntakeResult:
    source: Source
    outcome: Outcome
    masked: int = 0


class _Edited(Exception):
    """A message that the store holds now reads otherwise, or is no longer there."""


class Intake:
    """Each call looks and writes under the store's lock, so that two processes adding one thing record it once."""

    def __init__(self, store: Store, actor: Actor, audience: str) -> None:
        self._log, self._blobs, self._index, self._actor, self._audience = (
            store.log,
            store.blobs,
            store.index,
            actor,
            audience,
        )
        self._store, self._readable = store, store.audiences

    def document(self, document: Document, provenance: Provenance) -> IntakeResult:
        (document, secrets), origin = masked_document(document), masked(provenance.origin)
        text, title = document.text.encode(), document.title or origin
        original = provenance.original if provenance.original != text and not secrets else None
        original = None if original and holds_secret(original) else original
        with self._log.locked():
            heads, name = self._heads(origin), self._blobs.name(text)
            self._erasures().require_absent(origin)
            moved = (
                []
                if heads
                else [s for s in self._index.with_text(name, self._audience) if provenance.is_gone(s.origin)][:1]
            )
            fields = _fields([*heads, *moved], provenance)
            described = (title, document.date, document.author, document.status, fields)
            # Naming a file settles which of two versions written apart holds.
            for head in heads if len(heads) == 1 or provenance.walked else ():
                if (
                    self._index.blobs_of(head)[0] == name
                    and (head.title, head.date, head.author, head.status, head.fields) == described
                ):
                    # Storing again restores a blob that was damaged.
                    self._keep(
                        text,
                        original if original and self._blobs.name(original) == self._index.blobs_of(head)[1] else None,
                    )
                    return IntakeResult(head, "unchanged")
            if (heads or moved) and not provenance.may_replace:
                return IntakeResult([*heads, *moved][0], "withheld")
            left = provenance.walked and self._index.left_behind(origin, self._audience, name, self._log.own())
            if left and (provenance.modified or "")[:19] <= left[:19]:
                return IntakeResult(self._index.versions(origin, (self._audience,))[-1], "behind")
            body = SourceBody(
                provenance.kind,
                origin,
                title,
                document.date,
                document.author,
                document.status,
                *self._keep(text, original),
            )
            body.sections = [(s.start, s.end, s.locator, s.heading) for s in document.sections]
            body.fields, body.columns = fields, list(document.columns)
            # A document's own date says when this version began, unless the version before had it too.
            dated = document.date and all(head.date != document.date for head in (*heads, *moved))
            body.since = document.date if dated else (not moved and provenance.modified) or _now()
            event = event_of(body, replaces=self._replaced(moved[0].origin if moved else origin))
            self._append([event])
            return IntakeResult(self._source(event.id), "updated" if heads else "moved" if moved else "added", secrets)

    def conversation(self, talk: Conversation, provenance: Provenance, whole: bool = False) -> IntakeResult | None:
        """New messages join the conversation at this origin, and an edited one makes a new version.

        So does a missing one, if these are the `whole` of it. With no messages at all, nothing is recorded.
        """
        provenance = replace(provenance, origin=masked(provenance.origin))
        self._index.catch_up()
        erasures = self._erasures()
        erasures.require_absent(provenance.origin)
        talk = replace(talk, messages=erasures.without_erased(provenance.origin, talk.messages))
        try:
            return self._extend(talk, provenance, whole, anew=False)
        except _Edited:
            if not provenance.may_replace:
                return IntakeResult(self._heads(provenance.origin)[0], "withheld")
            talk = talk if whole else replace(talk, messages=self._with_earlier(provenance.origin, talk.messages))
            return self._extend(talk, provenance, whole, anew=True)

    def unplaced_conversation(self, talk: Conversation, fields: Mapping[str, str]) -> IntakeResult | None:
        """With no origin, a conversation goes on from a stored one only if it begins with all of that one."""
        first = [astuple(masked_message(message)[0]) for message in islice(talk.messages, 1)]
        opening = from_content("conversation", masked(talk.title), talk.date, first)
        origin, taken = opening, 1
        with self._log.locked():
            while heads := self._heads(origin):
                kept = self._erasures().without_erased(origin, talk.messages)
                messages = (masked_message(message)[0] for message in kept)
                if all(old == new for old, new in zip(self._index.messages(heads[0]), messages, strict=False)):
                    break
                taken += 1
                origin = f"{opening}-{taken}"
            return self.conversation(talk, Provenance(origin, fields))

    def remove(self, origins: Iterable[str]) -> list[Source]:
        """Takes these out of recall. They stay in the ledger, and are found as of an earlier date."""
        removed = []
        with self._log.locked():
            for origin in origins:
                if heads := self._heads(origin):
                    self._append([event_of(RemovalBody(), replaces=self._replaced(origin))])
                    removed.append(self._source(heads[0].id))
        return removed

    def _extend(self, talk: Conversation, provenance: Provenance, whole: bool, anew: bool) -> IntakeResult | None:
        """The lock is taken for one batch at a time, so that a long transcript does not keep other writers out."""
        id, outcome, secrets = "", "unchanged", 0
        held, given, position = dict[str, int](), set[str](), 0
        for batch in _batches(talk.messages, given):
            with self._store.semantic.alongside([m for m, _ in batch if m.id not in held]), self._log.locked():
                self._index.catch_up()
                events: list[Event] = []
                if not id:
                    id, events, outcome = self._opening(talk, provenance, anew)
                for at, message in self._index.messages_from(id, self._audience, position):
                    held[message.id], position = _gist(message), at + 1
                if not anew and any(held.get(m.id, _gist(m)) != _gist(m) for m, _ in batch):
                    raise _Edited
                new = [(message, count) for message, count in batch if message.id not in held]
                for at, (m, _) in enumerate(new, start=position):
                    events.append(event_of(MessageBody(at, m.id, m.text, m.speaker, m.date), source=[id]))
                if events:
                    self._append(events)
                    outcome, secrets = outcome.replace("unchanged", "updated"), secrets + sum(n for _, n in new)
        if whole and not anew and held.keys() - given:
            raise _Edited
        return IntakeResult(self._source(id), cast(Outcome, outcome), secrets) if id else None

    def _with_earlier(self, origin: str, messages: Iterable[Message]) -> list[Message]:
        """A new version keeps, in their places, the messages that were not given again."""
        held = [message for head in self._heads(origin)[:1] for message in self._index.messages(head)]
        given = {masked(message.id): message for message in reversed(list(messages))}
        return [*(given.pop(message.id, message) for message in held), *reversed(given.values())]

    def _opening(self, talk: Conversation, provenance: Provenance, anew: bool) -> tuple[str, list[Event], str]:
        heads = self._heads(provenance.origin)
        fields = _fields(heads, provenance)
        for head in heads:
            if head.kind == "conversation" and head.fields == fields and not anew:
                return head.id, [], "unchanged"
        body = SourceBody(
            "conversation", provenance.origin, masked(talk.title or "Conversation"), talk.date, fields=fields
        )
        body.since = (not heads and talk.date) or provenance.modified or _now()
        event = event_of(body, replaces=self._replaced(provenance.origin))
        return event.id, [event], "updated" if heads else "added"

    def _keep(self, text: bytes, original: bytes | None) -> tuple[str, str | None]:
        name = self._blobs.put("texts", self._audience, text)
        return name, self._blobs.put("originals", self._audience, original) if original else None

    def _erasures(self) -> Erasures:
        return Erasures(self._index.claims(self._readable))

    def _heads(self, origin: str) -> list[Source]:
        self._index.catch_up()
        return [source for source in self._index.versions(origin, (self._audience,)) if source.current]

    def _replaced(self, origin: str) -> list[str]:
        return self._index.unreplaced(origin, self._audience)

    def _append(self, events: list[Event]) -> None:
        self._store.append(self._audience, self._actor, events)

    def _source(self, id: str) -> Source:
        return self._index.with_id(id, (self._audience,))[0]


def _fields(earlier: list[Source], provenance: Provenance) -> dict[str, str]:
    merged = {**(earlier[0].fields if earlier else {}), **provenance.fields}
    # A field such as token=... is a secret only together with its name.
    return {key: masked(f"{key}={value}").partition("=")[2] for key, value in sorted(merged.items()) if value}


def _gist(message: Message) -> int:
    return hash((message.speaker, message.text))


def _now() -> str:
    return datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds")


def _batches(messages: Iterable[Message], given: set[str]) -> Iterator[list[tuple[Message, int]]]:
    """Masked, each with its count of secrets. Their ids are added to `given`, and a repeated one is left out."""
    batch: list[tuple[Message, int]] = []
    size = 0
    for message, count in map(masked_message, messages):
        if message.id not in given:
            given.add(message.id)
            batch.append((message, count))
            size += len(message.text) + _MESSAGE_OVERHEAD
        if size >= _OPERATION_SIZE:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
