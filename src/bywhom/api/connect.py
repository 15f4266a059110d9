"""Opens a folder, a workspace in PostgreSQL or a team server, by the same name."""

import re
from collections.abc import Sequence
from contextlib import closing

from bywhom.api.memory import Memory
from bywhom.api.memory.session import Session
from bywhom.base.errors import InvalidInput
from bywhom.base.paths import find_store, named_database, named_server
from bywhom.base.records import Location, Progress
from bywhom.base.text.strings import checked_text
from bywhom.storage.backend import Storage
from bywhom.storage.folder.storage import FolderStorage


def open(
    store: Location | None = None,
    *,
    create: bool = False,
    audiences: Sequence[str] | None = None,
    agent: str | None = None,
    progress: Progress | None = None,
    token: str | None = None,
) -> Memory:
    """Opens the store named, else that at BYWHOM_STORE, else the nearest `.bywhom` folder.

    With `audiences`, only those are read or written. `agent` names the coding agent that is acting for the person,
    if one is. `progress` is called with a step's name, done and total. An http(s) URL opens a team server,
    with a `token`, and a `postgresql://` one opens a workspace.
    """
    if not named_server(store):
        with closing(storage_at(store, may_create=create)) as storage:
            if create:
                storage.create()
            storage.require()
    elif audiences is not None:
        raise InvalidInput("audiences: on a team server, the token decides them")
    return memory_at(store, checked_text(agent, "agent") if agent else None, "library", progress, audiences, token)


def memory_at(
    named: Location | None,
    agent: str | None,
    door: str,
    progress: Progress | None = None,
    audiences: Sequence[str] | None = None,
    token: str | None = None,
) -> Memory:
    """Opens a memory without checking that its store exists."""
    if url := named_server(named):
        from bywhom.api.client import RemoteMemory

        return RemoteMemory(url, token, agent, progress)
    return Memory(Session(storage_at(named), audiences, progress, agent, door))


def storage_at(named: Location | None, may_create: bool = False) -> Storage:
    """A missing workspace is created only with `may_create`, so that a typo does not make a tenant."""
    if url := named_database(named):
        from bywhom.storage.postgres import workspace_at

        return workspace_at(url, may_create)
    if re.fullmatch(r"[\w.-]{2,}:\d+", (store := find_store(named)).name) and not store.exists():
        raise InvalidInput(f"{store.name} looks like a server; start it with https:// or http://")
    return FolderStorage(store)
