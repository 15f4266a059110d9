"""`models.embed` names a server."""

import threading
from pathlib import Path

import pytest
from support.embedding_server import EmbeddingServer
from support.hooking import given

import bywhom
from bywhom.api.connect import memory_at

pytestmark = pytest.mark.models

CAR, BIKE = "The car is parked behind the depot.", "A bike may be borrowed on weekdays."
KEY = "sk-not-a-real-key"


@pytest.fixture
def served():
    with EmbeddingServer() as running:
        yield running


def found(memory, query):
    return [hit.text for hit in memory.search(query)]


def warnings(caplog):
    return [record.getMessage() for record in caplog.records if record.levelname == "WARNING"]


@pytest.mark.contract
@pytest.mark.parametrize("width", [256, 4096])
def test_search_goes_by_the_servers_vectors(memory, served, width):
    served.width = width
    served.serve(memory)
    memory.add_conversation([{"speaker": "Ana", "text": text} for text in (CAR, BIKE, "Lunch is at noon.")])
    assert found(memory, "automobile") == [CAR]
    assert found(memory, "bicycle") == [BIKE]
    assert {(one["path"], one["model"], one["key"]) for one in served.requests} == {("/v1/embeddings", "words", None)}


@pytest.mark.contract
def test_only_allowed_passages_and_the_callers_words_are_sent(memory, served):
    served.serve(memory)
    memory.add_text(CAR, title="Parking", audience="private")
    memory.add_text(CAR, title="Parking", audience="team")
    memory.add_text("The zebra car is a secret.", title="Zebra", audience="board")
    memory.add_conversation([{"speaker": "Ana", "text": f"Move the zebra car {n}."} for n in "ab"], audience="private")
    memory.remember("The zebra car is blue.")
    memory.remember("I like a zebra car.", personal=True)
    memory.wiki.build()
    assert "Move the zebra" in memory.context("move the car").text
    memory.ask("Where is it?", earlier=[{"speaker": "agent", "text": "The zebra car is a secret."}])
    passage, *queries = served.texts
    assert CAR in passage
    assert queries == ["move the car", "Where is it?"]
    assert found(memory, "secret")[0] == "The zebra car is a secret."
    assert memory.status().unembedded is None

    served.requests.clear()
    memory.settings.set("embed.audiences", "team, board")
    assert ["is a secret" in text for text in served.texts] == [True]


def test_a_query_is_masked_and_stays_here_if_its_reader_has_no_allowed_audience(memory, served):
    served.serve(memory)
    memory.add_text(CAR)
    memory.search(f"car {(token := 'ghp_' + 'a1B2c3' * 6)}")
    assert "car" in served.texts[-1]
    assert token not in served.texts[-1]
    served.requests.clear()
    with bywhom.open(memory.store, audiences=["private"]) as reader:
        reader.search("car")
    assert served.texts == []


def test_nothing_is_sent_by_a_hook_or_with_models_off(project, served, monkeypatch):
    served.serve(project)
    with monkeypatch.context() as patch:
        patch.setenv("BYWHOM_MODELS", "off")
        with bywhom.open() as off:
            off.add_text(CAR)
            off.remember(CAR)
            assert CAR in found(off, "car")
            off.doctor()
    prompt = "Where is the car parked? At the depot?"
    assert "depot" in project.hooks.context(prompt=prompt).text
    assert "depot" in given("claude", "prompt", prompt=prompt)
    with memory_at(project.path, None, "hook") as hook:
        hook.hooks.capture([{"speaker": "user", "text": prompt}], origin="claude:one")
    assert served.texts == []


def test_committed_settings_wait_for_trust(project, served):
    project.add_text(CAR)
    Path("bywhom.toml").write_text(f'"models.embed" = "compatible:words"\n"embed.url" = "{served.url}"\n')
    assert found(project, "car") == [CAR]
    assert served.texts == []
    project.trust()
    assert [CAR in text for text in served.texts] == [True]


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ((401, {"error": f"bad key {KEY}"}, {}), "refused the key"),
        ((400, {"error": f"bad key {KEY}"}, {}), "answered 400"),
        ((404, {}, {}), "answered 404"),
        ((429, {}, {"Retry-After": 600}), "limiting the rate"),
        ((503, {}, {"Retry-After": 0}), "failed with 503"),
        ((307, {}, {"Location": "/elsewhere"}), "redirects"),
        ((200, "<html>", {}), "does not answer in OpenAI's"),
        ((200, {"data": []}, {}), "one vector for each text"),
        ((200, {"data": [{"index": 0, "embedding": [0, 0]}]}, {}), "an empty vector"),
    ],
)
def test_a_failing_server_gives_one_warning_and_loses_nothing(memory, served, monkeypatch, caplog, reply, cause):
    monkeypatch.setenv("OUR_KEY", KEY)
    served.serve(memory, **{"embed.key_variable": "OUR_KEY"})
    served.script = [reply] * 50
    memory.add_text(CAR)
    memory.add_text(BIKE)
    assert found(memory, "car") == [CAR]
    (warning,) = warnings(caplog)
    assert cause in warning
    assert KEY not in caplog.text + str(memory.doctor())
    assert {(one["path"], one["key"]) for one in served.requests} == {("/v1/embeddings", f"Bearer {KEY}")}
    assert memory.status().unembedded.startswith("2 passages")
    served.script = []
    assert memory.rebuild().unembedded is None
    assert found(memory, "automobile") == [CAR]


def test_a_server_that_is_down_or_silent_is_named(memory, served, caplog):
    served.serve(memory, **{"embed.timeout_seconds": "1"})
    released = threading.Event()
    served.before_replying = lambda texts: released.wait(60)
    served.handle_error = lambda *arguments: None
    memory.add_text(CAR)
    released.set()
    served.__exit__()
    memory.rebuild()
    assert ["no answer in 1 second" in one or "cannot be reached" in one for one in warnings(caplog)] == [True, True]
    assert [served.url in issue.problem for issue in memory.doctor().issues] == [True]
    assert found(memory, "car") == [CAR]


def test_passing_failures_are_tried_again_and_long_texts_are_cut(memory, served, caplog):
    served.serve(memory)
    served.longest, served.script = 300, [(429, {}, {"Retry-After": 0}), (502, {}, {"Retry-After": 0})]
    texts = ["car " * 150, *(f"Note {n}." for n in range(40))]
    memory.add_conversation([{"speaker": "Ana", "text": text} for text in texts])
    assert max(len(one["input"]) for one in served.requests) == 32
    assert found(memory, "automobile")[0].startswith("car car")
    assert warnings(caplog) == []


def test_a_providers_key_goes_to_no_other_address(memory, served, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    prefixes = {"embed.query_prefix": "query: ", "embed.passage_prefix": "passage: "}
    served.serve(memory, **prefixes, **{"models.embed": "openai:small", "embed.url": f"{served.url}/?version=1"})
    memory.add_text(CAR)
    memory.search("car")
    assert {(one["path"], one["key"]) for one in served.requests} == {("/v1/embeddings?version=1", None)}
    assert [text.split()[0] for text in served.texts] == ["passage:", "query:"]


@pytest.mark.contract
def test_a_model_that_changes_its_dimension_embeds_again(memory, served, caplog):
    served.serve(memory)
    memory.add_text(CAR)
    served.width = 512
    assert found(memory, "car") == [CAR]
    memory.add_text(BIKE)
    with bywhom.open(memory.store) as other:
        assert other.status().unembedded is None
        assert found(other, "automobile") == [CAR]
    assert ["512 numbers, and not 256" in one for one in warnings(caplog)] == [True]


def test_an_unknown_provider_is_refused(memory):
    with pytest.raises(bywhom.InvalidInput, match="ollama:NAME"):
        memory.settings.set("models.embed", "anthropic:claude")
