"""Fits what turns the tuned entailment model's outputs into verdicts, on the rows that its tuning was kept from.

With BYWHOM_LANGUAGE=multilingual it fits the multilingual models' bars, on the rows in other languages and a sample
of the English ones.
"""

from collections import defaultdict

import numpy as np

from bywhom.base.settings import Settings
from bywhom.base.text.language import is_english, language_of
from bywhom.core.check import contradiction, estimate, opinions
from bywhom.core.check.evidence import Evidence
from bywhom.core.claims import lasting
from bywhom.nlp.english.word_model import kinds_of
from bywhom.nlp.models import Models
from evals import labelled
from evals.judge_examples import TASKS
from evals.weights import write_weights
from evals.word_models import fit_words

# Each bar is set where it lets this share of the examples through, of those that it is there to stop.
_FALSE_ACCEPTED, _WRONGLY_REFUTED, _FALSE_CONFLICTS = 0.08, 0.02, 0.04
# What the English check lets through of these rows, after its second opinion. The multilingual one has none.
_FALSE_ACCEPTED_ALONE = 0.04
_PASSING_KEPT = {"messages": 0.06, "documents": 0.02}
# A step that is only there to save time may lose this share of what is sought.
_LOST = 0.02
# These are no fair sample: pairs that the model misjudged, and statements that are copied from their evidence.
_UNFAIR = ("nearest", "own-words")
_ONE_ENGLISH_IN = 3


def _bar(scores: list[float], share_above: float) -> float:
    return round(float(np.quantile(scores, 1 - share_above)), 4)


def _rows(kind: str, models: Models) -> list[dict]:
    rows = list(labelled.rows(kind, "fitting"))
    if models.is_multilingual:
        rows = [*labelled.rows(kind, "fitting", languages=True), *rows[::_ONE_ENGLISH_IN]]
    return [row for row in rows if row["corpus"] not in _UNFAIR]


def fit_support(models: Models) -> None:
    """The bars are fitted on the smaller model's outputs. Where both models judge, even odds are enough."""
    true, false, refuting, related = [], [], [], []
    for row in _rows("statements", models):
        for one in row["statements"]:
            evidence = Evidence(row["evidence"], models, usual=language_of(one["text"]))
            chosen = evidence.select(one["text"])
            [result] = models.entailer().judge([estimate.pair_for(one["text"], chosen, evidence)])
            if evidence.is_translated(one["text"], chosen) and one["label"] == "contradicted":
                related.append(max(evidence.relevance(one["text"], chosen).values()))
            (true if one["label"] == "supported" else false).append(result)
            refuting += [result.contradicted] if one["label"] in ("supported", "silent") else []
    if_true, if_false = ([one.entailed for one in side] for side in (true, false))
    bar = _bar(if_false, _FALSE_ACCEPTED_ALONE if models.is_multilingual else _FALSE_ACCEPTED)
    print(f"support: {np.mean(np.array(if_true) >= bar):.3f} of {len(true)} reach the bar")
    bars = {
        "supported": bar,
        "refuted": max(0.5, _bar(refuting, _WRONGLY_REFUTED)),
        "part": round(estimate.score_of(_bar(if_true, 1 - _LOST), bar), 4),
        "hopeless": _bar(if_true, 1 - _LOST / 2),
        "sure": _bar(if_false, _LOST / 2),
        "outright": _bar([one.outright for one in true], 1 - _LOST / 2),
    }
    if models.is_multilingual:
        # A contradiction refuses a claim, so a fifth of them may be lost to keep out evidence on other things.
        bars["related"] = _bar(related, 0.8)
    write_weights(models.own_weights(opinions.WEIGHTS), bars)


def fit_conflicts(models: Models) -> None:
    """The multilingual model errs more on English, so other languages get a bar of their own."""
    odds, cosines = defaultdict(list), []
    for row in _rows("conflicts", models):
        both_ways = models.entailer().relations([(row["a"], row["b"]), (row["b"], row["a"])])
        likely = sum(contradiction.conflict_shares(both_ways).values())
        is_other = models.is_multilingual and not (is_english(row["a"]) and is_english(row["b"]))
        is_real = TASKS["conflict"][row["label"]] == "contradiction"
        odds["odds in other languages" if is_other else "odds", is_real].append(likely / (1 - likely))
        cosines += [np.dot(*models.embedder().embed([row["a"], row["b"]]))] if is_real else []
    bars = {name: _bar(odds[name, False], _FALSE_CONFLICTS) for name in sorted({name for name, _ in odds})}
    for name, bar in bars.items():
        print(f"conflicts, {name}: {np.mean(np.array(odds[name, True]) >= bar):.3f} reach the bar")
    write_weights(models.own_weights(contradiction.WEIGHTS), {**bars, "cosine": _bar(cosines, 1 - _LOST)})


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
    chosen = Models(Settings())
    for fit in (fit_support, fit_conflicts, *([] if chosen.is_multilingual else [fit_lasting])):
        fit(chosen)
