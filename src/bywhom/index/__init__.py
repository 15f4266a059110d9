"""The disposable view of the ledger: SQLite tables, full text and vectors."""

from bywhom.index.database import is_damage
from bywhom.index.queries import Index, Place
from bywhom.index.vectors import Vectors

__all__ = ["Index", "Place", "Vectors", "is_damage"]
