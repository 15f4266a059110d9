"""Opens a store on this machine, or a team server, by the same name."""

import re
from collections.abc import Sequence
from typing import cast

from bywhom.errors import InvalidInput
from bywhom.language.strings import words
from bywhom.ledger import create_store, require_store
from bywhom.memory import Memory
from bywhom.memory.session import Location, Session
from bywhom.places import find_store, named_server
from bywhom.records import Progress

__all__ = ["open"]


def open(
    path: Location | None = None,
    *,
    create: bool = False,
    audiences: Sequence[str] | None = None,
    agent: str | None = None,
    progress: Progress | None = None,
    token: str | None = None,
) -> Memory:
    """Opens the store at `path`, else at BYWHOM_STORE, else the nearest `.bywhom` folder.

    With `audiences`, only those are read or written. `agent` names the coding agent that is acting for the person,
    if one is. `progress` is called with a step's name, done and total. A URL opens a team server, with a `token`.
    """
    if not named_server(path):
        if create:
            create_store(find_store(path))
        require_store(find_store(path))
    elif audiences is not None:
        raise InvalidInput("audiences: on a team server, the token decides them")
    return memory_at(path, words(agent, "agent") if agent else None, "library", progress, audiences, token)


def memory_at(
    named: Location | None,
    agent: str | None,
    door: str,
    progress: Progress | None = None,
    audiences: Sequence[str] | None = None,
    token: str | None = None,
) -> Memory:
    """A store need not be there yet."""
    if url := named_server(named):
        from bywhom.client import Client

        return cast(Memory, Client(url, token, agent, progress))
    if re.fullmatch(r"[\w.-]{2,}:\d+", (store := find_store(named)).name) and not store.exists():
        raise InvalidInput(f"{store.name} looks like a server; start it with https:// or http://")
    return Memory(Session(store, audiences, progress, agent, door))
