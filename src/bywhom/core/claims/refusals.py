"""Statements that were just refused on their evidence, so that an agent cannot get one in by citing nothing."""

import json
import secrets
import time
from contextlib import suppress
from hashlib import sha256

from bywhom.base.errors import StoreError
from bywhom.base.files import Files
from bywhom.base.text.terms import terms

_FILE, _KEPT_SECONDS = "refused", 24 * 3600


class Refusals:
    """Keeps only salted hashes of the refused statements."""

    def __init__(self, files: Files) -> None:
        self._files = files

    def note(self, statement: str) -> None:
        salt = secrets.token_hex(8)
        with suppress(StoreError):
            noted = [*self._recent(), (time.time(), salt, _hash(salt, statement))]
            self._files.put(_FILE, json.dumps(noted).encode())

    def has(self, statement: str) -> bool:
        return any(_hash(salt, statement) == known for _, salt, known in self._recent())

    def _recent(self) -> list[tuple[float, str, str]]:
        with suppress(ValueError, TypeError):
            rows = json.loads(self._files.get(_FILE) or b"[]")
            return [(when, salt, known) for when, salt, known in rows if when > time.time() - _KEPT_SECONDS]
        return []


def _hash(salt: str, statement: str) -> str:
    return sha256(f"{salt} {' '.join(terms(statement))}".encode()).hexdigest()
