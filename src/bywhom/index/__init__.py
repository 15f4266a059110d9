"""The disposable view of the ledger: SQLite tables, full text and vectors."""

from bywhom.index.claims import ClaimIndex, Entry
from bywhom.index.database import Database, is_damage
from bywhom.index.queries import Index, Place
from bywhom.index.vectors import Vectors

__all__ = ["ClaimIndex", "Database", "Entry", "Index", "Place", "Vectors", "is_damage"]
