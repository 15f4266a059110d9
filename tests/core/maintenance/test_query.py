from pathlib import Path

import pytest
from support.helpers import ROOT, dialogue

from bywhom import InvalidInput
from bywhom.core.maintenance import query

pytestmark = pytest.mark.contract


def test_every_view_has_rows_and_is_documented(memory):
    source = memory.add_conversation(dialogue("Bo: Always bill monthly."))
    old = memory.decide("Bill weekly", paths="billing", links=[["Invoice", "calls", "Tax"]])
    memory.correct(old.id, "Always bill monthly", source=source, properties={"Invoice.period": "month"})
    memory.decide("Never bill monthly")
    memory.entities.alias("Invoice", "Bill")
    memory.tasks.add("Tell the customers")
    manual = (ROOT / "docs" / "reference" / "sql-views.md").read_text(encoding="utf-8")
    views = dict(memory.query().rows)
    assert {"claims", "sources", "citations", "entities", "properties", "links", "conflicts", "tasks"} <= views.keys()
    for view, columns in views.items():
        table = memory.query(f"SELECT * FROM {view}")
        assert table.rows, view
        assert f"| `{view}` | {', '.join(table.columns)} |" in manual
        assert table.columns == columns.split(", ")


def test_views_join_and_a_long_result_says_that_it_is_cut(memory):
    memory.record([{"statement": f"Crate {n} is here", "about": "Depot"} for n in range(3)])
    sql = "SELECT entity, count(*) FROM claims JOIN mentions ON claim = id GROUP BY 1"
    assert memory.query(sql).rows == [["Depot", 3]]
    assert memory.query("SELECT id FROM claims", limit=2).truncated


@pytest.mark.parametrize(
    "sql",
    [
        "DELETE FROM claims",
        "DROP TABLE claims",
        "ATTACH 'x.db' AS x",
        "VACUUM INTO 'x.db'",
        "SELECT 1; SELECT 2",
        "SELEC",
    ],
)
def test_a_query_only_reads(memory, sql):
    with pytest.raises(InvalidInput):
        memory.query(sql)
    assert list(Path().iterdir()) == []


def test_an_endless_query_is_stopped(memory, monkeypatch):
    monkeypatch.setattr(query, "_SECONDS", 0)
    with pytest.raises(InvalidInput, match="took over"):
        memory.query("WITH RECURSIVE n(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM n) SELECT count(*) FROM n")
