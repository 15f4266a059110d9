"""The model-labelled statements, pairs of claims, messages and turns, and which part of them is used for what."""

import zlib
from collections.abc import Iterator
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


def names(kind: str) -> list[str]:
    return sorted(path.stem for path in (HERE / kind).glob("*.jsonl") if path.stem not in HELD_OUT[kind])


def rows_of(kind: str, name: str) -> list[dict]:
    """A row of statements that names a file of the corpus gets that file's text as its evidence."""
    rows = lines_of(HERE / kind / f"{name}.jsonl")
    for row in (row for row in rows if "file" in row):
        row["evidence"] = (folder_of(name) / row["file"]).read_text(encoding="utf-8")
    return rows


def rows(kind: str, part: Part) -> Iterator[dict]:
    for name in names(kind):
        for number, row in enumerate(rows_of(kind, name)):
            if (zlib.crc32(f"{name} {number}".encode()) % _KEPT_APART == 0) == (part == "fitting"):
                yield {**row, "corpus": name}
