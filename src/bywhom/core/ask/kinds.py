"""The kind of a question: a fact, a reason, steps, a list, two parts, yes or no, or an open topic."""

from pathlib import Path

import numpy as np

from bywhom.nlp.english.word_model import load
from bywhom.nlp.models import Models

KINDS = ("fact", "why", "how", "list", "two", "yesno", "open")
WORD_WEIGHTS = Path(__file__).with_name("question_kinds.json")
VECTOR_WEIGHTS = WORD_WEIGHTS.with_suffix(".multilingual.json")


def kinds_by_meaning(text: str, models: Models | None) -> dict[str, float]:
    """The probability of each kind, from a vector that is much the same in every language.

    Without the embedder that the weights were fitted to, each kind is as likely as it usually is.
    """
    fitted = load(VECTOR_WEIGHTS)
    embedder = models.embedder() if models and models.choices["embed"].name == fitted["embedder"] else None
    if not embedder:
        return dict(zip(KINDS, fitted["usual"], strict=True))
    odds = np.exp(np.array(fitted["weights"]) @ embedder.embed([text], "query")[0] + fitted["bias"])
    return dict(zip(KINDS, (odds / odds.sum()).tolist(), strict=True))
