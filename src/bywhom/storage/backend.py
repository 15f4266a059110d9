"""The seams: a log, blobs, and an index's tables and vectors; with the small records that go beside them."""

from __future__ import annotations

from abc import ABC, abstractmethod
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING

from bywhom.base.files import FolderFiles
from bywhom.base.paths import home

if TYPE_CHECKING:
    from bywhom.base.files import Files
    from bywhom.base.records import Issue
    from bywhom.base.settings import Settings
    from bywhom.storage.accounts import Accounts
    from bywhom.storage.index import Tables, Vectors
    from bywhom.storage.ledger import Blobs, Log


class Storage(ABC):
    name: str
    """For people. It holds no password."""
    path: Path
    """Its folder on this machine. If it `is_shared`, that is only room to work in."""
    is_shared: bool
    """Whether many machines use it. Then none keeps a file of it, and so no wiki is rendered to the disk."""
    log: Log
    blobs: Blobs
    tables: Tables
    files: Files
    """Its marks of progress, and a language model's costs and replies."""
    settings: Settings

    @property
    def refusals(self) -> Files:
        """Where refused statements are noted. A refusal must not create a store."""
        return self.files if self.is_shared and self.exists else FolderFiles(home())

    @property
    @abstractmethod
    def exists(self) -> bool: ...

    @abstractmethod
    def create(self) -> bool:
        """Makes the store if it is not there, and says whether it did. Several processes may do so at once."""

    @abstractmethod
    def require(self) -> None:
        """Raises unless the store is there and can be used."""

    @abstractmethod
    def is_writable(self) -> bool: ...

    @abstractmethod
    def writing(self) -> AbstractContextManager[object]:
        """Around a write to the log and its indexing. Where the two can be kept or undone together, they are."""

    @abstractmethod
    def vectors(self, name: str) -> Vectors: ...

    @abstractmethod
    def vector_names(self) -> list[str]:
        """Those of every model that was ever used."""

    @property
    @abstractmethod
    def accounts(self) -> Accounts: ...

    @property
    @abstractmethod
    def has_accounts(self) -> bool: ...

    @abstractmethod
    def discard_index(self, only_if_unsound: bool = False) -> bool:
        """Says whether it did."""

    @abstractmethod
    def purge(self) -> None:
        """For an erasure: removes what unfinished writes have left."""

    @abstractmethod
    def compact(self) -> None:
        """After an erasure: leaves nothing of the rows and files that it replaced."""

    @abstractmethod
    def issues(self) -> list[Issue]:
        """What `doctor` should say of the place itself."""

    @abstractmethod
    def reopen(self) -> Storage:
        """The same store, with connections of its own."""

    @abstractmethod
    def close(self) -> None:
        """It can still be used, and then opens again."""
