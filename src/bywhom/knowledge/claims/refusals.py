"""Statements that were just refused on their evidence, so that an agent cannot get one in by citing nothing."""

import json
import secrets
import time
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from bywhom.language.terms import terms
from bywhom.ledger.disk import write_whole

_KEPT_SECONDS = 24 * 3600


class Refusals:
    """Only salted hashes are kept, on this machine alone."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / "refused"

    def note(self, statement: str) -> None:
        salt = secrets.token_hex(8)
        with suppress(OSError):
            write_whole(self.path, json.dumps([*self._recent(), (time.time(), salt, _hash(salt, statement))]).encode())

    def has(self, statement: str) -> bool:
        return any(_hash(salt, statement) == known for _, salt, known in self._recent())

    def _recent(self) -> list[tuple[float, str, str]]:
        with suppress(OSError, ValueError, TypeError):
            rows = json.loads(self.path.read_bytes())
            return [(when, salt, known) for when, salt, known in rows if when > time.time() - _KEPT_SECONDS]
        return []


def _hash(salt: str, statement: str) -> str:
    return sha256(f"{salt} {' '.join(terms(statement))}".encode()).hexdigest()
