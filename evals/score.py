"""Scores each judgement that the product makes, through its public calls, on documents that no fitting saw.

    python -m evals.score [--data DIR] [NAME...]

With names, only the sets whose names start so are scored. docs/how-to/fit-the-weights.md gives the layout of DIR.
With BYWHOM_LANGUAGE=multilingual, the sets in other languages are scored too.
"""

import argparse
import statistics
import time
from collections import Counter
from pathlib import Path

import bywhom
from bywhom.base.settings import MULTILINGUAL, Settings
from evals import judgements, outside
from evals.cases import Case, cases_of, rates
from evals.corpora import HELD_OUT, LANGUAGES_HELD_OUT
from evals.stores import memory_of


def answers(memory: bywhom.Memory, cases: list[Case]) -> dict[str, float]:
    outcomes, found, seconds = Counter(), [], []
    for case in cases:
        began = time.perf_counter()
        answer = memory.ask(case.question, earlier=case.earlier, llm=False)
        seconds.append(time.perf_counter() - began)
        is_right = case.is_right(answer.text) if case.expect else _cites(answer, case.origins)
        outcomes[case.outcome(answer.answered, is_right)] += 1
        if case.expect and not case.earlier:
            found.append(case.share_held(" ".join(hit.text for hit in memory.search(case.question, 3))) == 1)
    searched = {"in search's first three": round(statistics.mean(found), 3)} if found else {}
    return {**rates(outcomes), **searched, "median ms": round(1000 * statistics.median(seconds))}


def _cites(answer: bywhom.Answer, origins: list[str]) -> bool:
    return any(cited.source and cited.source.origin in origins for cited in answer.citations[:1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path)
    parser.add_argument("names", nargs="*", default=[""])
    given = parser.parse_args()
    is_multilingual = Settings()["language"] == MULTILINGUAL
    corpora = [*HELD_OUT, *(LANGUAGES_HELD_OUT if is_multilingual else ())]
    sets = {f"ask {name}": lambda name=name: answers(memory_of(name), cases_of(name)) for name in corpora}
    sets |= judgements.own_sets()
    if is_multilingual:
        sets |= judgements.sets_in_other_languages()
    if given.data:
        sets |= {f"ask {name}": lambda load=load: answers(*load()) for name, load in outside.sets(given.data).items()}
        sets |= judgements.outside_sets(given.data)
    for name, score in sets.items():
        if name.startswith(tuple(given.names)):
            print(f"{name}: {', '.join(f'{what} {value}' for what, value in score().items())}", flush=True)


if __name__ == "__main__":
    main()
