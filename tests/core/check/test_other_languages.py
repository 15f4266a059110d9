"""No rule or model that knows only English has a say on other text."""

import pytest

import bywhom
from bywhom.base.settings import Settings
from bywhom.core.check import judge_span, verdict
from bywhom.core.check.evidence import Evidence
from bywhom.core.claims.drafts import takes_up
from bywhom.core.claims.spelling import differs_only_in_spelling
from bywhom.lab.findings.weighing import weigh
from bywhom.nlp.models import Models

GERMAN = "Die Rechnungen werden nicht mehr mit der Post verschickt."
ENGLISH = "The invoices are no longer sent by post."


@pytest.mark.parametrize(("statement", "evidence"), [(GERMAN, GERMAN), (ENGLISH, GERMAN), (GERMAN, ENGLISH)])
def test_the_english_models_confirm_no_other_text_and_say_so_once(statement, evidence, monkeypatch, caplog):
    monkeypatch.setenv("BYWHOM_MODELS", "on")
    monkeypatch.setenv("BYWHOM_MODELS_ENTAIL", "off")
    models = Models(Settings())
    for _ in range(2):
        found = judge_span(statement, evidence, None, models)
    assert (found.label, found.quotes) == ("unconfirmed", [evidence])
    assert "`language`" in found.reasons[0]
    assert caplog.text.count("`multilingual`") == 1


def test_code_alone_supports_no_quote_in_another_language():
    assert [judge_span(text, text, None, None).label for text in (ENGLISH, GERMAN)] == ["supported", "unconfirmed"]


def test_code_alone_supports_english_that_looks_like_another_language():
    text = "- This is what the job does for each of them.\n- Creates tenant admin namespace: `ai-tenant-{tenant-name}`"
    assert judge_span(text, text, None, None).label == "supported"


def test_code_alone_supports_no_english_that_is_answered_in_another_language():
    chat = "Ana: Let's move all of the jobs to the new cluster.\nBo: Nein, das machen wir auf keinen Fall."
    assert judge_span(chat[5:51], chat, (5, 51), None).label == "unconfirmed"


def test_without_the_extra_the_reason_is_how_to_install_it(monkeypatch):
    monkeypatch.setenv("BYWHOM_LANGUAGE", "multilingual")
    monkeypatch.setattr(verdict, "has_the_extra", lambda: False)
    found = bywhom.check(GERMAN, GERMAN)
    assert found.label == "unconfirmed"
    assert 'pip install "bywhom[multilingual]"' in found.reasons[0]


def test_a_figure_is_missed_by_the_rules_of_its_language(monkeypatch):
    monkeypatch.setenv("BYWHOM_LANGUAGE", "multilingual")
    found = bywhom.check("Die Wartung kostet uns im Jahr 1,25 €.", "Die Wartung kostet uns im Jahr 1.250 €.")
    assert found.reasons[0] == "1,25 € is not in the evidence, which has 1.250 €"


def test_a_table_of_few_words_is_read_in_the_statements_language(monkeypatch):
    monkeypatch.setenv("BYWHOM_LANGUAGE", "multilingual")
    table = "| Garde | Poste |\n|---|---|\n| Samedi | 4412 |\n| Dimanche | 4470 |"
    assert bywhom.check("Le samedi, il faut composer le 4412.", table).reasons == ["no entailment model is at hand"]


def test_chinese_evidence_is_cut_to_what_a_model_can_read():
    evidence = Evidence("".join(f"第{n}号仓库存放的是上个季度退回的商品。" for n in range(40)), None)
    premise = evidence.premise(evidence.select("第17号仓库存放退回的商品。"))
    assert "第17号" in premise and len(premise) < 450


def test_with_no_model_other_text_has_no_conflicts(memory):
    """The rule would not see the negation, without which these would clash."""
    for days in (30, 60):
        claim = memory.remember(f"Die Frist für die Rückgabe ist nicht länger als {days}")
    assert not claim.conflicts


def test_a_denial_does_not_take_up_a_dead_end():
    assert not takes_up("Kafka", "Wir nutzen für die Aufträge Redis.", "Wir nutzen für die Aufträge auch kein Kafka.")


def test_another_word_is_not_taken_for_a_slip():
    assert not differs_only_in_spelling("No se admite el perro en la oficina.", "No se admite el pero en la oficina.")


def test_a_lab_finding_in_another_language_is_not_read_by_the_english_rules():
    found = weigh("Der Cache hilft bei diesen Daten nicht.", [], dead_end=True)
    assert (found.label, "English" in found.reasons[0]) == ("unconfirmed", True)
