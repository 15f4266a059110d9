"""The append-only record: logs of operations, and the blobs that they name. docs/format.md describes the files."""

from typing import TYPE_CHECKING

from bywhom.base.lazy import names_from

if TYPE_CHECKING:
    from bywhom.ledger.blobs import Blobs
    from bywhom.ledger.events import Event, new_id
    from bywhom.ledger.folder import FolderLog
    from bywhom.ledger.layout import check_audience, create_store, is_store, require_store
    from bywhom.ledger.lines import FORMAT, DamagedLine, Operation
    from bywhom.ledger.log import Log, Segment
else:
    __getattr__ = names_from(__name__, "events", "lines", "layout", "log", "blobs", "folder")

__all__ = [
    "FORMAT",
    "Blobs",
    "DamagedLine",
    "Event",
    "FolderLog",
    "Log",
    "Operation",
    "Segment",
    "check_audience",
    "create_store",
    "is_store",
    "new_id",
    "require_store",
]
