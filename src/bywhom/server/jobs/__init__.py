"""A server's background work: reading uploads, embedding, filing and gardening."""

from bywhom.base.errors import Hint, InvalidInput
from bywhom.base.paths import named_database
from bywhom.storage.postgres import address_at


def work(store: str | None, at_once: int) -> None:
    """Does a database's jobs, until it is interrupted."""

    if not (url := named_database(store)):
        raise InvalidInput(
            "a worker needs --store postgresql://...", Hint("serve", "on a folder, {} does this work itself")
        )
    address = address_at(url)
    from bywhom.server.jobs.database_worker import DatabaseWorker

    DatabaseWorker(address, at_once).run()
