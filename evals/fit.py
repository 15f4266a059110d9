"""Fits the kinds of question and the ranker, and writes their weights beside the code that loads them.

Each set of models has its own. With BYWHOM_LANGUAGE=multilingual, it fits those of the multilingual set.
"""

import pickle
import random
import sys
from collections import Counter, defaultdict
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from bywhom.base.records import Filter
from bywhom.core.ask import ranking
from bywhom.core.ask.choosing import options, shown
from bywhom.core.ask.gathering import Gathered, gather
from bywhom.core.ask.passages import PassageLoader
from bywhom.core.ask.question import Question, in_its_language
from bywhom.core.ask.signals import Candidate, candidates
from bywhom.nlp.models import Models
from evals.cases import Case, cases_of, rates
from evals.corpora import ENGLISH_SAMPLES, FITTING, HERE, LANGUAGES_FITTING
from evals.fit_kinds import fit_kinds_by_meaning, fit_kinds_by_words
from evals.stores import empty_memory, parts_of, question_of
from evals.weights import write_weights

_HIDDEN, _NETWORKS, _DECAY, _STEPS = 12, 4, 6.0, 120
# The bar is where this share of the unanswerable questions is refused.
# With no reader, a higher share would lose more right answers than it spared false ones.
_REFUSED, _REFUSED_WITH_NO_READER = 0.82, 0.75


class Example(NamedTuple):
    corpus: str
    case: Case
    question: Question
    candidates: list[Candidate]
    is_made: bool
    """Made from another by taking passages away. It is fitted on, and never scored."""


def examples_of(corpus: str, most: int | None, models: Models) -> list[Example]:
    """Running the models takes minutes. With --reuse, the last run's results serve."""
    kept = models.own_weights(HERE / ".stores" / f"{corpus}.json").with_suffix(".pickle")
    if "--reuse" not in sys.argv or not kept.exists():
        (store, finder), found = parts_of(corpus), []
        loader, cases = PassageLoader(store.index, store.blobs), [one for one in cases_of(corpus) if one.kind != "two"]
        if most:
            random.Random(corpus).shuffle(cases)
        for case in cases[:most]:
            question = in_its_language(question_of(case), Filter(None), store.index, models)
            if not (gathered := gather(question, Filter(None), finder, loader, models)).views:
                continue
            found.append((case, question, candidates(question, gathered, models), False))
            if (thinned := _thinned(corpus, case, gathered)) and thinned.views:
                found.append((case, question, candidates(question, thinned, models), True))
        kept.write_bytes(pickle.dumps(found))
        print(f"{corpus}: {len(found)} examples", flush=True)
    return [Example(corpus, *one) for one in pickle.loads(kept.read_bytes())]


def _thinned(corpus: str, case: Case, gathered: Gathered) -> Gathered | None:
    """What would have been gathered in a new store of a few notes, or if the answer were not written down.

    The second is made only from Wikipedia, which seldom says a thing twice; and only from half of its questions, or
    the ranker would learn to doubt whatever reads like an encyclopedia.
    """
    dice = random.Random(case.question)
    if corpus in ("chats", "notes"):
        found = gathered.found[: dice.randint(1, 3)]
    elif corpus.startswith("wikipedia") and case.kind not in ("none", "open") and dice.random() < 0.5:
        found = [hit for hit in gathered.found if not case.share_held(hit.passage.text)]
    else:
        return None
    return replace(gathered, found=found, views=[view for view in gathered.views if view.ranked in found])


def fit_network(examples: list[Example], names: list[str]) -> dict:
    """Several networks are fitted from different starts, and joined into one that gives their mean."""
    every = [one for example in examples for one in example.candidates]
    given = np.array([[one.signals.get(name, np.nan) for name in names] for one in every])
    answers = np.array([_answers(example.case, one) for example in examples for one in example.candidates])
    owners = np.repeat(np.arange(len(examples)), [len(example.candidates) for example in examples])
    mean, spread = np.nanmean(given, 0), np.nanstd(given, 0) + 1e-3
    scaled = np.clip(np.nan_to_num((given - mean) / spread), -4, 4).astype(np.float32)
    inner, inner_bias, outer, linear, bias = zip(
        *(_fit_one(scaled, answers, owners, n) for n in range(_NETWORKS)), strict=True
    )
    network = {"mean": mean, "spread": spread, "inner": np.hstack(inner), "inner bias": np.hstack(inner_bias)}
    network |= {"outer": np.hstack(outer) / _NETWORKS, "linear": np.mean(linear, 0), "bias": np.mean(bias)}
    return {"signals": names, "network": {name: values.round(4).tolist() for name, values in network.items()}}


def _answers(case: Case, one: Candidate) -> bool:
    unit = one.view.units[one.unit]
    return case.share_held(one.view.whole[unit.start : unit.end]) > 0


def _fit_one(given: np.ndarray, answers: np.ndarray, owners: np.ndarray, seed: int) -> list[np.ndarray]:
    """It makes likely the units that answer; or for a question where none does, that none does."""
    width = given.shape[1]
    edges = np.cumsum([width * _HIDDEN, _HIDDEN, _HIDDEN, width])
    unanswered = np.bincount(owners, answers) == 0

    def unpacked(flat: np.ndarray) -> list[np.ndarray]:
        inner, *rest = np.split(flat.astype(np.float32), edges)
        return [inner.reshape(width, _HIDDEN), *rest]

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        inner, inner_bias, outer, linear, bias = unpacked(flat)
        hidden = np.maximum(given @ inner + inner_bias, 0)
        odds = np.exp(np.clip((hidden @ outer + given @ linear + bias).astype(float), -60, 60))
        total, wanted = 1 + np.bincount(owners, odds), np.bincount(owners, odds * answers) + unanswered
        slope = (odds / total[owners] - odds * answers / wanted[owners]).astype(np.float32)
        back = np.outer(slope, outer) * (hidden > 0)
        gradient = np.concatenate([(given.T @ back).ravel(), back.sum(0), slope @ hidden, slope @ given, [slope.sum()]])
        decayed = np.append(flat[:-1], 0)
        return np.log(total / wanted).sum() + _DECAY * decayed @ decayed, gradient + 2 * _DECAY * decayed

    start = np.append(np.random.default_rng(seed).normal(0, 0.1, edges[-1]), -4)
    return unpacked(minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": _STEPS}).x)


def outcomes(fitted: dict, examples: list[Example]) -> list[tuple[float, bool]]:
    """For each question: its sureness, and whether what would be shown is right."""
    ranker, found = ranking.Ranker({"bar": 0, **fitted}), []
    for example in examples:
        shares, question = ranker.shares(example.candidates), example.question
        chosen = shown(options(shares, question.room, question.wants_many)[0], shares, question, question.room)
        sureness = ranking.sureness(sum(one.share for one in chosen), sum(shares.values()))
        found.append((sureness, example.case.is_right("\n\n".join(one.excerpt.text for one in chosen))))
    return found


def _telling(examples: list[Example]) -> list[str]:
    """The names of the signals that are not the same throughout."""
    values = defaultdict(set)
    for name, value in (pair for example in examples for one in example.candidates for pair in one.signals.items()):
        values[name].add(value)
    return sorted(name for name in values if len(values[name]) > 1)


def fit_ranker(models: Models) -> None:
    """The bar is set on each corpus's results from a network that never saw that corpus."""
    sizes = dict.fromkeys(LANGUAGES_FITTING) | ENGLISH_SAMPLES if models.is_multilingual else dict.fromkeys(FITTING)
    examples = [example for corpus, most in sizes.items() for example in examples_of(corpus, most, models)]
    corpora, names, tried = list(sizes), _telling(examples), []
    for fold in (corpora[n::4] for n in range(4)):
        apart = [example for example in examples if example.corpus in fold and not example.is_made]
        fitted = fit_network([example for example in examples if example.corpus not in fold], names)
        tried += zip(apart, outcomes(fitted, apart), strict=True)
    unanswerable = [sureness for example, (sureness, _) in tried if example.case.kind == "none"]
    bar = np.quantile(unanswerable, _REFUSED_WITH_NO_READER if models.is_multilingual else _REFUSED).item()
    counts = defaultdict(Counter)
    for example, (sureness, is_right) in tried:
        for name in (example.corpus, "all"):
            counts[name][example.case.outcome(sureness >= bar, is_right)] += 1
    scores = {name: rates(count) for name, count in counts.items()}
    print(*(f"{name}: {score}" for name, score in scores.items()), sep="\n")
    about = {"fitted on": corpora, "on corpora held out in turn": scores["all"], "bar": round(bar, 3)}
    write_weights(models.own_weights(ranking.WEIGHTS), {**about, **fit_network(examples, names)})


if __name__ == "__main__":
    chosen = empty_memory()._session.store().models
    if chosen.is_multilingual:
        fit_kinds_by_meaning(chosen)
    else:
        fit_kinds_by_words()
    fit_ranker(chosen)
