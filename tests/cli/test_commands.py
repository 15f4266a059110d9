import json
import os
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from support.helpers import git, write


@pytest.mark.parametrize("form", [["--json"], []])
def test_the_commands_for_claims_print_for_programs_and_for_people(run, form):
    claim = run("decide", "Always bill monthly", "--set", "Invoice.period=month", "--path", "a", "--json").json["id"]
    other = run("remember", "Never bill monthly", "--audience", "private", "--json").json["id"]
    task = run("task", "add", "Tell Bo", "--json").json["id"]
    for arguments, words in (
        (["conflicts"], "Never bill"),
        (["context", "--path", "a/b.py"], "Always bill"),
        (["history", "Invoice"], "Always bill"),
        (["list", "claims"], "Always bill"),
        (["entity"], "Invoice"),
        (["entity", "alias", "Invoice", "Bill"], "Bill"),
        (["task", "done", task, "--version", "1"], "done"),
        (["query", "SELECT value FROM properties"], "month"),
        (["share", other, "--dry-run"], "Never bill"),
        (["resolve", other, "--keep", claim], "Kept"),
        (["correct", claim, "Bill each month"], "each month"),
        (["consolidate", "--explain"], "claims" if form else "nothing new"),
        (["forget", other], "retracted"),
        (["erase", other], "Never bill"),
    ):
        assert words in run(*arguments, *form).out


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["add", "gone.md"], 1, "no such file"),
        (["add", "empty.md"], 1, "empty"),
        (["add", "image.md"], 1, "binary"),
        (["add", "-"], 1, "empty"),
        (["search", "x"], 1, "no store"),
        (["status"], 1, "no store"),
        (["check", "It is.", "--against", "gone.md"], 1, "gone.md"),
        (["config", "colour", "red", "--user"], 1, "no setting"),
        (["models", "download", "dream"], 1, "no job"),
        (["search", "x", "--limt", "3"], 2, "--limt"),
        (["add", "a", "--title", "T"], 2, "standard input"),
        (["remember", "It is.", "--date", "soon"], 1, "date"),
        (["remember", "--batch", "image.md"], 1, "image.md"),
        (["decide"], 2, "words to record"),
        (["forget", "abc"], 1, "no store"),
        (["serch"], 2, "serch"),
    ],
)
def test_a_mistake_gets_one_line_and_creates_no_store(run, arguments, status, cause):
    write("empty.md", "")
    write("image.md", bytes(range(256)) * 4)
    done = run(*arguments, status=status)
    assert (done.out, len(done.err.splitlines())) == ("", 1)
    assert cause in done.err
    assert not Path(".bywhom").exists()


def test_the_store_is_made_at_the_repositorys_root_and_shared_by_its_work_trees(run, tmp_path):
    git(".", "init")
    git(".", "commit", "--allow-empty", "-m", "First")
    write("docs/deep/a.md", "Refunds close after 30 days.")
    assert "Created a store" in run("add", "a.md", cwd="docs/deep").err
    assert Path(".bywhom/ledger").is_dir()
    assert ".bywhom" not in git(".", "status", "--porcelain")
    git(".", "worktree", "add", tmp_path / "other")
    assert run("status", "--json", cwd=tmp_path / "other").json["sources"] == 1


def test_the_option_names_the_store_before_the_variable(run):
    run("--store", "one", "add", "-", stdin="A note.", env={"BYWHOM_STORE": "two"})
    assert run("status", "--json", env={"BYWHOM_STORE": "one"}).json["sources"] == 1
    assert not Path("two").exists()


def test_settings_are_layered_and_say_where_they_come_from(run):
    def limit(**options):
        setting = run("config", "limits.file_mb", "--json", **options).json
        return setting["value"], setting["layer"]

    run("add", "-", stdin="A note.")
    run("config", "limits.file_mb", "5", "--user")
    assert limit() == ("5", "user")
    run("config", "limits.file_mb", "1")
    assert limit() == ("1", "store")
    assert limit(env={"BYWHOM_LIMITS_FILE_MB": "9"}) == ("9", "BYWHOM_LIMITS_FILE_MB")
    assert "limit of 1 MB" in run("add", write("big.md", "word " * 300_000), status=1).err
    assert "whole number" in run("config", "limits.file_mb", "lots", status=1).err
    run("config", "limits.file_mb", "--unset")
    assert limit() == ("5", "user")


def test_stored_text_cannot_drive_the_terminal(run):
    text = "# Title \x1b]0;owned\x07\n\n" + "Refunds \x1b[2J close [bold]soon\u202e. " + "More words. " * 40
    id = run("add", write("a.md", text), "--json").json["added"][0]["id"]
    for arguments in (["search", "refunds"], ["show", id], ["list"], ["ask", "Refunds?"]):
        shown = run(*arguments).out
        assert "owned" in shown
        assert not re.search("[\x1b\x07\u202e]|\\[2J", shown.replace("\ufffd[2J", ""))
    assert "[bold]soon" in run("show", id).out


def test_a_query_may_start_with_a_dash(run):
    run("add", "-", stdin="Never pass --force to git push.")
    assert len(run("search", "--force", "--json").json) == 1


def test_strict_check_fails_unless_supported(run):
    assert "Unconfirmed" in run("check", "It is.", "--against", "-", "--strict", stdin="It is.", status=1).out


@pytest.mark.usefixtures("unmeasured")
def test_importing_the_package_loads_nothing_heavy():
    script = "import sys, json, bywhom; print(json.dumps(list(sys.modules)))"
    loaded = json.loads(subprocess.check_output([sys.executable, "-c", script]))
    assert not {"numpy", "click", "msgspec", "onnxruntime", "sqlite3"} & set(loaded)


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
@pytest.mark.models
def test_a_long_add_draws_a_bar_on_a_terminal():
    write(
        "long.md",
        "".join(f"## Part {n}\n\nCrate {n} holds {n * 7} pears from the north field.\n\n" for n in range(900)),
    )
    screen, terminal = os.openpty()
    command, drawn = [sys.executable, "-m", "bywhom", "add", "long.md"], b""
    with subprocess.Popen(command, stderr=terminal, stdout=subprocess.DEVNULL, env=os.environ | {"TERM": "xterm"}):
        os.close(terminal)
        with suppress(OSError):
            while chunk := os.read(screen, 4096):
                drawn += chunk
    os.close(screen)
    assert b"Embedding" in drawn
    assert b"/900" in drawn


@pytest.mark.models
def test_the_demo_shows_an_answer_a_refusal_and_a_false_claim_caught(run):
    shown = run("demo", "--json").json
    assert [asked["answer"]["answered"] for asked in shown["questions"]] == [True, True, False]
    assert [claim["verdict"]["label"] for claim in shown["claims"]] == ["contradicted", "supported"]
    assert not Path(".bywhom").exists()
