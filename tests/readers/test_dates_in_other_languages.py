"""The dates of documents and messages that are not in English."""

import pytest

from bywhom.base.text.dates import Moments
from bywhom.readers.markdown import read_markdown

GERMAN = "Die Rechnungen für das Lager werden künftig nur noch per E-Mail verschickt."
FRENCH = "Les factures de la société sont désormais envoyées par courrier électronique."


@pytest.mark.parametrize(
    ("text", "date"),
    [
        (f"---\ndate: 3. März 2026\n---\n{GERMAN}", "2026-03-03"),
        (f"# Beschluss\n\n**Datum:** 3. März 2026\n\n{GERMAN}", "2026-03-03"),
        (f"# Décision\n\nDate : 02/03/2026\n\n{FRENCH}", "2026-03-02"),
        ("# Решение\n\nДата: 5 марта 2026 г.\n\nСчета отправляем только по почте.", "2026-03-05"),
        ("# 决定\n\n日期：2026年3月5日\n\n发票一律用电子邮件发送。", "2026-03-05"),
        (f"# Beschluss\n\nBeginn: 1.2.2026\nEnde: 1.3.2026\n\n{GERMAN}", None),
        (f"# Beschluss\n\nHinweis: 1.2.2026 war das Lager zu.\n\n{GERMAN}", None),
        (f"# Beschluss\n\n{GERMAN}\n\n## Termine\n\nFrist: 1.2.2026", None),
        ("# Decision\n\nDue: 1.2.2026\n\nThe invoices are now sent by mail.", None),
    ],
)
def test_a_documents_date_is_read_in_its_language(text, date):
    assert read_markdown(text).date == date


@pytest.mark.parametrize(
    ("written", "date"),
    [
        ("3. März 2026 um 10:15", "2026-03-03"),
        ("5 марта 2026 г., 10:15", "2026-03-05"),
        ("3 de marzo de 2026", "2026-03-03"),
        ("2026", "2026"),
        ("#2026", None),
        ("10:15", None),
    ],
)
def test_a_messages_date_is_read_in_its_language(written, date):
    assert Moments(list, "A chat")(written) == date
