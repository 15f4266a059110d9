"""What each operation does to the tables. The result must not depend on the order in which operations arrive."""

import hashlib
import json
from dataclasses import astuple, replace
from typing import Any

from bywhom.base.records import PASSAGE_SIZE
from bywhom.base.text.captions import captioned, path_words
from bywhom.base.text.evident import evident_language
from bywhom.base.text.sentences import chunks
from bywhom.base.text.terms import key_of, terms
from bywhom.storage.index.abbreviations import defined_in
from bywhom.storage.index.definitions import definitions
from bywhom.storage.index.entries import add_entry
from bywhom.storage.index.pointers import file_name, pointers
from bywhom.storage.index.tables import Tables
from bywhom.storage.index.words import add_text
from bywhom.storage.ledger import Blobs, Event, Operation
from bywhom.storage.ledger.bodies import SHAPES, MessageBody, SourceBody, body_of
from bywhom.storage.sql import listed

# A shorter text, such as "Agreed" or "None", takes its meaning from where it stands.
_STANDS_ALONE = 200


class Projection:
    """Applies a run of operations within one transaction. `settle` finishes it."""

    def __init__(self, database: Tables, blobs: Blobs) -> None:
        self._db, self._blobs = database, blobs
        self._touched: set[tuple[str, str]] = set()
        self._any_blank: bool | None = None

    def apply(self, operation: Operation) -> None:
        """Applying an operation twice changes nothing, unless the second copy has blanks: blank wins."""
        audience = operation.audience
        row = (operation.hash, audience, operation.clock)
        known = not self._db.insert_new("operations", *row)
        self._db.insert("audiences", audience)
        if operation.actor is None:
            self._blank(audience, operation.hash, indexed=known)
        elif self._is_blank(audience, operation.hash):
            operation = replace(operation, actor=None)
        for place, event in enumerate(operation.events):
            if event.body is None:
                self._blank(audience, event.id)
            elif self._is_blank(audience, event.id):
                self._db.run("UPDATE blanks SET lingers = TRUE WHERE audience = ? AND id = ?", (audience, event.id))
                event = replace(event, body=None)
            if self._db.insert_new("events", audience, event.id, event.body is None):
                self._add(operation, place, event)
            for id in event.refs.get("erases", ()) if event.kind == "erasure" else ():
                self._blank(audience, id)

    def settle(self) -> None:
        """At each origin that changed, marks the current versions: those not replaced, and one of any equal ones."""
        for origin, audience in self._touched:
            heads = self._db.rows(
                """SELECT number, digest FROM sources s WHERE origin = ? AND audience = ?
                AND NOT EXISTS (SELECT 1 FROM replaced r WHERE r.audience = s.audience AND r.id = s.id)
                ORDER BY clock DESC, id DESC""",
                (origin, audience),
            )
            if not heads:
                # Its file may come back with the same stamp, as when a folder is renamed and renamed back.
                unstamp = "DELETE FROM stamps WHERE audience = ? AND origin IN (?, ?)"
                self._db.run(unstamp, (audience, origin, origin.partition("#")[0]))
            current = listed({digest: number for number, digest in heads}.values())
            wrong = "current != (number $IN_LIST) AND origin = ? AND audience = ?"
            self._db.run(f"UPDATE sources SET current = NOT current WHERE {wrong}", (current, origin, audience))
        self._touched.clear()

    def arrived(self) -> list[tuple[int, bytes]]:
        """The waiting sources whose text is now there."""
        waiting = self._db.rows("SELECT number, audience, text FROM waiting $JOIN sources ON number = source")
        texts = ((number, self._blobs.get("texts", audience, name)) for number, audience, name in waiting)
        return [(number, text) for number, text in texts if text is not None]

    def index_arrivals(self) -> None:
        for number, text in self.arrived():
            sections = json.loads(self._db.value("SELECT sections FROM waiting WHERE source = ?", (number,)))
            self._db.run("DELETE FROM waiting WHERE source = ?", (number,))
            self._index_document(self._source("number = ?", number), text, sections)

    def _add(self, operation: Operation, place: int, event: Event) -> None:
        body = body_of(event)
        if event.kind in ("source", "removal"):
            since = (body.since if isinstance(body, SourceBody) else None) or operation.time
            # References are in the envelope, so erasing a version does not bring back the one before it.
            for old in event.refs.get("replaces", ()):
                self._db.insert("replaced", operation.audience, old, event.id, since, operation.time, operation.writer)
                self._touch(self._source("id = ? AND audience = ?", old, operation.audience))
                if event.kind == "removal":
                    person = (operation.actor or {}).get("person")
                    row = (operation.audience, old, event.id, operation.time, operation.clock, person and str(person))
                    self._db.insert("removals", *row)
        if isinstance(body, SourceBody):
            self._add_source(operation, event.id, body)
        elif isinstance(body, MessageBody) and event.refs.get("source"):
            self._add_message(operation.audience, event.id, event.refs["source"][0], body)
        elif event.kind in SHAPES and event.kind not in ("source", "message", "removal"):
            add_entry(self._db, operation, place, event, body)

    def _add_source(self, operation: Operation, id: str, body: SourceBody) -> None:
        audience, person = operation.audience, (operation.actor or {}).get("person")
        described = (id, body.title, body.origin, body.date, body.kind, body.author, body.status, audience)
        recorded = (operation.time, person and str(person), True, operation.clock, body.text, body.original)
        columns = json.dumps([astuple(column) for column in body.columns]) if body.columns else None
        filed = (body.text or "0", body.since or body.date or operation.time, json.dumps(body.fields), columns)
        source = self._source("number = ?", self._db.insert_numbered("sources", *described, *recorded, *filed))
        for pair in body.fields.items():
            self._db.insert("fields", source["number"], *pair)
        for path, was in () if body.paths is None else {"": "", **body.paths}.items():
            self._db.insert("touches", path, source["number"], was)
        for commit in body.commits:
            self._db.insert("merges", commit, source["number"])
        self._touch(source)
        if body.text is None:
            early = "SELECT id, position, locator, text, speaker, date FROM messages WHERE source = ? AND audience = ?"
            for message, *fields in self._db.rows(early, (id, audience)):
                self._index_message(source, message, MessageBody(*fields))
        elif (text := self._blobs.get("texts", audience, body.text)) is not None:
            self._index_document(source, text, body.sections)
        else:
            self._db.insert("waiting", source["number"], json.dumps(body.sections))

    def _add_message(self, audience: str, id: str, conversation: str, body: MessageBody) -> None:
        row = (id, audience, conversation, body.position, body.locator, body.speaker, body.date, body.text)
        self._db.insert("messages", *row)
        if source := self._source("id = ? AND audience = ? AND text IS NULL", conversation, audience):
            self._index_message(source, id, body)

    def _index_document(self, source: dict[str, Any], content: bytes, sections: list[Any]) -> None:
        text = content.decode(errors="replace")
        for name, role in pointers(source["origin"], source["title"], text) if source["kind"] == "document" else ():
            self._db.insert("pointers", name, role, source["number"])
        source["language"] = evident_language(text)
        # A document with no title goes by its file's name, which its copies do not share.
        is_titled = file_name(source["origin"]).rpartition(".")[0] != source["title"].casefold() or len(sections) > 1
        for position, (start, end, locator, heading) in enumerate(sections):
            place = f"{source['title'] if is_titled else ''} {heading}"
            part, date = text[start:end], source["date"]
            self._insert(source, source["id"], position, start, part, locator, heading, None, date, place)
            for term, meaning in definitions(part, source["title"], heading) if source["kind"] == "document" else ():
                self._db.insert("definitions", source["number"], term, meaning)

    def _index_message(self, source: dict[str, Any], id: str, body: MessageBody) -> None:
        date = body.date or source["date"]
        # Other messages may not have arrived, so only the title can help to tell a short one's.
        source["language"] = evident_language(source["title"])
        # Replicas that each took in part of one conversation hold some of its messages twice.
        place = f"{source['origin']} {body.locator}"
        for start, end in chunks(body.text, PASSAGE_SIZE):
            part = body.text[start:end]
            self._insert(source, id, body.position, start, part, body.locator, "", body.speaker, date, place)
        if body.speaker:
            self._db.insert("speakers", source["audience"], body.speaker)
        self._add_to_digest(source, body.locator, body.speaker, body.text)

    def _insert(
        self,
        source: dict[str, Any],
        event: str,
        position: int,
        start: int,
        text: str,
        locator: str,
        heading: str,
        speaker: str | None,
        date: str | None,
        place: str,
    ) -> None:
        key = key_of(captioned(text, source["kind"], source["title"], heading, speaker, source["origin"]))
        asks, language = "?" in text or "？" in text, evident_language(text, source["language"])
        row = (source["number"], position, key, speaker, date, len(text), asks, event, start, locator, heading)
        undated = text.replace(date or "", "") if heading == "Front matter" else text
        likeness = key_of(" ".join([place if len(text) < _STANDS_ALONE else "", speaker or "", *undated.split()]))
        number = self._db.insert_numbered("passages", *row, likeness, language, text)
        for short, long in defined_in(text):
            for word in terms(short)[:1] + terms(long)[:1]:
                self._db.insert("abbreviations", word, short, long, source["number"])
        path = " ".join(path_words(source["origin"], source["title"], 3))
        labels = f"{path} {source['title']} {heading} {speaker or ''}"
        add_text(self._db, "words", number, source["audience"], text, labels, language)

    def _blank(self, audience: str, id: str, indexed: bool = False) -> None:
        """Deleted rows leave their words in the file, so an index that holds what is erased must start again."""
        self._any_blank = True
        if self._db.insert_new("blanks", audience, id, False) and (
            indexed or self._db.value("SELECT NOT erased FROM events WHERE audience = ? AND id = ?", (audience, id))
        ):
            self._db.insert("notes", "tainted", "")

    def _is_blank(self, audience: str, id: str) -> bool:
        if self._any_blank is None:
            self._any_blank = bool(self._db.value("SELECT 1 FROM blanks LIMIT 1"))
        held = "SELECT 1 FROM blanks WHERE audience = ? AND id = ?"
        return self._any_blank and bool(self._db.value(held, (audience, id)))

    def _add_to_digest(self, source: dict[str, Any], *message: str | None) -> None:
        """A conversation's digest is the XOR of its messages' hashes, which is the same in any order."""
        share = int.from_bytes(hashlib.blake2b(json.dumps(message).encode(), digest_size=16).digest())
        source["digest"] = f"{int(source['digest'], 16) ^ share:x}"
        self._db.run("UPDATE sources SET digest = ? WHERE number = ?", (source["digest"], source["number"]))
        self._touch(source)

    def _source(self, condition: str, *values: Any) -> dict[str, Any]:
        columns = ("number", "id", "audience", "origin", "kind", "title", "date", "digest")
        rows = self._db.rows(f"SELECT {', '.join(columns)} FROM sources WHERE {condition}", values)
        return dict(zip(columns, rows[0], strict=True)) if rows else {}

    def _touch(self, source: dict[str, Any]) -> None:
        if source:
            self._touched.add((source["origin"], source["audience"]))
