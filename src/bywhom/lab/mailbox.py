"""How a command in an agent's work tree reaches the manager. It uses files, which work in any sandbox."""

import fcntl
import json
import os
import time
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from bywhom.base import errors

FOLDER = ".lab"
REQUEST, REPLY, ALIVE = ".request", ".reply", "alive"
POLL_SECONDS = 0.004


def find_mailbox() -> Path | None:
    here = Path.cwd()
    return next((one / FOLDER for one in (here, *here.parents) if (one / FOLDER / ALIVE).is_file()), None)


def hold(path: Path) -> IO[bytes]:
    """Locks the file until it is closed or the process dies. It retries briefly, since `is_held` locks it too."""
    file = path.open("ab")
    for _ in range(50):
        with suppress(BlockingIOError):
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return file
        time.sleep(0.01)
    file.close()
    raise errors.InvalidInput("this run is going already", errors.Hint("lab stop", "{} stops it"))


def is_held(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


def post(path: Path, content: bytes) -> None:
    draft = path.with_name(f"{os.urandom(8).hex()}.tmp")
    draft.write_bytes(content)
    draft.replace(path)


def request(mailbox: Path, name: str, arguments: dict[str, Any]) -> Any:
    """The request's id becomes the attempt's id, so a request served again after a crash is not recorded twice."""
    if not is_held(mailbox / ALIVE):
        raise errors.NotFound("this run has stopped", errors.Hint("lab resume", "{} goes on with it"))
    id, began = os.urandom(12).hex(), time.monotonic()
    post(mailbox / f"{id}{REQUEST}", json.dumps({"name": name, "given": arguments}).encode())
    while not (reply := mailbox / f"{id}{REPLY}").exists():
        if not is_held(mailbox / ALIVE) and not reply.exists():
            raise errors.NotFound("the run stopped before it answered; an attempt is graded when it resumes")
        time.sleep(min(0.1, POLL_SECONDS / 2 + (time.monotonic() - began) / 50))
    response = json.loads(reply.read_bytes())
    reply.unlink()
    if "error" in response:
        from bywhom.base.failures import Failure

        raise Failure(**response).raised()
    return response["result"]
