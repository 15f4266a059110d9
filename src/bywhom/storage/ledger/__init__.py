"""The append-only record: logs of operations, and the blobs that they name. docs/format.md describes the files."""

from typing import TYPE_CHECKING

from bywhom.base.lazy import lazy_exports

if TYPE_CHECKING:
    from bywhom.storage.ledger.blobs import Blobs
    from bywhom.storage.ledger.events import Event, new_id
    from bywhom.storage.ledger.layout import check_audience, create_store, is_store, require_store
    from bywhom.storage.ledger.lines import FORMAT, DamagedLine, Operation
    from bywhom.storage.ledger.log import Log, Segment
else:
    __getattr__ = lazy_exports(__name__, "events", "lines", "layout", "log", "blobs")

__all__ = [
    "FORMAT",
    "Blobs",
    "DamagedLine",
    "Event",
    "Log",
    "Operation",
    "Segment",
    "check_audience",
    "create_store",
    "is_store",
    "new_id",
    "require_store",
]
