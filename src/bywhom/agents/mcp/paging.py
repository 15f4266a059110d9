"""Long results come in pages, since hosts cut one at about 25,000 tokens, and each is sent twice over."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any

from pydantic import Field

PAGE, CHARACTERS = 20, 12_000
Offset = Annotated[int, Field(ge=0)]


def part_of(text: str, offset: int) -> tuple[str, int | None]:
    """One page of a text, and the offset of the next page if there is one."""
    end = offset + CHARACTERS
    return text[offset:end], end if end < len(text) else None


def paged(
    items: Sequence[Any], to_line: Callable[[Any], str], offset: int, most: int = PAGE
) -> tuple[list[Any], list[str], int | None]:
    """As many whole items as fit, and at least one; their lines; and where the next page starts."""
    lines: list[str] = []
    for line in map(to_line, items[:most]):
        if lines and sum(map(len, [*lines, line])) > CHARACTERS:
            break
        lines.append(line)
    more = offset + len(lines) if len(items) > len(lines) else None
    return list(items[: len(lines)]), [*lines, more_from(more)], more


def more_from(offset: int | None) -> str:
    return f"(There is more, from offset {offset}.)" if offset else ""
