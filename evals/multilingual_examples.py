"""Examples for fine-tuning the multilingual entailment model on the same tasks as the English one.

    python -m evals.multilingual_examples 1|2

What the model learns in one language largely carries over to the others, so about half of the examples are English.
The second pass goes on from the first. It has other English examples, and repeats those in other languages.
"""

import json
import random
import sys
from collections.abc import Iterator

from bywhom.base.settings import MULTILINGUAL_DEFAULTS
from bywhom.nlp.models.catalog import ModelChoice
from evals import judge_examples, labelled
from evals.judge_examples import EXAMPLES, KINDS, TASKS

# The share of each task's examples that a pass takes: of the English ones, and of the others.
_SHARES = {
    1: {"support": (0.3, 1.0), "conflict": (0.15, 0.8), "lasting": (0.12, 0.6)},
    2: {"support": (0.25, 0.9), "conflict": (0.12, 0.6), "lasting": (0.08, 0.4)},
}
_SCHEDULE = {1: {}, 2: {"kept": 1.0, "rate": 0.75}}


def groups(number: int) -> Iterator[dict]:
    """Each example gets a place from 0 to 1. The first pass takes the lowest, and the second the highest."""
    chance = random.Random(0)
    for task, shares in _SHARES[number].items():
        for languages, share in zip((False, True), shares, strict=True):
            for example in EXAMPLES[task](labelled.rows(KINDS[task], "tuning", languages)):
                if abs(number - 1 - chance.random()) < share:
                    yield judge_examples.group(*example, task)


if __name__ == "__main__":
    number, choice = int(sys.argv[1]), ModelChoice("entail", MULTILINGUAL_DEFAULTS["models.entail"])
    corpora = [*KINDS.values(), *(f"languages/{kind}" for kind in KINDS.values())]
    own = {"tasks": TASKS, "groups": list(groups(number)), "is sorted": True, "corpora": corpora}
    json.dump({**judge_examples.about(choice), **own, **_SCHEDULE[number]}, sys.stdout)
