"""How a team server's people, tokens and requests look in a terminal."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from bywhom.cli.terminal import columns, dim, line

if TYPE_CHECKING:
    from bywhom.base.records.team import Caller, Token, Workspace

_UNSHOWN = ("secret", "private", "report", "done", "total", "kind")


def listed(records: Sequence[object]) -> str:
    names = [name for name in vars(records[0]) if name not in _UNSHOWN] if records else []
    return (
        columns([names, *([_cell(one, name) for name in names] for one in records)]) if records else "There are none."
    )


def one(record: object) -> str:
    return listed([record])


def removed(record: object) -> str:
    return f"Removed {line(next(iter(vars(record).values())))}."


def secret(token: Token) -> str:
    whose = f"{token.agent}, for {token.person}" if token.agent else token.person
    told = f"It is for {whose}, until {token.expires[:10]}, and is not shown again. `bywhom login URL` takes it."
    return f"{token.secret}\n{dim(line(told))}"


def new_workspace(workspace: Workspace) -> str:
    where = workspace.blobs.partition("?")[0] if workspace.blobs else "the database"
    use = "" if workspace.name == "default" else f" To use it, add ?workspace={workspace.name} to the database's URL."
    return line(f"Created the workspace {workspace.name}, with its texts in {where}.{use}")


def exported(workspace: Workspace, folder: str) -> str:
    return line(f"Copied {workspace.name} to {folder}, which `bywhom --store` opens. It has every audience.")


def erased(workspace: Workspace) -> str:
    if workspace.state == "erased":
        return (
            f"Erased {workspace.name}. The database's write-ahead log, replicas and backups have it until they expire."
        )
    return f"{one(workspace)}\nAll of it would go, for good. To do that, add --yes."


def caller(given: Caller) -> str:
    who = f"{given.agent}, for {given.person}" if given.agent else given.person + ", an admin" * given.admin
    held = ["private" if one == given.private_audience else one for one in given.audiences or ["everything"]]
    return line(f"You are {who}. You may read {', '.join(held)}; what you add goes to {given.default_audience}.")


def _cell(record: object, name: str) -> str:
    if isinstance(value := getattr(record, name), bool):
        return "yes" if value else "no"
    if name == "audiences" and value is None:
        return "all the person's"
    text = ", ".join(value) if isinstance(value, list) else "" if value is None else str(value)
    return line(re.sub(r"^([\d-]{10})T([\d:]{8}).*Z$", r"\1 \2", text))
