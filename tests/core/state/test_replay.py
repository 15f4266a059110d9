"""What claims add up to depends on the set of operations alone."""

import shutil
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.helpers import copy_ledger, logs, meet
from support.histories import ACTS, STEPS, state

import bywhom


@pytest.mark.parametrize("act", ACTS)
def test_each_act_can_succeed(memory, act):
    """The tests that take random acts pass over those that are refused."""
    memory.record([{"statement": f"{word} email them", "about": ["Invoice", "Tax"]} for word in ("Always", "Never")])
    before = memory.status().operations
    ACTS[act](memory, 0)
    assert memory.status().operations > before


@settings(max_examples=30)
@given(st.lists(STEPS, min_size=10, max_size=25), st.randoms(use_true_random=True))
def test_any_order_of_arrival_and_a_rebuild_give_the_same_state(steps, dice):
    with tempfile.TemporaryDirectory() as name, ExitStack() as stack:
        *writers, late = (stack.enter_context(bywhom.open(Path(name, str(n)), create=True)) for n in range(4))
        for who, act, n in [(0, "set", 0), *steps]:
            with suppress(bywhom.InvalidInput, bywhom.NotFound):
                meet(writers[who], writers[who - 1]) if act == "meet" else ACTS[act](writers[who], n)
        meet(*writers)
        meet(*writers)
        expected = state(writers[0])
        assert [state(writer) for writer in writers[1:]] == [expected] * 2

        # Each line arrives as a segment of its own, so that even one writer's lines come in any order.
        copy_ledger(writers[0].path, late.path)
        lines = [(log.parent, line) for log in logs(late.path) for line in log.read_bytes().splitlines(keepends=True)]
        assert lines
        shutil.rmtree(late.path / "ledger" / "team")
        for n, (folder, line) in enumerate(dice.sample(lines, len(lines))):
            folder.mkdir(parents=True, exist_ok=True)
            (folder / f"{n}.jsonl").write_bytes(line)
            late._session.project.index.catch_up()
        assert state(late) == expected
        late.rebuild()
        assert state(late) == expected
