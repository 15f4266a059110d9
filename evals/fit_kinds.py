"""Fits what tells the kind of a question: its words in English, and its vector in any other language."""

from collections import Counter

import numpy as np
from sklearn.linear_model import LogisticRegression

from bywhom.core.ask.kinds import KINDS, VECTOR_WEIGHTS, WORD_WEIGHTS
from bywhom.nlp.models import Models
from evals.cases import cases_of
from evals.corpora import FITTING, LANGUAGES_FITTING, TUNING
from evals.stores import question_of
from evals.weights import write_weights
from evals.word_models import fit_words

# A word must be in the questions of this many corpora, so that no subject's words are learned.
_LEAST_CORPORA = 5
_STRENGTH = 10


def fit_kinds_by_words() -> None:
    corpora = [*TUNING, *FITTING]
    write_weights(WORD_WEIGHTS, {"fitted on": corpora, **fit_words(_labelled(corpora), KINDS, _LEAST_CORPORA)})


def fit_kinds_by_meaning(models: Models) -> None:
    """It is fitted on English alone, so the other languages' questions show how well it carries over."""
    corpora, embedder = [*TUNING, *FITTING], models.embedder()

    def examples(names: list[str]) -> tuple[np.ndarray, list[int]]:
        _, texts, kinds = zip(*_labelled(names), strict=True)
        return embedder.embed(texts, "query"), [KINDS.index(kind) for kind in kinds]

    vectors, kinds = examples(corpora)
    model, counts = LogisticRegression(C=_STRENGTH, max_iter=1000).fit(vectors, kinds), Counter(kinds)
    fitted = {
        "fitted on": corpora,
        "right in other languages": round(model.score(*examples(LANGUAGES_FITTING)), 3),
        "embedder": models.choices["embed"].name,
        "usual": [round(counts[n] / len(kinds), 3) for n in range(len(KINDS))],
        "bias": model.intercept_.astype(float).round(2).tolist(),
        "weights": model.coef_.astype(float).round(2).tolist(),
    }
    write_weights(VECTOR_WEIGHTS, fitted)


def _labelled(corpora: list[str]) -> list[tuple[str, str, str]]:
    return [
        (name, question_of(case).text, "fact" if case.kind == "changed" else case.kind)
        for name in corpora
        for case in cases_of(name)
        if case.kind != "none"
    ]
