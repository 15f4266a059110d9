"""Where a store is kept. Everything above this works the same on a folder and on PostgreSQL."""

from bywhom.storage.base import Storage
from bywhom.storage.folder import FolderStorage

__all__ = ["FolderStorage", "Storage"]
