"""The questions put to the index about claims. Each sees only the reader's audiences."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

import msgspec

from bywhom.storage.index.schema import IS_PRIVATE
from bywhom.storage.index.tables import Having, Tables
from bywhom.storage.ledger.bodies import SHAPES
from bywhom.storage.sql import listed

_ENTRY = "e.number, e.id, e.audience, e.kind, e.clock, e.writer, e.place, e.recorded, e.person, e.agent, e.refs, e.body"
_REFS = msgspec.json.Decoder(dict[str, list[str]])
_PAGE, _MOST_TOPICS = 200, 5000


class Entry(NamedTuple):
    """An event with its operation's details."""

    number: int
    """Its row in this index. A rebuild may change it."""
    id: str
    audience: str
    kind: str
    clock: int
    writer: str
    place: int
    recorded: str
    person: str | None
    agent: str | None
    refs: dict[str, list[str]]
    body: Any
    """The `ledger.bodies` type for its kind; None once erased."""

    @property
    def order(self) -> tuple[int, str, int, str]:
        """The same on every replica, and never before anything in its audience that it knew of."""
        return self.clock, self.writer, self.place, self.id

    @property
    def actor(self) -> str:
        person = self.person or "unknown"
        return f"{self.agent} for {person}" if self.agent else person

    def named(self, role: str) -> list[str]:
        return self.refs.get(role, [])


class ClaimIndex:
    def __init__(self, database: Tables, audiences: tuple[str, ...] | None) -> None:
        self._db, self._readers = database, audiences
        self._visible = "TRUE" if audiences is None else "$NOINDEX e.audience $IN_LIST"
        self._audiences = [] if audiences is None else [listed(audiences)]

    # Entries

    def numbered(self, numbers: Iterable[int]) -> list[Entry]:
        return self._entries("entries e", "e.number $IN_LIST", [listed(numbers)])

    def with_ids(self, ids: Iterable[str]) -> list[Entry]:
        return self._entries("entries e", "e.id $IN_LIST", [listed(ids)])

    def with_prefix(self, prefix: str) -> list[Entry]:
        return self._entries("entries e", "e.id >= ? AND e.id < ?", [prefix, prefix + "~"])

    def of_kind(self, kind: str) -> list[Entry]:
        """Not for claims, which are too many to index by this."""
        return self._entries("entries e", "e.kind = ? AND e.kind != 'claim'", [kind])

    def referring(self, ids: Iterable[str]) -> list[Entry]:
        return self._entries("entries e", "e.number IN (SELECT entry FROM refs WHERE target $IN_LIST)", [listed(ids)])

    def citing_replaced(self) -> list[Entry]:
        """The citations of sources that have a later version, or have gone."""
        cited = "SELECT entry FROM replaced $JOIN refs ON target = id AND role = 'source'"
        return self._entries("entries e", f"e.number IN ({cited})", [])

    def fellow_successors(self) -> list[Entry]:
        """Claims that supersede something that another supersedes too."""
        shared = "SELECT target FROM refs WHERE role = 'supersedes' GROUP BY target HAVING count(*) > 1"
        return self.referring(target for (target,) in self._db.rows(shared))

    def with_keys(self, keys: Iterable[int]) -> list[Entry]:
        return self._entries("claims c $JOIN entries e USING (number)", "c.key $IN_LIST", [listed(keys)])

    def keys_among(self, keys: Iterable[int]) -> set[int]:
        held = f"SELECT key FROM claims e WHERE key $IN_LIST AND {self._visible}"
        return {key for (key,) in self._db.rows(held, [listed(keys), *self._audiences])}

    # Claims, a page at a time

    def latest(self, kind: str | None = None) -> Iterator[list[Entry]]:
        """The latest to take effect first."""
        where = f"{'e.kind = ?' if kind else 'TRUE'} AND {self._visible}"
        sql = f"SELECT number FROM claims e WHERE {where} ORDER BY date DESC NULLS LAST, clock DESC, key DESC"
        return self._pages(sql, [kind, *self._audiences] if kind else self._audiences)

    def at_paths(self, stems: Collection[str], folder: str | None = None) -> Iterator[list[Entry]]:
        """Those with a path pattern that starts at one of these stems, or within a folder. The deepest first."""
        low, high = ("", "") if folder is None else (f"{folder}/", f"{folder}0") if folder else ("", "\U0010ffff")
        sql = f"""SELECT number FROM paths $JOIN claims e ON number = claim
            WHERE (stem $IN_LIST OR stem > ? AND stem < ?) AND {self._visible}
            ORDER BY length(stem) DESC, date DESC NULLS LAST, clock DESC, key DESC"""
        return self._pages(sql, [listed(stems), low, high, *self._audiences])

    def after(self, clocks: dict[str, int]) -> Iterator[list[Entry]]:
        """Those past a clock in each log, which is named by audience and writer."""
        late = """SELECT number, audience || '/' || writer, clock FROM entries e
            WHERE kind = 'claim' AND body IS NOT NULL AND """
        rows = self._db.rows(late + self._visible, self._audiences)
        numbers = [number for number, log, clock in rows if clock > clocks.get(log, 0)]
        return (self.numbered(numbers[n : n + _PAGE]) for n in range(0, len(numbers), _PAGE))

    def newest(self, limit: int) -> list[Entry]:
        """The last entries to have been indexed, of any kind."""
        last = f"SELECT number FROM entries e WHERE {self._visible} ORDER BY number DESC LIMIT ?"
        return self.numbered(number for (number,) in self._db.rows(last, [*self._audiences, limit]))

    def since(self, number: int) -> list[Entry]:
        return self._entries("entries e", "e.number > ?", [number])

    def unplaced(self) -> list[Entry]:
        """Claims on no page, but for dead ends and resolutions, which are told with the claims that they are about."""
        placed = """SELECT 1 FROM refs $JOIN entries p ON p.number = entry
            WHERE target = e.id AND role = 'claim' AND p.kind = 'placement' AND p.body IS NOT NULL"""
        told = " OR ".join(f"""instr(CAST(e.refs AS TEXT), '"{role}"') > 0""" for role in ("decision", "upholds"))
        return self._entries(
            "entries e", f"e.kind = 'claim' AND e.body IS NOT NULL AND NOT ({told}) AND NOT EXISTS ({placed})", []
        )

    def private(self) -> list[Entry]:
        return self._entries("entries e", f"e.number IN (SELECT number FROM claims WHERE {IS_PRIVATE})", [])

    def latest_by(self, writer: str | None, limit: int) -> list[Entry]:
        own = "SELECT number FROM entries WHERE kind = 'claim' AND writer = ? ORDER BY clock DESC LIMIT ?"
        return self._entries("entries e", f"e.number IN ({own})", [writer, limit])

    def count(self) -> int:
        """Equal claims count as one, and those that were superseded or forgotten count too."""
        distinct = f"SELECT DISTINCT key, kind, audience FROM claims e WHERE {self._visible}"
        return int(self._db.value(f"SELECT count(*) FROM ({distinct}) d", self._audiences))

    def has_other_than(self, number: int = 0) -> bool:
        other = f"SELECT 1 FROM claims e WHERE number != ? AND {self._visible} LIMIT 1"
        return bool(self._db.value(other, [number, *self._audiences]))

    # Entities, by folded name

    def mentioning(self, names: Iterable[str]) -> list[Entry]:
        found = "SELECT claim FROM mentions WHERE name $IN_LIST"
        return self._entries("entries e", f"e.number IN ({found})", [listed(names)])

    def last_mentioning(self, names: Iterable[str], limit: int) -> list[Entry]:
        found = f"""SELECT claim FROM mentions $JOIN entries e ON number = claim WHERE name $IN_LIST
            AND {self._visible} ORDER BY e.clock DESC, writer DESC, place DESC LIMIT ?"""
        return self.numbered(n for (n,) in self._db.rows(found, [listed(names), *self._audiences, limit]))

    def kinds(self, name: str) -> list[str]:
        """The kinds that claims have given to a name. The empty kind is among them if one gave none."""
        first = f"""SELECT m.kind FROM mentions m $JOIN claims e ON number = claim
            WHERE name = ? AND m.kind >= ? AND {self._visible} ORDER BY m.kind LIMIT 1"""
        found: list[str] = []
        while (kind := self._db.value(first, [name, found[-1] + " " if found else "", *self._audiences])) is not None:
            found.append(kind)
        return found

    def first_mention(self, name: str, kind: str | None) -> Entry | None:
        """With this kind; or, given None, with any kind but the empty one."""
        sql = f"""SELECT number FROM mentions m $JOIN entries e ON number = claim WHERE name = ?
            AND m.kind {"!=" if kind is None else "="} ? AND {self._visible} ORDER BY m.clock, writer, place LIMIT 1"""
        return next(iter(self.numbered([self._db.value(sql, [name, kind or "", *self._audiences])])), None)

    def has_entities(self) -> bool:
        mention = f"SELECT 1 FROM mentions $JOIN claims e ON number = claim WHERE {self._visible} LIMIT 1"
        return bool(self._db.value(mention, self._audiences))

    def names(self, among: Iterable[str] | None = None) -> list[str]:
        where = "TRUE" if among is None else "name $IN_LIST"
        sql = f"SELECT DISTINCT name FROM mentions $JOIN claims e ON number = claim WHERE {where}"
        values = [] if among is None else [listed(among)]
        return [name for (name,) in self._db.rows(f"{sql} AND {self._visible} ORDER BY name", values + self._audiences)]

    def in_slot(self, names: Iterable[str], slot: str) -> list[Entry]:
        found = "SELECT claim FROM slots WHERE name $IN_LIST AND slot = ?"
        return self._entries("entries e", f"e.number IN ({found})", [listed(names), slot])

    def maybe_contested(self, only_new: bool = False) -> list[str]:
        """Names with a slot whose claims do not form one plain chain of people's word, and names that are joined."""
        chained = f"""SELECT name, slot, agent, refs, audience, lag(id) OVER w AS last, lag(audience) OVER w AS theirs
            FROM suspects $JOIN slots USING (name) $JOIN entries e ON number = claim
            WHERE {"new" if only_new else "TRUE"} AND {self._visible}
            WINDOW w AS (PARTITION BY name, slot ORDER BY clock, place)"""
        saw = "instr(coalesce(json_extract(CAST(refs AS TEXT), '$.saw'), ''), last) > 0"
        odd = f"slot = '=' OR agent IS NOT NULL OR audience != theirs OR NOT {saw}"
        return [
            name for (name,) in self._db.rows(f"SELECT DISTINCT name FROM ({chained}) c WHERE {odd}", self._audiences)
        ]

    # Full text

    def languages(self) -> list[str]:
        """Those of the reader's claims and passages, other than English."""
        held = f"SELECT DISTINCT language FROM languages e WHERE {self._visible} ORDER BY language"
        return [language for (language,) in self._db.rows(held, self._audiences)]

    def frequency(self, term: str, most: int) -> int:
        """How many claims hold a term, counted only up to `most`."""
        return len(self._matches("any", [term], "", most))

    def with_phrase(self, terms: Sequence[str], limit: int) -> list[int]:
        """Those whose statement opens with these terms."""
        return self._matches("opening", terms, "ORDER BY hit DESC", limit)

    def with_all(self, terms: Sequence[str], limit: int) -> list[int]:
        return self._matches("all", terms, "ORDER BY hit DESC", limit)

    def with_any(self, terms: Sequence[str], limit: int) -> list[int]:
        """The best first. It reads every match, so it is slow for common terms."""
        if not terms:
            return []
        hits, values = self._db.scored_hits("claim_words", terms, self._readers)
        return [number for number, _ in self._db.rows(f"{hits} ORDER BY score DESC, hit LIMIT ?", [*values, limit])]

    def topics(self) -> list[tuple[int, bytes]]:
        """The number and the topic of the last claims to have been indexed with one."""
        sql = f"SELECT number, topic FROM claims e WHERE topic IS NOT NULL AND {self._visible}"
        rows = self._db.rows(f"{sql} ORDER BY number DESC LIMIT ?", [*self._audiences, _MOST_TOPICS])
        return [(number, bytes.fromhex(topic)) for number, topic in rows]

    # For embedding, which serves every reader

    def keys_after(self, number: int) -> list[tuple[int, int]]:
        return self._db.rows("SELECT number, key FROM claims WHERE number > ? ORDER BY number", (number,))

    def captions(self, numbers: Sequence[int]) -> dict[int, str]:
        return {entry.number: entry.body.statement for entry in self.numbered(numbers) if entry.kind == "claim"}

    def _matches(self, having: Having, terms: Sequence[str], order: str, limit: int) -> list[int]:
        if not terms:
            return []
        hits, values = self._db.hits("claim_words", having, terms)
        joined = "$JOIN claims e ON e.number = hit" if self._audiences else ""
        sql = f"SELECT hit FROM ({hits}) w {joined} WHERE {self._visible} {order} LIMIT ?"
        return [number for (number,) in self._db.rows(sql, [*values, *self._audiences, limit])]

    def _pages(self, sql: str, values: list[Any]) -> Iterator[list[Entry]]:
        return self._batches((number for (number,) in self._db.stream(sql, values)), _PAGE)

    def _batches(self, numbers: Iterator[int], size: int) -> Iterator[list[Entry]]:
        while batch := dict.fromkeys(islice(numbers, size)):
            found = {entry.number: entry for entry in self.numbered(batch)}
            yield [found[number] for number in batch]

    def _entries(self, tables: str, where: str, values: list[Any]) -> list[Entry]:
        sql = f"SELECT {_ENTRY} FROM {tables} WHERE {where} AND {self._visible}"
        entries = (_entry(*row) for row in self._db.rows(sql, values + self._audiences))
        return sorted(entries, key=lambda entry: entry.order)


def _entry(*row: Any) -> Entry:
    body = row[-1] and msgspec.json.decode(row[-1], type=SHAPES[row[3]])
    return Entry._make((*row[:-2], _REFS.decode(row[-2]), body))
