"""Fits the prompt hook's word vectors, so that a prompt's words sum to near those of a decision that bears on it.

A word's vector is the embedding model's for that word, projected, plus a correction; times a weight. The projection and
most of the weight are shared, so words that no example has are fitted too.
"""

import hashlib
import json
import random
from collections import Counter, defaultdict
from functools import cache

import numpy as np
from scipy import sparse, special

from bywhom.base.text import topics
from bywhom.base.text.terms import STOP_WORDS, terms
from bywhom.nlp.english.inflections import stem
from evals import corpora
from evals.projects import Project
from evals.stores import empty_memory

# The commonest of the embedding model's words are known, and any that the corpora have this often.
_MODELS_WORDS, _LEAST_COUNT = 14_000, 3
_PASSES, _WORDS_DROPPED, _SHARPNESS, _NONE = 10, 0.2, 16.0, 0.33
_RATES = {"projection": 4e-4, "weighing": 1e-2, "correction": 3e-3, "own weight": 1e-2}
_DECAY = 1e-3


class Vocabulary:
    def __init__(self, projects: list[Project]) -> None:
        counts, known = _general_words()
        counts = counts + (own := Counter(word for one in projects for text in one.texts for word in terms(text)))
        words = (one for one in {*known, *own} - STOP_WORDS if one.isascii() and one.isalnum() and one[0].isalpha())
        forms = defaultdict(list)
        for word in sorted(words, key=lambda word: (-counts[word], len(word), word)):
            if 1 < len(word) <= topics.LONGEST_WORD:
                forms[stem(word)].append(word)
        self.rows = {word: row for row, group in enumerate(forms.values()) for word in group}
        embedded = np.stack([_embedded(group[0]) for group in forms.values()])
        self.embedded = embedded - embedded.mean(0)
        commonness = (np.log([3 + sum(counts[word] for word in group) for group in forms.values()]) - 3) / 2
        self.traits = np.column_stack([commonness, commonness**2, self.embedded]).astype(np.float32)

    def bags(self, texts: list[str]) -> sparse.csr_array:
        """A row for each text, with a 1 for each of its words."""
        held = [(n, row) for n, text in enumerate(texts) for row in {self.rows.get(word) for word in terms(text)}]
        places = tuple(zip(*((n, row) for n, row in held if row is not None), strict=True))
        return sparse.csr_array((np.ones(len(places[0]), np.float32), places), (len(texts), len(self.embedded)))


@cache
def _general_words() -> tuple[Counter, set[str]]:
    files = (path for name in (*corpora.TUNING, *corpora.FITTING) for path in corpora.folder_of(name).rglob("*.*"))
    counts = Counter(word for path in files for word in terms(path.read_text(encoding="utf-8")))
    pieces = json.loads((_models().choices["embed"].folder / "tokenizer.json").read_bytes())["model"]["vocab"]
    common = {word for word, count in counts.items() if count >= _LEAST_COUNT}
    return counts, common | {word for word, rank in pieces.items() if rank < _MODELS_WORDS}


@cache
def _models():
    models = empty_memory()._session.store().models
    models.download(("embed",))
    return models


@cache
def _embedded(word: str) -> np.ndarray:
    return _models().embedder().embed([word])[0]


class Adam:
    """It steps only the given rows, so that a rare word is left alone between its examples."""

    def __init__(self, values: np.ndarray, rate: float) -> None:
        self.values, self._rate, self._steps = values.astype(np.float32), rate, 0
        self._mean, self._square = np.zeros_like(self.values), np.zeros_like(self.values)

    def step(self, slope: np.ndarray, rows: np.ndarray | slice = slice(None)) -> None:
        self._steps += 1
        mean = self._mean[rows] = 0.9 * self._mean[rows] + 0.1 * slope
        square = self._square[rows] = 0.999 * self._square[rows] + 0.001 * slope**2
        rate = self._rate * (1 - 0.999**self._steps) ** 0.5 / (1 - 0.9**self._steps)
        self.values[rows] -= rate * mean / (np.sqrt(square) + 1e-8)


class Fit:
    def __init__(self, words: Vocabulary) -> None:
        count, axes = len(words.embedded), np.linalg.svd(words.embedded, full_matrices=False)[2]
        starts = {
            "projection": axes[: topics.DIMENSIONS].T,
            "weighing": np.append(-0.3, np.zeros(words.traits.shape[1] - 1)),
            "correction": np.zeros((count, topics.DIMENSIONS)),
            "own weight": np.zeros(count),
        }
        self._words, self._parts = words, {name: Adam(start, _RATES[name]) for name, start in starts.items()}

    def vectors(self, rows: np.ndarray | slice) -> tuple[np.ndarray, np.ndarray]:
        """These words' vectors, and the weights within them."""
        projection, weighing, correction, own = (part.values for part in self._parts.values())
        weights = np.exp(self._words.traits[rows] @ weighing + own[rows])[:, None]
        return weights * (self._words.embedded[rows] @ projection + correction[rows]), weights

    def learn(self, bags: sparse.csr_array, wanted: np.ndarray) -> None:
        """The first bags are decisions. `wanted` has a row for each of the others, with a 1 at its decision, if any."""
        rows = np.unique(bags.indices)
        bags, (vectors, weights) = bags[:, rows], self.vectors(rows)
        sums = bags @ vectors
        lengths = np.linalg.norm(sums, axis=1, keepdims=True) + 1e-6
        directions = sums / lengths
        decisions, prompts = np.split(directions, [wanted.shape[1]])
        cosines = np.column_stack([np.full(len(prompts), _NONE, np.float32), prompts @ decisions.T])
        errors = (special.softmax(_SHARPNESS * cosines, axis=1)[:, 1:] - wanted) * (_SHARPNESS / len(prompts))
        slope = np.vstack([errors.T @ prompts, errors @ decisions])
        slope = bags.T @ ((slope - directions * (slope * directions).sum(1, keepdims=True)) / lengths)
        of_weights, (projection, weighing, correction, own) = (slope * vectors).sum(1), self._parts.values()
        projection.step(self._words.embedded[rows].T @ (weights * slope))
        weighing.step(of_weights @ self._words.traits[rows])
        correction.step(weights * slope + 2 * _DECAY * correction.values[rows], rows)
        own.step(of_weights + _DECAY * own.values[rows] / 4, rows)


def fitted_table(projects: list[Project]) -> bytes:
    words, dice, drops = Vocabulary(projects), random.Random(0), np.random.default_rng(0)
    fit, examples = Fit(words), []
    for project in projects:
        wanted = [[one is decision for one in project.decisions] for _, decision in project.prompts]
        examples.append((words.bags(project.texts), np.array(wanted, np.float32)))
    for _ in range(_PASSES):
        for bags, wanted in dice.sample(examples, len(examples)):
            thinned = bags.copy()
            thinned.data *= drops.random(bags.nnz) > _WORDS_DROPPED
            thinned.eliminate_zeros()
            fit.learn(thinned, wanted)
    return _packed(words, fit.vectors(slice(None))[0])


def _packed(words: Vocabulary, vectors: np.ndarray) -> bytes:
    lengths = np.linalg.norm(vectors, axis=1)
    weights, scales = lengths / np.median(lengths), np.abs(vectors).max(1) / 127
    rounded = np.rint(vectors / scales[:, None]).astype(int)
    body = b"".join(topics.WORD.pack(word.encode(), row) for word, row in sorted(words.rows.items()))
    body += b"".join(topics.ROW.pack(*row[:2], *row[2]) for row in zip(weights, scales, rounded, strict=True))
    rare = np.median(weights[words.traits[:, 0] < np.quantile(words.traits[:, 0], 0.25)])
    return topics.HEADER.pack(hashlib.sha256(body).digest(), len(words.rows), rare) + body
