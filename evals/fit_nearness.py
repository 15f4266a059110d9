"""Finds the multilingual models' bars for nearness. A cosine's lets as many pairs through as the English one."""

import os
from itertools import combinations

import numpy as np

from bywhom.base.settings import MULTILINGUAL, Settings
from bywhom.core.claims.lasting import LASTING
from bywhom.core.search.nearness import FITTED, Nearness
from bywhom.nlp.models import Models
from evals import labelled
from evals.projects import FITTING, projects_of
from evals.weights import write_weights

# So many of each file's rules and each project's decisions, and so many English projects.
_RULES, _DECISIONS, _PROJECTS = 40, 6, 6
# The pairs on which each bar is matched.
_MATCHED_ON = {
    "rules": ("related", "fits_a_folder", "neighbourly", "joins"),
    "near claims": ("alike", "same_topic"),
    "task cosines": ("task_cosine",),
}
# The English reranker is tuned, so its logits have no equivalents. These bars lose this share of what bears on a task.
_LOST = {"claim_logit": 0.1, "message_logit": 0.1, "passage_logit": 0.25}


def bearing_logits(models: Models) -> list[float]:
    """Of each prompt in another language with the decision that bears on it."""
    projects = projects_of(labelled.names("prompts", True), True)
    pairs = ((prompt, one) for project in projects for prompt, one in project.prompts if one)
    return [models.reranker().score(prompt, [f"{one.title}. {one.reason}"])[0] for prompt, one in pairs]


def scores(models: Models, languages: bool) -> dict[str, list[float]]:
    """High cosines depend on how a sample was written, so for those both sets of models get the same pairs."""
    found, embedder = {name: [] for name in _MATCHED_ON}, models.embedder()
    for name in labelled.names("messages", languages):
        rules = [row["text"] for row in labelled.rows_of("messages", name, languages) if row["label"] in LASTING]
        found["rules"] += [one @ other for one, other in combinations(embedder.embed(rules[:_RULES]), 2)]
    for row in labelled.rows("conflicts", "fitting"):
        found["near claims"].append(np.dot(*embedder.embed([row["a"], row["b"]])))
    for project in projects_of(FITTING)[:_PROJECTS]:
        decisions = project.decisions[:_DECISIONS]
        prompts = [*(text for one in decisions for text in one.prompts[:2]), *project.unrelated[:10]]
        vectors = embedder.embed([one.title for one in decisions])
        found["task cosines"] += list((embedder.embed(prompts, "query") @ vectors.T).flat)
    return found


def models_for(language: str) -> Models:
    os.environ["BYWHOM_LANGUAGE"] = language
    return Models(Settings())


if __name__ == "__main__":
    english, other = scores(models_for("english"), False), scores(models_for(MULTILINGUAL), True)
    bars = {}
    for pairs, name in ((pairs, name) for pairs, names in _MATCHED_ON.items() for name in names):
        below = np.mean(np.array(english[pairs]) < getattr(Nearness(), name))
        bars[name] = round(float(np.quantile(other[pairs], below)), 2)
        print(f"{name}: {getattr(Nearness(), name)} becomes {bars[name]}, and lets {1 - below:.3f} through")
    logits = bearing_logits(models_for(MULTILINGUAL))
    bars |= {name: round(float(np.quantile(logits, lost)), 2) for name, lost in _LOST.items()}
    write_weights(FITTED, bars)
