"""`memory.settings` and `memory.models`."""

import builtins
import logging
from collections.abc import Mapping

from bywhom.api.operations import Access, LocalOnly, Operations, operation
from bywhom.base.errors import Hint, InvalidInput, NotAllowed, NotFound
from bywhom.base.records import PRIVATE, TEAM, ModelInfo, Setting, is_private
from bywhom.base.settings import REMOTE, Settings
from bywhom.base.settings.keys import AGENT
from bywhom.base.text.strings import checked_text
from bywhom.nlp.models import Models

AGENT_IS_LOCAL = (
    "a coding agent would run on the server, under its operator's sign-in; set llm.model to it on that machine"
)


class Configuration(Operations, part="settings"):
    @operation(Access.ADMIN)
    def list(self) -> builtins.list[Setting]:
        """Every setting, with the layer that it comes from."""
        return self._session.settings.all()

    @operation(Access.ADMIN)
    def get(self, key: str) -> Setting:
        return self._session.settings.get(checked_text(key, "key"))

    @operation(Access.ADMIN, guarded=False)
    def set(
        self, key: str, value: str | None, *, user: LocalOnly[bool] = False, project: LocalOnly[bool] = False
    ) -> Setting:
        """Changes a setting of this store, the user's or the project's. None removes it.

        If it chooses another embedding model, the store is embedded again.
        """
        if user and project:
            raise InvalidInput("a setting is changed for the user or for the project, and not both at once")
        session, layer = self._session, "user" if user else "project" if project else "store"
        return session.change_settings(lambda: session.settings.set(key, self._checked(key, value, layer), layer))

    @operation(Access.ADMIN, guarded=False)
    def update(self, values: Mapping[str, str | None]) -> builtins.list[Setting]:
        """Changes several of this store's settings. If one value is not valid, nothing is changed."""
        session = self._session
        checked = session.guarded(lambda: {key: self._checked(key, value, "store") for key, value in values.items()})
        return session.change_settings(lambda: session.settings.set_all(checked, "store"))

    def _checked(self, key: str, value: str | None, layer: str) -> str | None:
        session, store = self._session, self._session.project
        is_remote = checked_text(key, "key").startswith(REMOTE)
        value = None if value is None else checked_text(value, "value")
        if store.caller and (layer != "store" or is_remote):
            session.require_owner("add a remote to" if is_remote else "change the settings beside")
        if store.caller and key == "llm.model" and (value or "").startswith(AGENT):
            raise NotAllowed(AGENT_IS_LOCAL)
        if layer == "store" and not store.exists:
            raise NotFound(
                f"there is no store at {store.storage.name} to keep this setting",
                Hint("--user", "add {} to set it for all stores"),
            )
        if key in ("llm.audiences", "embed.audiences") and value and layer == "store":
            self._check_audiences(value.replace(",", " ").split())
        if is_remote and value:
            from bywhom.core.sync.remotes import checked_address

            return checked_address(store, session.settings, key.removeprefix(REMOTE), value).setting
        return value

    def _check_audiences(self, names: builtins.list[str]) -> None:
        """A server's audiences are made by an admin. A local one is made by its first use, which may be yet to come."""
        store = self._session.store()
        granted = store.storage.accounts.directory.audiences.all() if store.storage.has_accounts else []
        known = {TEAM, PRIVATE, *store.index.count_operations(store.audiences), *(one.name for one in granted)}
        if unknown := next((name for name in names if name not in known), None):
            there_are = ", ".join(sorted(name for name in known if not is_private(name)))
            problem = f"there is no audience named {unknown!r}; the audiences are {there_are}"
            if store.caller:
                raise InvalidInput(problem)
            logging.getLogger("bywhom").warning("It is set, but %s.", problem)


class LocalModels:
    """The models on this machine. Each call applies to the jobs that it names, or by default to all."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def list(self, *jobs: str) -> builtins.list[ModelInfo]:
        return Models(self._settings).describe(jobs)

    def download(self, *jobs: str) -> builtins.list[ModelInfo]:
        """Makes the models ready to use, or raises `ModelUnavailable`."""
        return Models(self._settings).download(jobs)

    def remove(self, *jobs: str) -> builtins.list[ModelInfo]:
        """Deletes all that was downloaded or converted for the models."""
        return Models(self._settings).remove(jobs)
