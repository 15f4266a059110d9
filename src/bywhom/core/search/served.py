"""Search by meaning with the vectors of an embedding server. All that is sent there is chosen in this file.

Only two kinds of text go: passages of the audiences in `embed.audiences`, and what the caller of a search wrote.
Claims and every judgement keep the local model, for which their weights were fitted.
"""

from __future__ import annotations

import logging
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from bywhom.base.errors import ModelUnavailable, StoreError
from bywhom.base.records import Progress
from bywhom.base.text.secrets import mask
from bywhom.base.text.terms import key_of, terms
from bywhom.core.search.query import LONGEST_QUERY
from bywhom.core.search.semantic import SemanticSearch
from bywhom.nlp.models import Models
from bywhom.storage.index import Index

if TYPE_CHECKING:
    from bywhom.nlp.models.server import EmbeddingServer
    from bywhom.storage.backend import Storage
    from bywhom.storage.index.lookup import Audiences
    from bywhom.storage.index.vectors import Array

log = logging.getLogger("bywhom")

# A server that has failed is left alone for this long, so that not every search waits for it.
_REST_SECONDS = 30
_failed_at: dict[object, float] = {}


class ServedSearch(SemanticSearch):
    def __init__(self, storage: Storage, index: Index, models: Models, server: EmbeddingServer) -> None:
        super().__init__(storage, index, models)
        self._server, self._width_file = server, f"cache/{server.key}.width"
        self._asked: dict[str, Array | None] = {}
        self._open(0)

    def expect(self, asked: Sequence[str], audiences: Audiences) -> None:
        masked = (mask(text)[:LONGEST_QUERY] for text in asked if self._allowed(audiences))
        self._asked = {text: self._asked.get(text) for text in masked}

    def embed_all(self, progress: Progress) -> None:
        _failed_at.pop(self._server.chosen_by, None)
        self.embed_new(progress)

    def embed_new(self, progress: Progress, most: int | None = None) -> None:
        width = self._width
        super().embed_new(progress, most)
        if width not in (0, self._width):
            super().embed_new(progress, most)

    def close(self) -> None:
        self.vectors.close()
        self._marks.close()

    def _is_on(self) -> bool:
        return self._models.enabled

    def _is_ready(self) -> bool:
        failed_at = _failed_at.get(self._server.chosen_by)
        return failed_at is None or time.monotonic() > failed_at + _REST_SECONDS

    def _later(self, identity: str, audiences: Audiences) -> list[tuple[int, int]]:
        if not self._width and (width := self._storage.files.get(self._width_file) or b"").isdigit():
            self._open(int(width))
        return super()._later(identity, self._allowed(audiences))

    def _captions(self, numbers: list[int]) -> dict[int, str]:
        return self._index.captions(numbers, self._server.audiences)

    def _vectors_of(self, texts: list[str]) -> Array | None:
        return self._fetched(lambda: self._server.embed_passages(texts))

    def _query_vector(self, text: str) -> Array | None:
        """A query may be built from stored text of any audience, so the caller's nearest words stand in for it."""
        wanted = set(terms(text))
        if not (asked := min(self._asked, key=lambda one: len(wanted.symmetric_difference(terms(one))), default="")):
            return None
        if self._asked[asked] is None and self._is_ready():
            self._asked[asked] = self._fetched(lambda: self._server.embed_query(asked))
        return self._asked[asked]

    def _save(self, keys: list[int], vectors: Array | None, identity: str, reached: int) -> None:
        self.vectors.add(keys, vectors, identity, 0)
        self._marks.add([], None, identity, reached)

    def _allowed(self, audiences: Audiences) -> tuple[str, ...]:
        return tuple(one for one in self._server.audiences if audiences is None or one in audiences)

    def _fetched(self, request: Callable[[], Array]) -> Array | None:
        """None if the server fails, or if its vectors no longer fit those that are stored."""
        try:
            vectors = request()
        except ModelUnavailable as error:
            if self._server.chosen_by not in _failed_at:
                log.warning("Search is on full text only, as %s. Nothing is lost.", error)
            _failed_at[self._server.chosen_by] = time.monotonic()
            return None
        _failed_at.pop(self._server.chosen_by, None)
        earlier, width = self._width, vectors.shape[-1]
        if width != earlier:
            self._open(width)
            with suppress(StoreError):
                self._storage.files.put(self._width_file, b"%d" % width)
        if earlier in (0, width):
            return vectors
        changed = f"{self._server.where} now gives vectors of {width} numbers, and not {earlier}"
        log.warning("%s, so passages are being embedded again.", changed)
        self._asked = dict.fromkeys(self._asked)
        return None

    def _open(self, width: int) -> None:
        """How far embedding has got depends on the audiences. That is kept apart, so that adding one sends only it."""
        self.close()
        name, self._width = f"{self._server.key}-{width}", width
        self.vectors = self._storage.vectors(name)
        self._marks = self._storage.vectors(f"{name}-{key_of(' '.join(self._server.audiences)) % 16**8:08x}")
