"""Examples for fine-tuning the multilingual entailment model, in one pass, on the same tasks as the English one.

What the model learns in one language largely carries over to the others, so about half of the examples are English.
"""

import json
import random
import sys
from collections.abc import Iterator

from bywhom.base.settings import MULTILINGUAL_DEFAULTS
from bywhom.nlp.models.catalog import ModelChoice
from evals import judge_examples, labelled
from evals.judge_examples import EXAMPLES, KINDS, TASKS

# The share of each task's examples that is taken: of the English ones, and of the others.
_SHARES = {"support": (0.3, 1.0), "conflict": (0.15, 0.8), "lasting": (0.12, 0.6)}


def groups() -> Iterator[dict]:
    chance = random.Random(0)
    for task, shares in _SHARES.items():
        for languages, share in zip((False, True), shares, strict=True):
            examples = EXAMPLES[task](labelled.rows(KINDS[task], "tuning", languages))
            yield from (judge_examples.group(*one, task) for one in examples if chance.random() < share)


if __name__ == "__main__":
    about = judge_examples.about(ModelChoice("entail", MULTILINGUAL_DEFAULTS["models.entail"]))
    corpora = [*KINDS.values(), *(f"languages/{kind}" for kind in KINDS.values())]
    json.dump({**about, "tasks": TASKS, "groups": list(groups()), "is sorted": True, "corpora": corpora}, sys.stdout)
