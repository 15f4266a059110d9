"""Takes in what `export` wrote: its operations as they are, with their own ids, authors and dates."""

from pathlib import Path

from bywhom.ledger import Blobs, DamagedLine, Log, Operation, require_store
from bywhom.ledger.bodies import SourceBody, body_of
from bywhom.ledger.receiving import receive, verified
from bywhom.records import Filter, Problem
from bywhom.records.reports import Import
from bywhom.store import Store
from bywhom.upkeep.erase import scrub


def restore(store: Store, exported: Path) -> Import:
    """A damaged segment is named and left out, and the rest lands."""
    require_store(exported)
    log, blobs, failed = Log(exported), Blobs(exported), []
    with store.log.locked():
        store.current()
        before = _counts(store)
        segments = [s for s in log.segments() if store.audiences is None or s.name.partition("/")[0] in store.audiences]
        for done, segment in enumerate(segments, start=1):
            try:
                arrived = list(verified(segment, log.read(segment)))
            except DamagedLine as damage:
                failed.append(Problem(f"ledger/{segment.name}", f"a line is damaged ({damage}); export it again"))
                continue
            for operation, _ in arrived:
                failed += _copy_blobs(operation, blobs, store)
            receive(store.log, segment, arrived)
            store.progress("Importing", done, len(segments))
        if erased := store.current().lingering():
            scrub(store, erased)
    sources, claims = (max(0, now - then) for now, then in zip(_counts(store), before, strict=True))
    return Import(sources, claims, failed=failed)


def _copy_blobs(operation: Operation, blobs: Blobs, store: Store) -> list[Problem]:
    """But for those of what has been erased here."""
    failed, audience = [], operation.audience
    for event in operation.events:
        if isinstance(body := body_of(event), SourceBody) and not store.index.is_erased(event.id, audience):
            for shelf, name in body.blobs:
                if (blob := blobs.get(shelf, audience, name)) is None:
                    failed.append(Problem(body.origin, "its text or original is missing or altered"))
                else:
                    store.blobs.put(shelf, audience, blob)
    return failed


def _counts(store: Store) -> tuple[int, int]:
    return store.index.count_sources(Filter(store.audiences)), store.book().index.count()
