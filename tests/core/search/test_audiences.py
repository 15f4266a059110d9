import pytest
from support.helpers import dialogue, holding, logs, texts

import bywhom

pytestmark = pytest.mark.contract


@pytest.fixture
def secret(memory):
    memory.add_text("The budget for paint is 40 euros.")
    memory.add_conversation(dialogue("Zed: the salary budget is 9000 euros"), audience="private")
    return memory.add_text("The codename of the merger is Heron.", origin="wiki:merger", audience="board")


@pytest.mark.folder
def test_each_audience_has_its_own_log_and_texts(memory, secret):
    assert [path.parts[-3] for path in logs(memory.path)] == ["board", "private", "team"]
    for folder in (memory.path / "ledger", memory.path / "texts"):
        assert [path.relative_to(folder).parts[0] for path in holding(folder, "Heron")] == ["board"]


@pytest.mark.parametrize("models", ["off", pytest.param("on", marks=pytest.mark.models)])
def test_hidden_and_missing_look_the_same(memory, secret, models):
    with bywhom.open(memory.store, audiences=["team"]) as reader:
        assert texts(reader.search("budget codename merger")) == ["The budget for paint is 40 euros."]
        assert "Heron" not in repr(reader.ask("What is the codename of the merger?"))
        assert len(reader.sources()) == reader.status().sources == reader.status().operations == 1
        assert reader.status().audiences == ["team"]
        with pytest.raises(bywhom.NotFound):
            reader.show(secret.id)
        with pytest.raises(bywhom.NotFound):
            reader.export("out", audiences=["board"])
        with pytest.raises(bywhom.InvalidInput):
            reader.add_text("More.", audience="board")
    assert memory.search("codename")[0].source == secret
    assert "Heron" in repr(memory.ask("What is the codename of the merger?"))


def test_the_digest_is_of_the_team_audience_alone(memory):
    memory.add_text("Ours.")
    digest = memory.status().digest
    memory.add_text("Mine.", audience="private")
    assert memory.status().digest == digest
    memory.add_text("Ours too.")
    assert memory.status().digest != digest


def test_export_leaves_out_private_unless_it_is_named(memory, secret, tmp_path):
    def holds_salary(folder):
        return any(b"salary" in path.read_bytes() for path in folder.rglob("*") if path.is_file())

    assert memory.export(tmp_path / "a").audiences == ["board", "team"]
    memory.export(tmp_path / "b", audiences=["private"])
    assert (holds_salary(tmp_path / "a"), holds_salary(tmp_path / "b")) == (False, True)


@pytest.mark.folder
def test_a_log_moved_to_a_wider_audience_is_not_read(memory, secret):
    path = logs(memory.path)[0]
    path.rename(memory.path / "ledger" / "team" / path.parent.name / "moved.jsonl")
    assert memory.search("Heron") == []
    assert "another log" in memory.doctor().issues[0].problem


@pytest.mark.parametrize("name", ["../x", "Team", "", "nul", "a b"])
def test_an_audience_must_be_a_safe_folder_name(memory, name):
    with pytest.raises(bywhom.InvalidInput):
        memory.add_text("A note.", audience=name)
