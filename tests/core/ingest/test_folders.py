import os
from pathlib import Path

import pytest
from support.helpers import copy_ledger, git, texts, write

import bywhom
from bywhom.core.ingest import files
from bywhom.readers import Readers


def names(sources):
    return sorted(source.origin.rpartition("/")[2].rpartition(":")[2] for source in sources)


def dated(path, content, seconds):
    os.utime(write(path, content), (seconds, seconds))


def test_ignore_rules_are_followed_as_git_follows_them(memory):
    git(".", "init")
    write(".gitignore", "*.txt\n!keep.txt\nbuild/\n/top.md\n")
    write(".git/info/exclude", "mine.md\n")
    write("docs/sub/.gitignore", "!notes.txt\ndraft*\n")
    for name in "a.txt keep.txt top.md mine.md build/b.md sub/notes.txt sub/draft.md sub/build/c.md".split():
        write(f"docs/{name}", f"This is {name}.")
    tracked = [Path(name).name for name in git(".", "ls-files", "-o", "--exclude-standard", "docs/*[dt]").split()]
    assert names(memory.add("docs").added) == sorted(tracked) == ["keep.txt", "notes.txt", "top.md"]
    assert names(memory.add("docs/build").added) == ["b.md"]


def test_an_unchanged_file_is_not_opened_and_a_changed_one_always_is(memory, monkeypatch):
    monkeypatch.setattr(files, "_TICK_NS", 0)
    dated("docs/a.md", "Port 1111.", 10**9)
    write("docs/program", bytes(range(256)))
    first = memory.add("docs")
    with monkeypatch.context() as patch:
        patch.delattr(Readers, "path")
        again = memory.add("docs")
    assert (again.unchanged, again.skipped, len(first.skipped)) == (1, first.skipped, 1)
    dated("docs/a.md", "Port 2222.", 10**9)
    assert len(memory.add("docs").updated) == 1


def test_the_old_version_is_reached_by_date(memory):
    for text, seconds in (("The port is 1111.", 1_700_000_000), ("The port is 2222.", 1_750_000_000)):
        dated("docs/a.md", text, seconds)
        memory.add("docs")
    found = [texts(memory.search("port", as_of=date)) for date in ("2022", "2024", "2025-06-15", None)]
    assert found == [[], ["The port is 1111."], ["The port is 2222."], ["The port is 2222."]]


@pytest.mark.parametrize("added", ["docs", "docs/new/b.md"])
def test_a_renamed_file_is_no_duplicate(memory, added):
    write("docs/a.md", "The port is 1111.")
    memory.add("docs", fields={"team": "ops"})
    Path("docs/new").mkdir()
    Path("docs/a.md").rename("docs/new/b.md")
    report = memory.add(added)
    assert (names(report.moved), report.added, report.removed) == (["b.md"], [], [])
    assert names(memory.sources(where={"team": "ops"})) == names(memory.sources()) == ["b.md"]


def test_a_removed_file_leaves_recall_and_can_come_back(memory):
    for name in ("docs/a.md", "docs/b#1.md", "docs/c.md", "docs2/d.md"):
        dated(name, f"The port of {name} is open.", 10**9)
    memory.add("docs", "docs2")
    for name in ("docs/a.md", "docs2/d.md"):
        Path(name).unlink()
    write("docs/c.md", "")
    assert names(memory.add("docs").removed) == ["a.md", "c.md"]
    memory.rebuild()
    assert names(hit.source for hit in memory.search("port")) == ["b#1.md", "d.md"]
    assert len(memory.sources(as_of="2020")) == 4
    write("docs/a.md", "The port of docs/a.md is open.")
    assert names(memory.add("docs").added) == ["a.md"]
    assert memory.doctor().issues == []


def test_a_teammates_file_that_is_not_here_yet_is_not_removed(memory, tmp_path, monkeypatch):
    memory.add(write("docs/theirs.md", "Ana wrote this."))
    Path("docs/theirs.md").unlink()
    monkeypatch.setenv("BYWHOM_ACTOR", "bo")
    with bywhom.open(tmp_path / "other", create=True) as other:
        copy_ledger(memory.path, other.path)
        assert other.add("docs").removed == []


def test_only_the_default_branch_records_changes(memory):
    git(".", "init", "--initial-branch=main")
    write("a.md", "The port is 1111."), write("b.md", "Here.")
    git(".", "add", "."), git(".", "commit", "-m", "First")
    memory.add(".")
    git(".", "switch", "-c", "trial")
    write("a.md", "The port is 2222."), write("c.md", "New."), Path("b.md").unlink()
    report = memory.add(".")
    assert (names(report.changed), len(report.skipped)) == (["c.md"], 1)
    git(".", "switch", "main")
    assert names(memory.add(".").changed) == ["a.md", "b.md"]


def test_watching_reports_each_change_and_a_bad_file_once(memory):
    write("docs/a.md", "One."), write("docs/bad.pdf", "Not one.")
    reports = memory.watch("docs", interval=0.01)
    assert len(next(reports).failed) == 1
    write("docs/b.md", "Two.")
    assert names(next(reports).added) == ["b.md"]
    Path("docs/a.md").unlink()
    assert names(next(reports).removed) == ["a.md"]


def test_fields_tag_sources_and_stay_until_changed(run):
    run("add", write("a.md", "The port is 1111."), "--field", "project=atlas", "--field", "env=prod")
    run("add", write("b.md", "The port is 2222."), "--field", "project=borea")
    run("add", write("a.md", "The port is 3333."), "--field", "env=")
    (hit,) = run("search", "port", "--where", "project=atlas", "--json").json
    assert (hit["text"], hit["source"]["fields"]) == ("The port is 3333.", {"project": "atlas"})
    assert "KEY=VALUE" in run("list", "--where", "atlas", status=2).err


def test_commit_messages_are_taken_in_once_each(run):
    assert "not in a git repository" in run("add", "--git", status=1).err
    git(".", "init")
    git(
        ".", "commit", "--allow-empty", "--date=2024-03-02T10:00:00Z", "-m", "Drop Redis\n\nIt lost jobs in a failover."
    )
    run("add", "--git")
    git(".", "commit", "--allow-empty", "-m", "Tidy up")
    assert "1 added, 1 unchanged" in run("add", "--git").out
    source = run("search", "failover", "--kind", "commit", "--json").json[0]["source"]
    assert (source["title"], source["author"], source["date"][:10]) == ("Drop Redis", "Ana", "2024-03-02")


def test_a_folder_moved_away_and_back_is_found_again(memory, monkeypatch):
    monkeypatch.setattr(files, "_TICK_NS", 0)
    write("docs/sub/a.md", "The port is 1111.")
    memory.add("docs")
    Path("docs/sub").rename("away")
    assert names(memory.add("docs").removed) == ["a.md"]
    Path("away").rename("docs/sub")
    assert names(memory.add("docs").added) == ["a.md"]
