"""The append-only record: logs, and the blobs that they name. docs/reference/store-format.md describes the files."""

from typing import TYPE_CHECKING

from bywhom.base.lazy import lazy_exports

if TYPE_CHECKING:
    from bywhom.storage.ledger.audiences import check_audience
    from bywhom.storage.ledger.blobs import Blobs
    from bywhom.storage.ledger.events import Event, new_id
    from bywhom.storage.ledger.lines import FORMAT, DamagedLine, Operation
    from bywhom.storage.ledger.log import Log, Segment
else:
    __getattr__ = lazy_exports(__name__, "events", "lines", "audiences", "log", "blobs")

__all__ = ["FORMAT", "Blobs", "DamagedLine", "Event", "Log", "Operation", "Segment", "check_audience", "new_id"]
