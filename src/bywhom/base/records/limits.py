"""How much one file may cost. Each is the setting `limits.<name>`."""

from dataclasses import dataclass

from bywhom.base.errors import OverLimit


@dataclass(frozen=True)
class Limits:
    file_mb: int = 100
    pages: int = 5000
    inflated_mb: int = 500
    nesting: int = 3
    parse_seconds: int = 120
    parse_memory_mb: int = 4000
    url_seconds: int = 30

    def require_size(self, size: int) -> None:
        if size > self.file_mb * 1_000_000:
            raise OverLimit(f"it is over the limit of {self.file_mb} MB", "file_mb")
