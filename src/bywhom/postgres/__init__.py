"""A store in PostgreSQL, with its blobs there or in S3. Only the seams are here; all logic is shared with a folder."""

from __future__ import annotations

from importlib.util import find_spec
from typing import TYPE_CHECKING

from bywhom.errors import MissingExtra

if TYPE_CHECKING:
    from bywhom.storage import Storage

__all__ = ["require_extra", "workspace_at"]


def require_extra() -> None:
    if not all(map(find_spec, ("psycopg", "procrastinate"))):
        raise MissingExtra('PostgreSQL needs an extra: pip install "bywhom[postgres]"')


def workspace_at(url: str, may_create: bool) -> Storage:
    require_extra()
    from bywhom.postgres.address import address_of
    from bywhom.postgres.storage import PostgresStorage

    return PostgresStorage(address_of(url), may_create)
