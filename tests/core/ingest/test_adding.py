import datetime
import os
from pathlib import Path

import pytest
from support.helpers import dialogue, git, texts, write

import bywhom


def test_files_with_like_names_are_distinct_sources(memory):
    names = ["run_book.md", "run-book.md", "run book.md", "🦊.md"]
    for name in names:
        write(f"docs/{name}", f"Restart the worker, says {name}.")
    memory.add("docs")
    assert sorted(source.origin for source in memory.sources()) == sorted(str(Path("docs", n).resolve()) for n in names)
    assert len(memory.search("worker")) == 4


def test_two_texts_with_one_title_are_both_kept(memory):
    memory.add_text("Ana is on billing.", title="Standup")
    memory.add_text("Bo is on search.", title="Standup")
    assert [source.title for source in memory.sources()] == ["Standup", "Standup"]


def test_adding_the_same_again_changes_nothing(memory):
    write("docs/a.md", "# A\n\nAlpha.")

    def add_all():
        return memory.add("docs"), memory.add_text("Beta."), memory.add_conversation(dialogue("Ana: Gamma."))

    _, text, chat = add_all()
    status = memory.status()
    report, *again = add_all()
    assert (report.added, report.unchanged, again, memory.status()) == ([], 1, [text, chat], status)


def test_a_changed_file_is_a_new_version_and_the_old_one_is_kept(memory):
    old = memory.add(write("a.md", "The port is 80.")).added[0]
    new = memory.add(write("a.md", "The port is 81.")).updated[0]
    assert texts(memory.search("port")) == ["The port is 81."]
    assert (memory.show(old.id).text, memory.show(old.id).source.current) == ("The port is 80.", False)
    assert [version.id for version in memory.show(new.id).versions] == [old.id, new.id]
    memory.add(write("a.md", "The port is 80."))
    assert texts(memory.search("port")) == ["The port is 80."]


def test_an_interrupted_add_resumes(tmp_path):
    for n in range(6):
        write(f"docs/{n}.md", f"Note {n}.")

    def interrupt(step, done, total):
        if done == 4:
            raise KeyboardInterrupt

    with bywhom.open(tmp_path / "s", create=True, progress=interrupt) as memory, pytest.raises(KeyboardInterrupt):
        memory.add("docs")
    with bywhom.open(tmp_path / "s") as memory:
        report = memory.add("docs")
    assert (len(report.added), report.unchanged) == (2, 4)


def test_a_bad_file_in_a_folder_is_reported_and_the_rest_land(memory):
    for name, content in {
        "good.md": "Fine.",
        "bad.md": bytes(range(256)),
        "empty.md": "",
        "logo.png": b"\x89PNG",
    }.items():
        write(f"docs/{name}", content)
    write("docs/.git/HEAD.md", "Hidden.")
    write("docs/node_modules/x/README.md", "Not ours.")
    os.mkfifo("docs/pipe.md")
    Path("docs/outside.md").symlink_to(write("secret.md", "Secret.").resolve())
    report = memory.add("docs")
    assert [source.title for source in report.added] == ["good"]
    assert sorted(Path(p.path).name for p in report.failed) == ["bad.md"]
    assert sorted(Path(p.path).name for p in report.skipped) == ["empty.md", "logo.png", "outside.md", "pipe.md"]


def test_a_store_within_the_folder_is_not_taken_in():
    write("a.md", "Alpha.")
    with bywhom.open("store", create=True) as memory:
        memory.add(".")
        assert (memory.add(".").added, memory.status().sources) == ([], 1)


def test_a_file_past_the_limit_is_refused(memory):
    memory.settings.set("limits.file_mb", "1")
    with pytest.raises(bywhom.InvalidInput, match="limit of 1 MB"):
        memory.add(write("big.txt", "word " * 250_000))


def test_a_name_that_is_not_unicode_is_kept_legibly(memory):
    write(os.fsdecode(b"docs/caf\xe9.md"), "Menu.")
    assert memory.add("docs").added[0].origin.endswith("caf\\xe9.md")


@pytest.mark.parametrize(
    "remote",
    [
        "git@example.com:acme/shop.git",
        "https://ana:token@example.com/acme/shop",
        "ssh://git@example.com:22/acme/shop.git",
    ],
)
def test_origins_in_a_repository_are_the_same_in_every_clone(memory, remote):
    write("clone/docs/a.md", "Alpha.")
    git("clone", "init", "-q")
    git("clone", "remote", "add", "origin", remote)
    assert memory.add("clone/docs").added[0].origin == "example.com/acme/shop:docs/a.md"


def test_a_growing_conversation_gains_only_its_new_messages(memory):
    first = memory.add_conversation(dialogue("Ana: one", "Bo: two"), title="Standup", date=datetime.date(2026, 3, 2))
    again = memory.add_conversation(dialogue("Ana: one", "Bo: two", "Ana: three"), title="Standup", date="2026-03-02")
    assert again.id == first.id
    assert [message.text for message in memory.show(first.id).messages] == ["one", "two", "three"]


def test_conversations_that_only_begin_alike_are_both_kept(memory):
    for _ in range(2):
        memory.add_conversation(dialogue("Ana: Morning!", "Bo: billing is down"), title="Standup")
        memory.add_conversation(dialogue("Ana: Morning!", "Bo: search is slow"), title="Standup")
    assert memory.status().sources == memory.status().operations == 2


def test_an_edited_message_makes_a_new_version(memory):
    memory.add_conversation(dialogue("Ana: port 80"), origin="chat:1")
    memory.add_conversation(dialogue("Ana: port 81"), origin="chat:1")
    assert texts(memory.search("port")) == ["port 81"]


def test_a_long_conversation_is_several_operations_and_one_source(memory):
    source = memory.add_conversation({"text": f"message {n} " + "x" * 900} for n in range(1000))
    assert memory.status().operations > 1
    assert [m.id for m in memory.show(source.id).messages] == [str(n) for n in range(1, 1001)]


@pytest.mark.parametrize(
    ("messages", "cause"),
    [
        ([], "no message"),
        ("hello", "list of messages"),
        ([{"text": "a"}, {"speaker": "Bo"}], "message 2"),
        ([{"text": 3}], "must be a string"),
        ([{"id": 1, "text": "a"}, {"id": 1, "text": "b"}], "id '1'"),
        ([{"text": "a", "date": "soon"}], "not a date"),
    ],
)
def test_a_bad_conversation_is_refused_whole(memory, messages, cause):
    with pytest.raises(bywhom.InvalidInput, match=cause):
        memory.add_conversation(messages)
    assert memory.status().operations == 0


def test_text_that_is_not_valid_unicode_is_stored(memory):
    memory.add_text("half an emoji \ud83d and a \x00 null", title="\ud83d")
    memory.add_conversation([{"speaker": "\udc80", "text": "an emoji \ud83d"}])
    assert len(memory.search("emoji \ud83d")) == 2


def test_a_coding_agent_is_recorded_beside_the_person(run, monkeypatch):
    monkeypatch.delenv("CLAUDECODE", raising=False)
    run("add", "-", stdin="A note.", env={"GEMINI_CLI": "1"})
    assert '"person":"ana","agent":"gemini-cli","door":"cli"' in next(Path(".bywhom").rglob("*.jsonl")).read_text()


def test_a_store_or_an_export_is_never_taken_in(memory, tmp_path):
    memory.add_text("Bo's salary is 91,000.", audience="private")
    memory.add(write("docs/a.md", "The port is 1111."))
    memory.export("docs/out")
    assert memory.add("docs").added == []
    for path in (memory.path, memory.path / "texts", next((memory.path / "texts").glob("private/*/*")), "docs/out"):
        with pytest.raises(bywhom.InvalidInput, match="store or an export"):
            memory.add(path)


def test_a_message_sent_again_with_other_words_leaves_the_rest_of_its_conversation(memory):
    memory.add_conversation([{"id": id, "text": f"Old {id}"} for id in "abc"], origin="chat:1")
    source = memory.add_conversation([{"id": id, "text": f"New {id}"} for id in "db"], origin="chat:1")
    assert [one.text for one in memory.show(source.id).messages] == ["Old a", "New b", "Old c", "New d"]


def test_an_original_keeps_a_name_that_has_a_number_sign(memory):
    assert memory.original(memory.add(write("C# notes.md", "Use records.")).added[0].id).name == "C# notes.md"
