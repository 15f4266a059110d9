"""A workspace's files: in its own table, or in S3."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import TYPE_CHECKING

from bywhom.base.errors import RemoteError, StoreError
from bywhom.base.files import Files
from bywhom.storage.postgres.connection import Connection, MissingTable

if TYPE_CHECKING:
    from bywhom.storage.remotes.s3 import S3Remote

_SETTINGS = "config.toml"
# Each operation reads the settings anew. Between operations, as in a server's `RequestGuard`, they are kept this long.
_FRESH_SECONDS = 1
# How long S3 may be silent. It is short, since a document is stored under the lock that other writers wait for.
_S3_TIMEOUT_SECONDS = 8


class TableFiles(Files):
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def get(self, name: str) -> bytes | None:
        content: bytes | None = self._connection.value("SELECT content FROM files WHERE name = ?", [name])
        return content

    def put(self, name: str, content: bytes) -> None:
        self._write(name, content, "excluded.content")

    def append(self, name: str, content: bytes) -> None:
        with self._connection.transaction():
            self._write(name, content, "files.content || excluded.content")

    def remove(self, name: str) -> None:
        self._connection.run("DELETE FROM files WHERE name = ?", [name])

    def listed(self, folder: str) -> dict[str, float]:
        sql = "SELECT name, date_part('epoch', written) FROM files WHERE name > ? AND name < ?"
        return dict(self._connection.rows(sql, [f"{folder}/", f"{folder}0"]))

    def _write(self, name: str, content: bytes, on_conflict: str) -> None:
        upsert = "INSERT INTO files VALUES (?, now(), ?) ON CONFLICT (name) DO UPDATE SET written = now(), content = "
        self._connection.run(upsert + on_conflict, [name, content])


class BucketFiles(Files):
    """Removing a file removes all its versions, and every file whose name starts with its name."""

    def __init__(self, url: str) -> None:
        self._url = url

    def get(self, name: str) -> bytes | None:
        with self._connected() as bucket:
            return bucket.get(name)

    def put(self, name: str, content: bytes) -> None:
        from bywhom.storage.remotes import Put

        with self._connected() as bucket:
            bucket.put(Put(name, content))

    def remove(self, name: str) -> None:
        with self._connected() as bucket:
            bucket.destroy(name)

    def listed(self, folder: str) -> dict[str, float]:
        with self._connected() as bucket:
            return bucket.written(f"{folder}/")

    @contextmanager
    def _connected(self) -> Iterator["S3Remote"]:
        try:
            yield _bucket(self._url)
        except RemoteError as error:
            # Its login may be found another time.
            _bucket.cache_clear()
            raise StoreError(str(error)) from error


class LazyFiles(Files):
    """Forwards to the table or the bucket, whichever the workspace uses. Only the database knows which."""

    def __init__(self, resolve: Callable[[], Files]) -> None:
        self._resolve = resolve

    def get(self, name: str) -> bytes | None:
        return self._resolve().get(name)

    def put(self, name: str, content: bytes) -> None:
        self._resolve().put(name, content)

    def remove(self, name: str) -> None:
        self._resolve().remove(name)

    def listed(self, folder: str) -> dict[str, float]:
        return self._resolve().listed(folder)


class TableSettings:
    def __init__(self, connection: Connection) -> None:
        self._connection, self._files, self._content, self._stale_at = connection, TableFiles(connection), b"", 0.0

    def read(self) -> bytes:
        if time.monotonic() >= self._stale_at:
            try:
                self._content = self._files.get(_SETTINGS) or b""
            except MissingTable:
                return b""
            self._stale_at = time.monotonic() + _FRESH_SECONDS
        return self._content

    def forget(self) -> None:
        self._stale_at = 0

    @contextmanager
    def changing(self) -> Iterator[None]:
        with self._connection.transaction("settings"):
            self.forget()
            yield
        self.forget()

    def write(self, content: bytes) -> None:
        """Counts as a write, since workers may have to embed again."""
        self._files.put(_SETTINGS, content)
        count_write = "UPDATE bywhom.workspaces SET writes = writes + 1 WHERE name = ?"
        self._connection.run(count_write, [self._connection.address.workspace])


@lru_cache(maxsize=64)
def _bucket(url: str) -> "S3Remote":
    from bywhom.storage.remotes.address import parse_s3_url
    from bywhom.storage.remotes.s3 import S3Remote

    return S3Remote(parse_s3_url(url), _S3_TIMEOUT_SECONDS)
