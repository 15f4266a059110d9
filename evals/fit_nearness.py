"""Finds the multilingual models' bars for nearness. Each lets as many pairs through as the English one does."""

import os
from collections.abc import Iterator
from itertools import combinations

import numpy as np

from bywhom.base.settings import MULTILINGUAL, Settings
from bywhom.core.claims.lasting import LASTING
from bywhom.core.search.nearness import FITTED, Nearness
from bywhom.nlp.models import Models
from evals import labelled
from evals.projects import FITTING, Decision, projects_of
from evals.weights import write_weights

# So many of each file's rules and each project's decisions, and so many English projects.
_RULES, _DECISIONS, _PROJECTS = 40, 6, 6
# The pairs on which each bar is matched.
_MATCHED_ON = {
    "rules": ("related", "fits_a_folder", "neighbourly", "joins"),
    "near claims": ("alike", "same_topic"),
    "task cosines": ("task_cosine",),
    "task logits": ("claim_logit", "message_logit", "passage_logit"),
}


def tasks(languages: bool) -> Iterator[tuple[list[str], list[Decision]]]:
    for project in projects_of(labelled.names("prompts", True) if languages else FITTING, languages)[:_PROJECTS]:
        decisions = project.decisions[:_DECISIONS]
        yield [*(text for one in decisions for text in one.prompts[:2]), *project.unrelated[:10]], decisions


def scores(models: Models, languages: bool) -> dict[str, list[float]]:
    """High cosines depend on how a sample was written, so for those both sets of models get the same pairs."""
    found, embedder = {name: [] for name in _MATCHED_ON}, models.embedder()
    for name in labelled.names("messages", languages):
        rules = [row["text"] for row in labelled.rows_of("messages", name, languages) if row["label"] in LASTING]
        found["rules"] += [one @ other for one, other in combinations(embedder.embed(rules[:_RULES]), 2)]
    for row in labelled.rows("conflicts", "fitting"):
        found["near claims"].append(np.dot(*embedder.embed([row["a"], row["b"]])))
    for prompts, claims in tasks(languages=False):
        vectors = embedder.embed([one.title for one in claims])
        found["task cosines"] += list((embedder.embed(prompts, "query") @ vectors.T).flat)
    for prompts, claims in tasks(languages):
        for prompt in prompts:
            found["task logits"] += models.reranker().score(prompt, [f"{one.title}. {one.reason}" for one in claims])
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
    write_weights(FITTED, bars)
