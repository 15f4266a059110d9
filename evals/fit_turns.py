"""Fits the words by which a turn of a conversation is told to refuse, revise or propose."""

from itertools import permutations

import numpy as np

from bywhom.nlp.english.turns import ACTS, WEIGHTS, marked
from bywhom.nlp.english.word_model import shares_of
from evals import labelled
from evals.weights import write_weights
from evals.word_models import fit_words

# Each bar is set where this share of other turns would be taken for the act. Many of them were written to look like it.
_MISTAKEN = 0.04


def fitted_on(names: list[str]) -> dict:
    rows = [row for name in names for row in labelled.rows_of("turns", name)]
    return fit_words([(row["text"], marked(row["text"]), row["label"]) for row in rows], ACTS, 2, strength=2)


def bars(names: list[str]) -> dict[str, float]:
    """Each file's turns are scored by weights from another file. No bar is under a half, so no two acts pass."""
    shares = []
    for fitted, scored in permutations(names, 2):
        weights, rows = fitted_on([fitted]), labelled.rows_of("turns", scored)
        shares += [shares_of(marked(row["text"]), weights) for row in rows if row["label"] == "other"]
    return {act: max(0.5, round(np.quantile([one[act] for one in shares], 1 - _MISTAKEN), 3)) for act in ACTS[:-1]}


if __name__ == "__main__":
    files = labelled.names("turns")
    write_weights(WEIGHTS, {"bars": bars(files), **fitted_on(files)})
