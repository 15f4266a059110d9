"""The calls that look after a store."""

from collections.abc import Sequence
from pathlib import Path

from bywhom.errors import InvalidInput, NotFound
from bywhom.ledger import FORMAT
from bywhom.memory.session import Door, Location, entrance, several
from bywhom.records import Diagnosis, Export, Filter, Finding, Setting, Status, is_private
from bywhom.settings import REMOTE


class Upkeep(Door):
    @entrance
    def status(self) -> Status:
        from bywhom.knowledge.claims.reviewing import waiting

        store = self._session.store()
        index, seen = store.index, Filter(store.audiences)
        operations = index.count_operations(store.audiences)
        return Status(
            store="" if store.caller else store.storage.name,
            format=FORMAT,
            sources=index.count_sources(seen),
            claims=index.claims(store.audiences).count(),
            passages=index.count_passages(seen),
            operations=sum(operations.values()),
            audiences=sorted(operations),
            digest=index.digest(store.audiences),
            waiting=len(waiting(store.book())),
        )

    @entrance
    def doctor(self) -> Diagnosis:
        """Verifies every chain and hash in the store, and rebuilds the cache if that is damaged."""
        from bywhom.upkeep.doctor import examine, hook_findings

        store = self._session.whole("verify").project
        if (hooks := hook_findings(store.path)) and not store.exists:
            missing = Finding("error", store.storage.name, "there is no store here", "`bywhom setup` makes one")
            return Diagnosis(False, 0, 0, [missing, *hooks])
        store.storage.require()
        diagnosis = examine(store.log, store.blobs, store.progress)
        diagnosis.findings.extend([*store.storage.findings(), *hooks])
        if store.discard_unsound():
            diagnosis.findings.append(Finding("note", "cache", "it was damaged", "nothing to do; it has been rebuilt"))
        store.index.catch_up(store.progress)
        return diagnosis

    @entrance
    def rebuild(self) -> Status:
        """Makes the index again from the ledger. Vectors are kept, and any that are missing are made."""
        store = self._session.project
        store.storage.require()
        store.index.rebuild(store.progress)
        store.embed_new()
        return self.status()

    @entrance
    def export(self, folder: Location, *, audiences: Sequence[str] | None = None) -> Export:
        """Writes the claims, and every version of every source, to a new folder. `private` only if it is named."""
        from bywhom.upkeep.export import export

        store = self._session.store()
        held = store.index.count_operations(store.audiences)
        wanted = [*map(store.audience, several(audiences))] if audiences else [n for n in held if not is_private(n)]
        if unknown := set(wanted) - set(held):
            raise NotFound(f"there is no audience named {min(unknown)!r}; `bywhom status` lists them")
        target = Path(folder).expanduser().resolve()
        return export(target, tuple(sorted(set(wanted))), store.log, store.blobs, store.index)

    def configure(self, key: str, value: str | None, *, user: bool = False, project: bool = False) -> Setting:
        """Changes a setting of this store, the user's or the project's. None removes it. Models change at next open."""
        store, settings = self._session.project, self._session.settings
        if store.caller and (user or project):
            self._session.require_owner("change the settings beside")
        if user and project:
            raise InvalidInput("a setting is changed for the user or for the project, and not both at once")
        if not user and not project and not store.exists:
            raise NotFound(
                f"there is no store at {store.storage.name} to keep this setting; add --user to set it for all stores"
            )
        if key.startswith(REMOTE) and value:
            from bywhom.sync.remotes import checked_address

            value = checked_address(store, settings, key.removeprefix(REMOTE), value).setting
        return settings.set(key, value, "user" if user else "project" if project else "store")
