"""Writes tables anew, so that their files hold none of the rows that an erasure replaced."""

import logging
import time

from bywhom.storage.postgres.connection import Connection

log = logging.getLogger("bywhom")

_TIMEOUT_SECONDS, _POLL_SECONDS = 30, 0.05
_HAS_OLDER_TRANSACTION = """SELECT pg_snapshot_xmin(pg_current_snapshot()) < ?1::xid8 OR EXISTS (
    SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND age(backend_xmin) > age(?1::xid8::xid))"""


def vacuum(connection: Connection, *tables: str) -> None:
    """PostgreSQL keeps a replaced row while an older transaction is open. One that waits for our lock is such a
    transaction, so this is done only once the locks are freed."""
    connection.when_unlocked(lambda: _vacuum(connection, tables))


def _vacuum(connection: Connection, tables: tuple[str, ...]) -> None:
    named = ", ".join(f"{connection.address.ledger_schema}.{table}" for table in tables)
    erased_before = connection.value("SELECT pg_snapshot_xmax(pg_current_snapshot())::text")
    deadline = time.monotonic() + _TIMEOUT_SECONDS
    while connection.value(_HAS_OLDER_TRANSACTION, [erased_before]):
        if time.monotonic() > deadline:
            log.warning("A long transaction keeps erased rows in PostgreSQL's files; later, run VACUUM FULL %s.", named)
            return
        time.sleep(_POLL_SECONDS)
    connection.run(f"VACUUM FULL {named}")
