import subprocess
import sys

import pytest

from bywhom.base.text.language import language_of


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Refunds close after 30 days.", "en"),
        ("We chose the MIT licence.", "en"),
        ("We call it 缓存 in the docs.", "en"),
        ("The word привет means hello.", "en"),
        ("Der Vertrag ist noch ein Entwurf.", "de"),
        ("El contrato sigue en borrador.", "es"),
        ("Le délai est de 30 jours.", "fr"),
        ("Il contratto è firmato.", "it"),
        ("Kubernetes Operator для PostgreSQL", "ru"),
        ("合同已签署。", "zh"),
        ("用pandas写个脚本", "zh"),
        ("Redis を使う。", "ja"),
        ("회의는 내일입니다", "ko"),
    ],
)
def test_a_sentence_is_told(text, language):
    assert language_of(text) == language


def test_a_language_with_no_list_of_small_words_is_not_taken_for_english():
    assert language_of("Ugovor je potpisan i vrijedi do kraja godine, a produžuje se svake godine.") != "en"


def test_too_few_words_are_in_the_usual_language():
    assert [language_of("Status", "de"), language_of("3.12", "fr"), language_of("新価格", "ja")] == ["de", "fr", "ja"]
    assert language_of("The contract is signed.", "de") == "en"


def test_any_string_can_be_asked_about():
    assert language_of("Der Vertrag\nist \ud800 noch\0 nicht fertig.") == "de"


def test_plain_english_loads_no_identifier():
    script = """
import sys
from bywhom.base.text.language import language_of
language_of("The copy must be deleted when they ask for that.")
print("fasttext" in sys.modules)
language_of("Der Vertrag ist ein Entwurf.")
print("fasttext" in sys.modules, "requests" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["False", "True", "False"]
