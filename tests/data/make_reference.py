"""Writes reference.json: the tuned default models' outputs in `transformers`, in float32. Run it with evals/.tuning."""

import json
import os
from pathlib import Path

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

import torch
import transformers as hf
from safetensors import safe_open

TUNINGS = Path(__file__).parents[2] / "src/bywhom/nlp/models/tunings"
with safe_open(next(TUNINGS.glob("entail-*")), "pt") as file:
    SUPPORT = json.loads(file.metadata()["tasks"])["support"]
LONG = " ".join(f"In week {n} the ferry carried {n * 37} cars across the sound." for n in range(1, 29))
PAIRS = [
    ("Who owns billing?", "Search is owned by Bob, and billing by Álice Wong."),
    ("When does the shop close?", "The shop opens at nine. On weekdays it closes at 5:30 pm, and at noon on Saturday."),
    ("What is the capital of Peru?", "The cache is flushed every night by `cron`, see src/jobs/flush.py."),
    ("How many cars crossed in week 2?", LONG),
]
CLAIMS = [
    ("Aurora remains a draft.", "Aurora is signed."),
    ("We moved the queue to Postgres last spring.", "The queue is in Postgres."),
    ("The shop opens at nine.", "The shop sells bread."),
    (LONG, "In week 1 the ferry carried 37 cars."),
]


def run(name, kind, inputs):
    tokenizer, model = hf.AutoTokenizer.from_pretrained(name), kind.from_pretrained(name, dtype=torch.float32)
    for path in TUNINGS.glob("*.safetensors"):
        with safe_open(path, "pt") as tuning:
            names = tuning.keys() if tuning.metadata()["model"] == name else ()
            for layer in (one.removesuffix(".up") for one in names if one.endswith(".up")):
                up, down = (tuning.get_tensor(f"{layer}.{part}").float() for part in ("up", "down"))
                model.base_model.get_submodule(layer).weight.data += up @ down
            if "classifier.weight" in names:
                model.classifier.weight.data = tuning.get_tensor("classifier.weight")
                model.classifier.bias.data = tuning.get_tensor("classifier.bias")
    for texts in inputs:
        tokens = tokenizer(*texts, return_tensors="pt")
        with torch.no_grad():
            yield {"texts": texts, "ids": tokens.input_ids[0].tolist()}, model(**tokens), tokenizer


def rounded(tensor):
    return [round(value, 4) for value in tensor.tolist()]


reference = {"transformers": hf.__version__, "embed": [], "rerank": [], "entail": [], "read": [], "confirm": []}
for case, out, _ in run("sentence-transformers/all-MiniLM-L6-v2", hf.AutoModel, [pair[1:] for pair in PAIRS[:3]]):
    vector = out.last_hidden_state[0].mean(0)
    reference["embed"].append(case | {"vector": rounded(vector / vector.norm())})
for case, out, _ in run("cross-encoder/ms-marco-MiniLM-L6-v2", hf.AutoModelForSequenceClassification, PAIRS):
    reference["rerank"].append(case | {"logits": rounded(out.logits[0])})
for job, size in (("entail", "base-mnli-fever-anli"), ("confirm", "large-mnli-fever-anli-ling-wanli")):
    for case, out, _ in run(f"MoritzLaurer/DeBERTa-v3-{size}", hf.AutoModelForSequenceClassification, CLAIMS):
        shares = dict(zip(SUPPORT, rounded(out.logits[0, : len(SUPPORT)].softmax(0)), strict=True))
        against = sum(shares[label] for label in ("contradicted", "misplaced", "rejected"))
        reference[job].append(case | {"probabilities": [shares["supported"], against]})
for case, out, tokenizer in run("deepset/tinyroberta-squad2", hf.AutoModelForQuestionAnswering, PAIRS):
    starts, ends = out.start_logits[0], out.end_logits[0]
    inside = range(case["ids"].index(tokenizer.sep_token_id) + 2, len(case["ids"]) - 1)
    score, first, last = max((starts[a] + ends[b], a, b) for a in inside for b in inside if a <= b < a + 40)
    answer = tokenizer.decode(case["ids"][first : last + 1]).strip()
    case["margin"] = round(float(score - starts[0] - ends[0]), 4)
    reference["read"].append(case | {"answer": answer, "starts": rounded(starts), "ends": rounded(ends)})
Path(__file__).with_name("reference.json").write_text(
    json.dumps(reference, ensure_ascii=False) + "\n", encoding="utf-8"
)
