"""Fits what turns the tuned entailment model's outputs into verdicts, on the rows that its tuning was kept from."""

import numpy as np

from bywhom.base.settings import Settings
from bywhom.core.check import contradiction, estimate
from bywhom.core.check.evidence import Evidence
from bywhom.core.claims import lasting
from bywhom.nlp.english.word_model import kinds_of
from bywhom.nlp.models import Models
from evals import labelled
from evals.judge_examples import TASKS
from evals.weights import write_weights
from evals.word_models import fit_words

# Each bar is set where it lets this share of the examples through, of those that it is there to stop.
_FALSE_ACCEPTED, _WRONGLY_REFUTED, _FALSE_CONFLICTS = 0.08, 0.02, 0.025
_PASSING_KEPT = {"messages": 0.06, "documents": 0.02}
# A step that is only there to save time may lose this share of what is sought.
_LOST = 0.02


def _bar(scores: list[float], share_above: float) -> float:
    return round(float(np.quantile(scores, 1 - share_above)), 4)


def fit_support(models: Models) -> None:
    entailed, refuting = {True: [], False: []}, []
    for row in labelled.rows("statements", "fitting"):
        evidence = Evidence(row["evidence"], models)
        for one in row["statements"]:
            result = estimate.reading(one["text"], evidence.select(one["text"]), evidence, models.entailer())
            entailed[one["label"] == "supported"].append(result.entailed)
            refuting += [result.contradicted] if one["label"] in ("supported", "silent") else []
    bar = _bar(entailed[False], _FALSE_ACCEPTED)
    print(f"support: {np.mean(np.array(entailed[True]) >= bar):.3f} of {len(entailed[True])} reach the bar")
    part = estimate.score_of(_bar(entailed[True], 1 - _LOST), bar)
    refuted = max(0.5, _bar(refuting, _WRONGLY_REFUTED))
    write_weights(estimate.WEIGHTS, {"supported": bar, "refuted": refuted, "part": round(part, 4)})


def fit_conflicts(models: Models) -> None:
    odds, cosines = {True: [], False: []}, []
    for row in labelled.rows("conflicts", "fitting"):
        both_ways = models.entailer().relations([(row["a"], row["b"]), (row["b"], row["a"])])
        likely = sum(contradiction.conflict_shares(both_ways).values())
        odds[is_real := TASKS["conflict"][row["label"]] == "contradiction"].append(likely / (1 - likely))
        cosines += [np.dot(*models.embedder().embed([row["a"], row["b"]]))] if is_real else []
    bar = _bar(odds[False], _FALSE_CONFLICTS)
    print(f"conflicts: {np.mean(np.array(odds[True]) >= bar):.3f} of {len(odds[True])} reach the bar")
    write_weights(contradiction.WEIGHTS, {"odds": bar, "cosine": _bar(cosines, 1 - _LOST)})


def fit_lasting(models: Models) -> None:
    examples = [(row["text"], row["text"], row["label"]) for row in labelled.rows("messages", "tuning")]
    write_weights(lasting.WORD_WEIGHTS, fit_words(examples, list(TASKS["lasting"]), least_groups=4))
    rows = list(labelled.rows("messages", "fitting"))
    is_lasting = np.array([row["label"] in lasting.LASTING for row in rows])
    by_words = np.array([lasting.lasting_share(kinds_of(row["text"], lasting.WORD_WEIGHTS)) for row in rows])
    by_model = np.array(list(map(lasting.lasting_share, models.entailer().kinds([row["text"] for row in rows]))))
    bars = {
        place: {"words alone": _bar(by_words[~is_lasting], share), "model": _bar(by_model[~is_lasting], share)}
        for place, share in _PASSING_KEPT.items()
    }
    bars["messages"]["worth reading"] = _bar(by_words[is_lasting], 1 - _LOST)
    # Most sentences of a document are no rule, and there are thousands, so a fifth of its rules may be lost.
    bars["documents"]["worth reading"] = _bar(by_words[is_lasting], 0.8)
    kept = np.mean(by_model[is_lasting] >= bars["messages"]["model"])
    print(f"lasting: {kept:.3f} of {is_lasting.sum()} reach the bar")
    write_weights(lasting.BARS, bars)


if __name__ == "__main__":
    for fit in (fit_support, fit_conflicts, fit_lasting):
        fit(Models(Settings()))
