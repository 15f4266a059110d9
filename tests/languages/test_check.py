"""The check and conflicts, with the multilingual models."""

import pytest

import bywhom

pytestmark = [pytest.mark.models, pytest.mark.multilingual]

PRICE = "Die Wartung des Aufzugs kostet 1.250,50 € im Jahr."
OTHERS = [
    f"{who} {what}."
    for who in ("Die Buchhaltung", "Der Vertrieb", "Das Lager", "Die Werkstatt", "Der Empfang", "Die Kantine")
    for what in ("zieht in den Neubau", "sucht eine Aushilfe", "hat neue Stühle", "bleibt offen", "wird gestrichen")
]


@pytest.fixture(autouse=True)
def multilingual(isolated, monkeypatch):
    monkeypatch.setenv("BYWHOM_LANGUAGE", "multilingual")


@pytest.mark.parametrize(
    ("evidence", "true", "false"),
    [
        (PRICE, "Die Aufzugswartung kostet jährlich 1250,50 Euro.", "Die Wartung des Aufzugs ist kostenlos."),
        ("El almacén no abre los domingos.", "Los domingos el almacén está cerrado.", "El almacén abre los domingos."),
        ("Le contrat a été signé hier à Lyon.", "The contract has been signed.", "The contract has not been signed."),
        ("Склад переехал в Казань.", "Теперь склад находится в Казани.", "Склад остался на прежнем месте."),
        ("仓库里有3万件商品。", "仓库里有30,000件商品。", "仓库里有3,000件商品。"),
        ("The library is closed on Mondays.", "図書館は月曜日は休みです。", "図書館は月曜日も開いています。"),
    ],
)
def test_a_true_statement_is_supported_and_a_false_one_is_not(evidence, true, false):
    assert [bywhom.check(one, evidence).label == "supported" for one in (true, false)] == [True, False]


def test_a_plain_english_word_is_not_taken_for_a_name():
    verdict = bywhom.check("The warehouse is shut on weekdays.", "The depot is closed from Monday to Friday.")
    assert not any("is not in the evidence" in reason for reason in verdict.reasons)


def test_a_proposal_that_was_turned_down_is_not_supported():
    chat = "Jonas: Lass uns die Aufträge auf Kafka umstellen.\nMira: Nein, das machen wir nicht, viel zu riskant."
    assert bywhom.check("Die Aufträge werden auf Kafka umgestellt.", chat).label != "supported"


def test_an_english_statement_finds_and_quotes_its_german_sentence():
    said = "Hunde dürfen das Gebäude nicht betreten."
    verdict = bywhom.check("Dogs are not allowed in the building.", "\n\n".join([*OTHERS, said, PRICE]))
    assert (verdict.label, verdict.quotes) == ("supported", [said])


def test_an_english_statement_finds_its_message_in_a_german_conversation(memory):
    said = "Hunde dürfen das Gebäude nicht betreten."
    turns = [{"speaker": "Mira", "text": text} for text in (said, *OTHERS[:8])]
    source = memory.add_conversation(turns, date="2026-01-01")
    claim = memory.remember("Dogs are not allowed in the building.", source=source.id)
    assert [citation.quote for citation in claim.citations] == [said]


def test_claims_in_two_languages_conflict_only_if_they_disagree(memory):
    memory.remember("Die Protokolle werden 30 Tage lang aufbewahrt.")
    assert not memory.remember("Die Kantine öffnet um elf Uhr.").conflicts
    assert memory.remember("Logs are kept for 90 days.").conflicts


def test_the_gardener_checks_again_what_the_english_models_could_not_read(memory, monkeypatch):
    with monkeypatch.context() as before:
        before.setenv("BYWHOM_LANGUAGE", "english")
        before.setenv("BYWHOM_MODELS_EMBED", "off")
        with bywhom.open(memory.path) as english:
            claim = english.remember("Die Aufzugswartung kostet 1.250,50 € im Jahr.", source=english.add_text(PRICE).id)
    assert claim.standing == "unconfirmed"
    with bywhom.open(memory.path) as multilingual:
        assert multilingual.garden().unconfirmed == []
        assert multilingual.show(claim.id).standing == "supported"
