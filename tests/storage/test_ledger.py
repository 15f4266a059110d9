"""What the format must allow for good: merging by copy, blanking, forks, and events from later versions."""

import hashlib
import json
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.helpers import copy_ledger, dialogue, logs, texts

import bywhom
from bywhom.base.records import Actor
from bywhom.storage.folder.log import FolderLog
from bywhom.storage.ledger import Event, lines, new_id
from bywhom.storage.ledger import log as log_module


def state(memory):
    contents = [memory.show(source.id) for source in memory.sources()]
    hits = sorted((hit.source.id, hit.locator, hit.text) for hit in memory.search("note", limit=500))
    return memory.status().digest, contents, hits


def blank(store, *ids):
    for path in logs(store):
        path.write_bytes(b"".join(lines.blank(line, ids) for line in path.read_bytes().splitlines()))


def test_a_line_verifies_by_the_documented_method_alone(memory):
    memory.add_text("One.")
    memory.add_text("Two.")
    first, second = logs(memory.path)[0].read_bytes().splitlines()
    envelope, bodies = second.split(b'"envelope":', 1)[1].split(b',"bodies":[', 1)
    line = json.loads(second)
    assert hashlib.sha256(envelope).hexdigest() == line["hash"]
    assert line["envelope"]["previous"] == json.loads(first)["hash"]
    assert hashlib.sha256(bodies[: bodies.index(b"}") + 1]).hexdigest() == line["envelope"]["actor"]
    assert line["bodies"][0]["person"] == "ana"


def test_two_ledgers_merged_by_copying_give_one_state(tmp_path):
    with bywhom.open(tmp_path / "a", create=True) as a, bywhom.open(tmp_path / "b", create=True) as b:
        for memory, own in ((a, "apples"), (b, "pears")):
            memory.add_text(f"A note on {own}.")
            memory.add_text("A note that both have.", origin="wiki:shared")
        copy_ledger(a.path, b.path)
        copy_ledger(b.path, a.path)
        assert state(a) == state(b)
        assert a.status().sources == 3
        assert a.doctor().issues == []


def test_versions_written_apart_both_stay_until_one_replaces_them(tmp_path):
    with bywhom.open(tmp_path / "a", create=True) as a, bywhom.open(tmp_path / "b", create=True) as b:
        a.add_text("The port is 80.", origin="wiki:port")
        b.add_text("The port is 81.", origin="wiki:port")
        copy_ledger(b.path, a.path)
        assert len(a.search("port")) == 2
        a.add_text("The port is 82.", origin="wiki:port")
        assert texts(a.search("port")) == ["The port is 82."]


STEPS = st.lists(
    st.tuples(st.integers(0, 2), st.sampled_from("dcm"), st.integers(0, 2), st.integers(1, 3)), max_size=12
)


@settings(max_examples=20)
@given(STEPS, st.permutations(range(3)))
def test_state_does_not_depend_on_the_order_of_arrival(steps, order):
    with tempfile.TemporaryDirectory() as folder:
        stores = [bywhom.open(Path(folder, str(n)), create=True) for n in range(5)]
        for who, action, origin, size in [(0, "d", 0, 1), *steps]:
            if action == "d":
                stores[who].add_text(f"A note, draft {size}.", origin=f"wiki:{origin}")
            elif action == "c":
                stores[who].add_conversation(
                    dialogue(*(f"Ana: note {n}" for n in range(size))), origin=f"chat:{origin}"
                )
            elif origin != who:
                for path in logs(stores[origin].path):
                    target = stores[who].path / path.relative_to(stores[origin].path)
                    if not target.exists() or target.stat().st_size < path.stat().st_size:
                        target.parent.mkdir(parents=True, exist_ok=True)
                        shutil.copy(path, target)
        for target, sequence in ((stores[3], range(3)), (stores[4], order)):
            for n in sequence:
                for path in logs(stores[n].path):
                    # Under a name of its own, so that a shorter copy of a log cannot overwrite a longer one.
                    copy = (target.path / path.relative_to(stores[n].path)).with_suffix(f".{n}.jsonl")
                    copy.parent.mkdir(parents=True, exist_ok=True)
                    shutil.copy(path, copy)
                if (stores[n].path / "texts").exists():
                    shutil.copytree(stores[n].path / "texts", target.path / "texts", dirs_exist_ok=True)
                target.status()
        assert stores[3].search("note")
        expected = state(stores[3])
        assert state(stores[4]) == expected
        stores[4].rebuild()
        assert state(stores[4]) == expected
        for store in stores:
            store.close()


def test_a_blanked_body_still_verifies_and_leaves_no_words_in_the_log(memory):
    kept = memory.add_text("A note to keep.")
    secret = memory.add_text("A note on Heron.", title="Codename Heron", origin="wiki:heron")
    digest = memory.status().digest
    assert b"eron" in logs(memory.path)[0].read_bytes()
    blank(memory.path, secret.id)
    assert b"eron" not in logs(memory.path)[0].read_bytes()
    assert memory.doctor().issues == []
    assert memory.status().digest == digest
    assert memory.sources() == [kept]
    memory.add_text("The chain goes on.")
    assert memory.doctor().healthy


def test_one_message_can_be_blanked_alone(memory):
    source = memory.add_conversation(dialogue("Ana: first note", "Bo: secret note", "Ana: last note"))
    message = lines.decode(logs(memory.path)[0].read_bytes()).events[2]
    blank(memory.path, message.id)
    assert [m.text for m in memory.show(source.id).messages] == ["first note", "last note"]
    assert memory.doctor().healthy


@pytest.mark.parametrize("name", ["0-before.jsonl", "z-after.jsonl"])
def test_blank_wins_over_a_whole_copy_of_the_same_line(memory, name):
    source = memory.add_text("A note on Heron.")
    chat = memory.add_conversation(dialogue("Ana: a note on Heron", "Bo: another note"))
    path = logs(memory.path)[0]
    ids = [source.id, lines.decode(path.read_bytes().splitlines()[1]).events[1].id]
    path.with_name(name).write_bytes(b"".join(lines.blank(line, ids) for line in path.read_bytes().splitlines()))
    before = state(memory)
    assert (memory.search("Heron"), memory.sources()) == ([], [chat])
    memory.rebuild()
    assert state(memory) == before


def test_blanking_a_version_does_not_bring_back_the_one_before(memory):
    memory.add_text("The old note.", origin="wiki:a")
    blank(memory.path, memory.add_text("The new note.", origin="wiki:a").id)
    assert memory.search("note") == []


def test_a_forked_log_keeps_both_sides(memory):
    memory.add_text("A first note.")
    path = logs(memory.path)[0]
    backup = path.read_bytes()
    memory.add_text("A note written before the restore.")
    lost = path.read_bytes()
    path.write_bytes(backup)
    memory.add_text("A note written after the restore.")
    path.with_name("0000000001-0.jsonl").write_bytes(lost)
    assert len(memory.search("note")) == 3
    assert memory.doctor().healthy
    assert "forked" in memory.doctor().issues[0].problem


def test_a_copied_store_writes_to_a_log_of_its_own(memory, tmp_path):
    memory.add_text("A note.")
    shutil.copytree(memory.path, tmp_path / "copy")
    with bywhom.open(tmp_path / "copy") as copy:
        copy.add_text("Another note.")
    assert len({path.parent for path in logs(tmp_path / "copy")}) == 2


def test_an_event_of_an_unknown_kind_is_kept_and_passed_on(memory, tmp_path):
    FolderLog(memory.path).append("team", Actor("bo", None, "cli"), [Event("from-the-future", new_id(), {"x": 1})], 0)
    memory.add_text("A note.")
    assert memory.doctor().healthy
    memory.export(tmp_path / "out")
    with bywhom.open(tmp_path / "out" / "store") as copy:
        assert (copy.status().operations, copy.status().digest) == (2, memory.status().digest)


def test_segments_are_bounded_and_chained(memory, monkeypatch):
    monkeypatch.setattr(log_module, "SEGMENT_BYTES", 3000)
    for n in range(12):
        memory.add_text(f"Note {n}.")
    assert len(logs(memory.path)) > 2
    assert all(path.stat().st_size <= 3000 for path in logs(memory.path))
    assert memory.doctor().issues == []


def test_ids_are_not_made_from_content(tmp_path):
    with bywhom.open(tmp_path / "a", create=True) as a, bywhom.open(tmp_path / "b", create=True) as b:
        assert a.add_text("Same.").id != b.add_text("Same.").id


def test_converted_line_ends_do_no_harm_to_a_log(memory):
    memory.add_text("A note.")
    path = logs(memory.path)[0]
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    memory.add_text("Another note.")
    assert (len(memory.search("note")), memory.doctor().issues) == (2, [])


@given(st.data())
def test_any_changed_byte_is_noticed(data):
    line = lines.encode("team", "w", None, 1, Actor("ana", None, "cli"), [Event("source", "1", {"title": "Héllo"})])
    position, byte = data.draw(st.integers(0, len(line) - 2)), data.draw(st.integers(0, 255))
    if byte != line[position]:
        with pytest.raises((lines.DamagedLine, bywhom.StoreTooNew)):
            lines.decode(line[:position] + bytes([byte]) + line[position + 1 :])
