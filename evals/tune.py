"""Fine-tunes a model on a file of examples, and writes the difference as a small data file.

Only a low-rank difference of each dense layer is trained (LoRA; Hu et al., 2021), in one pass on the CPU. It runs in
an environment of its own, since transformers needs an older tokenizers than bywhom does. A pass can take an hour, so
one that was stopped goes on from its last checkpoint, which lies beside the data file.
"""

import json
import random
import sys
import time
from pathlib import Path

import torch
import transformers
from safetensors.torch import load_file, save_file
from torch.nn import functional

_RANK, _SCALE, _WARM_UP = 16, 2.0, 0.08
_GROUPS_A_STEP = {"rerank": 16, "read": 16, "entail": 32, "confirm": 16}
_LEARNING_RATE = {"rerank": 6e-4, "read": 4e-4, "entail": 4e-4, "confirm": 2e-4}
_LONGEST = {"rerank": 288, "read": 288, "entail": 384, "confirm": 384}
# The entailment models' lowest layers are left as they are, which saves a sixth of the time or more.
_FIRST_LAYER = {"rerank": 0, "read": 0, "entail": 4, "confirm": 14}
# In tokens, padding included. On a CPU padding costs as much as text, so only texts of like length are run together.
_BATCH, _ALIKE = 1200, 0.65
# How much a reranker's logit is trained to say whether a text answers, beside which of several does.
_POINTWISE = 0.6
_EXACT_LABEL = 0.5
# Without these instructions bfloat16 is emulated, and many times as slow.
_FLOATS = torch.bfloat16 if torch.cpu.get_capabilities().get("avx512_bf16") else torch.float32


class LowRank(torch.nn.Module):
    def __init__(self, dense: torch.nn.Linear) -> None:
        super().__init__()
        self.dense = dense
        self.down = torch.nn.Parameter(torch.randn(_RANK, dense.in_features) / dense.in_features**0.5)
        self.up = torch.nn.Parameter(torch.zeros(dense.out_features, _RANK))

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        low = functional.linear(x, self.down.to(_FLOATS)).flatten(0, -2)
        dense = self.dense(x)
        return torch.addmm(dense.flatten(0, -2), low, self.up.to(_FLOATS).T, alpha=_SCALE).view_as(dense)


def outputs(model, tokenizer, pairs: list) -> list[torch.Tensor]:
    """The model's logits for each encoded pair. A reader's have two rows: for an answer's start, and for its end."""
    lengths, found = [len(pair["input_ids"]) for pair in pairs], {}
    waiting = sorted(range(len(pairs)), key=lambda n: -lengths[n])
    while waiting:
        longest = lengths[waiting[0]]
        size = min(_BATCH // longest, sum(lengths[n] > _ALIKE * longest for n in waiting))
        batch, waiting = waiting[:size], waiting[size:]
        output = model(**tokenizer.pad([pairs[n] for n in batch], pad_to_multiple_of=8, return_tensors="pt"))
        if "logits" in output:
            found |= zip(batch, output.logits.float(), strict=True)
        else:
            logits = torch.stack([output.start_logits, output.end_logits], 1).float()
            found |= {n: one[:, : lengths[n]] for n, one in zip(batch, logits, strict=True)}
    return [found[n] for n in range(len(pairs))]


def reranker_loss(group: dict, _pairs: list, logits: list[torch.Tensor]) -> torch.Tensor:
    scores = torch.cat(logits)
    answers = torch.tensor([float(span is not None) for span in group["spans"]])
    loss = _POINTWISE * functional.binary_cross_entropy_with_logits(scores, answers)
    return loss - scores.log_softmax(0)[0] if answers[0] else loss


def reader_loss(group: dict, pairs: list, logits: list[torch.Tensor]) -> torch.Tensor:
    """A text with no answer is trained to point at its first token, as in SQuAD 2.0."""
    loss = torch.zeros(())
    for pair, span, scores in zip(pairs, group["spans"], logits, strict=True):
        ends = [pair.char_to_token(offset, sequence_index=1) for offset in (span[0], span[1] - 1)] if span else [0, 0]
        if None not in ends:
            loss = loss + functional.cross_entropy(scores, torch.tensor(ends))
    return loss


def judge_loss(group: dict, _pairs: list, logits: list[torch.Tensor]) -> torch.Tensor:
    """Only the outputs of the group's own task count. The side that a label is on matters more than the label."""
    shares = logits[0][group["outputs"]].log_softmax(0)
    return -shares[group["side"]].logsumexp(0) - _EXACT_LABEL * shares[group["label"]]


def mean_loss(job: str, model, tokenizer, groups: list[dict]) -> torch.Tensor:
    cut = {"truncation": "only_second" if job in ("rerank", "read") else "only_first", "max_length": _LONGEST[job]}
    encoded = [[tokenizer(group["question"], text, **cut) for text in group["texts"]] for group in groups]
    logits = iter(outputs(model, tokenizer, [pair for pairs in encoded for pair in pairs]))
    loss_of = {"rerank": reranker_loss, "read": reader_loss}.get(job, judge_loss)
    losses = [loss_of(one, pairs, [next(logits) for _ in pairs]) for one, pairs in zip(groups, encoded, strict=True)]
    return torch.stack(losses).mean()


class Head(torch.nn.Linear):
    """An output for each label of each task. It starts as a copy of the published output that is most like it."""

    def __init__(self, model, tasks: dict[str, dict[str, str]]) -> None:
        starts = [(model.config.label2id[like], labels) for labels in tasks.values() for like in labels.values()]
        super().__init__(model.classifier.in_features, len(starts))
        rows = [row for row, _ in starts]
        copies = torch.tensor([list(labels.values()).count(model.config.id2label[row]) for row, labels in starts])
        self.weight.data = model.classifier.weight.data[rows].float()
        self.bias.data = model.classifier.bias.data[rows].float() - copies.log()

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return super().forward(x.float())


def near_positions_only(attention, given: tuple, named: dict) -> tuple[tuple, dict]:
    """DeBERTa weighs each token against 512 distances, of which a short text has few. The result is the same."""
    table = named["rel_embeddings"]
    middle = len(table) // 2
    attention.pos_ebd_size = reach = min(given[0].shape[1], middle)
    return given, {**named, "rel_embeddings": table[middle - reach : middle + reach]}


def load_tuning(path: str, kept: float, model, layers: dict[str, LowRank]) -> None:
    saved = load_file(path)
    for name, layer in layers.items():
        layer.down.data, layer.up.data = saved[f"{name}.down"].float(), saved[f"{name}.up"].float() * kept / _SCALE
    model.classifier.load_state_dict({name: saved[f"classifier.{name}"] for name in ("weight", "bias")})


def in_runs_of_like_length(groups: list[dict], size: int, tokenizer) -> list[dict]:
    """A step then takes two large batches and not many small ones, which is far quicker."""
    ordered = sorted(groups, key=lambda group: len(tokenizer(group["question"], group["texts"][0])["input_ids"]))
    runs = [ordered[start : start + size] for start in range(len(ordered) % size, len(ordered), size)]
    random.Random(0).shuffle(runs)
    return [group for run in runs for group in run]


def tune(examples: dict) -> None:
    torch.manual_seed(0)
    job, model_name, revision, groups = (examples[key] for key in ("job", "model", "revision", "groups"))
    kind = (
        transformers.AutoModelForQuestionAnswering if job == "read" else transformers.AutoModelForSequenceClassification
    )
    model = kind.from_pretrained(model_name, revision=revision, dtype=_FLOATS, attn_implementation="eager")
    tokenizer = transformers.AutoTokenizer.from_pretrained(model_name, revision=revision)
    model.requires_grad_(False).eval()
    layers = {}
    for name, module in list(model.base_model.named_modules()):
        is_dense = isinstance(module, torch.nn.Linear) and name.startswith("encoder.layer.")
        if is_dense and int(name.split(".")[2]) >= _FIRST_LAYER[job]:
            layers[name] = LowRank(module)
            model.base_model.set_submodule(name, layers[name])
    if tasks := examples.get("tasks"):
        model.classifier = Head(model, tasks)
        for layer in model.base_model.encoder.layer:
            layer.attention.self.register_forward_pre_hook(near_positions_only, with_kwargs=True)
    if "kept" in examples:
        load_tuning(examples["target"], examples["kept"], model, layers)

    random.Random(0).shuffle(groups)
    size = _GROUPS_A_STEP[job]
    if examples.get("is sorted"):
        groups = in_runs_of_like_length(groups, size // 2, tokenizer)
    steps = len(groups) // size
    trained = {name: one for name, one in model.named_parameters() if one.requires_grad}
    checkpoint, done = Path(examples["target"]).with_suffix(".checkpoint"), 0
    if checkpoint.exists():
        saved = load_file(checkpoint)
        done = int(saved.pop("steps"))
        model.load_state_dict(saved, strict=False)
    optimiser = torch.optim.AdamW(trained.values(), _LEARNING_RATE[job] * examples.get("rate", 1))
    rate = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda n: min((done + n + 1) / (_WARM_UP * steps), 1 - (done + n) / steps)
    )
    losses = []
    for step in range(done, steps):
        loss = mean_loss(job, model, tokenizer, groups[step * size : (step + 1) * size])
        loss.backward()
        losses.append(loss.item())
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
        optimiser.zero_grad()
        rate.step()
        if step % 25 == 24:
            print(f"{time.strftime('%X')} step {step + 1} of {steps}: loss {sum(losses[-25:]) / 25:.3f}", flush=True)
            weights = {name: one.detach().half() for name, one in trained.items()}
            save_file(weights | {"steps": torch.tensor(step + 1)}, checkpoint)

    tensors = {f"{name}.down": layer.down.detach().half() for name, layer in layers.items()}
    tensors |= {f"{name}.up": (layer.up.detach() * _SCALE).half() for name, layer in layers.items()}
    about = {"model": model_name, "fitted on": ", ".join(examples["corpora"])}
    if tasks:
        tensors |= {f"classifier.{name}": values.detach() for name, values in model.classifier.named_parameters()}
        about["tasks"] = json.dumps({task: list(labels) for task, labels in tasks.items()})
    if examples.get("is averaged"):
        before = load_file(examples["target"])
        tensors = {name: ((one.float() + before[name].float()) / 2).to(one.dtype) for name, one in tensors.items()}
    save_file(tensors, examples["target"], about)
    checkpoint.unlink(missing_ok=True)


if __name__ == "__main__":
    tune(json.loads(Path(sys.argv[1]).read_bytes()))
