"""Fits the weights by which `word_model` tells the kind of a text."""

from collections import defaultdict
from collections.abc import Sequence

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from bywhom.nlp.english.word_model import cues


def fit_words(
    labelled: Sequence[tuple[str, str, str]], kinds: Sequence[str], least_groups: int, strength: float = 1
) -> dict:
    """Each example is its group, its text and its kind. A cue counts only if it is in several groups' texts."""
    cued, groups = [cues(text) for _, text, _ in labelled], defaultdict(set)
    for (group, _, _), found in zip(labelled, cued, strict=True):
        for cue in found:
            groups[cue].add(group)
    vectors = DictVectorizer()
    rows = vectors.fit_transform([{cue: 1 for cue in found if len(groups[cue]) >= least_groups} for found in cued])
    model = LogisticRegression(C=strength, fit_intercept=False, max_iter=1000)
    model.fit(rows, [kinds.index(kind) for _, _, kind in labelled])
    return {"kinds": kinds, "weights": dict(zip(vectors.feature_names_, model.coef_.T.round(2).tolist(), strict=True))}
