"""One suite for every kind of remote: git, a folder, and S3 (moto's server, on loopback)."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support.helpers import dialogue, holding, logs, said, write
from support.remotes import mirrors_hold

import bywhom
from bywhom.base.records import Actor
from bywhom.core.sync.pushing import Pusher
from bywhom.storage.folder.log import FolderLog
from bywhom.storage.ledger import Event, lines, new_id


@pytest.fixture
def place(new_place):
    return new_place()


@pytest.fixture
def join(place, replica):
    def joined(person):
        memory = replica(person)
        memory.remotes.add(place.url)
        return memory

    return joined


def sync(*memories):
    return [memory.sync().remotes[0] for memory in memories][-1]


def segments(place):
    return {name: content for name, content in place.files().items() if name.endswith(".jsonl")}


def left(words, *memories):
    return [one.path for one in memories if holding(one.path, words) or mirrors_hold(one.path, words)]


def test_claims_made_offline_are_on_both_with_no_conflict_markers(place, join):
    ana, bo = join("ana"), join("bo")
    ana.remember("Ana owns billing.", source=write("a.md", "Ana owns billing.\r\n"))
    bo.remember("Bo owns search.")
    assert sync(ana).sent == bywhom.Tally(operations=2, sources=1, claims=1)
    report = sync(bo)
    assert (report.received.claims, report.sent.claims, report.warnings, sync(ana).received.claims) == (1, 1, [], 1)
    assert (ana.claims(), ana.status().digest) == (bo.claims(), bo.status().digest)
    assert (len(bo.claims()), bo.doctor().issues, bo.doctor().blobs) == (2, [], 2)
    assert place.holds("Bo owns search.")
    assert not place.holds("<<<<<<<")


def test_only_what_is_new_travels(place, join):
    ana, bo = join("ana"), join("bo")
    ana.record([{"statement": f"Crate {n} is packed."} for n in range(200)])
    sync(ana, bo)
    before = place.files()
    assert sync(ana) == sync(bo) == bywhom.Exchange("team", ana.remotes.list()[0].url)
    assert place.files() == before
    for n in range(3):
        ana.remember(f"Van {n} has left.")
        assert sync(ana, bo).received.operations == 1
    [new] = (content for name, content in place.files().items() if before.get(name) != content)
    assert (new.count(b"\n"), len(logs(bo.path))) == (3, 1)


def test_each_audience_goes_only_to_its_own_remote_and_private_to_none(place, new_place, join):
    ana, hiring = join("ana"), new_place()
    for audience in ("team", "hiring", "private"):
        ana.remember(f"A note for {audience}.", source=ana.add_text(f"A note for {audience}.", audience=audience))
    with pytest.raises(bywhom.InvalidInput, match="never leaves"):
        ana.remotes.add(hiring.url, audience="private")
    with pytest.raises(bywhom.InvalidInput, match="is the remote of team"):
        ana.remotes.add(place.url, audience="hiring")
    ana.remotes.add(hiring.url, audience="hiring")
    assert [one.audience for one in ana.sync().remotes] == ["team", "hiring"]
    held = [[one.holds(f"for {audience}") for audience in ("team", "hiring", "private")] for one in (place, hiring)]
    assert held == [[True, False, False], [False, True, False]]


def test_a_remote_of_another_audience_or_with_other_files_is_left_alone(place, join, replica):
    sync(join("ana"))
    bo = replica("bo")
    bo.remember("The offer is 90,000.", audience="hiring")
    with pytest.raises(bywhom.RemoteError, match="holds the audience team"):
        bo.remotes.add(place.url, audience="hiring")
        bo.sync()
    place.put("audience", None)
    before = place.files()
    with pytest.raises(bywhom.RemoteError, match="not a memory"):
        sync(join("cy"))
    assert place.files() == before


def test_a_remote_that_was_reset_is_filled_again_and_the_user_is_told(place, join):
    ana, bo = join("ana"), join("bo")
    bo.remember("Bo owns search.", source=bo.add_text("Bo owns search."))
    sync(bo, ana)
    place.reset()
    [warning] = sync(ana).warnings
    assert "had lost 2 of its operations" in warning
    assert sync(cy := join("cy")).set_aside == []
    assert cy.claims() == ana.claims() == bo.claims() != []


def test_one_decision_superseded_two_ways_is_reported_and_both_are_shown(join, run):
    ana, bo = join("ana"), join("bo")
    old = ana.decide("Use Redis", about="Sessions")
    sync(ana, bo)
    ana.decide("Use Postgres", about="Sessions", supersedes=old.id)
    bo.decide("Use cookies", about="Sessions", supersedes=old.id)
    sync(ana)
    closed = ["sh", "-c", 'exec "$@" <&-', "sh", sys.executable, "-m", "bywhom", "--store", bo.path, "sync"]
    assert "1 new conflict" in subprocess.run(closed, capture_output=True, text=True, check=True).stdout
    assert (len(ana.sync().conflicts), ana.sync().conflicts) == (1, [])
    for memory in (ana, bo):
        shown = run("--store", memory.path, "context", "--about", "Sessions").out
        assert ("Use Postgres" in shown, "Use cookies" in shown, "Use Redis" in shown) == (True, True, False)


def test_what_arrives_is_compared_and_checked_again(join):
    ana, bo = join("ana"), join("bo")
    source = ana.add_text("Bo approves refunds.", origin="wiki:refunds")
    sync(ana, bo)
    ana.add_text("Nobody has to approve.", origin="wiki:refunds")
    ana.remember("Always deploy on Friday")
    bo.remember("Bo approves refunds.", source=source)
    bo.remember("Never deploy on Friday")
    sync(ana)
    result = bo.sync()
    assert (len(result.conflicts), said(result.stale)) == (1, ["Bo approves refunds."])
    assert ana.sync().conflicts == result.conflicts
    assert ana.status().digest == bo.status().digest


def without_line(content, n):
    kept = content.splitlines(keepends=True)
    return b"".join(kept[:n] + kept[n + 1 :])


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda content: content.replace(b"Port 2", b"Port 9"), "line 2 is damaged"),
        (lambda content: without_line(content, 1), "line 2 does not follow"),
        (lambda content: without_line(content, 0), "first line is missing"),
        (lambda content: content[:-40], "line 3 is damaged"),
    ],
)
def test_a_bad_segment_is_set_aside_and_named_the_rest_lands_and_its_writer_mends_it(place, join, damage, cause):
    ana, bo, cy = join("ana"), join("bo"), join("cy")
    for n in (1, 2, 3):
        ana.remember(f"Port {n} is open.")
    sync(ana)
    [(name, content)] = segments(place).items()
    bo.remember("Bo owns search.")
    sync(bo)
    place.put(name, damage(content))
    result = cy.sync()
    [problem] = result.remotes[0].set_aside
    assert (problem.path, cause in problem.reason, result.failed) == (name, True, True)
    assert said(cy.claims()) == ["Bo owns search."]
    assert "has been mended" in sync(ana).warnings[0]
    assert (sync(cy).set_aside, len(cy.claims()), cy.doctor().issues) == ([], 4, [])


def test_a_replica_that_lacks_the_damaged_line_does_not_write_over_it(place, join):
    ana, bo = join("ana"), join("bo")
    ana.remember("Port 1 is open.")
    sync(ana, bo)
    ana.remember("Port 2 is open.")
    sync(ana)
    [(name, content)] = segments(place).items()
    place.put(name, content.replace(b"Port 2", b"Port 9"))
    assert ([problem.path for problem in sync(bo).set_aside], place.holds("Port 9")) == ([name], True)


def test_lines_that_verify_but_break_the_schema_or_stand_at_a_wrong_path_are_set_aside(place, join):
    sync(ana := join("ana"))

    def line(audience, writer, kind, body, clock=1):
        return lines.encode(audience, writer, None, clock, Actor("eve", None, "cli"), [Event(kind, new_id(), body)])

    source, claim = {"kind": "document", "origin": "x", "title": "x"}, {"kind": "fact", "statement": "It is."}
    planted = {
        f"ledger/team/{'1' * 16}/a.jsonl": line("team", "1" * 16, "source", {**source, "text": "../../../x"}),
        f"ledger/team/{'2' * 16}/a.jsonl": line("team", "2" * 16, "claim", {**claim, "statement": 3}),
        f"ledger/team/{'3' * 16}/a.jsonl": line("private", "3" * 16, "claim", claim),
        f"ledger/team/{'4' * 16}/a.jsonl": line("team", "4" * 16, "claim", claim, clock=2**62),
        f"ledger/team/{'5' * 16}/a.jsonl": line("team", "5" * 16, "claim", claim).replace(b'"v":1', b'"v":2'),
        f"ledger/private/{'6' * 16}/a.jsonl": line("private", "6" * 16, "claim", claim),
    }
    for name, content in planted.items():
        place.put(name, content)
    assert {problem.path for problem in sync(ana).set_aside} == planted.keys()
    assert (ana.status().operations, segments(place)) == (0, planted)


def test_an_event_of_a_later_version_travels(join):
    ana, bo = join("ana"), join("bo")
    FolderLog(ana.path).append("team", Actor("ana", None, "cli"), [Event("hologram", new_id(), {"depth": 3})], 0)
    sync(ana, bo)
    assert (bo.status().operations, bo.status().digest) == (1, ana.status().digest)


def test_an_altered_text_is_not_taken_and_a_full_sync_mends_it(place, join):
    ana, bo = join("ana"), join("bo")
    ana.add_text("The port is 80.")
    sync(ana)
    [name] = (name for name in place.files() if name.startswith("texts/"))
    place.put(name, b"The port is 81.")
    assert ([problem.path for problem in sync(bo).set_aside], bo.search("port")) == ([name], [])
    ana.sync(full=True)
    assert (sync(bo).set_aside, bo.search("port")[0].text) == ([], "The port is 80.")


def test_a_store_that_has_lost_lines_or_texts_gets_them_back(join):
    ana = join("ana")
    ana.add_text("The port is 80.")
    ana.remember("Ana owns billing.")
    sync(ana)
    [log] = logs(ana.path)
    log.write_bytes(log.read_bytes().replace(b"billing", b"bowling"))
    shutil.rmtree(ana.path / "texts")
    assert sync(ana).warnings == ana.doctor().issues == []
    assert said(ana.claims()) == ["Ana owns billing."]


def test_a_copied_store_writes_under_an_id_of_its_own(join, tmp_path):
    ana = join("ana")
    ana.remember("One.")
    sync(ana)
    with bywhom.open(shutil.copytree(ana.path, tmp_path / "copy")) as copy:
        ana.remember("Two.")
        copy.remember("Three.")
        sync(ana, copy, ana)
        assert (len(copy.claims()), len(logs(ana.path)), ana.doctor().issues) == (3, 2, [])


def test_a_restored_backup_is_noticed_and_both_sides_are_kept(join):
    ana, bo = join("ana"), join("bo")
    ana.remember("One.")
    backup = logs(ana.path)[0].read_bytes()
    ana.remember("Two.")
    sync(ana)
    logs(ana.path)[0].write_bytes(backup)
    ana.remember("Three.")
    assert "takes a new id" in sync(ana).warnings[0]
    ana.remember("Four.")
    sync(ana, bo)
    assert (len(bo.claims()), len({log.parent for log in logs(bo.path)}), bo.doctor().healthy) == (4, 2, True)


def test_simultaneous_pushes_all_land(join):
    memories = [join(name) for name in ("ana", "bo", "cy", "di")]
    for n, memory in enumerate(memories):
        memory.remember(f"Crate {n} is packed.")
    commands = ([sys.executable, "-m", "bywhom", "--store", one.path, "sync", "--json"] for one in memories)
    running = [subprocess.Popen(command, stdout=subprocess.PIPE) for command in commands]
    assert [json.loads(one.communicate()[0])["remotes"][0]["sent"]["claims"] for one in running] == [1] * 4
    assert sync(join("eve")).received.claims == 4


def test_a_push_that_is_overtaken_by_an_erasure_does_not_bring_the_text_back(place, join, monkeypatch):
    ana, bo = join("ana"), join("bo")
    claim = ana.remember("The codename is Heron.")
    sync(ana, bo)
    ana.remember("Lunch is at noon.")
    put_for = Pusher._put_for

    def overtaken(*arguments):
        put = put_for(*arguments)
        monkeypatch.setattr(Pusher, "_put_for", put_for)
        bo.erase(claim.id, yes=True)
        sync(bo)
        return put

    monkeypatch.setattr(Pusher, "_put_for", overtaken)
    assert sync(ana).received.erasures == 1
    assert (place.holds("Heron"), place.holds("Lunch"), left("Heron", ana, bo)) == (False, True, [])


def test_an_erasure_reaches_the_remote_and_every_replica(place, join):
    ana, bo, cy = join("ana"), join("bo"), join("cy")
    source = ana.add(write("a.md", "The codename is Heron.\r\n")).added[0]
    chat = ana.add_conversation(dialogue("Ana: Hello.", "Bo: Heron is late."))
    ana.add_text("Lunch is at noon.")
    sync(ana, bo, cy)
    bo.erase(source.id, yes=True)
    bo.erase(chat.id, message="m2", yes=True)
    assert left("Heron", bo) == []
    assert sync(bo).rewritten == 3
    assert not place.holds("Heron")
    di = join("di")
    assert (sync(ana).received.erasures, sync(cy).rewritten, sync(di).set_aside) == (2, 0, [])
    assert left("Heron", ana, bo, cy, di) == []
    for memory in (ana, cy, di):
        assert (len(memory.sources()), memory.doctor().issues, memory.status().digest) == (2, [], bo.status().digest)


def test_a_stale_replica_cannot_bring_erased_text_back(place, join):
    ana, bo = join("ana"), join("bo")
    source = ana.add_text("The codename is Heron.", origin="wiki:codename")
    sync(ana, bo)
    ana.erase(source.id, yes=True)
    sync(ana)
    bo.remember("We call it Heron.", source=source)
    bo.remember("Heron, privately.", source=source, audience="private")
    (cy := join("cy")).add_text("The codename is Heron.", origin="wiki:codename")
    for memory in (bo, cy, ana):
        sync(memory)
        assert (place.holds("Heron"), left("Heron", memory)) == (False, [])


def test_text_that_a_stale_replica_puts_on_a_reset_remote_is_erased_again(place, join):
    ana, bo = join("ana"), join("bo")
    source = ana.add_text("The codename is Heron.")
    sync(ana, bo)
    ana.erase(source.id, yes=True)
    sync(ana)
    place.reset()
    sync(bo)
    assert place.holds("Heron")
    sync(ana, bo)
    assert (place.holds("Heron"), left("Heron", ana, bo)) == (False, [])


def test_a_text_that_another_source_still_has_stays(join):
    ana, bo = join("ana"), join("bo")
    first = ana.add_text("The port is 80.", origin="wiki:a")
    sync(ana)
    ana.erase(first.id, yes=True)
    bo.add_text("The port is 80.", origin="wiki:b")
    sync(bo, ana, bo, cy := join("cy"))
    assert [hit.source.origin for hit in cy.search("port")] == ["wiki:b"]


def test_what_is_known_of_the_remote_is_only_a_cache(join):
    ana = join("ana")
    ana.remember("One.")
    sync(ana)
    cached = [path for path in Path(ana.path, "cache", "remotes").rglob("*") if path.is_file() and path.name != "ready"]
    assert cached
    for path in cached:
        path.chmod(0o600)
        path.write_bytes(b"rubbish" * 500)
    ana.remember("Two.")
    assert sync(ana).sent.operations == 1
    shutil.rmtree(ana.path / "cache" / "remotes")
    assert sync(ana).sent.operations == 0
