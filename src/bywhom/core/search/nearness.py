"""How near two texts must be, by a set of models, for the wiki to put them together or for an agent to be told."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import msgspec

from bywhom.nlp.models import Models

FITTED = Path(__file__).with_name("nearness.multilingual.json")


@dataclass(frozen=True)
class Nearness:
    """The defaults are the English models'. `evals/fit_nearness.py` finds the multilingual ones' equivalents."""

    # Cosines of claims: for two pages to be linked, to share a folder, for a lone claim to join a page, for a claim to
    # be read as another's duplicate, and for a whole document to join a page.
    related: float = 0.22
    neighbourly: float = 0.4
    joins: float = 0.55
    alike: float = 0.8
    same_topic: float = 0.85
    # The cosines of a page and a folder's description, and of a task and a claim.
    fits_a_folder: float = 0.35
    task_cosine: float = 0.42
    # The reranker's logits for a task, with a claim, a message and a passage.
    claim_logit: float = -5.0
    message_logit: float = -8.5
    passage_logit: float = -2.0


def nearness_of(models: Models) -> Nearness:
    """With no models, likeness is the share of words in common, whatever the setting."""
    return _fitted() if models.is_multilingual and models.enabled else Nearness()


@cache
def _fitted() -> Nearness:
    return msgspec.json.decode(FITTED.read_bytes(), type=Nearness)
