"""What all operations share: the stores, the settings, the actor, and one lock."""

from __future__ import annotations

import copy
import functools
import logging
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, TypeVar

from bywhom.api.operations import Operation, Operations
from bywhom.base.arguments import Fields, as_list
from bywhom.base.errors import Hint, InvalidInput, NotAllowed, StoreError
from bywhom.base.paths import home, project_of
from bywhom.base.records import PERSONAL, PRIVATE, TEAM, Actor, Claim, Progress, is_private, no_progress
from bywhom.base.records.team import Caller
from bywhom.core.state.ids import prefix_of
from bywhom.core.store.actors import current_actor
from bywhom.core.store.store import Store
from bywhom.nlp.models import Models
from bywhom.storage.backend import Storage
from bywhom.storage.folder.storage import FolderStorage
from bywhom.storage.index.tables import CacheDamaged, CacheError
from bywhom.storage.ledger import check_audience

if TYPE_CHECKING:
    from bywhom.api.audit_trail import Trail
    from bywhom.core.claims.recording import Recorder
    from bywhom.core.ingest.ingestor import Ingestor
    from bywhom.nlp.llm import LanguageModel

log = logging.getLogger("bywhom")

_T = TypeVar("_T")


class Session:
    def __init__(
        self, storage: Storage, audiences: Sequence[str] | None, progress: Progress | None, agent: str | None, door: str
    ) -> None:
        self.audiences = None if audiences is None else tuple(map(check_audience, as_list(audiences)))
        self.progress: Progress = progress or no_progress
        self.lock, self._agent, self._door = threading.RLock(), agent, door
        self.trail: Trail | None = None
        """On a server, the audit trail's line for the request that has this session."""
        self._unrestricted, self.settings = self, storage.settings
        self.models = Models(self.settings)
        self.project = Store(storage, self.audiences, self.models, self.progress, project_of(storage.path))
        # Hooks act unasked, so they send nothing to an embedding server.
        self.project.semantic.is_deferred = door == "hook" and self.models.server is not None
        own = FolderStorage(home() / PERSONAL)
        self.personal = Store(own, (PERSONAL,), self.models, self.progress, self.project.tree)

    def for_caller(
        self, caller: Caller, door: str, progress: Progress | None = None, trail: Trail | None = None
    ) -> Session:
        self.follow_settings()
        view = copy.copy(self)
        view.progress, view.trail = progress or self.progress, trail
        view.project, view._agent = self.project.for_caller(caller, view.progress), caller.agent
        view.audiences, view.actor = view.project.audiences, Actor(caller.person, caller.agent, door)
        view._unrestricted = self
        return view

    def invoke(self, operation: Operation, group: Operations, /, *args: Any, **kwargs: Any) -> Any:
        trail = self.trail if self.trail and self.trail.begin(operation) else None
        if self.project.caller:
            operation.require_access(self.project.caller)
        self.follow_settings()
        work = functools.partial(operation.function, group, *args, **kwargs)
        result = self.guarded(work) if operation.guarded else work()
        if trail:
            trail.end(operation, result, bool(kwargs.get("dry_run")))
        return result

    def follow_settings(self) -> None:
        """Takes up other models if the settings now choose them."""
        if (models := self.models.current()) is not self.models:
            with self.lock:
                self.models = models
                self.project.use(models)
                self.personal.use(models)

    def change_settings(self, change: Callable[[], _T]) -> _T:
        """Makes a change, and embeds again if it calls for that. A server leaves the embedding to its worker."""
        before, result = self.models, self.guarded(change)
        self.follow_settings()
        if self.models is not before:
            from bywhom.core.maintenance.changing_models import announce, embed_again

            announce(before, self.models)
            # A damaged cache is mended, and embedding goes on, at the next call.
            with suppress(CacheError):
                if not self.project.caller:
                    embed_again(self.project)
        return result

    def guarded(self, work: Callable[[], _T]) -> _T:
        """Lets one thread in at a time. If a cache turns out to be damaged, it is rebuilt and the work done again,
        which is safe because adding or recording something twice changes nothing."""
        with self.lock:
            try:
                try:
                    return work()
                except CacheDamaged:
                    log.warning("The cache was damaged, so it is being rebuilt from the ledger.")
                    self._discard_damaged_caches()
                    return work()
            except CacheError as error:
                raise StoreError(f"cannot use {self.project.path / 'cache'}: {error}; it is safe to delete") from error

    def as_owner(self, action: str) -> Session:
        """A session that sees every audience. On a server, check first that the caller is an admin."""
        if not self.project.caller:
            self.require_owner(action)
            return self
        unrestricted = copy.copy(self._unrestricted)
        unrestricted.actor = self.actor
        return unrestricted

    @functools.cached_property
    def actor(self) -> Actor:
        return current_actor(self.settings["actor"], self._agent, self._door)

    def store(self) -> Store:
        """The project's store, with its index up to date."""
        self.project.storage.require()
        return _caught_up(self.project)

    def stores(self) -> list[Store]:
        """The project's store and, for its owner, the personal store; only the latter if the project has none."""
        is_owner = self.audiences is None and not self.project.caller
        if not is_owner or not self.personal.exists or self.personal.path == self.project.path:
            return [self.store()]
        self.personal.storage.require()
        return [self.store(), _caught_up(self.personal)] if self.project.exists else [_caught_up(self.personal)]

    def store_with(self, id: str) -> Store:
        """The store that has a claim or a conflict with this id; if neither does, the first."""
        stores, prefix = self.stores(), prefix_of(id)
        for store in stores[1:]:
            state = store.state()
            if state.index.with_prefix(prefix) or any(one.id.startswith(prefix) for one in state.disputes()):
                return stores[0] if stores[0].state().index.with_prefix(prefix) else store
        return stores[0]

    def prepare(self, store: Store, audience: str) -> None:
        """Checks that this session may write to the audience, and creates the store if it is missing."""
        if check_audience(audience) not in (store.audiences or (audience,)) or store.audiences == ():
            if store.caller:
                own = ", ".join(PRIVATE if is_private(name) else name for name in store.audiences or ())
                raise NotAllowed(f"audience: you have none named {audience!r}; yours are {own}")
            raise InvalidInput(f"this memory was not opened for the audience {audience!r}")
        if audience == PERSONAL and store is not self.personal:
            raise InvalidInput(
                "personal is not an audience of a project", Hint("--personal", "use {}, or the audience private")
            )
        _ = self.actor
        if store.storage.create():
            log.info("Created a store at %s", store.storage.name)
        store.storage.require()

    def ingestor(self, audience: str | None, fields: Fields) -> Ingestor:
        from bywhom.core.ingest.ingestor import Ingestor

        return Ingestor(
            store=self.project,
            prepare=functools.partial(self.prepare, self.project),
            actor=lambda: self.actor,
            limits=self.settings.limits(),
            audience=audience,
            fields=fields,
            on_changed=self._recheck,
        )

    def _recheck(self) -> list[Claim]:
        from bywhom.core.claims.rechecking import Rechecker

        return Rechecker(self.project, self.actor).run(code=False)

    def recorder(self, store: Store) -> Recorder:
        from bywhom.core.claims.recording import Recorder

        if store is self.personal:
            self.require_owner("keep personal claims beside")
        if store.exists:
            store.storage.require()
        return Recorder(
            store,
            self.actor,
            self.settings.limits(),
            functools.partial(self.prepare, store),
            lambda path, audience: self.ingestor(audience, None).add_paths([path]),
            for_review=bool(self._agent) and self.settings.reviews("agents"),
        )

    def language_model(self) -> LanguageModel | None:
        """The model that `llm.model` names, if any. An API key in the environment is not consent to use one."""
        if not self.settings["llm.model"] or not self.project.exists:
            return None
        from bywhom.nlp.llm import LanguageModel

        return LanguageModel(self.settings, self.project.storage.files)

    def require_owner(self, action: str) -> None:
        if self.project.caller:
            raise NotAllowed(f"to {action} a store, use one on your own machine")
        if self.audiences is not None:
            raise InvalidInput(f"to {action} a store, open it without naming audiences")

    def require_team(self, action: str) -> None:
        """Refuses a session that cannot read the audience `team`."""
        if self.audiences is not None and TEAM not in self.audiences:
            raise InvalidInput(f"to {action} a store, open it with the audience team among the others")

    def _discard_damaged_caches(self) -> None:
        """Vectors take long to make again, so they are kept if they are sound."""
        for store in (self.project, self.personal):
            if store.exists:
                store.storage.discard_index()
                store.discard_unsound()


def _caught_up(store: Store) -> Store:
    """Updates the index, and finishes any erasure that was interrupted or that came from another copy."""
    if store.has_unfinished_erasure():
        from bywhom.core.maintenance.scrubbing import finish_scrub

        try:
            finish_scrub(store)
        except StoreError as error:
            log.warning("Erased text is left out, but is still in the store's files: %s.", error)
    return store
