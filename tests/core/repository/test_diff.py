import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from support.helpers import ROOT, git, write
from support.history import GUIDE, commit, kiln

import bywhom

FIRE = 'RETRIES = 3\nHEAT = environ["KILN_HEAT"]\n'


@pytest.fixture
def memory():
    kiln()
    with bywhom.open(create=True) as opened:
        opened.init()
        opened.remember("A firing has 3 retries.", code="kiln/fire.py:1")
        opened.remember("Kiln fires pots.", source="README.md", quote="Kiln fires pots.")
        yield opened


def told(report, kind):
    return [(note.path, note.text) for note in report.notes if note.kind == kind]


def test_a_changed_value_removes_evidence_and_outdates_a_sentence(memory):
    write("kiln/fire.py", FIRE.replace("3", "5"))
    report = memory.diff()
    assert told(report, "evidence") == [("kiln/fire.py", "A firing has 3 retries.")]
    assert told(report, "outdates") == [("README.md", "A firing is retried 3 times.")]
    assert told(report, "governs") == [("kiln/fire.py", "Cool slowly: We will cool pots overnight.")]
    write("README.md", GUIDE.replace("3", "5"))
    assert told(memory.diff(), "outdates") == []


def test_a_lost_name_a_moved_file_and_a_deleted_sentence_are_found_on_a_branch(memory):
    git(".", "switch", "-c", "work")
    git(".", "mv", "kiln/glaze.py", "kiln/coating.py")
    changed = {
        "kiln/fire.py": FIRE.replace("KILN_HEAT", "OVEN_HEAT"),
        "README.md": GUIDE.replace("Kiln fires pots. ", ""),
    }
    commit("Mei Tanaka", 0, "Tidy", changed)
    for report in (memory.diff(), memory.diff("main...work"), memory.diff("HEAD~1")):
        assert [text for _, text in told(report, "outdates")] == ["Set `KILN_HEAT` first.", "See `kiln/glaze.py`."]
        assert told(report, "evidence") == [("README.md", "Kiln fires pots.")]
    assert memory.diff(staged=True).paths == []


def test_code_that_only_moves_loses_nothing(memory):
    write("kiln/fire.py", "from kiln.limits import *\n")
    write("kiln/limits.py", FIRE)
    git(".", "add", "--all")
    assert not memory.diff(staged=True).breaks


def test_it_fails_only_when_asked_to_and_annotations_stay_text(memory, run):
    memory.decide("Keep 100% dry\n::error::no", paths="kiln/fire.py")
    write("kiln/fire.py", FIRE.replace("3", "5"))
    assert run("diff").out == run("diff", "--strict", status=1).out
    lines = memory.diff(format="github").text.split("\n")
    assert [line.partition(" ")[0] for line in lines] == ["::warning", "::warning", "::notice", "::notice"]
    assert "file=README.md,line=3," in lines[1]
    assert any("100%25 dry" in line for line in lines)


@pytest.mark.parametrize("given", ["nowhere", "main..nowhere", "--output=x"])
def test_an_unknown_range_is_named(memory, given):
    with pytest.raises(bywhom.InvalidInput, match="git knows no commit"):
        memory.diff(given)


def test_the_actions_script_fetches_the_memory_and_annotates_a_clone(memory, tmp_path):
    git(tmp_path, "clone", "--bare", Path.cwd(), "work.git")
    git(".", "remote", "add", "origin", tmp_path / "work.git")
    memory.remotes.add("origin")
    memory.sync()
    git(tmp_path, "clone", "work.git", "checkout")
    write(tmp_path / "checkout/kiln/fire.py", FIRE.replace("3", "5"))
    git(tmp_path / "checkout", "commit", "-am", "Retry more")
    given = {
        "RANGE": "HEAD~1...HEAD",
        "REMOTE": "origin",
        "STRICT": "true",
        "GITHUB_STEP_SUMMARY": tmp_path / "summary",
    }
    environment = {**os.environ, **given, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    script = ["bash", ROOT / ".ci/check-change"]
    done = subprocess.run(script, cwd=tmp_path / "checkout", env=environment, capture_output=True, text=True)
    assert (done.returncode, "A firing has 3 retries" in done.stdout) == (1, True), done.stderr
    assert "Cool slowly" in (tmp_path / "summary").read_text(encoding="utf-8")


def test_the_workflow_in_the_docs_fits_the_action(memory):
    if not shutil.which("actionlint"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("actionlint is not on PATH")
    page = (ROOT / "docs/how-to/check-a-change.md").read_text(encoding="utf-8")
    workflow = page.rpartition("```yaml\n")[2].partition("```")[0].replace("OWNER/bywhom@main", "./")
    shutil.copy(ROOT / "action.yml", ".")
    for text, status in ((workflow, 0), (workflow.replace("strict:", "stric:"), 1)):
        write(".github/workflows/memory.yml", text)
        assert subprocess.run(["actionlint"], capture_output=True).returncode == status


def test_the_pre_commit_hook_runs_on_what_is_staged(memory, run):
    [hook] = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text(encoding="utf-8"))
    write("kiln/fire.py", FIRE.replace("3", "5"))
    git(".", "add", "kiln")
    assert "RETRIES is now 5" in run(*hook["entry"].split()[1:]).out
