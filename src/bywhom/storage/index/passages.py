"""The questions put to the index about passages."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

from bywhom.base.records import Filter, Passage, Source
from bywhom.storage.index.filters import PASSAGES, conditions
from bywhom.storage.index.lookup import SOURCE, Audiences, Lookup, source_of, visible
from bywhom.storage.sql import NO_LIMIT, listed

_PLACE = "p.number, p.source, p.position, p.key, p.speaker, p.date, p.size, p.asks, p.likeness, p.language"

# Most matches pass most filters, so this many times the wanted number are ranked before any is joined.
_SURPLUS = 4
_AT_ONCE = 64


class PassageInfo(NamedTuple):
    """What ranking needs to know of a passage, without its text."""

    number: int
    source: int
    position: int
    key: int
    speaker: str | None
    date: str | None
    size: int
    asks: bool
    likeness: int
    language: str


class PassageIndex(Lookup):
    def matching(
        self, terms: Sequence[str], seen: Filter, limit: int, language: str | None = None
    ) -> list[tuple[PassageInfo, float]]:
        """The best passages that hold any of the terms, with their BM25 scores. Stems need their `language`."""
        if not terms:
            return []
        hits, query = self._db.scored_hits("words", terms, seen.audiences)
        ranked = f"{hits} ORDER BY score DESC, hit LIMIT ?"
        top = dict(self._db.rows(ranked, [*query, limit * _SURPLUS]))
        own, spoken = ("p.language = ?", [language]) if language else ("TRUE", [])
        places = self._places(f"p.number $IN_LIST AND {own}", [listed(top), *spoken], seen)
        found = [(place, top[place.number]) for place in places]
        if len(found) < limit and len(top) == limit * _SURPLUS:
            where, values = conditions(seen, "p")
            joined = f"SELECT {_PLACE}, score FROM ({ranked}) w CROSS JOIN {PASSAGES} WHERE p.number = hit AND {where}"
            best = f"{joined} AND {own} ORDER BY score DESC, hit LIMIT ?"
            rows = self._db.rows(best, [*query, NO_LIMIT, *values, *spoken, limit])
            found = [(PassageInfo(*row[:-1]), row[-1]) for row in rows]
        return sorted(found, key=lambda pair: (-pair[1], pair[0].key))[:limit]

    def with_keys(self, keys: Iterable[int], seen: Filter) -> list[PassageInfo]:
        return self._places("p.key $IN_LIST", [listed(keys)], seen)

    def keys(self, seen: Filter) -> list[int]:
        where, values = conditions(seen, "p")
        return [key for (key,) in self._db.rows(f"SELECT p.key FROM {PASSAGES} WHERE {where}", values)]

    def sample(self, audiences: Audiences, size: int) -> list[int]:
        """The keys of some current passages. A key is a hash, so the least are a fair sample, and alike on replicas."""
        where, values = conditions(Filter(audiences), "p")
        least = f"SELECT DISTINCT p.key FROM {PASSAGES} WHERE {where} ORDER BY p.key LIMIT ?"
        return [key for (key,) in self._db.rows(least, [*values, size])]

    def around(self, places: Collection[PassageInfo], reach: int) -> list[PassageInfo]:
        """These passages and their neighbours, which whoever sees the passages may see too."""
        wanted: dict[int, set[int]] = {}
        for place in places:
            wanted.setdefault(place.source, set()).update(range(place.position - reach, place.position + reach + 1))
        near = f"SELECT {_PLACE} FROM passages p WHERE source = ? AND position $IN_LIST"
        rows, spots = [], [value for source, positions in wanted.items() for value in (source, listed(positions))]
        for start in range(0, len(spots), 2 * _AT_ONCE):
            values = spots[start : start + 2 * _AT_ONCE]
            rows += self._db.rows(" UNION ALL ".join([near] * (len(values) // 2)), values)
        return [PassageInfo(*row) for row in rows]

    def passages(self, numbers: Sequence[int], seen: Filter) -> list[Passage]:
        """Those of these passages that pass the filter, in the order given."""
        where, values = conditions(seen, "p")
        found = {p.number: p for p in self._passages(f"p.number $IN_LIST AND {where}", [listed(numbers), *values])}
        return [found[number] for number in numbers if number in found]

    def passages_of(self, source: Source, first: int, last: int) -> list[Passage]:
        where = "p.source = (SELECT number FROM sources WHERE id = ? AND audience = ?) AND p.position BETWEEN ? AND ?"
        return self._passages(f"{where} ORDER BY p.position, p.start", [source.id, source.audience, first, last])

    def has_term(self, term: str, seen: Filter) -> bool:
        return self.has_sources_with([term], seen, 1)

    def has_sources_with(self, phrase: Sequence[str], seen: Filter, least: int) -> bool:
        (hits, query), (where, values) = self._db.hits("words", "phrase", phrase), conditions(seen, "p")
        found = f"SELECT DISTINCT p.source FROM ({hits}) w CROSS JOIN {PASSAGES} WHERE p.number = hit AND {where}"
        return len(self._db.rows(f"{found} LIMIT ?", [*query, *values, least])) == least

    def keys_after(self, number: int, audiences: Audiences = None) -> list[tuple[int, int]]:
        """For embedding: the number and key of each later passage."""
        where, values = visible(audiences)
        later = f"SELECT p.number, p.key FROM {PASSAGES} WHERE p.number > ? AND {where} ORDER BY p.number"
        return self._db.rows(later, [number, *values])

    def captions(self, numbers: Sequence[int], audiences: Audiences = None) -> dict[int, str]:
        from bywhom.base.text.captions import caption

        where, values = visible(audiences)
        found = self._passages(f"p.number $IN_LIST AND {where}", [listed(numbers), *values])
        return {passage.number: caption(passage) for passage in found}

    def _places(self, condition: str, values: list[Any], seen: Filter) -> list[PassageInfo]:
        where, more = conditions(seen, "p")
        rows = self._db.rows(f"SELECT {_PLACE} FROM {PASSAGES} WHERE {condition} AND {where}", values + more)
        return [PassageInfo(*row) for row in rows]

    def _passages(self, where: str, values: list[Any]) -> list[Passage]:
        columns = "p.number, p.position, p.text, p.start, p.locator, p.heading, p.speaker, p.date, p.language"
        rows = self._db.rows(f"SELECT {columns}, {SOURCE} FROM {PASSAGES} WHERE {where}", values)
        return [Passage(row[0], source_of(row[9:]), *row[1:9]) for row in rows]
