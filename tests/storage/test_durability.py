"""Crashes, damage, full disks and read-only stores lose nothing that was acknowledged."""

import os
import resource
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support.helpers import logs, texts, write

import bywhom

WRITER = """
import sys, bywhom
with bywhom.open(sys.argv[1], create=True) as memory:
    for n in range(int(sys.argv[3])):
        memory.add_text(f"Parcel {sys.argv[2]}n{n}.")
        print(f"{sys.argv[2]}n{n}", flush=True)
"""


def writers(store, names, count):
    command = [sys.executable, "-c", WRITER, store]
    return [subprocess.Popen([*command, name, str(count)], stdout=subprocess.PIPE, text=True) for name in names]


def test_killed_writers_lose_nothing_acknowledged(tmp_path):
    acknowledged = []
    for round_ in range(3):
        for process in writers(tmp_path / "s", [f"r{round_}w{n}" for n in range(3)], 10_000):
            acknowledged += [process.stdout.readline().strip() for _ in range(3)]
            process.kill()
            acknowledged += [line.strip() for line in process.communicate()[0].splitlines(True) if line[-1] == "\n"]
    with bywhom.open(tmp_path / "s") as memory:
        assert {f"Parcel {word}." for word in acknowledged} <= {source.title for source in memory.sources()}
        assert memory.doctor().healthy


def test_processes_that_add_the_same_things_record_them_once(tmp_path):
    processes = writers(tmp_path / "s", ["same"] * 4, 15)
    assert [(process.communicate(), process.returncode)[1] for process in processes] == [0] * 4
    with bywhom.open(tmp_path / "s") as memory:
        assert memory.status().operations == 15


def test_threads_can_share_one_memory(memory):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: (memory.add_text(f"Parcel {n}."), memory.search("parcel")), range(20)))
    assert memory.status().sources == 20


def test_a_torn_line_is_set_aside(memory):
    memory.add_text("Before.")
    path = logs(memory.path)[0]
    path.write_bytes(path.read_bytes() + b'{"v":1,"hash":"ab')
    assert memory.doctor().healthy
    memory.add_text("After.")
    assert memory.status().sources == 2
    assert [torn.read_bytes() for torn in (memory.path / "local" / "torn").iterdir()] == [b'{"v":1,"hash":"ab']
    assert memory.doctor().healthy


def test_a_whole_line_that_lost_its_line_end_is_kept(memory):
    memory.add_text("Before.")
    path = logs(memory.path)[0]
    path.write_bytes(path.read_bytes().rstrip())
    assert memory.rebuild().sources == 1
    memory.add_text("After.")
    assert (memory.status().sources, memory.doctor().issues) == (2, [])


@pytest.mark.parametrize(
    "wreck",
    [
        lambda content: content[: len(content) // 3],
        lambda content: b"",
        lambda content: b"not a database" * 100,
        lambda content: content[:8192] + b"\xff" * (len(content) - 8192),
    ],
)
@pytest.mark.parametrize("models", ["off", pytest.param("on", marks=pytest.mark.models)])
def test_a_damaged_cache_rebuilds_itself(memory, wreck, models):
    for n in range(8):
        memory.add_text(f"The parcel number {n} went to Oslo.")
    digest, hits = memory.status().digest, memory.search("parcel 7")
    assert hits[0].text == "The parcel number 7 went to Oslo."
    memory.close()
    assert (memory.path / "cache" / "index.sqlite").exists()
    for path in (memory.path / "cache").iterdir():
        path.write_bytes(wreck(path.read_bytes()))
    assert (memory.search("parcel 7"), memory.status().digest) == (hits, digest)


def test_doctor_names_an_altered_line_and_the_rest_is_still_used(memory, caplog):
    for word in ("alpha", "beta", "gamma"):
        memory.add_text(f"The {word} parcel.")
    path = logs(memory.path)[0]
    path.write_bytes(path.read_bytes().replace(b"beta", b"zeta"))
    diagnosis = memory.doctor()
    assert not diagnosis.healthy
    assert diagnosis.issues[0].where.endswith(f"{path.name}:2")
    assert "backup" in diagnosis.issues[0].remedy
    assert len(memory.search("parcel")) == 2
    assert "bywhom doctor" in caplog.text


def test_doctor_notices_a_removed_line(memory):
    for n in range(3):
        memory.add_text(f"Parcel {n}.")
    path = logs(memory.path)[0]
    first, _, third = path.read_bytes().splitlines(True)
    path.write_bytes(first + third)
    assert "operation 2" in memory.doctor().issues[0].problem


def test_writing_goes_on_after_a_damaged_last_line(memory):
    memory.add_text("First.")
    path = logs(memory.path)[0]
    path.write_bytes(path.read_bytes().replace(b"First", b"Forst"))
    memory.add_text("Second.")
    assert texts(memory.search("second")) == ["Second."]
    assert b"Forst" in path.read_bytes()


def test_an_altered_text_is_named_and_mended_by_adding_it_again(memory):
    file = write("note.md", "The parcel went to Oslo.")
    source = memory.add(file).added[0]
    next(path for path in (memory.path / "texts").rglob("*") if path.is_file()).write_text("It went to Bergen.")
    assert "note.md" in memory.doctor().issues[0].problem
    with pytest.raises(bywhom.StoreError, match="doctor"):
        memory.show(source.id)
    assert memory.rebuild().passages == 0
    memory.add(file)
    assert (memory.doctor().issues, len(memory.search("Oslo"))) == ([], 1)


@pytest.mark.usefixtures("unmeasured")
def test_an_append_that_runs_out_of_room_is_cut_back(memory, run):
    memory.add_conversation([{"text": "filler " * 40_000}])
    memory.close()
    path = logs(memory.path)[0]
    before = path.read_bytes()

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (len(before) + 100,) * 2)

    failed = run("--store", memory.store, "add", "-", stdin="One too many.", status=1, preexec_fn=limit)
    assert len(failed.err.splitlines()) == 1
    assert "disk is full" in failed.err
    assert path.read_bytes() == before
    assert run("--store", memory.store, "search", "filler", "--json", preexec_fn=limit).json
    run("--store", memory.store, "add", "-", stdin="One too many.")
    assert (memory.status().sources, memory.doctor().issues) == (2, [])


READER = """
import os, sys, bywhom
with bywhom.open(sys.argv[1] + "/scratch", create=True) as warm:
    warm.add_text("# This imports all that is needed, while the interpreter's own files can be read."), warm.search("x")
if os.geteuid() == 0:
    os.setuid(65534)
with bywhom.open(sys.argv[1] + "/store") as memory:
    print(len(memory.search("parcel")))
    try:
        memory.add_text("More.")
    except bywhom.StoreError as error:
        print(error)
"""


@pytest.mark.parametrize("cached", [True, False])
def test_a_read_only_store_can_be_read_and_refuses_writes(cached):
    with tempfile.TemporaryDirectory() as folder:
        store = Path(folder, "store")
        with bywhom.open(store, create=True) as memory:
            memory.add_text("A parcel.")
        if not cached:
            shutil.rmtree(store / "cache")
        for path in (Path(folder), store, *store.rglob("*")):
            path.chmod(0o755 if path == Path(folder) else 0o555)
        env = {**os.environ, "BYWHOM_HOME": folder}
        done = subprocess.run([sys.executable, "-c", READER, folder], capture_output=True, text=True, env=env)
    assert done.stdout.startswith("1\n"), done.stderr
    assert "read-only" in done.stdout


def test_a_store_of_a_newer_format_is_refused_and_left_alone(memory, run):
    memory.add_text("A note.")
    before = logs(memory.path)[0].read_bytes()
    (memory.path / "format").write_text("2\n")
    for command in (["status"], ["add", "-"], ["doctor"]):
        assert "upgrade bywhom" in run("--store", memory.store, *command, stdin="More.", status=1).err
    assert logs(memory.path)[0].read_bytes() == before


def test_a_line_of_a_newer_format_is_refused(memory):
    write(memory.path / "ledger/team/ffff/1.jsonl", '{"v":2,"hash":{"shape":"unknown"}}\n')
    with pytest.raises(bywhom.StoreTooNew):
        memory.status()
