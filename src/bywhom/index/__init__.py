"""The disposable view of the ledger: tables, full text and vectors."""

from typing import TYPE_CHECKING

from bywhom.base.lazy import names_from

if TYPE_CHECKING:
    from bywhom.index.claims import ClaimIndex, Entry
    from bywhom.index.database import Database, is_damage
    from bywhom.index.lookup import Lookup, index_file
    from bywhom.index.queries import Index, Place
    from bywhom.index.tables import Tables
    from bywhom.index.vectors import Similarity, Vectors
else:
    __getattr__ = names_from(__name__, "tables", "database", "claims", "lookup", "queries", "vectors")

__all__ = [
    "ClaimIndex",
    "Database",
    "Entry",
    "Index",
    "Lookup",
    "Place",
    "Similarity",
    "Tables",
    "Vectors",
    "index_file",
    "is_damage",
]
