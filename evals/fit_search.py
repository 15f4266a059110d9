"""Fits search's scales for the multilingual models, on one store that mixes six languages and English."""

import os
import random
import string
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from functools import cache
from statistics import fmean

import numpy as np

from bywhom.api.memory.reading import finder_for
from bywhom.base.records import Filter
from bywhom.base.text.captions import caption
from bywhom.base.text.sentences import pieces
from bywhom.core.search.passages import Ranked, Searcher
from bywhom.core.search.query import Query
from bywhom.core.search.scales import FITTED, Scales
from bywhom.nlp.models import Models
from evals.cases import Case, cases_of
from evals.corpora import LANGUAGES_FITTING, folder_of
from evals.stores import empty_memory
from evals.weights import write_weights

ENGLISH_CORPORA, ENGLISH_QUESTIONS = ("notes", "help-centre", "chats"), 25
SHARES, UNITS = (0.15, 0.3, 0.45, 0.6), (0.5, 0.75, 1.0, 1.5, 2.0, 3.0)
CANDIDATES = 30

Asked = list[tuple[Case, Query]]


class Remembering:
    """The models, with a reranker that reads each question's candidates only once."""

    def __init__(self, models: Models) -> None:
        self._models, self._score = models, cache(models.reranker().score)

    def __getattr__(self, name: str) -> object:
        return getattr(self._models, name)

    def reranker(self) -> "Remembering":
        return self

    def score(self, query: str, texts: Sequence[str]) -> list[float]:
        return self._score(query, tuple(texts))


def main() -> None:
    os.environ["BYWHOM_LANGUAGE"] = "multilingual"
    memory, cases = empty_memory(), []
    for corpus in (*LANGUAGES_FITTING, *ENGLISH_CORPORA):
        memory.add(folder_of(corpus))
        own = [case for case in cases_of(corpus) if len(case.expect) == 1 and not case.earlier]
        cases += random.Random(0).sample(own, ENGLISH_QUESTIONS) if corpus in ENGLISH_CORPORA else own
    store = memory._session.store()
    searcher = finder_for([store], [store.state()]).passages
    searcher._models = Remembering(store.models)
    asked = [(case, searcher.parse_query(case.question, Filter())) for case in cases]

    def candidates() -> list[list[Ranked]]:
        return [searcher.candidates(query, Filter(), CANDIDATES) for _, query in asked]

    searcher.scales = Scales()
    searcher.scales = replace(searcher.scales, **floors(asked, candidates(), store.models))
    for name in ("text_share", "text_share_across"):
        choose(searcher, name, SHARES, asked, candidates)
    # Reranking is slow, and questions within a language are the many.
    asked = [one for n, one in enumerate(asked) if n % 4 == 0 or is_across(*one)]
    found = candidates()

    def reranked() -> list[list[Ranked]]:
        return [searcher.rerank(query, own) for (_, query), own in zip(asked, found, strict=True)]

    searcher.scales = replace(searcher.scales, middling_logit=middling_logit(asked, reranked()))
    choose(searcher, "logit_unit", UNITS, asked, reranked)
    write_weights(FITTED, {name: round(float(value), 2) for name, value in asdict(searcher.scales).items()})
    print(searcher.scales)


def choose(searcher: Searcher, name: str, values: Sequence[float], asked: Asked, search: Callable[[], list]) -> None:
    """Sets the value with the best mean reciprocal rank. Questions within and across languages count alike."""
    merits = {}
    for value in values:
        searcher.scales = replace(searcher.scales, **{name: value})
        groups: dict[bool, list[float]] = {False: [], True: []}
        for (case, query), found in zip(asked, search(), strict=True):
            rank = next((n for n, one in enumerate(found, start=1) if answers(one, case)), np.inf)
            groups[is_across(case, query)].append(rank)
        merits[value] = fmean(fmean(1 / rank for rank in ranks) for ranks in groups.values())
        shares = [[round(fmean(rank <= k for rank in ranks), 3) for k in (1, 3, 30)] for ranks in groups.values()]
        print(f"{name} {value}: {merits[value]:.3f}; in the first 1, 3 and 30: {shares[0]}, across {shares[1]}")
    searcher.scales = replace(searcher.scales, **{name: max(merits, key=merits.__getitem__)})


def floors(asked: Asked, found: list[list[Ranked]], models: Models) -> dict[str, float]:
    """Nearly every answer passes the first, few sentences at random the second, and few strings at random the third."""
    embed, chance = models.embedder().embed, random.Random(0)
    passages = list({one.passage.number: one.passage for own in found for one in own}.values())
    vectors = embed([caption(passage) for passage in passages])
    questions = embed([query.topic for _, query in asked], "query")
    holding = np.array([[case.share_held(passage.text) == 1 for passage in passages] for case, _ in asked])
    of_answers = np.where(holding, questions @ vectors.T, -1).max(1)[holding.any(1)]
    sentences = [passage.text[one.start : one.end] for passage in passages for one in pieces(passage.text)[:1]]
    letters = ["".join(chance.choices(string.ascii_lowercase, k=chance.randint(5, 12))) for _ in range(100)]
    return {
        "unrelated": np.quantile(of_answers, 0.02),
        "unrelated_claim": np.quantile(questions @ embed(chance.sample(sentences, 200)).T, 0.95),
        "by_chance": np.quantile(embed(letters, "query") @ vectors.T, 0.99),
    }


def middling_logit(asked: Asked, found: list[list[Ranked]]) -> float:
    """Halfway between the usual logits of answers and of other candidates."""
    read = [(answers(one, case), one.logit) for (case, _), own in zip(asked, found, strict=True) for one in own]
    return fmean(fmean(logit for holds, logit in read if holds == side and logit is not None) for side in (True, False))


def answers(found: Ranked, case: Case) -> bool:
    return case.share_held(found.passage.text) == 1


def is_across(case: Case, query: Query) -> bool:
    return query.language == "en" and case in _in_other_languages()


@cache
def _in_other_languages() -> list[Case]:
    return [case for corpus in LANGUAGES_FITTING for case in cases_of(corpus)]


if __name__ == "__main__":
    main()
