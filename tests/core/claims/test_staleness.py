"""Claims whose evidence moves: cited code, and new versions of sources."""

from pathlib import Path

import pytest
from support.helpers import git, meet, said, write

import bywhom

CODE = """import time


def retry(call):
    max_retries = 3
    pause = 0.5
    return loop(call, max_retries, pause)
"""
STATEMENT = "max_retries is 3."


@pytest.fixture
def project(project):
    write("src/retry.py", CODE)
    git(".", "add", ".")
    git(".", "commit", "-m", "First")
    project.remember(STATEMENT, code="src/retry.py:4-7")
    return project


def now(memory):
    [claim] = memory.claims()
    return claim.status, claim.citations[0].locator


def test_code_that_only_moved_keeps_a_claim_current(project):
    write("src/retry.py", "# A header.\r\n\r\n" + CODE.replace("    ", "\t").replace("\n", "\r\n"))
    assert now(project) == ("current", "src/retry.py:6-9")
    Path("src/retry.py").rename("src/backoff.py")
    assert now(project) == ("current", "src/backoff.py:6-9")


def test_a_change_to_what_the_claim_says_makes_it_stale_until_it_is_undone(project):
    write("src/retry.py", CODE.replace("= 3", "= 5"))
    assert now(project)[0] == "stale"
    assert "has changed" in project.context(paths="src/retry.py").text
    assert said(project.consolidate().stale) == [STATEMENT]
    write("src/retry.py", CODE.replace("0.5", "0.7"))
    assert now(project)[0] == "current"
    Path("src/retry.py").unlink()
    assert now(project)[0] == "stale"


def test_a_claim_on_a_whole_function_goes_stale_with_any_of_its_lines(project):
    claim = project.remember("retry waits between attempts.", code="src/retry.py:4-7")
    write("src/retry.py", CODE.replace("0.5", "0"))
    assert project.show(claim.id).status == "stale"


@pytest.mark.models
def test_a_comment_that_was_left_behind_does_not_keep_a_claim_current(project):
    code = 'TTL = 30\n\n\nclass Session:\n    """A session expires after 30 minutes."""\n    lifetime = TTL\n'
    claim = project.remember("A session expires after 30 minutes.", code=f"{write('api.py', code)}:1-6")
    write("api.py", code.replace("= 30", "= 120"))
    project.consolidate()
    assert (claim.standing, project.show(claim.id).status) == ("supported", "stale")


def test_another_branch_records_nothing_for_the_team(project):
    git(".", "switch", "-c", "trial")
    write("src/retry.py", CODE.replace("= 3", "= 5"))
    before = project.status().digest
    project.consolidate()
    assert (now(project)[0], project.status().digest) == ("stale", before)


@pytest.mark.parametrize("place", ["src/retry.py:0-2", "src/retry.py:4-99", "src/gone.py:1", "../outside.py:1"])
def test_code_that_is_not_there_cannot_be_cited(project, place):
    write("../outside.py", "x = 1\n")
    with pytest.raises(bywhom.BywhomError, match="code: "):
        project.remember("It is so.", code=place)


@pytest.mark.models
@pytest.mark.parametrize(
    ("version", "status"),
    [
        ("# Refunds\n\nWe are open on weekdays.\n\nCustomers have 30 days to ask for a refund.", "current"),
        ("# Refunds\n\nA customer may ask for a refund within 30 days.", "current"),
        ("# Refunds\n\nCustomers have 14 days to ask for a refund.", "stale"),
        ("# Refunds\n\nCustomers have 30 days to ask for a refund. Only for the pilot.", "stale"),
        ("# Refunds\n\nAsk the support desk.", "stale"),
    ],
)
def test_a_new_version_of_a_source_has_its_claims_checked_again(memory, version, status):
    path = write("docs/refunds.md", "# Refunds\n\nCustomers have 30 days to ask for a refund.")
    claim = memory.remember("Customers have 30 days to ask for a refund.", source=path)
    report = memory.add(write(path, version))
    claim = memory.show(claim.id)
    assert (claim.status, len(report.stale)) == (status, status == "stale")
    assert claim.citations[0].source.current == (status == "current")


def test_a_removed_file_makes_its_claims_stale_until_it_returns(memory):
    write("docs/other.md", "Something else.")
    claim = memory.remember("Bo approves refunds.", source=(path := write("docs/a.md", "Bo approves refunds.")))
    path.unlink()
    assert said(memory.add("docs").stale) == [claim.statement]
    write(path, "Bo approves refunds.")
    memory.add("docs")
    assert memory.show(claim.id).status == "current"


def test_a_claim_on_a_version_that_a_teammate_has_replaced_is_checked_when_they_meet(replica):
    ana, bo = replica("ana"), replica("bo")
    source = ana.add_text("Bo approves refunds.", origin="wiki:refunds")
    meet(ana, bo)
    ana.add_text("Nobody has to approve.", origin="wiki:refunds")
    bo.remember("Bo approves refunds.", source=source)
    meet(ana, bo)
    assert [claim.status for claim in ana.claims()] == ["stale"]


def test_a_folder_that_is_no_checkout_says_nothing_of_a_repositorys_code(memory, tmp_path, monkeypatch):
    git(".", "init", "-b", "main")
    git(".", "remote", "add", "origin", "https://example.com/acme/shop.git")
    with bywhom.open(memory.store) as within:
        claim = within.remember(STATEMENT, code=f"{write('src/retry.py', CODE)}:4-7")
    monkeypatch.chdir(tmp_path)
    with bywhom.open(memory.store) as elsewhere:
        assert (elsewhere.garden().stale, elsewhere.show(claim.id).status) == ([], "current")
