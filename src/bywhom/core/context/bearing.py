"""How surely a claim bears on a prompt, by their topics and the words that they share. evals/fit_topics.py fits it."""

import json
import math
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from bywhom.base.text.terms import STOP_WORDS, terms
from bywhom.base.text.topics import WordVectors, likeness
from bywhom.nlp.english.inflections import stem
from bywhom.storage.ledger.bodies import ClaimBody

WEIGHTS = Path(__file__).with_name("bearing.json")
# A word in this many claims is too common to pick one out.
COMMON = 400
# What is pasted into a prompt is long, and the request is at one end of it.
_MOST_WORDS = 48
# A capital within a sentence or a word, or an identifier, marks a name. So does being all that a dead end says.
_NAME = re.compile(r"(?<=\w )[A-Z]\w+|\b[A-Za-z]+[A-Z]\w*|\w+[_./]\w+|^\S+$")


class Prompt:
    """`count` says how many claims hold a word, up to `COMMON`."""

    weights = WEIGHTS

    def __init__(self, text: str, vectors: WordVectors, count: Callable[[str], int]) -> None:
        self.words = at_both_ends(_words(text))
        self.topic, self._vectors = vectors.topic(" ".join(self.words)), vectors
        self.counts = {word: count(word) for word in self.words}
        rarity = {word: 1 - math.log(max(count, 1), COMMON) for word, count in self.counts.items()}
        self._weights = {stem(word): rarity[word] * vectors.weight(word) for word in self.words}

    def signals(self, claims: Sequence[ClaimBody]) -> list[dict[str, float]]:
        cosines = [likeness(self.topic, self._vectors.topic(claim.gist)) for claim in claims]
        return [
            {"cosine": cosine, "cosine behind": max(cosines) - cosine, **dict(self._shared_words(claim))}
            for claim, cosine in zip(claims, cosines, strict=True)
        ]

    def _shared_words(self, claim: ClaimBody) -> Iterator[tuple[str, float]]:
        entities = " ".join(name for _, name in claim.names)
        stated = _stems(claim.statement, entities, *(change.value or "" for change in claim.changes))
        yield "stated", math.log1p(self._telling(stated))
        yield "in the reason", math.log1p(self._telling(_stems(claim.reason or "", *claim.paths) - stated))
        yield "names", math.log1p(self._telling(_stems(entities, *_NAME.findall(claim.statement))))
        yield "share of the claim", len(stated & self._weights.keys()) / max(1, len(stated))
        yield "share of the prompt", self._telling(stated) / max(1, self._telling(set(self._weights)))
        yield "prompt size", math.log1p(len(self.words))

    def _telling(self, stems: set[str]) -> float:
        """How much the prompt's words among these say, of a subject and within this store."""
        return sum(weight for word, weight in self._weights.items() if word in stems)


def at_both_ends(words: list[str]) -> list[str]:
    said = list(dict.fromkeys(words))
    return list(dict.fromkeys(said[: _MOST_WORDS // 2] + said[-_MOST_WORDS // 2 :]))


def logit(signals: dict[str, float], fitted: dict[str, Any]) -> float:
    """Above zero if the claim is worth giving."""
    return float(fitted["bias"] + sum(weight * signals[name] for name, weight in fitted["weights"].items()))


@cache
def fitted_weights(path: Path = WEIGHTS) -> dict[str, Any]:
    return dict(json.loads(path.read_bytes()))


def _words(text: str) -> list[str]:
    return [term for term in terms(text) if term not in STOP_WORDS]


def _stems(*texts: str) -> set[str]:
    return set(map(stem, _words(" ".join(texts))))
