"""Figures as other languages write them."""

import pytest

from bywhom.core.check.local_exact import absent_names, figures_differ, lacking, stated_in
from bywhom.core.check.names import SourceNames
from bywhom.nlp.local_figures import figures_in
from bywhom.nlp.units import units


@pytest.mark.parametrize(
    ("language", "text", "value", "measure"),
    [
        ("de", "1.000,50 €", 1000.5, "eur"),
        ("de", "1,000", 1, ""),
        ("de", "1,000.50", 1000.5, ""),
        ("de", "1.000.000", 1e6, ""),
        ("de", "1,5 Mio. Euro", 1.5e6, "eur"),
        ("de", "in zweihundertfünfzig Tagen", 250 * 86400, "time"),
        ("es", "ciento veinte", 120, ""),
        ("es", "2 mil millones", 2e9, ""),
        ("fr", "1\u202f000,50", 1000.5, ""),
        ("fr", "quatre-vingt-dix pour cent", 90, "percent"),
        ("fr", "7,8 M€", 7.8e6, "eur"),
        ("ru", "в двух часах", 7200, "time"),
        ("ru", "в среду", "wed", ""),
        ("zh", "共3万5000件", 35000, ""),
        ("zh", "一百零五", 105, ""),
        ("zh", "增长３０％", 30, "percent"),
        ("zh", "升级到v2.3了", "v2.3", ""),
        ("zh", "2023年", 2023, ""),
        ("ja", "1億2000万円", 1.2e8, "jpy"),
        ("ja", "１，０００", 1000, ""),
        ("ja", "火曜", "tue", ""),
        ("unknown", "12", 12, ""),
    ],
)
def test_a_figure_is_read_by_its_language(language, text, value, measure):
    assert [(figure.value, figure.measure) for figure in figures_in(text, language)] == [(value, measure)]


@pytest.mark.parametrize(
    ("statement", "language", "evidence", "of_evidence", "missing"),
    [
        ("It costs €1,000.50.", "en", "Es kostet 1.000,50 €.", "de", []),
        ("It costs €1.25.", "en", "Es kostet 1.250 €.", "de", ["€1.25"]),
        ("Es kostet 1,250 €.", "de", "It costs €1,250.", "en", ["1,250 €"]),
        ("Es dauert 120 Minuten.", "de", "Es dauert zwei Stunden.", "de", []),
        ("Es dauert drei Tage.", "de", "Es dauert drei Wochen.", "de", ["drei Tage"]),
        ("Ein Kunde hat gekündigt.", "de", "Meier hat gekündigt.", "de", []),
        ("It opens on 3 March 2024.", "en", "Ouverture le 3 mars 2024.", "fr", []),
        ("It opens on 4 March 2024.", "en", "Ouverture le 3 mars 2024.", "fr", ["4 March 2024"]),
        ("It shuts at 6:30 pm.", "en", "On ferme à 18 h 30.", "fr", []),
        ("It shuts at 7:30 pm.", "en", "On ferme à 18 h 30.", "fr", ["7:30 pm."]),
        ("It opens in March.", "en", "Es öffnet im März.", "de", []),
        ("It opens in March.", "en", "Es öffnet im April.", "de", ["March"]),
        ("Es öffnet am 14. Oktober.", "de", "Es öffnet am 14.10. wieder.", "de", []),
        ("Es öffnet am 15.10. wieder.", "de", "Es öffnet am 14. Oktober.", "de", ["15.10"]),
        ("周四发版。", "zh", "星期三发版。", "zh", ["周四"]),
        ("库存30,000件。", "zh", "库存3万件。", "zh", []),
    ],
)
def test_a_statements_figures_must_be_in_the_evidence(statement, language, evidence, of_evidence, missing):
    found = lacking(stated_in(statement, language), units(evidence, language=of_evidence))
    assert [figure.written for figure in found] == missing


def test_a_long_word_of_number_words_is_no_figure():
    assert figures_in(f"{'zweihundert' * 200}x", "de") == []


def test_two_statements_differ_if_either_has_a_figure_of_its_own():
    assert not figures_differ("Die Frist beträgt zwei Wochen.", "Die Frist ist nach 14 Tagen vorbei.")
    assert figures_differ("Die Frist wurde verlängert.", "Die Frist wurde um 14 Tage verlängert.")


@pytest.mark.parametrize(
    ("statement", "language", "evidence", "missing"),
    [
        ("Le contrat est signé par Dupont.", "fr", "Martin a signé le contrat.", ["Dupont"]),
        ("Отчёт отправили Петрову.", "ru", "Петров получил отчёт.", []),
        ("Wir haben eine Zusage.", "de", "Sie haben zugesagt.", []),
        ("报表迁到ClickHouse了。", "zh", "报表迁到MySQL了。", ["ClickHouse"]),
    ],
)
def test_a_word_that_is_surely_a_name_must_be_in_the_evidence(statement, language, evidence, missing):
    assert absent_names(statement, language, evidence, SourceNames(), is_translated=False) == missing
