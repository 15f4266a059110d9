"""The model-labelled statements, pairs of claims, messages and turns, and which part of them is used for what."""

import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from evals.corpora import HERE, folder_of
from evals.outside import lines_of

Part = Literal["tuning", "fitting"]

# Nothing is tuned, fitted or chosen on these files. They are only scored.
HELD_OUT = {
    "statements": ("npm", "scikit-image", "minutes"),
    "conflicts": ("studios",),
    "messages": ("agencies",),
    "turns": ("workplaces",),
}
# One row in this many is kept from the tuning, so that the bars can be fitted on rows that the model has not seen.
_KEPT_APART = 9
_HELD_OUT_ENDING = "-held-out"


def folder(kind: str, languages: bool = False) -> Path:
    """With `languages`, here and below, the examples are those in other languages than English."""
    return HERE / "languages" / kind if languages else HERE / kind


def names(kind: str, languages: bool = False) -> list[str]:
    kept = held_out(kind, languages)
    return sorted(path.stem for path in folder(kind, languages).glob("*.jsonl") if path.stem not in kept)


def held_out(kind: str, languages: bool = False) -> list[str]:
    if not languages:
        return list(HELD_OUT[kind])
    return sorted(path.stem for path in folder(kind, languages).glob(f"*{_HELD_OUT_ENDING}.jsonl"))


def rows_of(kind: str, name: str, languages: bool = False) -> list[dict]:
    """A row of statements that names a file of the corpus gets that file's text as its evidence."""
    rows = lines_of(folder(kind, languages) / f"{name}.jsonl")
    for row in (row for row in rows if "file" in row):
        row["evidence"] = (folder_of(name) / row["file"]).read_text(encoding="utf-8")
    return rows


def rows(kind: str, part: Part, languages: bool = False) -> Iterator[dict]:
    for name in names(kind, languages):
        for number, row in enumerate(rows_of(kind, name, languages)):
            # In other languages, rows of one number may tell of the same thing, and so must stay together.
            key = str(number) if languages else f"{name} {number}"
            if (zlib.crc32(key.encode()) % _KEPT_APART == 0) == (part == "fitting"):
                yield {**row, "corpus": name}
