"""What the cosines and logits of a set of models mean to search."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import msgspec

FITTED = Path(__file__).with_name("scales.multilingual.json")


@dataclass(frozen=True)
class Scales:
    """The defaults are the English models'. `evals/fit_search.py` fits the multilingual ones'."""

    text_share: float = 0.45
    """A passage's own score runs from 0 to 1: this share from full text, the rest from vectors."""
    text_share_across: float = 0.45
    """The same, for a passage that is not in the query's language."""
    unrelated: float = 0.15
    """Below this cosine, a passage that has none of the query's words has nothing to do with it."""
    unrelated_claim: float = 0.3
    by_chance: float = 0.3
    """Letters at random come this near to some passage. A misspelt word comes nearer to its own."""
    middling_logit: float = -4.0
    """The reranker neither adds to a score here nor takes from it."""
    logit_unit: float = 1.0
    """How many of the English reranker's logits one is worth."""

    def lead(self, logit: float) -> float:
        return self.logit_unit * (logit - self.middling_logit)


@cache
def scales_of(is_multilingual: bool) -> Scales:
    return msgspec.json.decode(FITTED.read_bytes(), type=Scales) if is_multilingual else Scales()
