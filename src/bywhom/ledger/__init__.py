"""The append-only record: logs of operations, and the blobs that they name. docs/format.md describes the files."""

from bywhom.ledger.blobs import Blobs
from bywhom.ledger.layout import check_audience, create_store, is_store, require_store
from bywhom.ledger.lines import FORMAT, DamagedLine, Event, Operation, new_id
from bywhom.ledger.log import Log, Segment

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
