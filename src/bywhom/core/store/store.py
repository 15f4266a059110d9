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
from bywhom.storage.index.erased import SCRUBBING
from bywhom.storage.ledger import Event

if TYPE_CHECKING:
    from bywhom.base.records.team import Caller
    from bywhom.storage.backend import Storage

log = logging.getLogger("bywhom")

# How the project looked when `init` last ran, and the questions that it offered.
LAST_INIT = "local/init"


class Store:
    """`tree` is the folder that claims' paths start from."""

    def __init__(
        self, storage: Storage, audiences: tuple[str, ...] | None, models: Models, progress: Progress, tree: Path | None
    ) -> None:
        self.audiences, self.models, self.progress, self.tree = audiences, models, progress, tree
        self.storage, self.path, self.log, self.blobs = storage, storage.path, storage.log, storage.blobs
        self.index = Index(storage.tables, self.log, self.blobs)
        self.semantic, self.claim_semantic = self._searches()
        self.caller: Caller | None = None
        self.layouts: dict[str, tuple[object, Any]] = {}
        """The wiki's cached layout for each audience."""
        self._warned = False

    def use(self, models: Models) -> None:
        """Changes to other models. The vectors of the earlier ones are kept, in case those come back."""
        earlier, self.models = (self.semantic, self.claim_semantic), models
        self.semantic, self.claim_semantic = self._searches()
        self.semantic.is_deferred = self.claim_semantic.is_deferred = earlier[0].is_deferred
        for one in earlier:
            one.close()

    def for_caller(self, caller: Caller, progress: Progress) -> Store:
        """This store as a remote caller sees it. The two share connections, so only one may be in use at a time."""
        view = copy.copy(self)
        view.audiences = None if caller.audiences is None else tuple(caller.audiences)
        view.caller, view.progress, view.tree = caller, progress, None
        return view

    def for_the_team(self) -> Store:
        """This store with only what the whole team may read."""
        view = copy.copy(self)
        view.audiences = tuple({TEAM}.intersection([TEAM] if self.audiences is None else self.audiences))
        return view

    def audience(self, named: str | None) -> str:
        """The audience that this reader means by a name, or their default audience."""
        named = named or (self.caller.default_audience if self.caller else TEAM)
        return self.caller.private_audience if self.caller and named == PRIVATE else named

    @property
    def exists(self) -> bool:
        return self.storage.exists

    @property
    def has_wiki(self) -> bool:
        """Whether a wiki has been rendered to its folder."""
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

    def has_unfinished_erasure(self) -> bool:
        return bool(self.current().erased.lingering()) or self.storage.files.get(SCRUBBING) is not None

    def state(self, as_of: str | None = None) -> ClaimState:
        """The claims as this reader sees them. Call `current` first, to bring the index up to date."""
        return ClaimState(self.index, self.audiences, as_of, self.tree)

    def state_for(self, audience: str) -> ClaimState:
        """The claims as every reader of an audience sees them, whoever reads and whatever their work tree holds."""
        return ClaimState(self.index, tuple({audience, TEAM}), None, None)

    def append(self, audience: str, actor: Actor, events: Sequence[Event]) -> None:
        with self.storage.writing():
            self.log.append(audience, actor, events, self.index.clock(audience))
            self.index.catch_up()

    def embed_new(self) -> None:
        self.claim_semantic.embed_all(self.progress)
        self.semantic.embed_all(self.progress)

    def discard_unsound(self) -> bool:
        vectors = (self.semantic.vectors, self.claim_semantic.vectors) if self.models.enabled else ()
        return any([self.storage.discard_index(only_if_unsound=True), *(one.discard_if_damaged() for one in vectors)])

    def close(self) -> None:
        self.storage.close()
        self.semantic.close()
        self.claim_semantic.close()

    def _searches(self) -> tuple[SemanticSearch, SemanticSearch]:
        """Of passages, and of claims."""
        parts = self.storage, self.index, self.models
        if not self.models.server:
            return SemanticSearch(*parts), SemanticSearch(*parts, claims=True)
        from bywhom.core.search.served import ServedSearch

        return ServedSearch(*parts, self.models.server), SemanticSearch(*parts, claims=True)
