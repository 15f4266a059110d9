"""A store in PostgreSQL, with its blobs there or in S3. Only the seams are here; all logic is shared with a folder."""

from __future__ import annotations

from importlib.util import find_spec
from typing import TYPE_CHECKING

from bywhom.base.errors import MissingExtra

if TYPE_CHECKING:
    from bywhom.storage.backend import Storage
    from bywhom.storage.postgres.address import Address

__all__ = ["address_at", "workspace_at"]


def address_at(url: str) -> Address:
    """Call it before importing the rest of this package, since it names the extra if that is missing."""
    if not all(map(find_spec, ("psycopg", "procrastinate"))):
        raise MissingExtra('PostgreSQL needs an extra: pip install "bywhom[postgres]"')
    from bywhom.storage.postgres.address import address_of

    return address_of(url)


def workspace_at(url: str, may_create: bool) -> Storage:
    address = address_at(url)
    from bywhom.storage.postgres.storage import PostgresStorage

    return PostgresStorage(address, may_create)
