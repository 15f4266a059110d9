"""Fine-tunes the reranker or the reader on a file from examples.py, and writes the difference as a small data file.

Only a low-rank difference of each dense layer is trained (LoRA; Hu et al., 2021), in one pass on the CPU. It runs in
an environment of its own, since transformers needs an older tokenizers than bywhom does.
"""

import json
import random
import sys
import time
from pathlib import Path

import torch
import transformers
from safetensors.torch import save_file
from torch.nn import functional

_RANK, _SCALE, _GROUPS_A_STEP, _WARM_UP = 16, 2.0, 8, 0.08
_LEARNING_RATE = {"rerank": 4e-4, "read": 3e-4}
_LONGEST = 288
# How much a reranker's logit is trained to say whether a text answers, beside which of several does.
_POINTWISE = 0.3


class LowRank(torch.nn.Module):
    def __init__(self, dense: torch.nn.Linear) -> None:
        super().__init__()
        self.dense = dense.to(torch.bfloat16)
        self.down = torch.nn.Parameter(torch.randn(_RANK, dense.in_features) / dense.in_features**0.5)
        self.up = torch.nn.Parameter(torch.zeros(dense.out_features, _RANK))

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        x = x.to(torch.bfloat16)
        return self.dense(x) + functional.linear(functional.linear(x, self.down), self.up * _SCALE)


def reranker_loss(model, tokenizer, group) -> torch.Tensor:
    """The texts are run one at a time, since on a CPU padding costs as much as text."""
    pairs = (
        tokenizer(group["question"], text, truncation=True, max_length=_LONGEST, return_tensors="pt")
        for text in group["texts"]
    )
    logits = torch.cat([model(**pair).logits[:, 0] for pair in pairs]).float()
    answers = torch.tensor([float(span is not None) for span in group["spans"]])
    loss = _POINTWISE * functional.binary_cross_entropy_with_logits(logits, answers)
    return loss - logits.log_softmax(0)[0] if answers[0] else loss


def reader_loss(model, tokenizer, group) -> torch.Tensor:
    """A text with no answer is trained to point at its first token, as in SQuAD 2.0."""
    losses = []
    for text, span in zip(group["texts"], group["spans"], strict=True):
        pair = tokenizer(group["question"], text, truncation="only_second", max_length=_LONGEST, return_tensors="pt")
        ends = [pair.char_to_token(offset, sequence_index=1) for offset in (span[0], span[1] - 1)] if span else [0, 0]
        if None not in ends:
            output = model(**pair)
            logits = torch.cat([output.start_logits, output.end_logits]).float()
            losses.append(functional.cross_entropy(logits, torch.tensor(ends)))
    return sum(losses, torch.zeros((), requires_grad=True))


def tune(examples: dict) -> None:
    torch.manual_seed(0)
    job, model_name, revision, groups = (examples[key] for key in ("job", "model", "revision", "groups"))
    kind = (
        transformers.AutoModelForSequenceClassification
        if job == "rerank"
        else transformers.AutoModelForQuestionAnswering
    )
    model = kind.from_pretrained(model_name, revision=revision, attn_implementation="eager")
    tokenizer = transformers.AutoTokenizer.from_pretrained(model_name, revision=revision)
    model.requires_grad_(False).eval()
    layers = {}
    for name, module in list(model.base_model.named_modules()):
        if isinstance(module, torch.nn.Linear) and name.startswith("encoder."):
            layers[name] = LowRank(module)
            model.base_model.set_submodule(name, layers[name])

    loss_of = reranker_loss if job == "rerank" else reader_loss
    random.Random(0).shuffle(groups)
    steps = len(groups) // _GROUPS_A_STEP
    optimiser = torch.optim.AdamW([one for one in model.parameters() if one.requires_grad], _LEARNING_RATE[job])
    rate = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda n: min((n + 1) / (_WARM_UP * steps), 1 - n / steps))
    losses = []
    for step in range(steps):
        for group in groups[step * _GROUPS_A_STEP : (step + 1) * _GROUPS_A_STEP]:
            with torch.autocast("cpu", torch.bfloat16):
                loss = loss_of(model, tokenizer, group)
            loss.backward()
            losses.append(loss.item())
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
        optimiser.zero_grad()
        rate.step()
        if step % 25 == 24:
            print(f"{time.strftime('%X')} step {step + 1} of {steps}: loss {sum(losses[-200:]) / 200:.3f}", flush=True)

    tensors = {f"{name}.down": layer.down.detach().half() for name, layer in layers.items()}
    tensors |= {f"{name}.up": (layer.up.detach() * _SCALE).half() for name, layer in layers.items()}
    save_file(tensors, examples["target"], {"model": model_name, "fitted on": ", ".join(examples["corpora"])})


if __name__ == "__main__":
    tune(json.loads(Path(sys.argv[1]).read_bytes()))
