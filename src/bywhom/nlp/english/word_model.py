"""Tells the kind of a short text from its words, by weights that were fitted on examples. It needs no network."""

import json
import math
import re
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

from bywhom.base.text.terms import STOP_WORDS, terms


def kinds_of(text: str, weights: Path) -> dict[str, float]:
    """The probability of each kind."""
    return shares_of(text, load(weights))


def shares_of(text: str, fitted: dict[str, Any]) -> dict[str, float]:
    rows = [fitted["weights"][cue] for cue in cues(text) if cue in fitted["weights"]]
    scores = [sum(column) for column in zip(*rows, strict=True)]
    odds = [math.exp(score - max(scores)) for score in scores]
    return {kind: one / sum(odds) for kind, one in zip(fitted["kinds"], odds, strict=True)}


def cues(text: str) -> set[str]:
    """What the kind is told from: the words, their pairs, and the shape of the last sentence."""
    words, last = terms(text), terms(re.split(r"[.?!:,] ", text)[-1])
    shape = ["^", *map(_shape, last), "$"]
    runs = (" ".join(shape[n : n + size]) for size in (2, 3) for n in range(len(shape) - size + 1))
    return {"", *words, *map(" ".join, pairwise(words)), f"^{' '.join(last[:1])}", f"^{' '.join(last[:2])}", *runs}


def _shape(word: str) -> str:
    """Of a content word, only whether it looks plural: "which keys" asks for a list, as "which labels" does."""
    if word in STOP_WORDS:
        return word
    return "-s" if word.endswith("s") and not word.endswith("ss") else "-"


@cache
def load(weights: Path) -> dict[str, Any]:
    return dict(json.loads(weights.read_bytes()))
