"""Fits the word vectors and their two uses: a claim bears on a prompt, and a decision may replace another."""

from collections import Counter
from collections.abc import Iterator
from functools import cache

import numpy as np
from sklearn.linear_model import LogisticRegression

from bywhom.base.records.claims import DECISION
from bywhom.base.text import topics
from bywhom.core.claims import replacing
from bywhom.core.context import bearing
from bywhom.nlp.english.inflections import stem
from bywhom.nlp.stems import stems
from bywhom.storage.ledger.bodies import ClaimBody
from evals.projects import FITTING, Project, projects_of
from evals.weights import write_weights
from evals.word_vectors import fitted_table

_FOLDS = 4
# The bars are where these shares are given something: of unrelated prompts, and of decisions on a new subject.
_NOISE, _NEEDLESS = 0.15, 0.1


def signals_of(project: Project, vectors: topics.WordVectors) -> list[list[dict[str, float]]]:
    """For each prompt and each decision."""
    claims = [ClaimBody(DECISION, one.title, one.reason) for one in project.decisions]
    counts = Counter(word for claim in claims for word in set(stems(claim.gist)))
    return [
        bearing.Prompt(text, vectors, lambda word: counts[stem(word)]).signals(claims) for text, _ in project.prompts
    ]


def held_out_in_turn() -> Iterator[tuple[Project, topics.WordVectors]]:
    """Each project, with word vectors that were fitted without it."""
    for fold in (FITTING[n::_FOLDS] for n in range(_FOLDS)):
        vectors = topics.WordVectors(fitted_table(projects_of([name for name in FITTING if name not in fold])))
        vectors.topic = cache(vectors.topic)
        yield from ((project, vectors) for project in projects_of(fold))


def fit_replacing(tried: list[tuple[Project, topics.WordVectors]]) -> None:
    """A project's decisions are on distinct subjects, so none replaces another."""
    nearest = []
    for project, vectors in tried:
        own = [vectors.topic(one.title) for one in project.decisions]
        nearest += [max(topics.likeness(one, other) for other in own if other is not one) for one in own]
    write_weights(replacing.WEIGHTS, {"fitted on": FITTING, "bar": round(np.quantile(nearest, 1 - _NEEDLESS), 3)})


def fit_bearing(tried: list[tuple[Project, topics.WordVectors]]) -> None:
    signals, wanted = [], []
    for project, vectors in tried:
        signals += signals_of(project, vectors)
        wanted += [np.array([one is decision for one in project.decisions]) for _, decision in project.prompts]
    names, given = list(signals[0][0]), [np.array([list(one.values()) for one in row]) for row in signals]
    model = LogisticRegression(max_iter=1000).fit(np.vstack(given), np.concatenate(wanted))
    scores = [(rows @ model.coef_[0], right) for rows, right in zip(given, wanted, strict=True)]
    bar = np.quantile([row.max() for row, right in scores if not right.any()], 1 - _NOISE).item()
    delivered = np.mean([row[right][0] > bar for row, right in scores if right.any()]).round(3).item()
    print(f"delivered {delivered}, with {_NOISE} of unrelated prompts given some")
    weights = dict(zip(names, model.coef_[0].round(3).tolist(), strict=True))
    write_weights(bearing.WEIGHTS, {"fitted on": FITTING, "bias": round(-bar, 3), "weights": weights})


if __name__ == "__main__":
    tried = list(held_out_in_turn())
    fit_bearing(tried)
    fit_replacing(tried)
    topics.TABLE.write_bytes(fitted_table(projects_of(FITTING)))
