"""What a team server keeps beside the ledger: who may do what, who did, and what is still to be done."""

from pathlib import Path
from typing import Self

from bywhom.team.audit import Audit
from bywhom.team.database import Database
from bywhom.team.directory import Directory
from bywhom.team.queue import Queue
from bywhom.team.sessions import Sessions
from bywhom.team.tokens import Tokens

__all__ = ["Office"]


class Office:
    """Threads and processes may share it."""

    def __init__(self, store: Path) -> None:
        self._database = database = Database(store / "server")
        self.directory, self.audit, self.queue = Directory(database), Audit(database), Queue(database)
        self.tokens = Tokens(database, self.directory)
        self.sessions = Sessions(database, self.tokens)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._database.close()
