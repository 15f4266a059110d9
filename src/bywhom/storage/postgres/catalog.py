"""The database's list of workspaces, and the schemas that each is given."""

import secrets
from collections.abc import Iterable
from typing import NamedTuple

from bywhom.base.clock import now
from bywhom.base.errors import StoreError
from bywhom.base.records.team import Workspace
from bywhom.storage.accounts.database import SCHEMA as ACCOUNTS
from bywhom.storage.ledger import FORMAT
from bywhom.storage.ledger.lines import too_new
from bywhom.storage.postgres.connection import Connection, MissingTable

ACTIVE, SUSPENDED, COPYING, ERASING = "active", "suspended", "copying", "erasing"
LOCK = "/catalog"

_MIN_POSTGRES, _MIN_PGVECTOR = 15, [0, 8]
_SHARED_SCHEMA = (
    "CREATE SCHEMA IF NOT EXISTS bywhom",
    """CREATE TABLE bywhom.workspaces (
        name text COLLATE "C" PRIMARY KEY, state text NOT NULL, blobs text, created text NOT NULL,
        format integer NOT NULL, writes bigint NOT NULL DEFAULT 0)""",
    # A connection has one workspace for life, so this may be called immutable. A policy is then settled when a query
    # is planned. Otherwise PostgreSQL would not use the full-text index, whose operator it does not trust.
    """CREATE FUNCTION bywhom.workspace() RETURNS text LANGUAGE sql IMMUTABLE
        RETURN current_setting('bywhom.workspace', true)""",
)
_LEDGER_SCHEMA = (
    """CREATE TABLE log_segments (
        name text COLLATE "C" PRIMARY KEY, stamp text NOT NULL, size bigint NOT NULL, checksum bigint NOT NULL)""",
    # A segment is its pieces, joined. `checksum` is of all that is before a piece.
    """CREATE TABLE log_pieces (
        segment text COLLATE "C", start bigint, checksum bigint NOT NULL, content bytea NOT NULL,
        PRIMARY KEY (segment, start))""",
    """CREATE TABLE files (
        name text COLLATE "C" PRIMARY KEY, written timestamptz NOT NULL DEFAULT now(), content bytea NOT NULL)""",
    """CREATE TABLE vector_sets (
        name text PRIMARY KEY, identity text NOT NULL, reached bigint NOT NULL, count bigint NOT NULL, total bytea)""",
    *ACCOUNTS,
    "ALTER TABLE audit ALTER number ADD GENERATED ALWAYS AS IDENTITY",
    # The planner's samples would keep text past its erasure.
    "ALTER TABLE log_pieces ALTER content SET STATISTICS 0",
    "ALTER TABLE files ALTER content SET STATISTICS 0",
    "ALTER TABLE jobs ALTER given SET STATISTICS 0, ALTER told SET STATISTICS 0",
)


class Row(NamedTuple):
    workspace: Workspace
    writes: int
    """A counter of writes, by which workers notice a change."""
    version: str | None
    """The version of its index, if it has one."""


def rows(connection: Connection, name: str | None = None) -> list[Row]:
    sql = """SELECT name, state, blobs, created, format, writes,
        obj_description(to_regnamespace(quote_ident('bywhom_index_' || name)), 'pg_namespace')
        FROM bywhom.workspaces WHERE name = ?1 OR ?1 IS NULL ORDER BY name"""
    try:
        found = connection.rows(sql, [name])
    except MissingTable:
        return []
    if name and found and found[0][4] > FORMAT:
        raise too_new(found[0][4])
    return [Row(Workspace(*row[:4]), *row[5:]) for row in found]


def current(connection: Connection) -> Row | None:
    return next(iter(rows(connection, connection.address.workspace)), None)


def is_prepared(connection: Connection) -> bool:
    """Whether the database has ever had a workspace."""
    return bool(connection.value("SELECT to_regclass('bywhom.workspaces')"))


def create(connection: Connection, bucket: str | None, state: str) -> bool:
    """Creates the workspace unless it exists, and returns whether it did. It gets its own folder in the S3 `bucket`."""
    from bywhom.storage.postgres import dispatch

    address = connection.address
    with connection.transaction(LOCK):
        if not is_prepared(connection):
            _prepare(connection)
            dispatch.prepare(connection)
        if current(connection):
            return False
        # Another database may use the same bucket, and the same name.
        place, mark, options = (bucket or "").partition("?")
        folder = f"{place.rstrip('/')}/{address.workspace}-{secrets.token_hex(4)}{mark}{options}" if bucket else None
        insert = "INSERT INTO bywhom.workspaces VALUES (?, ?, ?, ?, ?)"
        connection.run(insert, [address.workspace, state, folder, now(), FORMAT])
        connection.run(f"CREATE SCHEMA {address.ledger_schema}")
        create_tables(connection, address.ledger_schema, _LEDGER_SCHEMA)
    return True


def create_tables(connection: Connection, schema: str, statements: Iterable[str]) -> None:
    """Runs within a transaction. Each new table shows its rows only to a connection of this workspace."""
    path = connection.value("SHOW search_path")
    connection.run("; ".join([f"SET LOCAL search_path = {schema}", *statements, f"SET LOCAL search_path = {path}"]))
    unguarded = """SELECT relname::text FROM pg_class
        WHERE relnamespace = to_regnamespace(?) AND relkind = 'r' AND NOT relrowsecurity"""
    guard = f"""ALTER TABLE {{0}} ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
        CREATE POLICY own ON {{0}} USING (bywhom.workspace() = '{connection.address.workspace}')"""
    connection.run("; ".join(guard.format(f"{schema}.{name}") for (name,) in connection.rows(unguarded, [schema])))


def set_state(connection: Connection, state: str) -> None:
    sql = "UPDATE bywhom.workspaces SET state = ?, writes = writes + 1 WHERE name = ?"
    connection.run(sql, [state, connection.address.workspace])


def drop(connection: Connection) -> None:
    address = connection.address
    connection.run(f"DROP SCHEMA IF EXISTS {address.index_schema}, {address.ledger_schema} CASCADE")
    connection.run("DELETE FROM bywhom.workspaces WHERE name = ?", [address.workspace])


def _prepare(connection: Connection) -> None:
    database = connection.address.database
    if int(connection.value("SHOW server_version_num")) < _MIN_POSTGRES * 10_000:
        raise StoreError(f"{database} is too old; bywhom needs PostgreSQL {_MIN_POSTGRES} or later")
    if connection.value("SHOW server_encoding") != "UTF8":
        raise StoreError(f"{database} is not in UTF-8; make one with `createdb --encoding UTF8 --template template0`")
    if not connection.value("SELECT has_database_privilege(current_database(), 'CREATE')"):
        raise StoreError(f"this role may not make schemas in {database}; make it the owner, or GRANT CREATE on it")
    connection.run("; ".join(_SHARED_SCHEMA))
    try:
        role = connection.value("SELECT quote_ident(current_user)")
        create_extension = "CREATE EXTENSION IF NOT EXISTS vector SCHEMA bywhom"
        connection.run(f"SET LOCAL ROLE NONE; {create_extension}; SET LOCAL ROLE {role}")
    except StoreError:
        remedy = "install it, and as a superuser run CREATE EXTENSION vector"
        raise StoreError(f"{database} lacks pgvector; {remedy}") from None
    version = connection.value("SELECT extversion FROM pg_extension WHERE extname = 'vector'")
    if [int(part) for part in version.split(".")[:2]] < _MIN_PGVECTOR:
        raise StoreError(f"{database} has pgvector {version}, and bywhom needs 0.8 or later")
