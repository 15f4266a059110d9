"""The whole round: take in edits, file, place, render."""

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
    disputes = {dispute.id: dispute for history in histories for dispute in state.statuses.disputes(history)}
    return BuildReport(
        path=str(store.storage.wiki_root / "wiki") if store.storage.wiki_root and not store.caller else "",
        sources=librarian.filed,
        claims=len(librarian.claims),
        refused=list({one.statement: one for one in librarian.refused}.values()),
        failed=librarian.failed,
        conflicts=list(map(state.conflict, disputes.values())),
        written=written,
        edited=edited,
        removals=[state.claim(history) for history in Edits(store).removals()],
    )


def refresh(librarian: Librarian, everything: bool = False) -> list[str]:
    """Places what is on no page, and renders. It gives the files that changed."""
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
    """After an erasure, in a store that has a wiki."""
    if store.has_wiki:
        refresh(Librarian(store, actor))


def published(store: Store, audience: str) -> dict[str, tuple[str, str | None]]:
    """Each file as the ledger has it: its hash, and its text if the file on the disk is not that."""
    with store.log.locked():
        store.current()
        rendering = BundleRenderer(store, audience)
        rendering.run()
    return {
        path: (rendering.bundle.record.files[path].hash, rendering.held_back.get(path)) for path in rendering.current
    }
