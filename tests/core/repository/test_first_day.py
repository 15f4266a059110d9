from contextlib import chdir
from pathlib import Path

import pytest
from support.helpers import git, write
from support.history import GUIDE, commit, days_ago, kiln

import bywhom


@pytest.fixture
def memory():
    kiln()
    with bywhom.open(create=True) as opened:
        yield opened


def credits(memory):
    return {one.origin.partition(":")[2]: (one.author, one.date) for one in memory.sources(kind="document")}


def test_it_takes_in_docs_records_and_history_and_offers_questions_that_it_answers(memory):
    report = memory.init()
    assert (len(report.files.added), report.records.claims, len(report.commits.added)) == (3, 1, 6)
    [decision] = memory.claims()
    assert (decision.author, decision.date, decision.paths) == ("Olu Bello", days_ago(200), ["kiln/fire.py"])
    assert [memory.ask(question).answered for question in report.questions] == [True] * 3


def test_status_says_what_has_changed_and_running_it_again_takes_only_that(memory):
    memory.init(code=True)
    before = memory.status()
    assert (before.outdated, memory.init().is_first, memory.status().digest) == (None, False, before.digest)
    commit("Mei Tanaka", 0, "Say more", {"README.md": f"{GUIDE}More.\n", "kiln/new.py": "NEW = 1\n"})
    assert memory.status().outdated.startswith("2 changed files and 1 new commit")
    again = memory.init()
    assert (len(again.files.changed), len(again.commits.added), memory.status().outdated) == (2, 1, None)


@pytest.mark.parametrize("others", [0, 20], ids=["each file followed", "the whole log read"])
def test_a_file_is_credited_through_renames_and_the_mailmap(memory, others):
    git(".", "mv", "README.md", "GUIDE.md")
    git(".", "mv", "docs/adr/0001-cooling.md", "docs/adr/0001-slow.md")
    commit("Mover", 1, "Rename", {".mailmap": "Olu B. Bello <olu@example.com>\n"})
    commit("Mei Tanaka", 1, "Add a line", {"GUIDE.md": f"{GUIDE}More.\n", "README.md": "# Another\n\nA new file.\n"})
    for n in range(others):
        write(f"notes/{n}.md", f"Note {n}.")
    memory.init()
    found = credits(memory)
    assert found["GUIDE.md"] == ("Ines Duarte, Mei Tanaka", days_ago(1))
    assert found["README.md"] == ("Mei Tanaka", days_ago(1))
    assert found["docs/adr/0001-slow.md"] == ("Olu B. Bello", days_ago(200))


def test_a_file_gains_its_author_once_it_is_committed(memory, monkeypatch):
    monkeypatch.setattr("bywhom.core.ingest.files._TICK_NS", -(10**10))
    write("NOTES.md", "Buy clay.")
    memory.init()
    assert credits(memory)["NOTES.md"] == (None, None)
    commit("Mei Tanaka", 1, "Add notes")
    memory.init()
    assert credits(memory)["NOTES.md"] == ("Mei Tanaka", days_ago(1))


def test_a_shallow_clone_says_what_is_missing_and_credits_nobody_falsely(memory, tmp_path):
    git(tmp_path, "clone", "--depth=1", Path.cwd().as_uri(), "shallow")
    with chdir(tmp_path / "shallow"), bywhom.open(create=True) as shallow:
        assert "shallow" in shallow.init().commits.warnings[0].reason
        assert set(credits(shallow).values()) == {(None, None)}
        assert not shallow.ask("Who knows kiln/glaze.py best?").answered
        git(".", "fetch", "--unshallow")
        shallow.init()
        assert credits(shallow)["README.md"] == ("Ines Duarte", days_ago(300))
        assert "Mei Tanaka" in shallow.ask("Who knows kiln/shelves.py best?").text


def test_a_detached_head_and_a_folder_outside_git_work(memory, tmp_path):
    git(".", "checkout", "--detach", "HEAD~1")
    report = memory.init()
    assert (len(report.commits.added), "not the default branch" in report.notes[0]) == (5, True)
    write(tmp_path / "plain" / "README.md", GUIDE)
    with chdir(tmp_path / "plain"), bywhom.open(create=True) as plain:
        report = plain.init()
    assert (len(report.files.added), "not in git" in report.notes[0]) == (1, True)


def test_cited_lines_are_not_reported_as_removed(memory):
    memory.add("kiln")
    claim = memory.remember("A firing has 3 retries.", code="kiln/fire.py:1")
    assert (memory.add("kiln").removed, memory.show(claim.id).status) == ([], "current")
