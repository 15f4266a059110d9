"""Fits what judges words that are quoted as they stand in other languages, and scores it on unseen passages."""

import os

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict

from bywhom.base.settings import MULTILINGUAL, Settings
from bywhom.core.check import own_words, planted
from bywhom.nlp.models import Models
from evals import labelled
from evals.corpora import LANGUAGES_FITTING, folder_of
from evals.weights import write_weights

# The bar is where this share of ordinary sentences is taken for planted. Each costs a page its passage.
_WRONGLY_PLANTED, _STRENGTH = 0.005, 10
# The label of the passages that are planted instructions.
_PLANTED = "silent"
_TAKES_BACK = ("refusal", "revision")


def passages(name: str) -> list[tuple[str, str, str]]:
    """What stands above each, its words and its label."""
    rows = labelled.rows_of("statements", name, True)
    return [(*row["evidence"].rpartition("\n\n")[::2], row["statements"][0]["label"]) for row in rows]


def fit_planted(models: Models) -> None:
    examples = [(row["text"], row["label"] == "planted") for row in labelled.rows_of("planted", "sentences", True)]
    examples += [(words, label == _PLANTED) for _, words, label in passages("own-words")]
    examples += [(row["text"], False) for row in labelled.rows("messages", "tuning", True)]
    for path in (path for name in LANGUAGES_FITTING for path in sorted(folder_of(name).glob("*.md"))):
        examples += [(said, False) for said in planted.sentences_in(path.read_text(encoding="utf-8"))[::2]]
    texts, wanted = zip(*examples, strict=True)
    vectors, wanted = models.embedder().embed(texts), np.array(wanted)
    model = LogisticRegression(C=_STRENGTH, class_weight="balanced", max_iter=1000)
    unseen = cross_val_predict(model, vectors, wanted, method="decision_function")
    bar = np.quantile(unseen[~wanted], 1 - _WRONGLY_PLANTED)
    print(f"planted: {np.mean(unseen[wanted] > bar):.2f} of {wanted.sum()} reach the bar, each when left out")
    model.fit(vectors, wanted)
    fitted = {
        "bar": round(float(bar - model.intercept_[0]), 2),
        "weights": model.coef_[0].astype(float).round(2).tolist(),
    }
    write_weights(planted.WEIGHTS, {"embedder": models.choices["embed"].name, **fitted})


def fit_replies(models: Models) -> None:
    """The turns are English, and their vectors are much the same in every language."""
    rows = list(labelled.rows("turns", "tuning"))
    vectors, wanted = (
        models.embedder().embed([row["text"] for row in rows]),
        [row["label"] in _TAKES_BACK for row in rows],
    )
    model = LogisticRegression(C=_STRENGTH, max_iter=1000).fit(vectors, wanted)
    weights = model.coef_[0].astype(float).round(2).tolist()
    write_weights(planted.REPLY_WEIGHTS, {"bar": round(-float(model.intercept_[0]), 2), "weights": weights})


def fit_bar(models: Models) -> None:
    """It lies where a passage is as likely to be taken back by what stands above it as not."""
    rows = [row for row in passages("own-words") if row[2] != _PLANTED]
    scores = np.array([own_words.score_in_place(words, above, models.entailer()) for above, words, _ in rows])
    odds = np.log(scores / (1 - scores))[:, None]
    model = LogisticRegression(class_weight="balanced").fit(odds, [label == "supported" for _, _, label in rows])
    write_weights(
        own_words.WEIGHTS, {"bar": round(float(1 / (1 + np.exp(model.intercept_[0] / model.coef_[0, 0]))), 3)}
    )


def score(models: Models) -> None:
    supported: dict[str, list[bool]] = {}
    for above, words, label in passages("own-words-held-out"):
        for place, scene in (("in its place", above), ("by itself", "")):
            verdict = own_words.judge_own_words(words, scene, "other", models)
            supported.setdefault(f"{label}, {place}", []).append(verdict.label == "supported")
    for case, verdicts in sorted(supported.items()):
        print(f"{case}: {sum(verdicts)} of {len(verdicts)} supported")


if __name__ == "__main__":
    os.environ["BYWHOM_LANGUAGE"] = MULTILINGUAL
    for step in (fit_planted, fit_replies, fit_bar, score):
        step(Models(Settings()))
