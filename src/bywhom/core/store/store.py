"""One store's parts, put together for one reader."""

from __future__ import annotations

import copy
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bywhom.base.records import PRIVATE, TEAM, Actor, Progress
from bywhom.core.search.semantic import SemanticSearch
from bywhom.core.state import ClaimState
from bywhom.nlp.models import Models
from bywhom.storage.index import Index
from bywhom.storage.ledger import Event

if TYPE_CHECKING:
    from bywhom.base.records.team import Caller
    from bywhom.storage.backend import Storage

log = logging.getLogger("bywhom")


class Store:
    """`tree` is the folder that claims' paths start from."""

    def __init__(
        self, storage: Storage, audiences: tuple[str, ...] | None, models: Models, progress: Progress, tree: Path | None
    ) -> None:
        self.audiences, self.models, self.progress, self.tree = audiences, models, progress, tree
        self.storage, self.path, self.log, self.blobs = storage, storage.path, storage.log, storage.blobs
        self.index = Index(storage.tables, self.log, self.blobs)
        self.semantic = SemanticSearch(storage.vectors, self.index, models)
        self.claim_semantic = SemanticSearch(storage.vectors, self.index, models, claims=True)
        self.caller: Caller | None = None
        self.layouts: dict[str, tuple[object, Any]] = {}
        """The wiki keeps each audience's here."""
        self._warned = False

    def for_caller(self, caller: Caller, progress: Progress) -> Store:
        """The same open parts, for someone on another machine. The two must not be in use at once."""
        seen = copy.copy(self)
        seen.audiences = None if caller.audiences is None else tuple(caller.audiences)
        seen.caller, seen.progress, seen.tree = caller, progress, None
        return seen

    def audience(self, named: str | None) -> str:
        """The one that this reader means, or their default."""
        named = named or (self.caller.default_audience if self.caller else TEAM)
        return self.caller.private_audience if self.caller and named == PRIVATE else named

    @property
    def exists(self) -> bool:
        return self.storage.exists

    @property
    def has_wiki(self) -> bool:
        """Whether one has been rendered to its folder."""
        root = self.storage.wiki_root
        return root is not None and (root / "wiki").is_dir()

    def remote_cache(self, audience: str) -> Path:
        return self.path / "cache" / "remotes" / audience

    def current(self) -> Index:
        self.index.catch_up(self.progress)
        if not self._warned and self.index.count_damage():
            self._warned = True
            log.warning("Part of the store is damaged or missing, and is left out; `bywhom doctor` says which.")
        return self.index

    def state(self, as_of: str | None = None) -> ClaimState:
        """Of the index as it is. The caller has caught it up."""
        return ClaimState(self.index, self.audiences, as_of, self.tree)

    def state_for(self, audience: str) -> ClaimState:
        """As every reader of an audience knows it, whoever is reading now and whatever their working tree holds."""
        return ClaimState(self.index, tuple({audience, TEAM}), None, None)

    def append(self, audience: str, actor: Actor, events: Sequence[Event]) -> None:
        with self.storage.writing():
            self.log.append(audience, actor, events, self.index.clock(audience))
            self.index.catch_up()

    def embed_new(self) -> None:
        self.semantic.embed_new(self.progress)
        self.claim_semantic.embed_new(self.progress)

    def discard_unsound(self) -> bool:
        vectors = (self.semantic.vectors, self.claim_semantic.vectors) if self.models.enabled else ()
        return any([self.storage.discard_index(only_if_unsound=True), *(one.discard_if_damaged() for one in vectors)])

    def close(self) -> None:
        self.storage.close()
        self.semantic.vectors.close()
        self.claim_semantic.vectors.close()
