"""The calls that look after a store."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from bywhom.api.operations import Access, Operations, operation
from bywhom.base.arguments import as_list
from bywhom.base.errors import Hint, NotFound
from bywhom.base.paths import named_database
from bywhom.base.records import DoctorReport, ExportReport, Filter, Issue, Location, StoreStatus, is_private
from bywhom.storage.ledger import FORMAT


class MaintenanceOperations(Operations):
    @operation(Access.READ)
    def status(self) -> StoreStatus:
        from bywhom.core.claims.reviewing import waiting_claims
        from bywhom.core.maintenance.changing_models import unembedded
        from bywhom.core.pulling.connections import Connections
        from bywhom.core.repository.first_day import changed_since_init

        store = self._session.store()
        index, seen = store.index, Filter(store.audiences)
        operations = index.count_operations(store.audiences)
        stopped = Connections(store).issues() if not store.caller or store.caller.admin else []
        return StoreStatus(
            store="" if store.caller else store.storage.name,
            format=FORMAT,
            sources=index.count_sources(seen),
            claims=index.claims(store.audiences).count(),
            passages=index.count_passages(seen),
            operations=sum(operations.values()),
            audiences=sorted(operations),
            digest=index.digest(store.audiences),
            waiting=len(waiting_claims(store.state())),
            outdated=changed_since_init(store),
            stopped=", ".join(issue.where for issue in stopped) + "; `bywhom connect list` says why"
            if stopped
            else None,
            unembedded=unembedded(store),
        )

    @operation(Access.ADMIN)
    def doctor(self) -> DoctorReport:
        """Verifies every chain and hash in the store, and rebuilds the cache if that is damaged."""
        from bywhom.core.hosts.status import host_statuses
        from bywhom.core.maintenance.changing_models import model_issues
        from bywhom.core.maintenance.doctor import (
            erased_copies,
            erasure_issues,
            examine,
            hook_issues,
            remote_hook_issues,
        )
        from bywhom.core.pulling.connections import Connections

        store = self._session.as_owner("verify").project
        tree = None if self._session.project.caller else store.tree
        hosts = host_statuses(tree) if tree else []
        hooks = remote_hook_issues(tree) if tree and named_database() else hook_issues(store.path)
        if hooks and not store.exists:
            missing = Issue("error", store.storage.name, "there is no store here", "`bywhom setup` makes one")
            return DoctorReport(False, 0, 0, [missing, *hooks], hosts)
        store.storage.require()
        diagnosis = examine(store.log, store.blobs, store.progress)
        diagnosis.issues.extend([*store.storage.issues(), *hooks, *Connections(self._session.project).issues()])
        diagnosis.hosts.extend(hosts)
        if store.discard_unsound():
            diagnosis.issues.append(Issue("note", "cache", "it was damaged", "nothing to do; it has been rebuilt"))
        diagnosis.issues.extend([*erased_copies(store), *model_issues(store)])
        if unfinished := erasure_issues(store):
            return replace(diagnosis, healthy=False, issues=[*unfinished, *diagnosis.issues])
        return diagnosis

    @operation(Access.ADMIN)
    def rebuild(self) -> StoreStatus:
        """Makes the index again from the ledger. Vectors are kept, and any that are missing are made."""
        store = self._session.project
        store.storage.require()
        store.index.rebuild(store.progress)
        store.embed_new()
        return self.status()

    @operation(Access.READ, has_route=False)
    def export(self, folder: Location, *, audiences: Sequence[str] | None = None) -> ExportReport:
        """Writes the claims, and every version of every source, to a new folder. `private` only if it is named."""
        from bywhom.core.maintenance.export import export

        store = self._session.store()
        held = store.index.count_operations(store.audiences)
        wanted = [*map(store.audience, as_list(audiences))] if audiences else [n for n in held if not is_private(n)]
        if unknown := set(wanted) - set(held):
            raise NotFound(f"there is no audience named {min(unknown)!r}", Hint("status"))
        target = Path(folder).expanduser().resolve()
        return export(target, tuple(sorted(set(wanted))), store.log, store.blobs, store.index)
