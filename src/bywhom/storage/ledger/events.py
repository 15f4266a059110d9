"""One thing that happened."""

import os
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Event:
    kind: str
    id: str
    body: dict[str, Any] | None
    """All text, names and blob hashes. None once erased."""
    refs: dict[str, list[str]] = field(default_factory=dict)


def new_id() -> str:
    """Random, so that an id says nothing of the text it names."""
    return os.urandom(12).hex()
