"""What agents and people are shown in languages other than English, with no model."""

from pathlib import Path

import pytest
from support.helpers import said, write
from support.hooking import fire

from bywhom.server.web.pages.markup import with_terms

DECISIONS = [
    "Rechnungen werden nach dem Versand nicht mehr geändert",
    "Die Bilder der Artikel liegen nicht in der Datenbank",
    "請求書は発行した後に変更しない",
    "商品の画像はデータベースに保存しない",
]


@pytest.fixture
def decided(project):
    for title in DECISIONS:
        project.decide(title)
    return project


@pytest.mark.parametrize(
    ("prompt", "wanted"),
    [
        ("bitte die Rechnung auch noch nach dem Versand ändern", [1, 0, 0, 0]),
        ("発行済みの請求書を変更できるようにしてください", [0, 0, 1, 0]),
        ("warum werden die Tests nicht mehr in der Nacht ausgeführt?", [0, 0, 0, 0]),
        ("このテストは実行しないでください", [0, 0, 0, 0]),
    ],
)
def test_a_prompt_gets_a_decision_by_its_stems_and_none_by_its_small_words(decided, prompt, wanted):
    told = str(fire("claude", "prompt", prompt=prompt))
    assert [title in told for title in DECISIONS] == wanted


def test_context_finds_a_decision_by_its_stems(decided):
    assert [hit.text for hit in decided.context("das Bild für einen Artikel").hits] == [DECISIONS[1]]


def test_context_quotes_a_guide_but_no_record_whose_status_it_cannot_read(project):
    text = "Los pedidos de la tienda se guardan en una base de datos."
    project.add(write("adr/0003-pedidos.md", f"# Pedidos\n\nEstado: rechazada\n\n## Decisión\n\n{text}"))
    project.add(write("guia.md", f"# Guía\n\n{text}"))
    assert [hit.source.title for hit in project.context("guardar los pedidos de la tienda").hits] == ["Guía"]


def test_a_name_within_chinese_brings_its_claims(project):
    project.remember("It is down on Sundays.", about=["结算平台"])
    assert "Sundays" in project.context("请检查结算平台的日志").text


def test_a_rule_is_written_back_beside_its_denial_but_not_beside_itself(project):
    kept, denied = "Die Tests laufen vor jedem Commit.", "Wir rollen am Freitag aus."
    project.remember(kept)
    project.remember(denied)
    write(Path("AGENTS.md"), f"{kept}\n\nWir rollen am Freitag nicht aus.\n")
    assert said(project.writeback().claims) == [denied]


@pytest.mark.parametrize(
    ("text", "query", "shown"),
    [
        ("每天用rsync备份数据库。", "rsync的备份", "每天用<b>rsync</b><b>备份</b>数据库。"),
        ("Die Rechnungen für die Kunden.", "die Rechnung", "Die <b>Rechnungen</b> für die Kunden."),
    ],
)
def test_the_web_app_marks_a_searchs_words_within_unspaced_text_and_no_small_ones(text, query, shown):
    assert with_terms(text, query) == shown
