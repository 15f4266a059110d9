"""The jobs, each a thin reading of an encoder's output."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, islice, pairwise, takewhile

import numpy as np

from bywhom.base.text.terms import key_of
from bywhom.nlp.models.encoder import Array, Encoder, Tokens

LASTING_STATEMENT = "This is a rule or a decision."

_PUBLISHED = {"entailment": "supported", "contradiction": "contradicted"}
_QUALIFIED = ("guess", "hearsay", "plan", "question", "rejected", "condition")
_MOST_KNOWN = 2048
# In tokens. An embedder that reads fewer would miss much of a passage, so it reads up to this many windows.
_A_PASSAGE, _MOST_WINDOWS = 256, 4
_LONGEST_QUESTION = 96
_LONGEST_ANSWER = 40
# In tokens. The reader was tuned on texts of up to this length, and misses answers far beyond it.
_WINDOW, _WINDOW_OVERLAP = 288, 64


class Embedder:
    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder

    def embed(self, texts: Sequence[str], role: str = "document", known: dict[int, Array] | None = None) -> Array:
        """Unit vectors, a row for each text. Some models want a query marked apart from a document.

        `known` is the caller's cache, for texts that come more than once.
        """
        marked = [self._encoder.card["prompts"].get(role, "") + text for text in texts]
        if known is None:
            return self._vectors(marked)
        if len(known) > _MOST_KNOWN:
            known.clear()
        keys = [key_of(text) for text in marked]
        found = {key: vector for key in keys if (vector := known.get(key)) is not None}
        if new := {key: text for key, text in zip(keys, marked, strict=True) if key not in found}:
            found.update(zip(new, self._vectors(list(new.values())), strict=True))
            known.update(found)
        return np.stack([found[key] for key in keys])

    def _vectors(self, texts: Sequence[str]) -> Array:
        encoder = self._encoder
        windows = [self._windows(ids) for ids in encoder.tokenize(texts)]
        states = encoder.run([encoder.single(ids) for own in windows for ids in own])
        pooled = (state[0] if encoder.card["pool_first"] else state.mean(0) for state in states)
        vectors = np.stack([sum(islice(pooled, len(own))) for own in windows])
        return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True), np.float32)

    def _windows(self, ids: list[int]) -> list[list[int]]:
        room = self._encoder.room(0)
        if self._encoder.limit >= _A_PASSAGE or len(ids) <= room:
            return [ids]
        ids = ids[: _MOST_WINDOWS * room]
        return [part.tolist() for part in np.array_split(ids, -(-len(ids) // room))]

    def is_a_word(self, word: str) -> bool:
        """Whether the model's vocabulary has it whole, as it has all common words and few names of products."""
        return len(self._encoder.tokenize([word])[0]) == 1


class Reranker:
    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder

    def score(self, query: str, texts: Sequence[str]) -> list[float]:
        """How well each text answers the query, as a logit."""
        asked, *passages = self._encoder.tokenize([query, *texts])
        batch = [self._encoder.pair(asked[:_LONGEST_QUESTION], ids) for ids in passages]
        return [float(logits[0, -1]) for logits in self._encoder.run(batch)]


@dataclass(frozen=True)
class Entailment:
    entailed: float
    contradicted: float
    shortfall: str
    """The likeliest way in which the evidence falls short, such as `silent`, `guess` or `plan`."""
    outright: float
    """If the evidence has the statement at all, the probability that it asserts it, with no doubt or condition."""


class Entailer:
    """The default `entail` model is tuned for three tasks, each with its own labels. Any other knows only `support`."""

    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        published = sorted(encoder.card["labels"], key=encoder.card["labels"].get)
        self.is_tuned = "tasks" in encoder.card
        self._tasks = encoder.card.get("tasks") or {"support": [_PUBLISHED.get(one, "silent") for one in published]}

    def judge(self, pairs: Sequence[tuple[str, str]]) -> list[Entailment]:
        """For each (evidence, statement), the probabilities that the first entails and contradicts the second."""
        results = []
        for shares in self._shares("support", pairs):
            entailed = shares.pop("supported")
            contradicted = sum(shares.get(label, 0.0) for label in ("contradicted", "misplaced", "rejected"))
            outright = entailed / (entailed + sum(shares.get(label, 0.0) for label in _QUALIFIED))
            # The model cannot tell these two apart.
            shares["guess"] = shares.get("guess", 0.0) + shares.pop("hearsay", 0.0)
            likeliest = max(shares, key=shares.__getitem__)
            is_clear = 2 * shares[likeliest] >= sum(shares.values())
            results.append(Entailment(entailed, contradicted, likeliest if is_clear else "unclear", outright))
        return results

    def relations(self, pairs: Sequence[tuple[str, str]]) -> list[dict[str, float]]:
        """For each two claims, the probability of each way in which they may conflict or agree."""
        return self._shares("conflict", pairs)

    def kinds(self, texts: Sequence[str]) -> list[dict[str, float]]:
        """For each text, the probability that it is a rule, a decision, a request and so on."""
        return self._shares("lasting", [(text, LASTING_STATEMENT) for text in texts])

    def _shares(self, task: str, pairs: Sequence[tuple[str, str]]) -> list[dict[str, float]]:
        encoder, labels = self._encoder, self._tasks[task]
        first = sum(len(self._tasks[one]) for one in takewhile(task.__ne__, self._tasks))
        results = []
        for logits in encoder.run([encoder.pair(*encoder.tokenize(pair)) for pair in pairs]):
            own = logits[0, first : first + len(labels)].astype(float)
            odds = np.exp(own - own.max())
            results.append(dict(zip(labels, (odds / odds.sum()).tolist(), strict=True)))
        return results

    def is_a_word(self, word: str) -> bool:
        """Whether the model's vocabulary has it whole, as it has all common words and few technical terms."""
        return len(self._encoder.tokenize([word])[0]) == 1

    def fits(self, statement: str) -> bool:
        """Whether the model would read all of a statement, and still have half its room for evidence."""
        return len(self._encoder.tokenize([statement])[0]) <= self._encoder.room(0) // 2


@dataclass(frozen=True)
class Span:
    words: str
    margin: float
    """The logit by which this span beats "the passage holds no answer"."""


class Reader:
    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder

    def read(self, question: str, passages: Sequence[Sequence[str]]) -> list[list[Span]]:
        """Each passage comes in parts, such as sentences. It is read whole, for the likeliest answer in each part."""
        asked, texts = self._encoder.tokenize([question])[0][:_LONGEST_QUESTION], ["".join(one) for one in passages]
        windows = [(n, *window) for n, text in enumerate(texts) for window in self._windows(asked, text)]
        best = [[Span("", -np.inf)] * len(parts) for parts in passages]
        for (n, tokens, places), logits in zip(windows, self._encoder.run([w[1] for w in windows]), strict=True):
            edges = np.searchsorted([start for start, _ in places], [0, *accumulate(map(len, passages[n]))])
            for part, (low, high) in enumerate(pairwise(edges.tolist())):
                first, last, margin = _best_span(logits, tokens.second + low, high - low)
                if margin > best[n][part].margin:
                    words = texts[n][places[low + first][0] : places[low + last][1]]
                    best[n][part] = Span(words.strip('.,;:()“”"'), margin)
        return best

    def _windows(self, asked: list[int], text: str) -> Iterator[tuple[Tokens, list[tuple[int, int]]]]:
        """The tokenizer gives no offsets, so the text is tokenized word by word, and a token has its word's place."""
        words = list(re.finditer(r"\S+", text))
        pieces = self._encoder.tokenize([(" " if n else "") + word[0] for n, word in enumerate(words)])
        ids = [token for piece in pieces for token in piece]
        places = [word.span() for word, piece in zip(words, pieces, strict=True) for _ in piece]
        room = min(self._encoder.room(len(asked)), _WINDOW)
        for start in range(0, len(ids), room - _WINDOW_OVERLAP):
            yield self._encoder.pair(asked, ids[start : start + room]), places[start : start + room]
            if start + room >= len(ids):
                break


def _best_span(logits: Array, offset: int, count: int) -> tuple[int, int, float]:
    if not count:
        return 0, 0, -np.inf
    starts, ends = logits[offset : offset + count].T
    length = np.arange(count)[None, :] - np.arange(count)[:, None]
    scores = np.where((length >= 0) & (length < _LONGEST_ANSWER), starts[:, None] + ends[None, :], -np.inf)
    first, last = divmod(int(scores.argmax()), count)
    return first, last, float(scores[first, last] - logits[0].sum())
