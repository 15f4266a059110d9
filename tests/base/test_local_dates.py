"""Dates in languages other than English."""

import sys
from datetime import date

import pytest

from bywhom.base.text import local_dates
from bywhom.base.text.local_dates import dates_in, knows_months, periods_in


@pytest.mark.parametrize(
    ("language", "marked", "expected"),
    [
        ("de", "am |3. März 2026| um", (2026, 3, 3)),
        ("de", "im |Mai 2025|", (2025, 5, None)),
        ("es", "el |3 de marzo de 2026|", (2026, 3, 3)),
        ("es", "el |1.º de mayo|", (None, 5, 1)),
        ("fr", "le |1er août 2026|", (2026, 8, 1)),
        ("ru", "|5 марта 2026| г.", (2026, 3, 5)),
        ("ru", "в |марте 2026| года", (2026, 3, None)),
        ("zh", "于|2026年3月5日|发布", (2026, 3, 5)),
        ("zh", "到|2026-04-01|止", (2026, 4, 1)),
        ("ja", "期限は|3月5日|です", (None, 3, 5)),
        ("xx", "|1.2.2026|", (2026, 2, 1)),
    ],
)
def test_a_date_is_found_with_its_span(language, marked, expected):
    text = marked.replace("|", "")
    (found,) = dates_in(text, language)
    assert (text[found.start : found.end], (found.year, found.month, found.day)) == (marked.split("|")[1], expected)


@pytest.mark.parametrize(
    ("language", "text"),
    [("de", "3 Maier am Montag, so 12"), ("es", "2 sets y 3 mares"), ("zh", "3个月")],
)
def test_what_only_looks_like_a_date_is_none(language, text):
    assert dates_in(text, language) == []


@pytest.mark.parametrize(
    ("language", "text", "first", "last"),
    [
        ("ru", "что было вчера", 9, 9),
        ("fr", "avant-hier", 8, 8),
        ("de", "Letzte Woche", 1, 7),
        ("es", "hace 3 días", 7, 7),
        ("zh", "上周的会议", 1, 7),
    ],
)
def test_days_are_counted_back_from_today(language, text, first, last):
    (found,) = periods_in(text, language, date(2026, 6, 10))
    assert (found.first, found.last) == (date(2026, 6, first), date(2026, 6, last))


def test_one_languages_words_are_no_date_in_another():
    assert periods_in("hier ist es, yesterday", "de", date(2026, 6, 10)) == []


def test_without_the_extra_only_figures_are_read(monkeypatch):
    monkeypatch.setitem(sys.modules, "dateparser.languages.loader", None)
    monkeypatch.setattr(local_dates, "_words", local_dates._words.__wrapped__)
    assert not knows_months("nl")
    assert [found.iso() for found in dates_in("3 maart 2026 of 4.3.2026", "nl")] == ["2026-03-04"]
    assert periods_in("gisteren", "nl", date(2026, 6, 10)) == []
