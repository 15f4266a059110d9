"""Turns a model's published files into a folder that `Encoder` loads. This runs once for each model."""

import hashlib
import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from bywhom.base.errors import ModelUnavailable
from bywhom.nlp.models.catalog import ENTAILING
from bywhom.nlp.models.download import ONNX_FILES
from bywhom.nlp.models.encoder import Array, Encoder
from bywhom.nlp.models.graph import Graph, Weights

_MAX_TOKENS = 512
_ARCHITECTURES = ("bert", "roberta", "xlm-roberta", "deberta-v2")
_DEBERTA_V3 = {"relative_attention": True, "share_att_key": True, "norm_rel_ebd": "layer_norm"}

# Ordinary text of several kinds, on which each layer's usual range is measured.
_SAMPLES = (
    ("Who looks after the harbour lights?", "The harbour lights have been kept by Mirela Okafor since March 1998."),
    ("The river rose 2.4 metres overnight, and the old bridge was closed to lorries.", "The bridge stayed open."),
    ("why does the build fail on arm64", "Sam: hmm, `make -j8` can't find libfoo.so! I'll pin v2.7 and retry, ok?"),
    (
        "Born in Lisbon, she studied chemistry, wrote three novels (none of them published in her lifetime) and "
        "taught for twenty years at a school near the coast. Her letters, found in 1961, made her famous.",
        "She was a teacher and a writer, but she did not become well known until after her death.",
    ),
    (
        "How should invoices be stored?",
        "Decision. We will keep each invoice as a PDF in object storage, rather than in the database, because they "
        "are large and never change. If a customer asks, the copy must be deleted within 30 days. Cost: $120 a month.",
    ),
)


def convert(source: Path, target: Path, job: str, tuning: Path) -> None:
    """`tuning` may hold a low-rank difference for some of the dense layers, and a classifier with other labels."""
    config = _read_json(source / "config.json")
    if not config:
        raise ModelUnavailable("it has no config.json")
    own = next((name for name in ONNX_FILES if (source / name).is_file()), None)
    card = _card(source, config, job) | _write_tokenizer(source, target)
    card |= {"graph": "model.onnx", "tables": []}
    if own:
        for path in (source / own).parent.glob("model.onnx*"):
            shutil.copyfile(path, target / path.name)
        _write_card(target, card | {"assembled": False})
        return
    _require_known(source, config)
    card |= _tasks(tuning)
    with safe_open(source / "model.safetensors", "np") as file:
        weights = _weights(file, load_file(tuning) if tuning.is_file() else {})
        tables = _tables(config, weights, card["limit"])
        for name, table in tables.items():
            np.save(target / f"{name}.npy", table)
        _write_card(target, card | {"assembled": True, "tables": list(tables)})
        taps = _save(Graph(config, weights, job, None), target)
        _save(Graph(config, weights, job, _samples(target, taps)), target)


def _tasks(tuning: Path) -> dict[str, Any]:
    if not tuning.is_file():
        return {}
    with safe_open(tuning, "np") as file:
        return {key: json.loads(value) for key, value in file.metadata().items() if key == "tasks"}


def _require_known(source: Path, config: dict[str, Any]) -> None:
    if not (source / "model.safetensors").is_file():
        raise ModelUnavailable("it has neither model.safetensors nor model.onnx")
    kind = config.get("model_type")
    known = kind in _ARCHITECTURES and config.get("hidden_act") == "gelu"
    known = known and config.get("position_embedding_type", "absolute") == "absolute"
    if kind == "deberta-v2":
        known = known and config.items() >= _DEBERTA_V3.items() and not config.get("conv_kernel_size")
        known = known and "c2p" in config["pos_att_type"] and "p2c" in config["pos_att_type"]
    if not known:
        raise ModelUnavailable(f"this {kind} network is not one that bywhom assembles; use an ONNX export of it")


def _card(source: Path, config: dict[str, Any], job: str) -> dict[str, Any]:
    labels = {str(label).lower(): int(n) for n, label in config.get("id2label", {}).items()}
    if job in ENTAILING and "entailment" not in labels:
        raise ModelUnavailable("it has no 'entailment' label, so it is not an entailment model")
    positions = config.get("max_position_embeddings", _MAX_TOKENS) - _first_position(config)
    trained = _read_json(source / "sentence_bert_config.json").get("max_seq_length") or _MAX_TOKENS
    return {
        "job": job,
        "limit": min(_MAX_TOKENS, positions, trained),
        "labels": labels,
        "pool_first": _read_json(source / "1_Pooling/config.json").get("pooling_mode_cls_token", False),
        "prompts": _read_json(source / "config_sentence_transformers.json").get("prompts") or {},
    }


def _write_tokenizer(source: Path, target: Path) -> dict[str, Any]:
    described = _read_json(source / "tokenizer.json") or _older_tokenizer(source)
    text = json.dumps(described | {"truncation": None, "padding": None}, sort_keys=True, ensure_ascii=False).encode()
    (target / "tokenizer.json").write_bytes(text)
    tokenizer = Tokenizer.from_file(target / "tokenizer.json").compile()
    first, second = (tokenizer.encode(word, add_special_tokens=False).ids for word in ("a", "the"))
    pair = tokenizer.encode(("a", "the"))
    # Even these words may be more than one token.
    a = pair.ids.index(first[0])
    b = pair.ids.index(second[0], a + len(first))
    marks = [pair.ids[:a], pair.ids[a + len(first) : b], pair.ids[b + len(second) :]]
    return {"tokenizer": hashlib.sha256(text).hexdigest(), "marks": marks, "second_type": pair.type_ids[b]}


def _older_tokenizer(source: Path) -> dict[str, Any]:
    """Describes the tokenizer of a repository that has only vocabulary files."""
    if (source / "merges.txt").is_file():
        vocabulary = _read_json(source / "vocab.json")
        lines = (source / "merges.txt").read_text(encoding="utf-8").split("\n")
        merges = [line for line in lines if line and not line.startswith("#version")]
        level = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True, "use_regex": True}
        parts = {"model": {"type": "BPE", "vocab": vocabulary, "merges": merges}, "pre_tokenizer": level}
        parts |= {"decoder": level}
        processor, opening, closing = level | {"type": "RobertaProcessing"}, "<s>", "</s>"
    elif (source / "vocab.txt").is_file():
        lines = (source / "vocab.txt").read_text(encoding="utf-8").removesuffix("\n").split("\n")
        vocabulary = {token: n for n, token in enumerate(lines)}
        lower = _read_json(source / "tokenizer_config.json").get("do_lower_case", True)
        pieces = {"unk_token": "[UNK]", "continuing_subword_prefix": "##", "max_input_chars_per_word": 100}
        parts = {
            "model": {"type": "WordPiece", "vocab": vocabulary, **pieces},
            "normalizer": {
                "type": "BertNormalizer",
                "clean_text": True,
                "handle_chinese_chars": True,
                "strip_accents": None,
                "lowercase": lower,
            },
            "pre_tokenizer": {"type": "BertPreTokenizer"},
            "decoder": {"type": "WordPiece", "prefix": "##", "cleanup": True},
        }
        processor, opening, closing = {"type": "BertProcessing"}, "[CLS]", "[SEP]"
    else:
        raise ModelUnavailable("it has no tokenizer.json, vocab.json or vocab.txt")
    marks = {"cls": [opening, vocabulary[opening]], "sep": [closing, vocabulary[closing]]}
    return {"version": "1.0", "added_tokens": [], "post_processor": processor | marks, **parts}


def _weights(file: Any, tuning: dict[str, Array]) -> Weights:
    names = {}
    for stored in list(file.keys()):
        prefix, _, rest = stored.partition(".")
        name = rest if prefix in ("bert", "roberta", "deberta") else stored
        names[name.replace("LayerNorm.gamma", "LayerNorm.weight").replace("LayerNorm.beta", "LayerNorm.bias")] = stored

    def weight(name: str) -> Array:
        if name in tuning:
            return tuning[name]
        if name not in names:
            raise ModelUnavailable(f"it has no {name}, so it was not trained for this job")
        published, layer = np.asarray(file.get_tensor(names[name]), np.float32), name.removesuffix(".weight")
        if f"{layer}.up" not in tuning:
            return published
        return np.asarray(published + tuning[f"{layer}.up"].astype(np.float32) @ tuning[f"{layer}.down"])

    return weight


def _tables(config: dict[str, Any], weights: Weights, limit: int) -> dict[str, Array]:
    tables = {"words": weights("embeddings.word_embeddings.weight").astype(np.float16)}
    if config.get("position_biased_input", True):
        tables["positions"] = weights("embeddings.position_embeddings.weight")[_first_position(config) :]
    if config.get("type_vocab_size"):
        tables["types"] = weights("embeddings.token_type_embeddings.weight")
    if config["model_type"] == "deberta-v2":
        tables["buckets"] = _buckets(config, limit)
    return tables


def _buckets(config: dict[str, Any], limit: int) -> Array:
    """DeBERTa's row of the position table for each distance from -limit to limit: exact when near, then by log."""
    span, farthest = config["position_buckets"], config.get("max_relative_positions", -1)
    farthest, near = farthest if farthest > 0 else config["max_position_embeddings"], span // 2
    distance = np.arange(-limit, limit + 1)
    far = np.ceil(np.log(np.maximum(np.abs(distance), 1) / near) / np.log((farthest - 1) / near) * (near - 1)) + near
    bucket = np.where(np.abs(distance) <= near, distance, np.sign(distance) * far)
    return np.asarray(np.clip(bucket + span, 0, 2 * span - 1), np.int64)


def _save(graph: Graph, folder: Path) -> dict[str, str]:
    """Gives the graph's taps, so that the graph itself, which may take gigabytes, need not be kept."""
    graph.save(folder)
    return graph.taps


def _samples(folder: Path, taps: dict[str, str]) -> dict[str, Array]:
    encoder = Encoder(folder)
    runs = [encoder.outputs(encoder.pair(*encoder.tokenize(pair)), list(taps.values())) for pair in _SAMPLES]
    return {layer: np.concatenate([run[n] for run in runs]) for n, layer in enumerate(taps)}


def _first_position(config: dict[str, Any]) -> int:
    return int(config.get("pad_token_id", 1)) + 1 if config.get("model_type", "").endswith("roberta") else 0


def _write_card(target: Path, card: dict[str, Any]) -> None:
    (target / "card.json").write_text(json.dumps(card), encoding="utf-8")


def _read_json(path: Path) -> dict[str, Any]:
    return json.loads(path.read_bytes()) if path.is_file() else {}
