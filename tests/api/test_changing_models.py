"""A change of the embedding model. A stand-in server is the second model, since it is quick and shows what it read."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from support.embedding_server import EmbeddingServer

import bywhom
from bywhom.base.settings import Settings
from bywhom.nlp.models import Models

CAR = "The car is parked behind the depot."


@pytest.fixture
def served():
    with EmbeddingServer() as running:
        yield running


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr("bywhom.core.search.semantic._BATCH", 10)


def add_notes(memory):
    texts = [*(f"The depot has shelf {n}." for n in range(60)), "The quokka sleeps in the depot."]
    memory.add_conversation([{"speaker": "Ana", "text": text} for text in texts])


def keys_by_model(memory):
    import numpy as np

    store = memory._session.store()
    held = {}
    for name in store.storage.vector_names():
        vectors = store.storage.vectors(name)
        similarity = vectors.compare(store.index, np.ones(384 if name.startswith("embed") else 256, np.float32))
        held |= {name: len(similarity.best(1000))} if similarity else {}
        vectors.close()
    return sorted(held.values())


def test_a_change_reaches_every_open_memory_of_that_store_alone(memory, replica):
    other = replica("bo")
    with bywhom.open(memory.store) as second:
        memory.settings.set("language", "multilingual")
        for one in (second, other):
            one.status()
        assert [one._session.personal.models.is_multilingual for one in (memory, second, other)] == [True, True, False]
        assert [model.job for model in second.models.list()] == ["embed", "rerank", "entail"]
        second.settings.set("language", None)
    memory.status()
    assert not memory._session.project.models.is_multilingual


@pytest.mark.models
@pytest.mark.contract
def test_changing_back_embeds_only_what_is_new_and_erasure_covers_every_model(memory, served):
    source = memory.add_text(CAR)
    memory.add_text("Lunch is at noon.")
    served.serve(memory)
    assert len(served.texts) == 2
    memory.settings.set("models.embed", None)
    memory.add_text("A bike may be borrowed.")
    memory.settings.set("models.embed", "compatible:words")
    assert len(served.texts) == 3
    memory.settings.set("models.embed", None)
    assert keys_by_model(memory) == [3, 3]
    memory.erase(source.id, yes=True)
    assert keys_by_model(memory) == [2, 2]


@pytest.mark.models
@pytest.mark.contract
def test_search_works_meanwhile_and_an_interruption_loses_one_batch(memory, served, small_batches):
    add_notes(memory)
    steps, hits = [], []

    def progress(step, done, total):
        steps.append((step, done, total))
        if done == 20:
            with ThreadPoolExecutor(1) as other_thread:
                hits.extend(other_thread.submit(one.search, "quokka depot").result(120)[0] for one in (watched, memory))
            raise KeyboardInterrupt

    with bywhom.open(memory.store, progress=progress) as watched:
        served.serve(memory, **{"embed.audiences": "private"})
        with pytest.raises(KeyboardInterrupt):
            watched.settings.set("embed.audiences", "team")
    assert steps == [("Embedding", done, 61) for done in (0, 10, 20)]
    assert hits[0].text == hits[1].text == "The quokka sleeps in the depot."
    with bywhom.open(memory.store) as later:
        assert later.status().unembedded.startswith("41 passages")
        assert later.rebuild().unembedded is None
    assert len([text for text in served.texts if text != "quokka depot"]) == 61


@pytest.mark.models
def test_embedding_stops_when_an_audience_is_no_longer_allowed(memory, served, small_batches):
    served.serve(memory)
    served.before_replying = lambda texts: Settings(memory.path).set("embed.audiences", "private", "store")
    add_notes(memory)
    assert len(served.texts) == 10


@pytest.mark.models
@pytest.mark.contract
def test_text_that_is_erased_while_it_is_embedded_leaves_no_vector(memory, served):
    source = memory.add_text(CAR)
    with bywhom.open(memory.store) as other:
        served.before_replying = lambda texts: other.erase(source.id, yes=True)
        served.serve(memory)
    assert len(served.texts) == 1
    assert keys_by_model(memory) == []


def test_the_size_of_the_download_and_a_missing_extra_are_told_first(memory, tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("BYWHOM_MODELS", "on")
    monkeypatch.setenv("BYWHOM_MODEL_DIR", str(tmp_path / "models"))
    monkeypatch.setattr("bywhom.nlp.locales.has_the_extra", lambda: False)
    memory.settings.set("language", "multilingual")
    assert "1,542 MB" in caplog.text
    assert 'pip install "bywhom[multilingual]"' in caplog.text
    assert [issue.remedy for issue in memory.doctor().issues] == ['pip install "bywhom[multilingual]"']
    assert not (tmp_path / "models").exists()


def test_removing_one_set_of_models_keeps_the_other(memory, tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("BYWHOM_MODEL_DIR", str(tmp_path / "models"))
    for language in ("english", "multilingual"):
        for model in Models(Settings().trying({"language": language})).describe():
            (tmp_path / "models" / model.folder).mkdir(parents=True)
    memory.settings.set("language", "multilingual")
    assert [model.ready for model in memory.models.remove()] == [False] * 3
    assert "The english models are kept" in caplog.text
    memory.settings.set("language", "english")
    assert [model.ready for model in memory.models.list()] == [True] * 5


def test_doctor_notices_a_store_that_is_mostly_not_english(memory):
    memory.add_text("The workshop opens at eight, and closes at five on weekdays.")
    memory.add_text("Die Werkstatt öffnet um acht Uhr und schließt an Werktagen um fünf Uhr.")
    assert memory.doctor().issues == []
    memory.add_text("Die Rechnungen werden am Ende des Monats von der Buchhaltung geprüft und bezahlt.")
    assert ["config language multilingual" in issue.remedy for issue in memory.doctor().issues] == [True]
    memory.settings.set("language", "multilingual")
    assert memory.doctor().issues == []
