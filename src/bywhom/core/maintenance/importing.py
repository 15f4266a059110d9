"""Imports a folder, which is either an export or a set of decision records."""

import os
from dataclasses import replace
from pathlib import Path

from bywhom.base.errors import InvalidInput, NotFound
from bywhom.base.records import TEAM
from bywhom.base.records.reports import ImportReport
from bywhom.core.claims.importing import RecordImporter
from bywhom.core.claims.recording import Recorder
from bywhom.core.ingest.ingestor import Ingestor
from bywhom.core.ingest.origins import Origins
from bywhom.core.maintenance.restore import restore
from bywhom.storage.folder.layout import is_store


def import_folder(given: object, recorder: Recorder, ingestor: Ingestor) -> ImportReport:
    if not isinstance(given, str | os.PathLike) or not os.fspath(given):
        raise InvalidInput("name the folder to import")
    folder = Path(os.path.realpath(Path(given).expanduser()))
    store, audience = recorder.store, ingestor.audience or TEAM
    if not os.path.exists(folder):  # noqa: PTH110
        raise NotFound(f"{given}: no such file or folder")
    if exported := next(filter(is_store, (folder / "store", folder)), None):
        if ingestor.audience or exported == store.path.resolve():
            raise InvalidInput("an export keeps its audiences" if ingestor.audience else f"{given} is this very store")
        recorder.prepare(next(iter(store.audiences or ()), TEAM))
        return restore(store, recorder.actor, exported)
    report = ingestor.add_paths([folder])
    prefix = Origins().within(folder) if folder.is_dir() else Origins().of(folder)
    origins = [origin for origin, _ in store.index.origins_under(prefix, audience)] if store.exists else []
    versions = (one for origin in dict.fromkeys(origins) for one in store.index.versions(origin, (audience,)))
    sources = [one for one in versions if one.current and one.kind == "document"]
    if not sources and not report.failed:
        raise InvalidInput(f"{given} holds no decision records, and is not an export")
    done = RecordImporter(store, recorder.actor, sources).run()
    return replace(done, skipped=[*report.skipped, *done.skipped], failed=[*report.failed, *done.failed])
