"""How a team server's people, tokens and requests look in a terminal."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from bywhom.cli.terminal import columns, dim, line

if TYPE_CHECKING:
    from bywhom.records.team import Caller, Token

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


def caller(given: Caller) -> str:
    who = f"{given.agent}, for {given.person}" if given.agent else given.person + ", an admin" * given.admin
    held = ["private" if one == given.private else one for one in given.audiences or ["everything"]]
    return line(f"You are {who}. You may read {', '.join(held)}; what you add goes to {given.default}.")


def _cell(record: object, name: str) -> str:
    if isinstance(value := getattr(record, name), bool):
        return "yes" if value else "no"
    if name == "audiences" and value is None:
        return "all the person's"
    text = ", ".join(value) if isinstance(value, list) else "" if value is None else str(value)
    return line(re.sub(r"^([\d-]{10})T([\d:]{8}).*Z$", r"\1 \2", text))
