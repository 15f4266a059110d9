"""Examples for fine-tuning: a question with a text that answers it, if there is one, and texts that only look so."""

import json
import random
import re
import sys
from collections.abc import Iterator
from typing import NamedTuple

from bywhom.base.records import Filter
from bywhom.base.settings import DEFAULTS
from bywhom.base.text.captions import caption
from bywhom.core.ask.passages import PassageLoader, PassageView
from bywhom.core.search.passages import Ranked
from bywhom.core.search.query import parse_query
from bywhom.nlp.models.catalog import ModelChoice
from bywhom.nlp.stems import stems
from evals.cases import Case, cases_of
from evals.corpora import TUNING
from evals.stores import parts_of, question_of

# Texts that do not answer are drawn from this many of the best candidates.
_NEAREST = 10


class Group(NamedTuple):
    question: str
    texts: list[str]
    """A text that answers comes first."""
    spans: list[tuple[int, int] | None]
    """For each text, where the answer is."""


def reranker_groups(corpus: str) -> Iterator[Group]:
    """Of passages, as search reranks them, and of units, as `ask` does."""
    chance = random.Random(corpus)
    for case, question, right, others in _found(corpus):
        drawn = others[:2] + chance.sample(others[2:], min(2, len(others[2:]))) if right else others[:3]
        yield _ranked(question, right and caption(right.passage), [caption(view.passage) for view in drawn])
        lookalikes = [view.unit_text(_most_like(case.question, view)) for view in others[:2] if view.own]
        if not right:
            yield _ranked(question, None, lookalikes)
        elif held := [n for n in right.own if case.share_held(right.units[n].words)]:
            rest = [n for n in right.own if n not in held]
            beside = map(right.unit_text, chance.sample(rest, min(2, len(rest))))
            yield _ranked(question, right.unit_text(held[0]), [*beside, *lookalikes])


def _ranked(question: str, answering: str | None, others: list[str]) -> Group:
    first = [answering] if answering else []
    return Group(question, first + others, [(0, 0) for _ in first] + [None for _ in others])


def _most_like(question: str, view: PassageView) -> int:
    return max(view.own, key=lambda n: len(view.units[n].stems.intersection(stems(question))))


def reader_groups(corpus: str) -> Iterator[Group]:
    chance = random.Random(corpus)
    for case, question, right, others in _found(corpus):
        span = right and _span(case, "".join(right.parts))
        drawn = others[:1] + chance.sample(others[1:4], min(int(chance.random() < 0.4), len(others[1:4])))
        views = [right, *drawn] if span else drawn
        yield Group(
            question, ["".join(view.parts) for view in views], [span if one is right else None for one in views]
        )


def _found(corpus: str) -> Iterator[tuple[Case, str, PassageView | None, list[PassageView]]]:
    """Each case, with its wording, a passage that answers it and search's best passages that do not."""
    store, finder = parts_of(corpus)
    loader, seen = PassageLoader(store.index, store.blobs), Filter(None)
    passages = [one for source in store.index.sources(seen) for one in store.index.passages_of(source, 0, 10_000)]
    for case in cases_of(corpus):
        question = question_of(case).wordings[-1]
        own = [one for one in passages if case.file and one.source.origin.endswith(case.file)]
        best = max(own, key=lambda passage: case.share_held(passage.text), default=None)
        right = loader.open(Ranked(best, 0.0)) if best and case.share_held(best.text) else None
        found = finder.passages.candidates(parse_query(question, []), seen, _NEAREST)
        others = [loader.open(one) for one in found if not case.share_held(one.passage.text)]
        if case.kind == "changed":
            # The old value is likely among the best, and nothing in its own words shows that it is old.
            others = others[4:]
        if others and (right or case.kind == "none"):
            yield case, question, right, others


def _span(case: Case, text: str) -> tuple[int, int] | None:
    phrases = (re.findall(r"[^\W_]+", phrase) for phrases in case.expect for phrase in phrases)
    found = (re.search(r"[\W_]*".join(words), text, re.IGNORECASE) for words in phrases)
    return next((match.span() for match in found if match), None)


if __name__ == "__main__":
    job = sys.argv[1]
    choice, make = ModelChoice(job, DEFAULTS[f"models.{job}"]), {"rerank": reranker_groups, "read": reader_groups}[job]
    about = {"job": job, "model": choice.name, "revision": choice.revision, "target": str(choice.tuning_file)}
    groups = [group._asdict() for corpus in TUNING for group in make(corpus) if group.texts]
    json.dump({**about, "corpora": TUNING, "groups": groups}, sys.stdout)
