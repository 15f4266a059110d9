"""Programs written against a release keep working, and what a release stored still opens."""

import json
import shutil

import pytest
from support.helpers import DATA
from support.stored import account_of
from surface import described, pinned, surface

import bywhom
from bywhom.storage.ledger import lines

KINDS_OF_FORMAT_1 = """source message removal claim citation retraction review detachment erasure conflict task page
    folder placement relation filing""".split()


def test_the_public_surface_is_as_pinned(memory):
    now, before = surface(described(memory.store)), pinned()
    assert [line for line in before - now if not line.endswith(" required")] == [], "these must keep working"
    assert sorted(now - before) == [], "`python tests/surface.py` pins what is new, but for a newly required argument"


def known(now, then):
    """Without the fields that have been added since."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: known(now[key], then[key]) for key in then if key in now}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(known, now, then))
    return now


def test_the_sample_has_every_kind_of_event():
    logs = (DATA / "format-1" / "store" / "ledger").rglob("*.jsonl")
    events = [event for log in logs for line in log.read_bytes().splitlines() for event in lines.decode(line).events]
    assert {event.kind for event in events if event.body is not None} == set(KINDS_OF_FORMAT_1)
    assert any(event.body is None for event in events)


@pytest.mark.parametrize("engine", ["folder", "postgres"])
def test_a_store_of_format_1_opens_whole(engine, tmp_path, request):
    store = shutil.copytree(DATA / "format-1" / "store", tmp_path / "sample")
    then = json.loads((DATA / "format-1" / "account.json").read_bytes())
    if engine == "postgres":
        folder, store = store, request.getfixturevalue("cluster").database()
        bywhom.Workspaces(store).create("default", copy_of=folder)
    with bywhom.open(store) as memory:
        assert known(json.loads(json.dumps(account_of(memory))), then) == then
        assert memory.doctor().healthy
        assert memory.search("Straßenbahn")[0].locator == "m3"
        with pytest.raises(bywhom.InvalidInput, match="erased"):
            memory.add_conversation([{"id": "m2", "text": "The door code is 4711."}], origin="chat:standup")
        assert memory.remember("It can still be written to.").status == "current"
