"""Answers from the real multilingual models, within a language and across two."""

import pytest
from support.helpers import meet

pytestmark = [pytest.mark.models, pytest.mark.multilingual]

LIGHTHOUSES = {
    "de": "Der Leuchtturm Westerhorn steht an der Küste. Er wurde 1871 von Martha Jensen entworfen. Der Turm ist aus "
    "Granit gebaut. Der letzte Wärter ging 1994.",
    "ru": "Маяк Северный стоит на берегу моря. Его спроектировала Мария Орлова в 1871 году. Башня построена из "
    "гранита. Последний смотритель уехал в 1994 году.",
    "zh": "西角灯塔位于海岸边。它由林秀英于1871年设计。塔身用花岗岩建成。最后一位守塔人于1994年离开。",
}


@pytest.fixture(autouse=True)
def multilingual(isolated, monkeypatch):
    monkeypatch.setenv("BYWHOM_LANGUAGE", "multilingual")


@pytest.mark.parametrize(
    ("language", "question", "words"),
    [
        ("de", "Wer hat den Leuchtturm Westerhorn entworfen?", "Martha Jensen"),
        ("de", "Who designed the Westerhorn lighthouse?", "Martha Jensen"),
        ("ru", "Из чего построена башня маяка?", "из гранита"),
        ("zh", "西角灯塔是谁设计的？", "林秀英"),
    ],
)
def test_the_answer_is_quoted_as_written_and_its_sentence_is_marked(memory, language, question, words):
    memory.add_text(LIGHTHOUSES[language])
    answer = memory.ask(question)
    assert answer.citations[0].quote in LIGHTHOUSES[language]
    assert words in answer.text[slice(*answer.highlight)]


def test_what_no_source_says_is_refused(memory):
    memory.add_text(LIGHTHOUSES["de"])
    answer = memory.ask("Wie viele Urlaubstage stehen Praktikanten zu?")
    assert not answer.answered
    assert "No passage clearly answers" in answer.reason


def test_a_follow_up_is_read_after_the_earlier_turn(memory):
    memory.add_text(LIGHTHOUSES["de"])
    memory.add_text("Die Mühle Ostfeld steht am Fluss. Sie ist aus Backstein gebaut.")
    earlier = [{"speaker": "user", "text": "Wo steht die Mühle Ostfeld?"}]
    assert "Backstein" in memory.ask("Und woraus ist sie gebaut?", earlier=earlier).text


def test_a_superseded_record_gives_way(memory):
    record = "---\nstatus: {}\ndate: {}\n---\n# {}\n\nWir bewahren die Zugriffsprotokolle {} Tage lang auf.\n"
    memory.add_text(record.format("superseded by 0002", "2025-01-10", "Protokolle", 90), origin="adr/0001-alt.md")
    memory.add_text(record.format("accepted", "2025-07-01", "Datenschutz", 14), origin="adr/0002-neu.md")
    answer = memory.ask("Wie lange bewahren wir die Zugriffsprotokolle auf?")
    assert "14 Tage" in answer.text
    assert "90 Tage" not in answer.text


def test_a_disputed_claim_gives_both_sides(replica):
    ana, bo = replica("ana"), replica("bo")
    for one, days in ((ana, 30), (bo, 14)):
        one.decide(f"Die Frist für Rückerstattungen beträgt {days} Tage.", properties={"Rückerstattung.frist": days})
    meet(ana, bo)
    text = ana.ask("Wie lang ist die Frist für Rückerstattungen?").text
    assert text.startswith("This is disputed.")
    assert "30 Tage" in text
    assert "14 Tage" in text
