"""Tells workers of jobs, through procrastinate. Its tables hold only names and ids; a job is in its workspace.

So they are never migrated. For another version of procrastinate they are made again, and open jobs are sent anew.
"""

import zlib
from datetime import UTC, datetime, timedelta
from functools import cache

import procrastinate
import psycopg
from procrastinate.jobs import Job
from procrastinate.schema import SchemaManager

from bywhom.base.errors import StoreError
from bywhom.storage.postgres.connection import QUEUE_SCHEMA, Connection, MissingTable

TASK = "bywhom.job"
# Others, such as Slack's events, are done by the process that queued them.
KINDS = ("upload", "tending")
STALLED_SECONDS = 15


def prepare(link: Connection) -> None:
    schema = SchemaManager.get_schema()
    version = f"{zlib.crc32(schema.encode()):08x}"
    with link.transaction("/queue"):
        if link.value("SELECT obj_description(to_regnamespace(?), 'pg_namespace')", [QUEUE_SCHEMA]) == version:
            return
        path = link.value("SHOW search_path")
        link.run(f"DROP SCHEMA IF EXISTS {QUEUE_SCHEMA} CASCADE; CREATE SCHEMA {QUEUE_SCHEMA}")
        link.run(f"COMMENT ON SCHEMA {QUEUE_SCHEMA} IS '{version}'; SET LOCAL search_path = {QUEUE_SCHEMA}")
        try:
            with link.connection() as connection:
                connection.execute(schema.encode(), prepare=False)
        except psycopg.Error as error:
            raise link.failure(error) from None
        link.run(f"SET LOCAL search_path = {path}")


def send(link: Connection, id: str, kind: str, lane: str, seconds: float) -> None:
    """Within the caller's transaction, so that a job is never stored and left unsent."""
    if kind not in KINDS:
        return
    workspace = link.address.workspace
    job = Job(
        queue=kind,
        task_name=TASK,
        task_kwargs={"workspace": workspace, "id": id},
        lock=f"{workspace}/{lane}",
        queueing_lock=None,
        scheduled_at=datetime.now(UTC) + timedelta(seconds=seconds) if seconds else None,
    )
    try:
        with link.connection() as connection:
            _sender().job_manager.defer_job(job, connection=connection)
    except (procrastinate.exceptions.ConnectorException, psycopg.Error) as error:
        cause = error.__cause__ if isinstance(error.__cause__, psycopg.Error) else error
        raise (link.failure(cause) if isinstance(cause, psycopg.Error) else StoreError(str(error))) from None


def sent(link: Connection) -> set[str]:
    """The ids of this workspace's jobs that a worker has, or will be given."""
    known = (
        "SELECT args ->> 'id' FROM procrastinate_jobs WHERE args ->> 'workspace' = ? AND status IN ('todo', 'doing')"
    )
    return {id for (id,) in link.rows(known, [link.address.workspace])}


def forget(link: Connection) -> None:
    link.run("DELETE FROM procrastinate_jobs WHERE args ->> 'workspace' = ?", [link.address.workspace])


def has_workers(link: Connection) -> bool:
    alive = f"SELECT 1 FROM procrastinate_workers WHERE last_heartbeat > now() - interval '{STALLED_SECONDS} s'"
    try:
        return bool(link.value(alive))
    except MissingTable:
        return False


@cache
def _sender() -> procrastinate.App:
    """It is never opened, since it is lent a connection each time."""
    return procrastinate.App(connector=procrastinate.SyncPsycopgConnector())
