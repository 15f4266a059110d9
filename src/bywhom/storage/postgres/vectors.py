"""One model's vectors in pgvector, under an HNSW index. A reader's filter is applied within the index's scan."""

from __future__ import annotations

import hashlib
from collections.abc import Collection, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from bywhom.storage.index import Index, PassageInfo, Similarity, Vectors
from bywhom.storage.index.filters import PASSAGES, conditions
from bywhom.storage.postgres import catalog
from bywhom.storage.postgres.connection import Connection
from bywhom.storage.postgres.vacuum import vacuum
from bywhom.storage.sql import listed

if TYPE_CHECKING:
    from bywhom.base.records import Filter
    from bywhom.storage.index.vectors import Array

# pgvector indexes no wider vectors, so those are searched exactly.
_WIDEST_INDEXED = 4000
_SELECT_SUMMARY = "SELECT identity, reached, count, total IS NOT NULL FROM vector_sets WHERE name = ?"
# `total` only says whether the table has been made.
_SAVE_SUMMARY = """INSERT INTO vector_sets VALUES (?1, ?2, ?3, ?4, CASE WHEN ?5 THEN ''::bytea END)
    ON CONFLICT (name) DO UPDATE SET identity = ?2, reached = ?3, count = ?4, total = excluded.total"""


class PostgresVectors(Vectors):
    """The table is created with the first vectors, which give its width."""

    def __init__(self, connection: Connection, name: str) -> None:
        self.connection, self._name = connection, name
        self.table = f"vectors_{hashlib.sha256(name.encode()).hexdigest()[:16]}"

    @cached_property
    def extension(self) -> str:
        """pgvector's schema. It is kept off the search path, since it may have tables of the same names as ours."""
        sql = "SELECT extnamespace::regnamespace::text FROM pg_extension WHERE extname = 'vector'"
        return str(self.connection.value(sql))

    def reached(self, identity: str) -> int:
        known, reached, _, _ = self._summary()
        return int(reached) if known == identity else 0

    def lacking(self, keys: Sequence[int]) -> list[bool]:
        held = f"SELECT key FROM {self.table} WHERE key = ANY(?)"
        found = {key for (key,) in self.connection.rows(held, [listed(keys)])} if self._summary()[3] else set()
        return [key not in found for key in keys]

    def add(self, keys: Sequence[int], vectors: Array | None, identity: str, reached: int) -> None:
        with self.connection.transaction(self.table, flushed=False):
            # An erasure since they were made may have covered their texts.
            if not self.connection.value("SELECT 1 FROM notes WHERE name = 'identity' AND value = ?", [identity]):
                return
            known, before, count, has_table = self._summary()
            if vectors is not None:
                if not has_table:
                    self._create_table(vectors.shape[1])
                added = f"""INSERT INTO {self.table} SELECT key, cells::{self.extension}.halfvec
                    FROM unnest(?::bigint[], ?::text[]) AS given (key, cells) ON CONFLICT DO NOTHING"""
                count += self.connection.run(added, [listed(keys), listed(map(_literal, vectors))])
            if known == identity:
                reached = max(reached, before)
            self.connection.run(_SAVE_SUMMARY, [self._name, identity, reached, count, has_table or vectors is not None])

    def compare(self, index: Index, query: Array) -> Similarity | None:
        _, _, count, _ = self._summary()
        return _HnswSimilarity(self, index, query, count) if count else None

    def keep_only(self, wanted: Collection[int]) -> None:
        connection = self.connection
        with connection.transaction(self.table):
            identity, reached, _, has_table = self._summary()
            held = connection.rows(f"SELECT key FROM {self.table}") if has_table else []
            if not (unwanted := [key for (key,) in held if key not in wanted]):
                return
            connection.run(f"DELETE FROM {self.table} WHERE key = ANY(?)", [listed(unwanted)])
            connection.run(_SAVE_SUMMARY, [self._name, identity, reached, len(held) - len(unwanted), True])
        vacuum(connection, self.table, "vector_sets")

    def _summary(self) -> Any:
        return next(iter(self.connection.rows(_SELECT_SUMMARY, [self._name])), ("", 0, 0, False))

    def _create_table(self, width: int) -> None:
        statements = [
            f"CREATE TABLE {self.table} (key bigint PRIMARY KEY, cells {self.extension}.halfvec({width}) NOT NULL)",
            f"ALTER TABLE {self.table} ALTER cells SET STATISTICS 0",
        ]
        if width <= _WIDEST_INDEXED:
            statements.append(f"CREATE INDEX ON {self.table} USING hnsw (cells {self.extension}.halfvec_ip_ops)")
        catalog.create_tables(self.connection, self.connection.address.ledger_schema, statements)


class _HnswSimilarity(Similarity):
    def __init__(self, vectors: PostgresVectors, index: Index, query: Array, count: int) -> None:
        self._connection, self._index, self._query, self._count = vectors.connection, index, _literal(query), count
        distance = f"cells OPERATOR({vectors.extension}.<#>) ?::{vectors.extension}.halfvec"
        self._select = f"SELECT key, {distance} AS distance FROM {vectors.table} v"

    def nearest(self, seen: Filter, limit: int, narrow: bool = False) -> list[PassageInfo]:
        where, values = conditions(seen, "p")
        # As a value, so that the planner tests it within the scan, and does not make a join of it.
        passes = f"(SELECT TRUE FROM {PASSAGES} WHERE p.key = v.key AND {where} LIMIT 1)"
        cosines = {} if narrow else self._approximate(passes, values, limit)
        if len(cosines) < min(limit, self._count):
            cosines = self._exact(f"key IN (SELECT p.key FROM {PASSAGES} WHERE {where})", values, limit)
        return sorted(self._index.with_keys(cosines, seen), key=lambda place: -cosines[place.key])[:limit]

    def best(self, count: int) -> dict[int, float]:
        cosines = self._approximate("TRUE", [], count)
        return cosines if len(cosines) >= min(count, self._count) else self._exact("TRUE", [], count)

    def of(self, keys: Collection[int]) -> dict[int, float]:
        return self._cosines(f"{self._select} WHERE key = ANY(?)", [listed(keys)])

    def _approximate(self, where: str, values: list[Any], limit: int) -> dict[int, float]:
        """Searches the HNSW index, which gives up after the filter has rejected some thousands of rows."""
        return self._cosines(f"{self._select} WHERE {where} ORDER BY distance LIMIT ?", [*values, limit])

    def _exact(self, where: str, values: list[Any], limit: int) -> dict[int, float]:
        every = f"WITH every AS MATERIALIZED ({self._select} WHERE {where}) SELECT * FROM every"
        return self._cosines(f"{every} ORDER BY distance LIMIT ?", [*values, limit])

    def _cosines(self, sql: str, values: list[Any]) -> dict[int, float]:
        return {key: -distance for key, distance in self._connection.rows(sql, [self._query, *values])}


def _literal(vector: Array) -> str:
    return f"[{','.join(f'{cell:.5f}' for cell in vector.tolist())}]"
