"""The committed settings that the user has approved. The list is in their own folder, which no commit can reach."""

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from bywhom.base.disk import replace_text
from bywhom.base.paths import home


class Approvals:
    """One store's approvals. Each is of a key with its value, so a changed value needs a new approval."""

    def __init__(self, store: Path) -> None:
        self.path, self._store = home() / "trusted.json", os.path.realpath(store)

    def has(self, key: str, value: str) -> bool:
        return [key, value] in self._load().get(self._store, [])

    def add(self, pairs: Iterable[tuple[str, str]]) -> None:
        new = [[key, value] for key, value in pairs if not self.has(key, value)]
        if new:
            self._save([*self._load().get(self._store, []), *new])

    def revoke(self) -> None:
        self._save([])

    def _load(self) -> dict[str, list[list[str]]]:
        with suppress(OSError, ValueError, TypeError, AttributeError):
            return {store: list(pairs) for store, pairs in json.loads(self.path.read_bytes()).items()}
        return {}

    def _save(self, pairs: list[list[str]]) -> None:
        replace_text(self.path, json.dumps(self._load() | {self._store: pairs}, indent=1))
