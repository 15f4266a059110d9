"""A real PostgreSQL with pgvector, in a folder of its own, on loopback."""

import os
import secrets
import shutil
import socket
import subprocess
import tempfile
from importlib.util import find_spec
from pathlib import Path

import pytest

PASSWORD = "s3cret-of-the-tests"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def programs():
    """The folder of a PostgreSQL that has pgvector. Debian keeps its own off the PATH."""
    found = [
        *(shutil.which("initdb", path=one) for one in os.get_exec_path()),
        *sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), reverse=True),
    ]
    for folder in (Path(path).resolve().parent for path in filter(None, found)):
        if (folder / "pg_config").exists():
            shared = subprocess.run([folder / "pg_config", "--sharedir"], capture_output=True, text=True).stdout
            if Path(shared.strip(), "extension", "vector.control").exists() and find_spec("procrastinate"):
                return folder
    return (pytest.fail if os.environ.get("CI") else pytest.skip)("no PostgreSQL with pgvector is on the PATH")


class Cluster:
    def __init__(self, flushed=False):
        self.programs, self.port, self.folder = programs(), free_port(), Path(tempfile.mkdtemp(prefix="postgres-"))
        # It refuses to run as root.
        self._user = "nobody" if os.geteuid() == 0 else None
        if self._user:
            shutil.chown(self.folder, self._user)
        self.data = self.folder / "data"
        self.run("initdb", "-D", self.data, "-U", "postgres", "-E", "UTF8", "--no-sync", "--no-locale", "-A", "trust")
        (self.data / "pg_hba.conf").write_text("host all postgres all trust\nhost all all all scram-sha-256\n")
        settings = {"listen_addresses": "'127.0.0.1'", "port": self.port, "unix_socket_directories": "''"}
        with (self.data / "postgresql.conf").open("a") as file:
            file.writelines(f"{name} = {value}\n" for name, value in {**settings, "fsync": flushed}.items())
        self.start()
        self.sql(f"CREATE ROLE app LOGIN PASSWORD '{PASSWORD}'")

    def run(self, program, *arguments):
        command = [self.programs / program, *map(str, arguments)]
        done = subprocess.run(command, user=self._user, cwd=self.folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def start(self):
        self.run("pg_ctl", "-D", self.data, "-l", self.folder / "log", "-w", "start")

    def stop(self):
        """As a crash would."""
        self.run("pg_ctl", "-D", self.data, "-m", "immediate", "-w", "stop")

    def superuser(self, database="postgres"):
        return f"postgresql://postgres@127.0.0.1:{self.port}/{database.rpartition('/')[2].partition('?')[0]}"

    def sql(self, statement, database="postgres"):
        import psycopg

        with psycopg.connect(self.superuser(database), autocommit=True) as connection:
            cursor = connection.execute(statement)
            while cursor.nextset():
                pass
            return cursor.fetchall() if cursor.description else None

    def database(self, with_vector=True):
        """A new one's URL, for an ordinary role that owns it."""
        self.sql(f"CREATE DATABASE {(name := f'd{secrets.token_hex(4)}')} OWNER app")
        if with_vector:
            self.sql("CREATE EXTENSION vector", name)
        return f"postgresql://app:{PASSWORD}@127.0.0.1:{self.port}/{name}"

    def holding(self, store, words):
        """The workspace's tables that have these words in a row, and its files that have them anywhere."""
        self.sql("CHECKPOINT")
        own = f"""SELECT oid, reltoastrelid, relkind FROM pg_class
            WHERE relnamespace::regnamespace::text ~ '^bywhom_(ledger|index)_{store.rpartition("=")[2]}$'"""
        every = f"WITH own AS ({own}) SELECT oid FROM own UNION SELECT reltoastrelid FROM own"
        paths = self.sql(f"SELECT pg_relation_filepath(oid) FROM ({every}) every WHERE oid != 0", store)
        found = [path for (path,) in paths if words.lower().encode() in (self.data / path).read_bytes().lower()]
        tables = self.sql(f"SELECT oid::regclass::text FROM ({own}) own WHERE relkind = 'r'", store)
        searches = (f"SELECT '{table}' FROM {table} t WHERE t::text ILIKE '%{words}%'" for (table,) in tables)
        return found + self.sql(f"SET bytea_output = escape; {' UNION '.join(searches)}", store)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        if (self.data / "postmaster.pid").exists():
            self.stop()
        shutil.rmtree(self.folder)
