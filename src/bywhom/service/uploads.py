"""Files that are acknowledged once they are on the disk, and read afterwards."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from typing import BinaryIO

from bywhom.errors import EmptyInput, InvalidInput, writing
from bywhom.knowledge.messages import checked_fields
from bywhom.knowledge.texts import Description
from bywhom.ledger import new_id
from bywhom.ledger.disk import flush_folder, make_folder
from bywhom.records import AddReport, Progress
from bywhom.records.team import Caller, Receipt
from bywhom.service.hall import Hall
from bywhom.service.worker import Worker
from bywhom.team.queue import Job

UPLOAD = "upload"
_MOST_WAITING = 1000


@dataclass(frozen=True)
class Upload:
    """As for `Memory.add_stream`."""

    name: str | None = None
    title: str | None = None
    origin: str | None = None
    date: str | None = None
    audience: str | None = None
    fields: dict[str, str] = field(default_factory=dict)


class Uploads:
    def __init__(self, hall: Hall) -> None:
        self._hall, self._queue = hall, hall.office.queue
        self.worker = Worker(self._queue, UPLOAD, self._read)

    def admit(self, caller: Caller, upload: Upload) -> None:
        """Refuses at once what can be told without the file."""
        Description.given(upload.title, upload.origin, upload.date)
        checked_fields(upload.fields, "fields")
        with self._hall.session(caller, "http") as session:
            session.prepare(session.project, session.project.audience(upload.audience))
        if self._queue.count_open(UPLOAD, caller.private) >= _MOST_WAITING:
            raise InvalidInput(f"{_MOST_WAITING:,} of your uploads are waiting; send this one later")

    @contextmanager
    def spooled(self) -> Iterator[BinaryIO]:
        """A file to fill, and then to `accept`."""
        path = self._queue.spool(new_id())
        try:
            with writing(path.parent):
                make_folder(path.parent)
                with path.open("wb") as file:
                    yield file
        except BaseException:
            path.unlink(missing_ok=True)
            raise

    def accept(self, caller: Caller, upload: Upload, file: BinaryIO) -> Receipt:
        if not file.tell():
            raise EmptyInput("body: it is empty; send the file's bytes")
        file.flush()
        os.fsync(file.fileno())
        flush_folder(self._queue.spool(id := os.path.basename(file.name)).parent)  # noqa: PTH119
        self._queue.put(id, UPLOAD, caller.private, {"caller": asdict(caller), "upload": asdict(upload)})
        self.worker.wake()
        return self.receipt(caller, id)

    def receipt(self, caller: Caller, id: str) -> Receipt:
        return self._queue.receipt(id, caller.private)

    def _read(self, job: Job, progress: Progress) -> AddReport:
        caller = Caller(**job.given["caller"])
        with self._hall.visit(caller, "http", progress) as memory, self._queue.spool(job.id).open("rb") as file:
            return memory.add_stream(file, **job.given["upload"])
