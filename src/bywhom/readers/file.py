"""What every reader is given, and what it gives back."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import PurePath

from bywhom.base.errors import OverLimit
from bywhom.base.records import Conversation, Document, Limits

ENCRYPTED = "it is encrypted; save a copy without a password"
DAMAGED = "it is cut short or damaged; get a whole copy"


@dataclass(frozen=True)
class Notice:
    """Something to tell the user of a file, or of one part of it, while the rest is read."""

    reason: str
    part: str = ""
    failed: bool = False


Item = Document | Conversation | Notice


class InflationBudget:
    """How many more bytes may be inflated from one file, over all the archives within it."""

    def __init__(self, limit_mb: int) -> None:
        self._limit_mb, self._left = limit_mb, limit_mb * 1_000_000

    def spend(self, size: int) -> None:
        self._left -= size
        if self._left < 0:
            raise OverLimit(f"it inflates to more than {self._limit_mb} MB", "inflated_mb")


@dataclass(frozen=True)
class File:
    content: bytes
    name: str
    limits: Limits
    inflation_budget: InflationBudget
    depth: int = 0
    heartbeat: Callable[[], None] = lambda: None
    """Called after each slow step, such as a scanned page, to show that the reader has not hung."""

    @property
    def suffix(self) -> str:
        return PurePath(self.name).suffix.lower()

    def member(self, content: bytes, name: str) -> "File":
        """A file within this one: an archive's member, or an attachment."""
        if self.depth >= self.limits.nesting:
            raise OverLimit(f"it is nested more than {self.limits.nesting} deep", "nesting")
        return replace(self, content=content, name=name, depth=self.depth + 1)

    def require_pages(self, count: int) -> None:
        if count > self.limits.pages:
            raise OverLimit(f"it has {count:,} pages, over the limit of {self.limits.pages:,}", "pages")
