"""Whether `context`, `history`, the hook and `rebuild` keep up as decisions grow: `decisions.py [SMALL BIG]`."""

import json
import os
import random
import statistics
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

from processes import BYWHOM, run

from bywhom.base.records import Actor
from bywhom.storage.folder.layout import create_store
from bywhom.storage.ledger import lines
from bywhom.storage.ledger.bodies import ChangeBody, ClaimBody, event_of
from bywhom.storage.ledger.log import SEGMENT_BYTES

WRITERS, ENTITIES, ROUNDS = 30, 10_000, 21
PROPERTIES = "owner store region timeout queue cache runtime tier".split()
WORDS = "cost latency audit vendor outage review budget traffic pilot contract load risk support migration".split()
HOOK = BYWHOM.with_name("bywhom-hook")
OLD = "Set the cache of module m7 to the one that the audit asked for"


def decision(n, dice):
    entity, name = ("module", f"m{n % ENTITIES}"), dice.choice(PROPERTIES)
    return ClaimBody(
        "decision",
        OLD if n == 7 else f"Set the {name} of module {entity[1]} to v{n} after the {dice.choice(WORDS)}",
        " ".join(dice.choices(WORDS, k=14)).capitalize() + ".",
        date=f"{2016 + n // 125_000}-01-01",
        changes=[] if n == 7 else [ChangeBody("set", entity, name, f"v{n}")],
        about=[entity],
        paths=[f"src/{entity[1]}"],
    )


def write_ledger(store, count):
    """One operation for each decision, as if the writers took turns and each had synced first."""
    create_store(store)
    dice, latest = random.Random(0), {}
    tips, files = [None] * WRITERS, [None] * WRITERS
    for n in range(count):
        w, body = dice.randrange(WRITERS), decision(n, dice)
        slots = [(change.entity, change.name) for change in body.changes]
        event = event_of(body, saw=[latest[slot] for slot in slots if slot in latest])
        latest.update(dict.fromkeys(slots, event.id))
        line = lines.encode("team", f"{w:016x}", tips[w], n + 1, Actor(f"writer{w}", None, "cli"), [event])
        tips[w] = SimpleNamespace(sequence=tips[w].sequence + 1 if tips[w] else 1, hash=lines.hash_in(line))
        if not files[w] or files[w].tell() + len(line) > SEGMENT_BYTES:
            if files[w]:
                files[w].close()
            path = store / "ledger" / "team" / f"{w:016x}" / f"{tips[w].sequence:010}-00000000.jsonl"
            path.parent.mkdir(parents=True, exist_ok=True)
            files[w] = path.open("wb")
        files[w].write(line)
    for file in filter(None, files):
        file.close()


def prepared(scratch, count):
    store = scratch / str(count)
    if not store.exists():
        write_ledger(store, count)
    printed, took, peak = run(BYWHOM, "--store", store, "rebuild", "--json")
    assert json.loads(printed)["claims"] == count
    print(
        f"{count:,} decisions: rebuilt in {took:.1f} s, {took / count * 1e6:.0f} µs each, in {peak:.0f} MB", flush=True
    )
    for command in ("search", "context"):
        printed, seconds, _ = run(BYWHOM, "--store", store, command, OLD, "--json")
        hits = json.loads(printed) if command == "search" else json.loads(printed)["hits"]
        print(
            f"  {command}: the old exact match is at {[hit['text'] for hit in hits].index(OLD) + 1}, in {seconds:.2f} s"
        )
    return store


def compare(stores):
    """The runs are interleaved, so that a slow spell falls on all alike. Each round takes another entity."""
    times = {}
    for n in range(ROUNDS):
        times.setdefault("python", []).append(run(sys.executable, "-c", "import json, sqlite3")[1])
        name = f"m{n * 449 % ENTITIES}"
        for store in stores:
            for command in (("context", "--path", f"src/{name}/api.py"), ("history", name)):
                printed, took, _ = run(BYWHOM, "--store", store, *command)
                assert f"of module {name} to" in printed
                times.setdefault((command[0], store), []).append(took)
            prompt = f"the billing worker in module {name} is slow after a retry, can you fix its cache?"
            for event, fields in (
                ("prompt", {"prompt": prompt}),
                ("edit", {"tool_input": {"path": f"src/{name}/a.py"}}),
            ):
                payload = json.dumps({"session_id": f"{event}{n}", **fields})
                printed, took, _ = run(HOOK, "claude", event, stdin=payload, BYWHOM_STORE=str(store))
                assert f"of module {name} to" in printed
                times.setdefault((f"{event} hook", store), []).append(took)
            took = run(HOOK, "claude", "start", stdin="{}", BYWHOM_STORE=str(store))[1]
            times.setdefault(("start hook", store), []).append(took)
    median = {key: statistics.median(values) for key, values in times.items()}
    print(f"Python's start: {median['python'] * 1000:.0f} ms")
    for command in ("context", "history", "prompt hook", "edit hook", "start hook"):
        small, large = (median[command, store] for store in stores)
        ratios = f"{large / small:.2f} times the smaller, {large / median['python']:.1f} times Python's start"
        print(f"{command}: {small * 1000:.0f} ms, then {large * 1000:.0f} ms: {ratios}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        os.environ.update(BYWHOM_MODELS="off", BYWHOM_HOME=f"{name}/home")
        os.chdir(name)
        compare([prepared(Path(name), int(count)) for count in sys.argv[1:] or (10_000, 1_000_000)])
