"""The shapes in which the library takes its arguments."""

import datetime
from collections.abc import Mapping, Sequence
from typing import Any

from bywhom.base.errors import InvalidInput

Date = str | datetime.date
Fields = Mapping[str, str] | None


def as_list(values: object) -> list[Any]:
    """The values as a list. A single value becomes a list of one."""
    return list(values) if isinstance(values, list | tuple | set | frozenset) else [values]


def checked_count(value: int, name: str, least: int = 1) -> int:
    if not isinstance(value, int) or value < least:
        raise InvalidInput(f"{name} must be a whole number, at least {least}")
    return min(value, 2**31)


def page_bounds(limit: int | None, offset: int) -> tuple[int, int | None]:
    """Where a page starts and stops."""
    start = checked_count(offset, "offset", 0)
    return start, None if limit is None else start + checked_count(limit, "limit")


def ids_or_all(ids: Sequence[str], every: bool) -> list[str] | None:
    """The ids, or None for all. The caller must give either ids or `every`."""
    if bool(ids) == every:
        raise InvalidInput("name them by their ids, or give --all")
    return None if every else [*ids]
