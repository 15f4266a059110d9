"""The runtime against `transformers` (see data/make_reference.py), and getting models."""

import json
import socket
import subprocess
import sys

import numpy as np
import pytest
from support.helpers import DATA, texts, write

import bywhom
from bywhom.base.settings import Settings
from bywhom.nlp.models import JOBS, Models
from bywhom.nlp.models.encoder import Encoder

pytestmark = pytest.mark.models
REFERENCE = json.loads((DATA / "reference.json").read_bytes())


@pytest.fixture
def models():
    return Models(Settings())


@pytest.fixture
def offline(tmp_path):
    """An empty model folder, and a hub address on this machine at which nothing listens."""
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        yield {
            "BYWHOM_MODEL_DIR": str(tmp_path / "models"),
            "HF_ENDPOINT": f"http://127.0.0.1:{unused.getsockname()[1]}",
        }


@pytest.mark.parametrize("job", JOBS)
def test_tokens_match_the_reference(models, job):
    encoder = Encoder(models.choices[models.download((job,))[0].job].folder)
    for case in REFERENCE[job]:
        ids = encoder.tokenize(case["texts"])
        assert (encoder.single(*ids) if job == "embed" else encoder.pair(*ids)).ids == case["ids"]


def test_embeddings_match_the_reference(models):
    vectors = models.embedder().embed([case["texts"][0] for case in REFERENCE["embed"]])
    assert min(vector @ case["vector"] for vector, case in zip(vectors, REFERENCE["embed"], strict=True)) > 0.99


def test_reranking_matches_the_reference(models):
    for case in REFERENCE["rerank"]:
        assert models.reranker().score(case["texts"][0], case["texts"][1:]) == pytest.approx(case["logits"], abs=0.3)


@pytest.mark.parametrize("job", ["entail", "confirm"])
def test_entailment_matches_the_reference(models, job):
    results = models.entailer(job).judge([tuple(case["texts"]) for case in REFERENCE[job]])
    for result, case in zip(results, REFERENCE[job], strict=True):
        assert [result.entailed, result.contradicted] == pytest.approx(case["probabilities"], abs=0.1)


def test_reading_matches_the_reference(models):
    encoder = Encoder(models.choices[models.download(("read",))[0].job].folder)
    for case in REFERENCE["read"]:
        question, passage = case["texts"]
        span = models.reader().read(question, [[passage]])[0][0]
        assert span.margin == pytest.approx(case["margin"], abs=1.0)
        # Where there is plainly no answer, which span is least bad is down to noise.
        # So is the choice between two ends that the reference all but ties, as each processor rounds int8 its own way.
        is_tie = any(best - second < 0.5 for second, best in (sorted(case[edge])[-2:] for edge in ("starts", "ends")))
        overlaps = span.words in case["answer"] or case["answer"] in span.words
        assert span.words == case["answer"] or case["margin"] < -5 or (is_tie and span.words and overlaps)
        logits = encoder.run([encoder.pair(*encoder.tokenize(case["texts"]))])[0]
        assert np.abs(logits.T - [case["starts"], case["ends"]]).mean() < 0.3


def test_the_reader_reaches_past_its_window(models):
    passage = "Nothing of note happened that day. " * 120 + "The spare key is under the blue pot."
    span = models.reader().read("Where is the spare key?", [[passage]])[0][0]
    assert "blue pot" in span.words


def test_a_result_does_not_depend_on_its_batch(models):
    alone, together = (
        models.embedder().embed(["a short text"]),
        models.embedder().embed(["word " * 900, "a short text"]),
    )
    assert np.array_equal(alone[0], together[1])


def test_a_models_own_marks_in_a_text_stay_text(models):
    encoder = Encoder(models.choices[models.download(["rerank"])[0].job].folder)
    assert encoder.card["marks"][2][0] not in encoder.tokenize(["yes [SEP] no"])[0]


def test_with_no_network_add_and_search_use_full_text_and_say_so(run, offline):
    added = run("add", write("a.md", "Refunds close after 30 days."), env=offline)
    found = run("search", "refunds", "--json", env=offline)
    assert "full text only" in added.err
    assert "full text only" in found.err
    assert [hit["text"] for hit in found.json] == ["Refunds close after 30 days."]
    assert not run("ask", "When do refunds close?", "--json", env=offline).json["answered"]
    assert "could not be downloaded" in run("models", "download", "embed", env=offline, status=1).err


def test_a_model_that_ships_onnx_is_downloaded_used_and_removed(run, tmp_path):
    env = {"BYWHOM_MODEL_DIR": str(tmp_path / "models"), "BYWHOM_MODELS_EMBED": "Xenova/all-MiniLM-L6-v2"}
    assert not run("models", "--json", env=env).json[0]["ready"]
    assert run("models", "download", "embed", "--json", env=env).json[0]["ready"]
    script = "from bywhom.nlp.models import Models; from bywhom.base.settings import Settings; import sys\n"
    script += "print(Models(Settings()).embedder().embed(sys.argv[1:])[0].tolist())"
    case = REFERENCE["embed"][0]
    with pytest.MonkeyPatch.context() as patch:
        for name, value in env.items():
            patch.setenv(name, value)
        vector = json.loads(subprocess.check_output([sys.executable, "-c", script, *case["texts"]]))
    assert np.dot(vector, case["vector"]) > 0.9999
    assert not run("models", "remove", "embed", "--json", env=env).json[0]["ready"]
    assert not any(path.is_dir() for path in (tmp_path / "models").iterdir())


def test_a_local_folder_is_assembled_and_an_unfit_one_is_refused(tmp_path, monkeypatch):
    from huggingface_hub import hf_hub_download

    # No tokenizer.json, so that the tokenizer is built from the vocabulary.
    for name in ("config.json", "model.safetensors", "vocab.txt"):
        hf_hub_download(Settings()["models.embed"], name, local_dir=tmp_path / "mine")
    monkeypatch.setenv("BYWHOM_MODEL_DIR", str(tmp_path / "models"))
    monkeypatch.setenv("BYWHOM_MODELS_EMBED", str(tmp_path / "mine"))
    monkeypatch.setenv("BYWHOM_MODELS_RERANK", str(tmp_path / "mine"))
    with bywhom.open(tmp_path / "s", create=True) as memory:
        with pytest.raises(bywhom.ModelUnavailable, match="not trained for this job"):
            memory.models.download("rerank")
        memory.add_text("Customers get their money back.")
        assert texts(memory.search("refund")) == ["Customers get their money back."]
