"""Writes, erasures, partial syncs and kills, in any order, end in one state with nothing lost and nothing restored."""

import os
import signal
import tempfile
from contextlib import ExitStack
from itertools import count
from pathlib import Path

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st
from support.helpers import dialogue, holding
from support.remotes import mirrors_hold

import bywhom
from bywhom.base import disk
from bywhom.storage.folder.tables import SqliteTables
from bywhom.storage.remotes.mirror import Mirror

ACTS = ("claim", "text", "chat", "cite", "erase", "erase", "sync", "sync", "sync", "kill", "kill", "kill")
STEPS = st.lists(st.tuples(st.integers(0, 2), st.sampled_from(ACTS), st.integers(0, 11)), min_size=12, max_size=20)
# Random steps may erase nothing, or all. In these, one text is erased while a teammate cites it, and one claim stays.
ERASED_AND_KEPT = [(0, "text", 0), (0, "sync", 0), (1, "sync", 0), (1, "cite", 0), (0, "erase", 0), (2, "claim", 0)]


def killed_sync(store, moment):
    """Syncs in a process that is killed outright, at its so-manieth write to a disk, a database or a remote."""
    if child := os.fork():
        assert os.waitpid(child, 0)[1] in (0, signal.SIGKILL)
        return
    calls = count()

    def fatal(function):
        def call(*arguments, **options):
            if next(calls) == moment:
                os.kill(os.getpid(), signal.SIGKILL)
            return function(*arguments, **options)

        return call

    try:
        from bywhom.storage.remotes.s3 import S3Remote

        for owner, name in ((disk, "flush_folder"), (SqliteTables, "transaction"), (Mirror, "call"), (S3Remote, "put")):
            setattr(owner, name, fatal(getattr(owner, name)))
        bywhom.open(store).sync()
        os._exit(0)
    finally:
        os._exit(1)


@pytest.mark.skipif(os.name != "posix", reason="forks")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@settings(max_examples=6, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(steps=STEPS)
@example(steps=ERASED_AND_KEPT)
def test_replicas_converge_with_nothing_lost_and_nothing_restored(new_place, steps):
    place, written, erased, citing = new_place(), {}, set(), {}
    with tempfile.TemporaryDirectory() as name, ExitStack() as stack:
        memories = [stack.enter_context(bywhom.open(Path(name, str(n)), create=True)) for n in range(4)]
        for memory in memories:
            memory.remotes.add(place.url)
        for step, (who, act, n) in enumerate(steps):
            memory, word = memories[who], f"quokka{step}z"
            seen = [id for id in written if memory.search(written[id])]
            if act in ("claim", "text", "chat"):
                write = {"claim": memory.remember, "text": memory.add_text}.get(act)
                written[(write(word) if write else memory.add_conversation(dialogue(f"Ana: {word}"))).id] = word
            elif act == "cite" and (sources := memory.sources()):
                claim = memory.remember(word, source=sources[n % len(sources)])
                written[claim.id], citing[claim.id] = word, claim.citations[0].source.id
            elif act == "erase" and seen:
                memory.erase(seen[n % len(seen)], yes=True)
                erased.add(seen[n % len(seen)])
            elif act == "sync":
                memory.sync()
            elif act == "kill":
                # SQLite's connections must not cross a fork.
                for one in memories:
                    one.close()
                killed_sync(memory.path, n)
        results = [memory.sync() for memory in memories * 3]
        assert not any(result.failed for result in results[-4:])
        assert len({memory.status().digest for memory in memories}) == 1
        assert all(memory.doctor().issues == [] for memory in memories)
        for id, word in written.items():
            if id in erased or citing.get(id) in erased:
                assert not place.holds(word)
                assert holding(name, word) == []
                assert not mirrors_hold(Path(name), word)
            else:
                assert all(memory.search(word) for memory in memories)
