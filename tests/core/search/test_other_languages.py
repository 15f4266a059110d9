"""Full text follows the language of each passage and claim."""

import subprocess
import sys
from datetime import date

import pytest

import bywhom
from bywhom.base.records import Filter
from bywhom.core.search.query import parse_query

TEXTS = {
    "de": "Das Haus wird im Frühjahr verkauft, und die Verträge liegen schon beim Notar.",
    "es": "La cooperativa decidió que las facturas de cada trabajo se envían por correo.",
    "fr": "Les règles de sécurité sont déployées sur tous les serveurs de la société.",
    "ru": "Каждый договор подписывает директор, а бухгалтер хранит его пять лет.",
    "zh": "每周一上午都要清点仓库里的全部货物并且检查缓\n存是否已经过期。",
    "en": "The casting die is cleaned after the war on dust, and the dock is locked.",
}
QUERIES = {
    "Häuser": "de",
    "hauser": "de",
    "Vertrag": "de",
    "factura": "es",
    "decidir": "es",
    "trabajos": "es",
    "sécurités": "fr",
    "securites": "fr",
    "déployer": "fr",
    "договоров": "ru",
    "缓存": "zh",
    "cleaning": "en",
}


@pytest.mark.contract
@pytest.mark.parametrize("way", ["add_text", "remember"])
def test_a_word_finds_its_other_forms(memory, way):
    for text in TEXTS.values():
        getattr(memory, way)(text)
    found = {query: [hit.text.split() for hit in memory.search(query)] for query in QUERIES}
    assert found == {query: [TEXTS[language].split()] for query, language in QUERIES.items()}


@pytest.mark.contract
def test_stop_words_and_stems_of_one_language_find_nothing_in_another(memory):
    for text in (*TEXTS.values(), "Wo war die denn, und was ist mit der und dem, die da waren?"):
        memory.add_text(text)
    assert [hit.text for hit in memory.search("Wo war die Urkunde für die Häuser und was ist mit dem?")] == [
        TEXTS["de"]
    ]
    assert memory.search("Docker") == []


@pytest.mark.contract
def test_a_hidden_or_erased_language_shows_nowhere(memory):
    memory.add_text(TEXTS["en"])
    memory.remember("The dock is locked at night.")
    with bywhom.open(memory.store, audiences=["team"]) as reader:
        before = reader.search("Docker die")
        memory.add_text(TEXTS["de"], audience="board")
        assert reader.search("Docker die") == before
    index = memory._session.store().index
    assert (index.languages(None), index.languages(("team",))) == (["de"], [])
    memory.erase(memory.search("Häuser")[0].source.id, yes=True)
    assert memory._session.store().index.languages(None) == []


def test_a_short_passage_has_its_documents_language(memory):
    memory.add_text(f"# Verkauf\n\n{TEXTS['de']}\n\n## Offen\n\nGaragen\n")
    (hit,) = memory.search("Garage")
    index = memory._session.store().index
    assert hit.text == "Garagen"
    assert {passage.language for passage in index.passages([1, 2], Filter())} == {"de"}


def test_a_query_names_dates_and_speakers_in_its_own_language():
    today = date(2026, 6, 10)
    assert parse_query("Was wurde im März 2026 beschlossen?", []).timeliness("2026-03-05") == 1
    assert parse_query("что решили вчера", [], today=today).timeliness("2026-06-09") == 1
    assert parse_query("Was ist für das Projekt Yesterday geplant?", [], today=today).dates == []
    assert parse_query("张三和Ana说了什么？", ["张三", "Ana", "李四"]).speakers == {"张三", "Ana"}


def test_a_word_with_an_accent_is_not_unusual_in_its_language():
    query = parse_query("Wer prüft die Geräte für 3.12.1", [])
    assert query.literalness("Er prüft Geräte für uns.") == 0 < query.literalness("3.12.1")


@pytest.mark.models
def test_the_english_models_leave_other_queries_to_full_text(memory, caplog):
    for text in TEXTS.values():
        memory.add_text(text)
    assert memory.search("Who locks the dock?")[0].text == TEXTS["en"]
    assert not caplog.messages
    for query, language in (("Кто хранит договоры?", "ru"), ("Häuser", "de")):
        assert [hit.text for hit in memory.search(query)] == [TEXTS[language]]
    (notice,) = caplog.messages
    assert "`language`" in notice


def test_english_loads_nothing_for_other_languages(tmp_path):
    script = f"""if True:
        import sys, bywhom
        memory = bywhom.open({str(tmp_path / "store")!r}, create=True)
        memory.add_text("# Café\\n\\n| sku | qty |\\n| --- | --- |\\n| a1 | 2 |\\n\\nrun `make test` via ssh. ok")
        memory.add_conversation([{{"speaker": "Zoë", "text": "lgtm — thanks!"}}])
        memory.remember("Deploys need approval.")
        assert memory.search("deploy approval yesterday")
        print({{"fasttext", "sentencex", "dateparser"}} & set(sys.modules))"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
