"""Search by meaning: gives passages their vectors, and finds those nearest to a query."""

from __future__ import annotations

import logging
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import compress
from typing import TYPE_CHECKING, Any

from bywhom.base.errors import StoreError
from bywhom.base.records import PASSAGE_SIZE, Message, Progress
from bywhom.base.text.terms import key_of
from bywhom.nlp.models import Models
from bywhom.storage.index import Index, Similarity
from bywhom.storage.index.erased import SCRUBBING

if TYPE_CHECKING:
    from bywhom.storage.backend import Storage
    from bywhom.storage.index.lookup import Audiences
    from bywhom.storage.index.vectors import Array

log = logging.getLogger("bywhom")

# Each batch is saved when done, so this is the most that an interruption wastes.
_BATCH = 256
# A search embeds what has arrived without vectors, but must not turn into a long wait.
_MOST_BEFORE_A_SEARCH = 1024
# More than this is left to the worker, or to any process that is at it, which every search would otherwise race.
_MOST_IF_DEFERRED = 32
# A long run writes the time here at each batch. After this many seconds without, it is taken to have been killed.
_AT_WORK, _SILENT_SECONDS = "local/embedding", 120


class SemanticSearch:
    """Keeps and searches the vectors of passages, or with `claims` those of claims' statements."""

    def __init__(self, storage: Storage, index: Index, models: Models, claims: bool = False) -> None:
        self._storage, self._index, self._models, self._claims = storage, index, models, claims
        self.vectors = self._marks = storage.vectors(models.choices["embed"].key + ("-claims" if claims else ""))
        self._known: dict[int, Any] | None = {} if claims else None
        """A new claim is embedded to be stored, to be compared and to be placed, all within moments."""
        self.is_deferred = False
        """Whether a worker embeds what is added, so that a write need not wait for that."""

    def expect(self, asked: Sequence[str], audiences: Audiences) -> None:
        """Begins the searches of one call, whose caller wrote these texts and reads these audiences."""

    @contextmanager
    def alongside(self, messages: Sequence[Message]) -> Iterator[None]:
        """Embeds the first messages on another thread, since recording them leaves all cores but one idle."""
        from bywhom.base.text.captions import captioned

        is_worth_it = len(messages) > 1 and not self.is_deferred and not self._models.server
        embedder = self._models.embedder() if is_worth_it else None
        short = (message for message in messages[:_BATCH] if embedder and len(message.text) <= PASSAGE_SIZE)
        texts = {key_of(text): text for text in (captioned(m.text, "conversation", "", "", m.speaker) for m in short)}
        keys = list(compress(texts, self.vectors.lacking(list(texts)))) if texts else []
        if not embedder or not keys:
            yield
            return
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(1) as aside:
            vectors = aside.submit(embedder.embed, [texts[key] for key in keys])
            yield
        identity = self._index.identity()
        self.vectors.add(keys, vectors.result(), identity, self.vectors.reached(identity))

    def count_waiting(self, audiences: Audiences) -> int:
        """How many texts of these audiences are to have a vector, and have none yet."""
        return len(self._lacking(self._later(self._index.identity(), audiences))) if self._is_on() else 0

    def embed_all(self, progress: Progress) -> None:
        """Like `embed_new`, but a server that has just failed is tried again."""
        self.embed_new(progress)

    def embed_new(self, progress: Progress, most: int | None = None) -> None:
        """Embeds the texts that have no vector yet. Without the model, they wait."""
        if not self._is_on() or not (later := self._later(identity := self._index.identity(), None)):
            return
        if most and len(later) > _MOST_IF_DEFERRED and (self.is_deferred or self._is_another_at_work()):
            return
        if not (wanted := self._lacking(later)):
            self._marks.add([], None, identity, later[-1][0])
            return
        if not self._is_ready():
            return
        total = min(len(wanted), most or len(wanted))
        with self._at_work(total > _BATCH) as still_at_work:
            for start in range(0, total, _BATCH):
                still_at_work()
                progress("Embedding", start, total)
                batch = wanted[start : start + _BATCH]
                reached = batch[-1][0] if start + _BATCH < len(wanted) else later[-1][0]
                is_outdated = start > 0 and self._models.current() is not self._models
                if is_outdated or not self._embed(batch, identity, reached):
                    return
        if total < len(wanted):
            noun = "claims" if self._claims else "passages"
            log.warning("Some %s are searched by full text only, until `bywhom rebuild` embeds them.", noun)
        progress("Embedding", total, total)

    def compare(self, text: str, progress: Progress, embed: bool = True) -> Similarity | None:
        if not self._is_on() or not self._is_ready():
            return None
        if embed:
            self.embed_new(progress, _MOST_BEFORE_A_SEARCH)
        query = self._query_vector(text)
        return None if query is None else self.vectors.compare(self._index, query)

    def close(self) -> None:
        self.vectors.close()

    def _embed(self, batch: list[tuple[int, int]], identity: str, reached: int) -> bool:
        """False if the work must stop: the model failed, or the index has been made again."""
        # Another process may have done some of them meanwhile.
        keys = dict(self._lacking(batch))
        captions = self._captions(list(keys))
        if self._index.identity() != identity:
            return False
        vectors = self._vectors_of(list(captions.values())) if captions else None
        if captions and vectors is None:
            return False
        # An erasure meanwhile may have covered these texts.
        if self._storage.files.get(SCRUBBING) is not None or self._index.identity() != identity:
            return False
        self._save([keys[number] for number in captions], vectors, identity, reached)
        return True

    def _lacking(self, texts: list[tuple[int, int]]) -> list[tuple[int, int]]:
        """Of these numbers and keys, the first with each key that has no vector."""
        first_with: dict[int, int] = {}
        for number, key in compress(texts, self.vectors.lacking([key for _, key in texts]) if texts else ()):
            first_with.setdefault(key, number)
        return [(number, key) for key, number in first_with.items()]

    @contextmanager
    def _at_work(self, is_long: bool) -> Iterator[Callable[[], None]]:
        def say_so() -> None:
            with suppress(StoreError):
                if is_long:
                    self._storage.files.put(_AT_WORK, b"%d" % time.time())

        try:
            yield say_so
        finally:
            with suppress(StoreError):
                if is_long:
                    self._storage.files.remove(_AT_WORK)

    def _is_another_at_work(self) -> bool:
        last = self._storage.files.get(_AT_WORK) or b""
        return last.isdigit() and abs(time.time() - int(last)) < _SILENT_SECONDS

    # What differs when a server gives the vectors

    def _is_on(self) -> bool:
        return self._models.enabled and not self._models.choices["embed"].is_off

    def _is_ready(self) -> bool:
        return self._models.embedder() is not None

    def _later(self, identity: str, audiences: Audiences) -> list[tuple[int, int]]:
        reached = self._marks.reached(identity)
        if self._claims:
            return self._index.claims(None).keys_after(reached)
        return self._index.keys_after(reached, audiences)

    def _captions(self, numbers: list[int]) -> dict[int, str]:
        return (self._index.claims(None) if self._claims else self._index).captions(numbers)

    def _vectors_of(self, texts: list[str]) -> Array | None:
        embedder = self._models.embedder()
        return embedder.embed(texts, known=self._known) if embedder else None

    def _query_vector(self, text: str) -> Array | None:
        embedder = self._models.embedder()
        return embedder.embed([text], "query", self._known)[0] if embedder else None

    def _save(self, keys: list[int], vectors: Array | None, identity: str, reached: int) -> None:
        self.vectors.add(keys, vectors, identity, reached)
