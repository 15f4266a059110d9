"""Runs one converted model on onnxruntime: tokens in, the network's raw output back."""

import json
import os
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import CompiledTokenizer, Tokenizer

Array = NDArray[Any]

# Tokens beyond a model's limit are dropped anyway, and none is longer than this many characters in practice.
_CHARACTERS_PER_TOKEN = 24

_tokenizers: dict[str, CompiledTokenizer] = {}
_compiling: dict[str, threading.Lock] = {}


class Tokens(NamedTuple):
    ids: list[int]
    second: int
    """Where the second text of a pair starts; the length, for a single text."""


class Encoder:
    def __init__(self, folder: Path) -> None:
        self.card: dict[str, Any] = json.loads((folder / "card.json").read_bytes())
        self.limit: int = self.card["limit"]
        self._session = _session(str(folder / self.card["graph"]), optimise=not self.card["assembled"])
        self._tokenizer = _tokenizer(folder / "tokenizer.json", self.card["tokenizer"])
        self._inputs = [item.name for item in self._session.get_inputs()]
        self._tables = {name: np.load(folder / f"{name}.npy", mmap_mode="r") for name in self.card["tables"]}

    def tokenize(self, texts: Sequence[str]) -> list[list[int]]:
        """Marks such as [SEP] in a user's text stay text."""
        longest = self.limit * _CHARACTERS_PER_TOKEN
        clean = (text[:longest].encode(errors="replace").decode() for text in texts)
        return [self._tokenizer.encode(t, add_special_tokens=False, encode_special_tokens=True).ids for t in clean]

    def single(self, ids: list[int]) -> Tokens:
        opening, _, closing = self.card["marks"]
        joined = [*opening, *ids[: self.limit - len(opening) - len(closing)], *closing]
        return Tokens(joined, len(joined))

    def room(self, taken: int) -> int:
        """How many tokens the other text of a pair may have."""
        return self.limit - sum(map(len, self.card["marks"])) - taken

    def pair(self, first: list[int], second: list[int]) -> Tokens:
        """The longer text is cut, if the two do not fit."""
        opening, between, closing = self.card["marks"]
        first = first[: max(self.room(len(second)), self.room(0) // 2)]
        head = [*opening, *first, *between]
        return Tokens([*head, *second[: self.room(len(first))], *closing], len(head))

    def run(self, batch: Sequence[Tokens]) -> list[Array]:
        """One sequence to a core, the longest first: faster than padded batches on shared threads."""
        if len(batch) == 1:
            return [self._result(batch[0])]
        order = sorted(range(len(batch)), key=lambda n: -len(batch[n].ids))
        results = dict(zip(order, _pool().map(self._result, [batch[n] for n in order]), strict=True))
        return [results[n] for n in range(len(batch))]

    def outputs(self, tokens: Tokens, names: list[str] | None = None) -> list[Array]:
        feed = self._assembled_feed(tokens) if self.card["assembled"] else self._stock_feed(tokens)
        return list(self._session.run(names, feed))

    def _result(self, tokens: Tokens) -> Array:
        outputs = self.outputs(tokens)
        if self.card["assembled"]:
            return outputs[0]
        if self.card["job"] == "read":
            return np.stack([outputs[0][0], outputs[1][0]], axis=1)
        return np.atleast_2d(outputs[0][0])

    def _assembled_feed(self, tokens: Tokens) -> dict[str, Array]:
        count = len(tokens.ids)
        words = self._tables["words"][tokens.ids].astype(np.float32)
        if "positions" in self._tables:
            words += self._tables["positions"][:count]
        if "types" in self._tables:
            words += self._tables["types"][self._type_ids(tokens)]
        if "buckets" not in self._tables:
            return {"words": words}
        buckets, zero = self._tables["buckets"], self.limit
        ahead, behind = buckets[zero - count : zero + count], buckets[zero + count : zero - count : -1]
        return {"words": words, "ahead": np.array(ahead), "behind": np.array(behind)}

    def _stock_feed(self, tokens: Tokens) -> dict[str, Array]:
        ids = np.array([tokens.ids], np.int64)
        known = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": self._type_ids(tokens)[None]}
        return {name: known[name] for name in self._inputs}

    def _type_ids(self, tokens: Tokens) -> Array:
        types = np.zeros(len(tokens.ids), np.int64)
        types[tokens.second :] = self.card["second_type"]
        return types


def _session(graph: str, optimise: bool) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    # Memory plans are per input shape, and nearly every sequence has another length.
    options.enable_mem_pattern = False
    if not optimise:
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


def _tokenizer(path: Path, digest: str) -> CompiledTokenizer:
    """Compiling one takes longer than loading a small model, and models often share theirs."""
    with _compiling.setdefault(digest, threading.Lock()):
        if digest not in _tokenizers:
            _tokenizers[digest] = Tokenizer.from_file(path).compile()
    return _tokenizers[digest]


@cache
def _pool() -> ThreadPoolExecutor:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return ThreadPoolExecutor(cores, thread_name_prefix="bywhom-model")


if hasattr(os, "register_at_fork"):
    # A forked child has the pool but none of its threads, and would wait for them for ever.
    os.register_at_fork(after_in_child=_pool.cache_clear)
