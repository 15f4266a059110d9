"""Examples for fine-tuning the entailment model as a judge of support, of conflicts and of lasting messages.

    python -m evals.judge_examples 1|2|3|confirm

There are three passes. Each goes on from the one before, is shorter, and dwells on what that one got wrong.
`confirm` is for the larger model, which judges only support.
"""

import json
import random
import sys
from collections.abc import Iterable, Iterator
from itertools import takewhile

from bywhom.base.settings import DEFAULTS
from bywhom.base.text.language import is_english
from bywhom.core.check.evidence import Evidence
from bywhom.core.check.exact import in_words_of
from bywhom.core.check.quotes import find_quote
from bywhom.nlp.english.cues import LEANS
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
KINDS = {"support": "statements", "conflict": "conflicts", "lasting": "messages"}
_YES = {"support": "entailment", "conflict": "contradiction", "lasting": "entailment"}
# Fewer sentences than the check reads, since the time that tuning takes grows with them.
_MOST_ANCHORS = 3
_VERBATIM_A_FILE = 2
# The files that the first and the third pass bring in. The second brings in all the others.
_FIRST = """business calls committees decisions django-project engineering exchanges hatch jupyterhub neighbours
    numpy-project operations pip readmes records reference short-notes staff-handbook summaries workplace""".split()
_THIRD = ["attributes", "conditions", "nearest", "terse"]
# A later pass repeats these shares of the earlier rows, so as not to forget them.
_REPEATED = {
    2: {"statements": 0.07, "conflicts": 0.4, "messages": 0.35},
    3: {"statements": 0.1, "conflicts": 0.3, "messages": 0.1},
}
# A long pass makes a model forget texts unlike its examples, and half of the difference keeps the best of both
# (WiSE-FT; Wortsman et al., 2022). So the second pass starts from half of the first's. The third, left to itself,
# takes any neighbouring sentence for a condition, so its result is averaged with the second's.
_SCHEDULE = {1: {}, 2: {"kept": 0.5, "rate": 0.5}, 3: {"kept": 1.0, "rate": 0.5, "is averaged": True}}
# The larger model is slow to tune, and lacks only a sense for guesses, plans and conditions. So it gets these shares of
# the statements, by their label.
_FOR_THE_LARGER = {"supported": 0.2, "contradicted": 0.1, "misplaced": 0.1, "silent": 0.1, "condition": 0.5}
_OTHERWISE = 0.3


def rows_in(kind: str, number: int) -> Iterator[dict]:
    chance = random.Random(0)
    for row in labelled.rows(kind, "tuning"):
        comes_in = 1 if kind == "messages" or row["corpus"] in _FIRST else 3 if row["corpus"] in _THIRD else 2
        if comes_in == number or (comes_in < number and chance.random() < _REPEATED[number][kind]):
            yield row


def verbatim(evidence: Evidence, chance: random.Random) -> list[dict]:
    """A document supports its own sentences. Without these, the model learns that copied words are a trap."""
    said = [unit.words for unit in evidence.units if unit.kind == "sentence" and unit.words.endswith(".")]
    said = [words for words in said if 50 < len(words) < 200 and not LEANS.match(words)]
    return [{"text": text, "label": "supported"} for text in chance.sample(said, min(len(said), _VERBATIM_A_FILE))]


def supports(rows: Iterable[dict], with_verbatim: bool = True) -> Iterator[tuple[str, str, str]]:
    """The evidence is set out as the check sets it out, and is sure to hold the words on which the label rests."""
    chance = random.Random(0)
    for row in rows:
        evidence = Evidence(row["evidence"], None)
        for one in row["statements"] + (verbatim(evidence, chance) if with_verbatim and "file" in row else []):
            chosen = evidence.select(one["text"])
            if "quotes" in one and evidence.is_searched:
                spans = filter(None, (find_quote(evidence.text, quote) for quote in one["quotes"]))
                quoted = [n for a, b in spans for n, unit in enumerate(evidence.units) if a <= unit.start < b]
                found = evidence.anchors(one["text"])[: chance.randint(1, _MOST_ANCHORS)]
                chosen = evidence.with_surroundings([*quoted, *found])
            premise = evidence.premise(chosen)
            are_english = is_english(premise) and is_english(one["text"])
            yield premise, in_words_of(one["text"], premise) if are_english else one["text"], one["label"]


def conflicts(rows: Iterable[dict]) -> Iterator[tuple[str, str, str]]:
    for row in rows:
        yield row["a"], row["b"], row["label"]
        yield row["b"], row["a"], row["label"]


def messages(rows: Iterable[dict]) -> Iterator[tuple[str, str, str]]:
    """Each comes twice, since this task is the least like the one that the model was published for."""
    for row in rows:
        yield row["text"], LASTING_STATEMENT, row["label"]
        yield row["text"].lower().rstrip("."), LASTING_STATEMENT, row["label"]


EXAMPLES = {"support": supports, "conflict": conflicts, "lasting": messages}


def examples(task: str, number: int) -> Iterator[tuple[str, str, str]]:
    rows = rows_in(KINDS[task], number)
    return supports(rows, with_verbatim=number > 1) if task == "support" else EXAMPLES[task](rows)


def groups(number: int) -> Iterator[dict]:
    return (group(*example, task) for task in TASKS for example in examples(task, number))


def group(text: str, statement: str, label: str, task: str) -> dict:
    first = sum(len(TASKS[earlier]) for earlier in takewhile(task.__ne__, TASKS))
    outputs = list(range(first, first + len(TASKS[task])))
    place, is_yes = list(TASKS[task]).index(label), [like == _YES[task] for like in TASKS[task].values()]
    side = [n for n, yes in enumerate(is_yes) if yes == is_yes[place]]
    return {"question": text, "texts": [statement], "outputs": outputs, "label": place, "side": side}


def groups_for_the_larger() -> Iterator[dict]:
    chance = random.Random(0)
    for text, statement, label in dict.fromkeys(one for number in _SCHEDULE for one in examples("support", number)):
        if chance.random() < _FOR_THE_LARGER.get(label, _OTHERWISE):
            yield group(text, statement, label, "support")


def about(choice: ModelChoice) -> dict:
    return {"job": choice.job, "model": choice.name, "revision": choice.revision, "target": str(choice.tuning_file)}


if __name__ == "__main__":
    job = "confirm" if sys.argv[1] == "confirm" else "entail"
    if job == "confirm":
        kinds, own = ["statements"], {"tasks": {"support": TASKS["support"]}, "groups": list(groups_for_the_larger())}
    else:
        number = int(sys.argv[1])
        kinds, own = list(_REPEATED[2]), {"tasks": TASKS, "groups": list(groups(number)), **_SCHEDULE[number]}
    corpora = [f"{kind}/{name}" for kind in kinds for name in labelled.names(kind)]
    json.dump({**about(ModelChoice(job, DEFAULTS[f"models.{job}"])), **own, "corpora": corpora}, sys.stdout)
