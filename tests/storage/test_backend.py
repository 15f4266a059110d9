"""What every back end supplies, whichever it is."""

import pytest

import bywhom
from bywhom.api.connect import storage_at
from bywhom.storage.index.tables import CacheError
from bywhom.storage.sql import Glob, listed

pytestmark = pytest.mark.contract


@pytest.fixture
def storage(memory):
    for name in ("a.md", "B.md", "b?.txt", "é.md"):
        memory.add_text(f"Refunds are described in {name!r}.", origin=name)
    opened = storage_at(memory.store)
    opened.require()
    yield opened
    opened.close()


def origins(storage, condition, *values):
    rows = storage.tables.rows(f"SELECT origin FROM sources s WHERE {condition} ORDER BY origin", values)
    return [origin for (origin,) in rows]


def test_the_shared_sql_means_the_same_on_each_engine(storage):
    assert origins(storage, "TRUE") == ["B.md", "a.md", "b?.txt", "é.md"]
    assert origins(storage, "$NOINDEX origin $IN_LIST", listed(["a.md", "none", "$TEXT"])) == ["a.md"]
    assert origins(storage, "origin $IN_LIST", listed([])) == []
    assert origins(storage, "origin $GLOB ?", Glob("[a-z]*.md")) == ["a.md"]
    assert origins(storage, "origin = ?2 OR origin = ?1 OR origin = ?2", "b?.txt", "a.md") == ["a.md", "b?.txt"]
    assert origins(storage, "json_extract(?, '$.name') = origin", '{"name": "B.md"}') == ["B.md"]


def test_a_failed_statement_raises_no_error_of_the_engines_own(storage):
    with pytest.raises((CacheError, bywhom.StoreError), match="nowhere"):
        storage.tables.rows("SELECT 1 FROM nowhere")
    assert len(origins(storage, "TRUE")) == 4


def test_what_is_rolled_back_is_seen_only_until_then(storage):
    with storage.tables.rolled_back():
        storage.tables.run("DELETE FROM sources")
        assert origins(storage, "TRUE") == []
    assert len(origins(storage, "TRUE")) == 4


def test_a_snapshot_holds_the_same_and_is_changed_alone(storage, memory, tmp_path):
    storage.snapshot(tmp_path / "copy", lambda step, done, total: None).close()
    with bywhom.open(tmp_path / "copy") as copy:
        assert copy.status().digest == memory.status().digest
        copy.add_text("Only the copy has this.")
        assert (copy.status().sources, memory.status().sources) == (5, 4)


def test_a_wiki_outlasts_scratch_work_only_where_the_back_end_keeps_one(storage):
    page = storage.path / "wiki" / "page.md"
    with storage.scratch():
        page.parent.mkdir(parents=True)
        page.write_text("Refunds close after 30 days.")
    assert page.exists() == (storage.wiki_root is not None)
