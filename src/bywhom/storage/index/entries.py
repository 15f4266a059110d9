"""Files the events that are not evidence: claims, and all that is later said of them. Nothing is decided here."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

import msgspec

from bywhom.base.records.claims import FACT, SUPPORTED
from bywhom.base.text.evident import evident_language
from bywhom.base.text.terms import core_of, fold, key_of
from bywhom.base.text.topics import word_vectors
from bywhom.storage.index.tables import Tables
from bywhom.storage.index.words import add_text
from bywhom.storage.ledger.bodies import Body, ChangeBody, CitationBody, ClaimBody

if TYPE_CHECKING:
    from bywhom.storage.ledger import Event, Operation

_WILDCARD = re.compile(r"[*?]")
_SUSPECT = "INSERT INTO suspects VALUES (?, TRUE) ON CONFLICT (name) DO UPDATE SET new = TRUE"
_SIGNS = {"retracts": "withdrawn", **dict.fromkeys(("supersedes", "outdates", "overrules", "shares"), "replaced")}


def add_entry(database: Tables, operation: Operation, place: int, event: Event, body: Body | None) -> None:
    """An erased event is filed too, since what its envelope refers to still counts."""
    actor = operation.actor or {}
    person, agent = (str(name) if (name := actor.get(key)) else None for key in ("person", "agent"))
    texts = (msgspec.json.encode(event.refs), None if body is None else msgspec.json.encode(body))
    row = (event.id, operation.audience, event.kind, operation.clock, operation.writer, place, operation.time)
    number = database.insert_numbered("entries", *row, person, agent, *texts)
    for role, targets in event.refs.items():
        # These are only ever followed from the claim that holds them.
        for target in targets if role != "saw" else ():
            database.insert("refs", target, role, number)
    for sign in _signs(operation, place, event, body):
        database.insert("signs", *sign)
    if isinstance(body, ClaimBody):
        author = body.said_by or person or "unknown"
        _add_claim(database, number, operation, body, author, searchable="upholds" not in event.refs)


def slot_of(change: ChangeBody) -> str:
    """What a change competes for within its entity: a property, or a relation. Namings all share one."""
    return "=" if change.is_naming else f"{'>' if change.target else '.'}{fold(change.name or '')}"


def stem_of(pattern: str) -> str:
    """The part of a path pattern that is no wildcard, up to a whole folder."""
    wild = _WILDCARD.search(pattern)
    return pattern[: wild.start()].rpartition("/")[0] if wild else pattern


def _signs(operation: Operation, place: int, event: Event, body: Body | None) -> Iterator[tuple[str, str, str]]:
    yield from ((_SIGNS[role], "", id) for role, ids in event.refs.items() if role in _SIGNS for id in ids)
    for id in event.refs.get("claim", ()) if event.kind == "citation" else ():
        if not isinstance(body, CitationBody):
            yield "withdrawn", "", id
        elif body.label != SUPPORTED or body.path:
            yield "code" if body.label == SUPPORTED else "unconfirmed", "", id
    if isinstance(body, ClaimBody):
        yield from (
            (sign, day, event.id) for sign, day in (("review", body.review_by), ("expires", body.expires)) if day
        )
        # Its citation follows it, after the source of that if it is new.
        cited = (
            one.kind == "citation" and event.id in one.refs.get("claim", ())
            for one in operation.events[place : place + 4]
        )
        if (operation.actor or {}).get("agent") and not any(cited):
            yield "unchecked", "", event.id


def _add_claim(
    database: Tables, number: int, operation: Operation, body: ClaimBody, author: str, searchable: bool
) -> None:
    date = None if body.undated else body.date or operation.time
    row = (number, operation.audience, body.kind, key_of(body.statement), date, operation.clock, author)
    topic = word_vectors().topic(body.gist).hex() if searchable and body.kind != FACT else None
    database.insert("claims", *row, topic or None)
    names = body.names
    for kind, name in names:
        folded = fold(name)
        database.insert("mentions", folded, kind, operation.clock, number)
        if (core := core_of(folded)) != folded:
            database.insert("cores", core, folded)
    for change in body.changes:
        for end in (change.entity, change.target if change.is_naming else None):
            if end:
                database.insert("slots", fold(end[1]), slot_of(change), number)
                database.run(_SUSPECT, (fold(end[1]),))
    for pattern in body.paths:
        database.insert("paths", stem_of(pattern), number)
    if searchable:
        values = (f"{change.name or ''} {change.value or ''}" for change in body.changes)
        rest = " ".join([body.reason or "", *(name for _, name in names), *values, *body.paths])
        language = evident_language(body.statement)
        add_text(database, "claim_words", number, operation.audience, body.statement, rest, language)
