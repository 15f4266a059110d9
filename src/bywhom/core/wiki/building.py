"""A whole build: take in edits, file sources, place claims and render pages."""

from bywhom.base.errors import ModelUnavailable
from bywhom.base.records import Actor, Problem
from bywhom.base.records.wiki import BuildReport
from bywhom.core.store.store import Store
from bywhom.core.wiki.editing.edits import Edits
from bywhom.core.wiki.filing.librarian import Librarian
from bywhom.core.wiki.filing.placing import Placer
from bywhom.core.wiki.rendering.refreshing import BundleRenderer


def audiences(store: Store) -> list[str]:
    return sorted(store.current().count_operations(store.audiences))


def build(librarian: Librarian, file: bool = True, again: bool = False) -> BuildReport:
    """Only the owner's own build takes in edits, since they are recorded in the builder's name."""
    store, actor, edited = librarian.store, librarian.actor, []
    if not actor.agent and store.audiences is None and not store.caller and store.storage.wiki_root:
        with store.log.locked():
            edits = Edits(store)
            edits.harvest()
            edited = edits.absorb(actor)
    if file:
        librarian.file_all(again)
    written = refresh(librarian)
    state = store.state()
    histories = state.histories.named(claim.id for claim in (*librarian.claims, *edited))
    disputes = state.statuses.disputes_of_any(histories)
    return BuildReport(
        path=str(store.storage.wiki_root / "wiki") if store.storage.wiki_root and not store.caller else "",
        sources=librarian.filed,
        claims=len(librarian.claims),
        refused=list({one.statement: one for one in librarian.refused}.values()),
        failed=librarian.failed,
        conflicts=list(map(state.conflict, disputes)),
        written=written,
        edited=edited,
        removals=[state.claim(history) for history in Edits(store).removals()],
        unread=librarian.unread,
    )


def refresh(librarian: Librarian, everything: bool = False) -> list[str]:
    """Places the claims that are on no page, and renders. Returns the files that changed."""
    store, written = librarian.store, []
    for audience in audiences(store):
        try:
            Placer(store, librarian.actor, audience, librarian.steps_for(audience)).place_all()
        except ModelUnavailable as error:
            librarian.failed.append(Problem(f"wiki/{audience}", str(error)))
        if not store.storage.wiki_root:
            continue
        with store.log.locked():
            store.current()
            written += [f"{audience}/{path}" for path in BundleRenderer(store, audience).run(everything)]
    return written


def restore(store: Store, actor: Actor) -> None:
    """Renders the wiki again after an erasure, if the store has one."""
    if store.has_wiki:
        refresh(Librarian(store, actor))


def published(store: Store, audience: str) -> dict[str, tuple[str, str | None]]:
    """Each file as the ledger has it: its hash, and its text if the file on the disk is not that."""
    with store.log.locked():
        store.current()
        renderer = BundleRenderer(store, audience)
        renderer.run()
    return {
        path: (renderer.bundle.manifest.files[path].hash, renderer.held_back.get(path)) for path in renderer.current
    }
