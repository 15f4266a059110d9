"""Fits how a claim bears on a prompt that is not in English, and scores that on projects that it has not seen."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
from sklearn.linear_model import LogisticRegression

from bywhom.base.records.claims import DECISION
from bywhom.base.text.stemming import stems_in
from bywhom.core.claims.lasting import LASTING
from bywhom.core.context import local_bearing
from bywhom.storage.ledger.bodies import ClaimBody
from evals import labelled
from evals.projects import projects_of
from evals.weights import write_weights

# The bar is where this share of unrelated prompts is given something.
_NOISE = 0.15

Tried = tuple[list[dict[str, float]], np.ndarray]


def tried(names: list[str]) -> Iterator[Tried]:
    """For each prompt, each claim's signals and whether it is wanted. Other teams' rules fill the store."""
    for project in projects_of(names, languages=True):
        rules = (row for row in labelled.rows_of("messages", project.language, True) if row["label"] in LASTING)
        claims = [ClaimBody(DECISION, one.title, one.reason) for one in project.decisions]
        claims += [ClaimBody(DECISION, row["text"]) for row in rules]
        counts = Counter(word for claim in claims for word in set(stems_in(claim.gist, project.language)))
        for text, decision in project.prompts:
            wanted = [bool(decision) and claim.statement == decision.title for claim in claims]
            yield (
                local_bearing.LocalPrompt(text, project.language, counts.__getitem__).signals(claims),
                np.array(wanted),
            )


def as_rows(signals: list[dict[str, float]]) -> np.ndarray:
    return np.array([list(one.values()) for one in signals])


if __name__ == "__main__":
    names = labelled.names("prompts", languages=True)
    fitting, held_out = list(tried(names)), list(tried(labelled.held_out("prompts", languages=True)))
    rows, wanted = np.vstack([as_rows(one) for one, _ in fitting]), np.concatenate([right for _, right in fitting])
    weights = LogisticRegression(max_iter=1000).fit(rows, wanted).coef_[0].round(3)
    bar = np.quantile([(as_rows(one) @ weights).max() for one, right in fitting if not right.any()], 1 - _NOISE)
    named = dict(zip(fitting[0][0][0], weights.tolist(), strict=True))
    write_weights(local_bearing.WEIGHTS, {"fitted on": names, "bias": round(-bar.item(), 3), "weights": named})
    for part, cases in {"fitting": fitting, "held out": held_out}.items():
        given = [(as_rows(one) @ weights > bar, right) for one, right in cases]
        delivered = [passed[right].any() for passed, right in given if right.any()]
        noise = [passed.any() for passed, right in given if not right.any()]
        print(f"{part}: {sum(delivered)} of {len(delivered)} delivered; noise for {sum(noise)} of {len(noise)}")
