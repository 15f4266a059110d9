"""Readers from other packages: an entry point in `bywhom.readers`, named for a suffix, from bytes to Markdown."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from bywhom.base.errors import InvalidInput
from bywhom.readers.file import File, Item
from bywhom.readers.layout import converted


@cache
def suffixes() -> dict[str, Any]:
    from importlib.metadata import entry_points

    return {f".{point.name.lstrip('.').lower()}": point for point in entry_points(group="bywhom.readers")}


def read(file: File) -> Iterator[Item]:
    point = suffixes()[file.suffix]
    try:
        text = point.load()(file.content)
    except MemoryError:
        raise
    except Exception as error:
        raise InvalidInput(f"its reader, {point.value}, failed: {type(error).__name__}: {error}") from error
    if not isinstance(text, str):
        raise InvalidInput(f"its reader, {point.value}, gave {type(text).__name__} in place of text")
    yield converted(text)
