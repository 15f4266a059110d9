"""Whether a premise entails a statement. A small model reads first, and a larger one where it is in doubt."""

import math
from dataclasses import replace
from pathlib import Path

from bywhom.nlp.english.word_model import load
from bywhom.nlp.models import Models
from bywhom.nlp.models.jobs import Entailment

WEIGHTS = Path(__file__).with_name("support.json")


def with_second_opinion(first: Entailment, pair: tuple[str, str], models: Models) -> Entailment:
    """The two models count equally. How the evidence falls short is told by one that thinks it does."""
    if not is_in_doubt(first, fitted(models)) or not (larger := models.entailer("confirm")):
        return first
    second = larger.judge([pair])[0]
    return replace(
        first,
        entailed=_mean_odds(first.entailed, second.entailed),
        contradicted=(first.contradicted + second.contradicted) / 2,
        shortfall=first.shortfall if first.entailed < 0.5 else second.shortfall,
    )


def is_in_doubt(first: Entailment, bars: dict[str, float]) -> bool:
    """The larger model is slow, so it is not asked about a plain case, nor about a plain guess, plan or condition."""
    return bars["hopeless"] <= first.entailed < bars["sure"] and first.outright >= bars["outright"]


def _mean_odds(one: float, other: float) -> float:
    yes, no = math.sqrt(one * other), math.sqrt((1 - one) * (1 - other))
    return yes / (yes + no)


def fitted(models: Models, english: Path = WEIGHTS) -> dict[str, float]:
    """The bars that were fitted for this set of models."""
    return load(models.own_weights(english))
