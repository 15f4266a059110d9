"""Examples for fine-tuning the entailment model as a judge of support, of conflicts and of lasting messages."""

import json
import random
import sys
from collections.abc import Iterator

from bywhom.base.settings import DEFAULTS
from bywhom.core.check.evidence import Evidence
from bywhom.core.check.exact import in_words_of
from bywhom.core.check.quotes import find_quote
from bywhom.nlp.models.catalog import ModelChoice
from bywhom.nlp.models.jobs import LASTING_STATEMENT
from evals import labelled


def _like(**labels: str) -> dict[str, str]:
    return {label: published for published, listed in labels.items() for label in listed.split()}


# Each task's labels, with the published label that each is most like.
TASKS = {
    "support": _like(
        entailment="supported",
        contradiction="contradicted misplaced rejected",
        neutral="silent guess hearsay plan question condition",
    ),
    "conflict": _like(entailment="same detail", contradiction="figure choice denial", neutral="scope both unrelated"),
    "lasting": _like(entailment="rule decision dead-end", neutral="request question unsettled report chat"),
}
_YES = {"support": "entailment", "conflict": "contradiction", "lasting": "entailment"}
# Fewer sentences than the check reads, since the time that tuning takes grows with them.
_MOST_ANCHORS = 3


def supports() -> Iterator[tuple[str, str, str]]:
    """The evidence is set out as the check sets it out, and is sure to hold the words on which the label rests."""
    chance = random.Random(0)
    for row in labelled.rows("statements", "tuning"):
        evidence = Evidence(row["evidence"], None)
        for one in row["statements"]:
            chosen = evidence.select(one["text"])
            if "quotes" in one and evidence.is_searched:
                spans = filter(None, (find_quote(evidence.text, quote) for quote in one["quotes"]))
                quoted = [n for a, b in spans for n, unit in enumerate(evidence.units) if a <= unit.start < b]
                found = evidence.anchors(one["text"])[: chance.randint(1, _MOST_ANCHORS)]
                chosen = evidence.with_surroundings([*quoted, *found])
            premise = evidence.premise(chosen)
            yield premise, in_words_of(one["text"], premise), one["label"]


def conflicts() -> Iterator[tuple[str, str, str]]:
    for row in labelled.rows("conflicts", "tuning"):
        yield row["a"], row["b"], row["label"]
        yield row["b"], row["a"], row["label"]


def messages() -> Iterator[tuple[str, str, str]]:
    """Each comes twice, since this task is the least like the one that the model was published for."""
    for row in labelled.rows("messages", "tuning"):
        yield row["text"], LASTING_STATEMENT, row["label"]
        yield row["text"].lower().rstrip("."), LASTING_STATEMENT, row["label"]


def groups() -> Iterator[dict]:
    first = 0
    for (task, likes), examples in zip(TASKS.items(), (supports(), conflicts(), messages()), strict=True):
        outputs, first = list(range(first, first + len(likes))), first + len(likes)
        is_yes = [like == _YES[task] for like in likes.values()]
        for text, statement, label in examples:
            place = list(likes).index(label)
            side = [n for n, yes in enumerate(is_yes) if yes == is_yes[place]]
            yield {"question": text, "texts": [statement], "outputs": outputs, "label": place, "side": side}


if __name__ == "__main__":
    choice = ModelChoice("entail", DEFAULTS["models.entail"])
    about = {"job": "entail", "model": choice.name, "revision": choice.revision, "target": str(choice.tuning_file)}
    corpora = [f"{kind}/{name}" for kind in labelled.HELD_OUT for name in labelled.names(kind)]
    json.dump({**about, "corpora": corpora, "tasks": TASKS, "groups": list(groups())}, sys.stdout)
