"""Fits the weights by which a short text is told from English, and scores them on the held-out examples."""

import statistics

import numpy as np
from scipy.optimize import minimize

from bywhom.base.text import language
from bywhom.base.text.language import ENGLISH, language_of, likeliest_other
from evals import labelled
from evals.outside import lines_of
from evals.weights import write_weights

# The others are told by their script.
_LATIN = ("de", "es", "fr")
# The bar is where this share of English texts is taken for another language.
_MISTAKEN = 1 / 4000
_DECAY = 0.1


def texts_of(kind: str, name: str, languages: bool = False) -> list[str]:
    rows = lines_of(labelled.folder(kind, languages) / f"{name}.jsonl")
    statements = [one["text"] for row in rows for one in row.get("statements", [])]
    return statements + [row[field] for row in rows for field in ("text", "a", "b") if field in row]


def english(names_of) -> list[str]:
    kinds = ("statements", "conflicts", "messages", "turns")
    return sorted({text for kind in kinds for name in names_of(kind) for text in texts_of(kind, name)})


def fit() -> None:
    """Of the examples in other languages, only the messages are never in English."""
    ours, others = english(labelled.names), [text for name in _LATIN for text in texts_of("messages", name, True)]
    signs = [likeliest_other(text, ENGLISH)[1] for text in ours + others]
    given, is_other = np.array([list(one.values()) for one in signs], float), np.arange(len(signs)) >= len(ours)

    def loss(weights: np.ndarray) -> float:
        scores = given @ weights
        return np.logaddexp(0, scores).sum() - scores[is_other].sum() + _DECAY * weights @ weights

    weights = minimize(loss, np.zeros(given.shape[1])).x
    fitted = dict(zip(signs[0], weights.tolist(), strict=True))
    fitted["bias"] -= np.quantile(given[~is_other] @ weights, 1 - _MISTAKEN)
    write_weights(language.WEIGHTS, {name: round(weight, 3) for name, weight in fitted.items()})


def score() -> None:
    held_out = {name[:2]: texts_of("messages", name, True) for name in labelled.held_out("messages", True)}
    for code, texts in {ENGLISH: english(labelled.held_out), **held_out}.items():
        print(
            f"{code}: {statistics.mean(language_of(text) == code for text in texts):.4f} of {len(texts)} told rightly"
        )


if __name__ == "__main__":
    fit()
    score()
