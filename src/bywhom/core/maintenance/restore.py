"""Takes in what `export` wrote: its operations as they are, with their own ids, authors and dates."""

from pathlib import Path

from bywhom.base.files import FolderFiles
from bywhom.base.records import Actor, Problem
from bywhom.base.records.reports import ImportReport
from bywhom.core.maintenance.operation_importer import OperationImporter
from bywhom.core.store.store import Store
from bywhom.storage.folder.layout import require_store
from bywhom.storage.folder.log import FolderLog
from bywhom.storage.ledger import Blobs, DamagedLine
from bywhom.storage.ledger.receiving import verified


def restore(store: Store, actor: Actor, exported: Path) -> ImportReport:
    """A damaged segment is reported and left out, and the rest is imported."""
    require_store(exported)
    log, blobs = FolderLog(exported), Blobs(FolderFiles(exported))
    importer = OperationImporter(store, actor)
    failed = []
    segments = [s for s in log.segments() if store.audiences is None or s.name.partition("/")[0] in store.audiences]
    # An import into an empty store is a move. Claims are then left for `consolidate`, so that the digest holds.
    is_a_move = not store.current().count_operations(None)
    for done, segment in enumerate(segments, start=1):
        try:
            arrived = verified(segment, log.read(segment))
        except DamagedLine as damage:
            failed.append(Problem(f"ledger/{segment.name}", f"{damage}; export it again"))
        else:
            importer.import_lines(arrived, lambda wanted: ((blob, blobs.get(*blob)) for blob in wanted))
        store.progress("Importing", done, len(segments))
    conflicts = importer.settle(complete=not failed, judge=not is_a_move)[0]
    failed += [Problem(blob.place, "it is missing or altered") for blob in sorted(importer.missing)]
    return ImportReport(importer.counts["source"], importer.counts["claim"], failed=failed, conflicts=conflicts)
