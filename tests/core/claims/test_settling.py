import os
import pty
import subprocess
import sys

import pytest
from support.helpers import meet, said

from bywhom import ClaimRefused, InvalidInput, NotFound

REDIS, POSTGRES = "Keep sessions in Redis", "Store login sessions in Postgres"


def flagged(memory, count):
    ids = [memory.remember(f"Crate c{n} is here.").id for n in range(2 * count)]
    return [memory.flag(one, other).id for one, other in zip(ids[::2], ids[1::2], strict=True)]


@pytest.mark.contract
def test_a_flagged_conflict_disputes_both_and_is_resolved_like_any(memory):
    one, other = memory.remember("The office is in Leeds."), memory.remember("We have no office.")
    conflict = memory.flag(one.id[:8], other.id[:8])
    assert ([claim.status for claim in conflict.claims], memory.conflicts()) == (["disputed"] * 2, [conflict])
    digest = memory.status().digest
    assert (memory.flag(other.id, one.id), memory.status().digest) == (conflict, digest)
    memory.resolve(conflict.id, keep=other.id)
    assert [memory.show(claim.id).status for claim in (one, other)] == ["superseded", "current"]


def test_what_cannot_be_flagged_says_why(memory, agent):
    one, other, gone = (memory.remember(f"Crate c{n} is here.").id for n in range(3))
    memory.forget(gone)
    settled = memory.dismiss(memory.flag(one, other).id)[0].id
    for pair, words in (((one, one), "two claims"), ((one, gone), "retracted"), ((one, other), settled[:8])):
        with pytest.raises(InvalidInput, match=words):
            memory.flag(*pair)
    with pytest.raises(ClaimRefused, match="only a person"):
        agent.flag(one, other)


def test_a_flag_on_a_private_claim_is_private(memory):
    shared = memory.remember("The office is in Leeds.")
    digest = memory.status().digest
    memory.flag(shared.id, memory.remember("We have no office.", audience="private").id)
    assert (len(memory.conflicts()), memory.status().digest) == (1, digest)


@pytest.mark.contract
def test_several_conflicts_are_dismissed_at_once_or_none_is(memory):
    first, second, third = flagged(memory, 3)
    with pytest.raises(NotFound):
        memory.dismiss(first, "0123abcd")
    assert len(memory.dismiss(first, second, first, reason="Other crates")) == 2
    assert [conflict.id for conflict in memory.conflicts()] == [third]


def test_dismissing_all_leaves_a_conflict_over_a_property(replica):
    ana, bo = replica("ana"), replica("bo")
    ana.decide("Start Invoice", properties={"Invoice.owner": "Ana"})
    bo.decide("Take Invoice over", properties={"Invoice.owner": "Bo"})
    meet(ana, bo)
    [real], [false] = ana.conflicts(), flagged(ana, 1)
    with pytest.raises(InvalidInput, match=real.id[:8]):
        ana.dismiss(false, real.id)
    assert (len(ana.dismiss(all=True)), ana.conflicts()) == (1, [real])


@pytest.mark.contract
def test_one_existing_decision_replaces_another_and_keeps_its_evidence(memory):
    old = memory.decide(REDIS)
    new = memory.decide(POSTGRES, reason="One store less", source=memory.add_text(f"{POSTGRES}."))
    kept = memory.correct(new.id, supersedes=old.id)
    assert (kept.id, kept.supersedes, kept.reason, kept.citations) == (new.id, [old.id], new.reason, new.citations)
    assert (memory.show(old.id).status, said(memory.claims())) == ("superseded", [POSTGRES])


def test_a_correction_may_supersede_others_too(memory):
    one, other = memory.decide(REDIS), memory.decide("Expire carts daily")
    assert memory.correct(one.id, POSTGRES, supersedes=other.id).supersedes == [one.id, other.id]


def test_a_replacement_that_makes_no_sense_says_why(memory, agent):
    old, new = memory.decide(REDIS).id, memory.decide(POSTGRES).id
    for given, words in (({}, "new statement"), ({"supersedes": new}, "itself")):
        with pytest.raises(InvalidInput, match=words):
            memory.correct(new, **given)
    with pytest.raises(ClaimRefused, match="only on evidence"):
        agent.correct(new, supersedes=old)


@pytest.mark.contract
def test_a_new_decision_is_given_those_near_it_by_subject_or_by_path(memory):
    old, placed = memory.decide(REDIS), memory.decide("Round half to even", paths="billing")
    memory.remember("Sessions are kept in Redis.")
    assert memory.decide("Write commit subjects in the imperative", paths="billing/notes").may_replace == []
    assert memory.decide("Use whole cents", paths="billing").may_replace == [placed.id]
    assert memory.decide(POSTGRES, dry_run=True).may_replace == [old.id]
    assert memory.decide(POSTGRES, supersedes=old.id).may_replace == []


def test_a_script_is_told_how_to_replace_the_near_decision(memory, run):
    old = memory.decide(REDIS)
    told = run("--store", memory.store, "decide", POSTGRES).out
    run("--store", memory.store, *told.rpartition("run: bywhom ")[2].split())
    assert (REDIS in told, memory.show(old.id).status) == (True, "superseded")


@pytest.mark.parametrize(("reply", "status"), [(b"y\n", "superseded"), (b"\n", "current")])
def test_a_person_at_a_terminal_is_asked(memory, reply, status):
    old, (keyboard, terminal) = memory.decide(REDIS), pty.openpty()
    os.write(keyboard, reply)
    command = [sys.executable, "-m", "bywhom", "--store", memory.store, "decide", POSTGRES]
    subprocess.run(command, stdin=terminal, stdout=terminal, stderr=terminal, check=True, timeout=120)
    os.close(terminal)
    with os.fdopen(keyboard, "rb", buffering=0) as screen:
        assert b"Does it replace" in screen.read(10_000)
    assert memory.show(old.id).status == status
