"""What claims add up to depends on the set of operations alone."""

import shutil
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path

from helpers import copy_ledger, logs, meet
from hypothesis import given, settings
from hypothesis import strategies as st

import bywhom

NAMES = ("Invoice", "Tax", "service:Tax", "Mail")


def pick(records, n):
    return records[n % len(records)].id if records else "none"


def keep_one(memory, n):
    conflict = memory.show(pick(memory.conflicts(), n))
    return memory.resolve(conflict.id, keep=pick(conflict.claims, n))


ACTS = {
    "set": lambda m, n: m.decide(f"Choice {n}", properties={f"{NAMES[n % 2]}.owner": n}, rejected=[f"Other {n}"]),
    "set late": lambda m, n: m.decide(f"Old choice {n}", properties={f"{NAMES[n % 4]}.owner": n}, date=f"201{n}"),
    "link": lambda m, n: m.decide(f"Wiring {n}", **{("links", "unlinks")[n % 2]: [["Invoice", "calls", "Tax"]]}),
    "rule": lambda m, n: m.remember(f"{('Always', 'Never')[n % 2]} deploy on Friday", about=NAMES[n % 4]),
    "cite": lambda m, n: m.remember(f"The port is {n}.", source=m.add_text(f"The port is {n}.", origin="wiki:port")),
    "correct": lambda m, n: m.correct(pick(m.claims(), n), f"Correction {n}"),
    "forget": lambda m, n: m.forget(pick(m.claims(), n)),
    "resolve": keep_one,
    "merge": lambda m, n: m.entities.merge(NAMES[n % 4], NAMES[(n + 1) % 4]),
    "rename": lambda m, n: m.entities.rename(NAMES[n % 4], f"Name {n}"),
    "delete": lambda m, n: m.entities.delete(NAMES[n % 4]),
    "task": lambda m, n: m.tasks.update(pick(m.tasks.list(), n), notes=str(n)) if n % 2 else m.tasks.add("Do it"),
    "erase": lambda m, n: m.erase(pick(m.claims() + m.list(), n), yes=True),
}
STEPS = st.tuples(st.integers(0, 2), st.sampled_from([*ACTS, "set", "set", "meet", "meet"]), st.integers(0, 5))


def state(memory):
    entities = memory.entities.list()
    stories = [memory.history(f"{one.kind}:{one.name}" if one.kind else one.name) for one in entities]
    claims = sorted(memory.claims(status="all"), key=lambda claim: claim.id)
    return memory.status().digest, claims, memory.conflicts(), entities, stories, memory.tasks.list(), memory.context()


@settings(max_examples=30)
@given(st.lists(STEPS, min_size=10, max_size=25), st.randoms(use_true_random=True))
def test_any_order_of_arrival_and_a_rebuild_give_the_same_state(steps, dice):
    with tempfile.TemporaryDirectory() as name, ExitStack() as stack:
        *writers, late = (stack.enter_context(bywhom.open(Path(name, str(n)), create=True)) for n in range(4))
        for who, act, n in steps:
            with suppress(bywhom.InvalidInput, bywhom.NotFound):
                meet(writers[who], writers[who - 1]) if act == "meet" else ACTS[act](writers[who], n)
        meet(*writers)
        meet(*writers)
        expected = state(writers[0])
        assert [state(writer) for writer in writers[1:]] == [expected] * 2

        # Each line arrives as a segment of its own, so that even one writer's lines come in any order.
        copy_ledger(writers[0].path, late.path)
        lines = [(log.parent, line) for log in logs(late.path) for line in log.read_bytes().splitlines(keepends=True)]
        shutil.rmtree(late.path / "ledger" / "team", ignore_errors=True)
        for n, (folder, line) in enumerate(dice.sample(lines, len(lines))):
            folder.mkdir(parents=True, exist_ok=True)
            (folder / f"{n}.jsonl").write_bytes(line)
            late._session.project.index.catch_up()
        assert state(late) == expected
        late.rebuild()
        assert state(late) == expected
