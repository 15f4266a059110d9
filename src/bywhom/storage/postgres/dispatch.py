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
STALLED_SECONDS = 15


def prepare(connection: Connection) -> None:
    schema = SchemaManager.get_schema()
    version = f"{zlib.crc32(schema.encode()):08x}"
    with connection.transaction("/queue"):
        if connection.value("SELECT obj_description(to_regnamespace(?), 'pg_namespace')", [QUEUE_SCHEMA]) == version:
            return
        path = connection.value("SHOW search_path")
        connection.run(f"DROP SCHEMA IF EXISTS {QUEUE_SCHEMA} CASCADE; CREATE SCHEMA {QUEUE_SCHEMA}")
        connection.run(f"COMMENT ON SCHEMA {QUEUE_SCHEMA} IS '{version}'; SET LOCAL search_path = {QUEUE_SCHEMA}")
        try:
            with connection.borrow() as raw:
                raw.execute(schema.encode(), prepare=False)
        except psycopg.Error as error:
            raise connection.failure(error) from None
        connection.run(f"SET LOCAL search_path = {path}")


def send(connection: Connection, id: str, kind: str, lane: str, seconds: float) -> None:
    """Sends a job within the caller's transaction, so that it is never stored and left unsent."""
    workspace = connection.address.workspace
    job = Job(
        queue=kind,
        task_name=TASK,
        task_kwargs={"workspace": workspace, "id": id},
        lock=f"{workspace}/{lane}",
        queueing_lock=None,
        scheduled_at=datetime.now(UTC) + timedelta(seconds=seconds) if seconds else None,
    )
    try:
        with connection.borrow() as raw:
            _sender().job_manager.defer_job(job, connection=raw)
    except (procrastinate.exceptions.ConnectorException, psycopg.Error) as error:
        cause = error.__cause__ if isinstance(error.__cause__, psycopg.Error) else error
        raise (connection.failure(cause) if isinstance(cause, psycopg.Error) else StoreError(str(error))) from None


def sent(connection: Connection) -> set[str]:
    """The ids of this workspace's jobs that a worker has, or will be given."""
    sql = "SELECT args ->> 'id' FROM procrastinate_jobs WHERE args ->> 'workspace' = ? AND status IN ('todo', 'doing')"
    return {id for (id,) in connection.rows(sql, [connection.address.workspace])}


def forget(connection: Connection) -> None:
    connection.run("DELETE FROM procrastinate_jobs WHERE args ->> 'workspace' = ?", [connection.address.workspace])


def has_workers(connection: Connection) -> bool:
    alive = f"SELECT 1 FROM procrastinate_workers WHERE last_heartbeat > now() - interval '{STALLED_SECONDS} s'"
    try:
        return bool(connection.value(alive))
    except MissingTable:
        return False


@cache
def _sender() -> procrastinate.App:
    """The app is never opened, since it is lent a connection each time."""
    return procrastinate.App(connector=procrastinate.SyncPsycopgConnector())
