"""The fitted ranker. It shares a probability of 1 among the candidates, and "none of them holds the answer"."""

import json
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from bywhom.core.ask.signals import Candidate
from bywhom.nlp.models import Models

WEIGHTS = Path(__file__).with_name("ranker.json")


class Ranker:
    """A small network, with one hidden layer beside a linear term. evals/fit.py fits it."""

    def __init__(self, fitted: dict[str, Any]) -> None:
        self._names, self.bar = fitted["signals"], fitted["bar"]
        """An answer is given if its sureness reaches the bar."""
        self._arrays = {name: np.array(values) for name, values in fitted["network"].items()}

    def shares(self, candidates: list[Candidate]) -> dict[Candidate, float]:
        weights = self._arrays
        # A signal that is missing, as the embedding model's are without it, counts as it does on average.
        usual = dict(zip(self._names, weights["mean"], strict=True))
        given = np.array([[one.signals.get(name, mean) for name, mean in usual.items()] for one in candidates])
        # A value unlike any that fitting saw must not carry the score away.
        scaled = np.clip((given - weights["mean"]) / weights["spread"], -4, 4)
        hidden = np.maximum(scaled @ weights["inner"] + weights["inner bias"], 0)
        odds = np.exp(hidden @ weights["outer"] + scaled @ weights["linear"] + weights["bias"])
        return dict(zip(candidates, (odds / (1 + odds.sum())).tolist(), strict=True))


def sureness(shown: float, total: float) -> float:
    """Between the probability that the answer is in what is shown, and that it is in any candidate.

    The first alone is too low where several places would do as an answer, since they split the probability.
    """
    return (shown + total) / 2


def fitted_ranker(models: Models) -> Ranker:
    """Each set of models has its own, with its own signals and bar."""
    return _loaded(models.own_weights(WEIGHTS))


@cache
def _loaded(weights: Path) -> Ranker:
    return Ranker(json.loads(weights.read_bytes()))
