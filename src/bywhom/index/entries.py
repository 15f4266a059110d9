"""Files the events that are not evidence: claims, and all that is later said of them. Nothing is decided here."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

import msgspec

from bywhom.index.database import Database
from bywhom.language.terms import fold, key_of, terms
from bywhom.ledger.bodies import Body, ChangeBody, ClaimBody

if TYPE_CHECKING:
    from bywhom.ledger import Event, Operation

_WILDCARD = re.compile(r"[*?]")


def add_entry(database: Database, operation: Operation, place: int, event: Event, body: Body | None) -> None:
    """An erased event is filed too, since what its envelope refers to still counts."""
    actor = operation.actor or {}
    person, agent = (str(name) if (name := actor.get(key)) else None for key in ("person", "agent"))
    texts = (msgspec.json.encode(event.refs), None if body is None else msgspec.json.encode(body))
    row = (event.id, operation.audience, event.kind, operation.clock, operation.writer, place, operation.time)
    insert = "INSERT INTO entries VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
    number = database.run(insert, (*row, person, agent, *texts)).lastrowid
    assert number is not None
    for role, targets in event.refs.items():
        # These are only ever followed from the claim that holds them.
        for target in targets if role != "saw" else ():
            database.run("INSERT OR IGNORE INTO refs VALUES (?, ?, ?)", (target, role, number))
    if isinstance(body, ClaimBody):
        _add_claim(database, number, operation, body, searchable="upholds" not in event.refs)


def slot_of(change: ChangeBody) -> str:
    """What a change competes for within its entity: a property, or a relation. Namings all share one."""
    return "=" if change.is_naming else f"{'>' if change.target else '.'}{fold(change.name or '')}"


def stem_of(pattern: str) -> str:
    """The part of a path pattern that is no wildcard, up to a whole folder."""
    wild = _WILDCARD.search(pattern)
    return pattern[: wild.start()].rpartition("/")[0] if wild else pattern


def _add_claim(database: Database, number: int, operation: Operation, body: ClaimBody, searchable: bool) -> None:
    date = None if body.undated else body.date or operation.time
    row = (number, operation.audience, body.kind, key_of(body.statement), date, operation.clock)
    database.run("INSERT INTO claims VALUES (?, ?, ?, ?, ?, ?)", row)
    names = body.names
    for kind, name in names:
        database.run("INSERT OR IGNORE INTO mentions VALUES (?, ?, ?, ?)", (fold(name), kind, operation.clock, number))
    for change in body.changes:
        for end in (change.entity, change.target if change.is_naming else None):
            if end:
                database.run("INSERT OR IGNORE INTO slots VALUES (?, ?, ?)", (fold(end[1]), slot_of(change), number))
    for pattern in body.paths:
        database.run("INSERT OR IGNORE INTO paths VALUES (?, ?)", (stem_of(pattern), number))
    if searchable:
        values = (f"{change.name or ''} {change.value or ''}" for change in body.changes)
        rest = " ".join([body.reason or "", *(name for _, name in names), *values, *body.paths])
        words = (" ".join(terms(text)) for text in (body.statement, rest))
        database.run("INSERT INTO claim_words (rowid, statement, rest) VALUES (?, ?, ?)", (number, *words))
