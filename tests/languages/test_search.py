"""Search with the real multilingual models."""

import pytest

pytestmark = [pytest.mark.models, pytest.mark.multilingual]

TEXTS = {
    "When does the workshop open in the morning?": "Die Werkstatt öffnet an Werktagen um sieben Uhr.",
    "Who signs the contracts?": "Каждый договор подписывает директор, а бухгалтер хранит его пять лет.",
    "How are invoices sent?": "发票一律通过电子邮件发送给客户。",
    "¿Dónde se guardan las piezas de repuesto?": "Spare parts are kept in the store room at the back.",
}


@pytest.fixture(autouse=True)
def multilingual(isolated, monkeypatch):
    monkeypatch.setenv("BYWHOM_LANGUAGE", "multilingual")


@pytest.mark.parametrize("way", ["add_text", "remember"])
def test_a_question_finds_its_answer_in_another_language(memory, caplog, way):
    for text in (*TEXTS.values(), "The morning post is sent on by whoever signs for it."):
        getattr(memory, way)(text)
    assert {question: memory.search(question)[0].text for question in TEXTS} == TEXTS
    assert not caplog.messages


def test_the_end_of_a_long_passage_is_embedded(memory):
    opening = "Die Sitzung wurde pünktlich eröffnet, und das Protokoll wurde ohne Änderungen angenommen. " * 8
    embed = memory._session.store().models.embedder().embed
    dog, tax = embed([opening + "Der Hund bellt den Briefträger an. " * 6, opening + "Die Steuer steigt stark. " * 6])
    assert (dog - tax) @ embed(["The dog barks at the postman."], "query")[0] > 0.1
