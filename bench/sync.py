"""Whether syncing 10 new claims costs more as a store grows: `sync.py [SMALL BIG]`. BYWHOM_MODELS=off is quicker."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from decisions import write_ledger
from processes import BYWHOM, run

import bywhom

ROUNDS, NEW = 9, 10


def remote(scratch, kind, count):
    place = scratch / f"{kind}-{count}"
    if kind == "git":
        subprocess.run(["git", "init", "--quiet", "--bare", place], check=True)
    return place


def pair(scratch, kind, count):
    """Two stores that are in step, with this many claims."""
    sender, receiver = (scratch / f"{kind}-{count}-{name}" for name in ("sender", "receiver"))
    write_ledger(sender, count)
    run(BYWHOM, "--store", sender, "rebuild")
    for store in (sender, receiver):
        run(BYWHOM, "--store", store, "remote", "add", remote(scratch, kind, count))
        _, took, peak = run(BYWHOM, "--store", store, "sync")
        print(f"{store.name}: the first sync took {took:.1f} s, in {peak:.0f} MB", flush=True)
    return sender, receiver


def compare(kind, pairs):
    """Each sync is a whole process. The sizes take turns, so that a slow spell falls on both alike."""
    times = {}
    for round in range(ROUNDS):
        for count, (sender, receiver) in pairs.items():
            with bywhom.open(sender) as memory:
                memory.record([{"statement": f"Crate c{round}x{n} is kept in bay {n}."} for n in range(NEW)])
            for store, way in ((sender, "sent"), (receiver, "received"), (receiver, "nothing new")):
                printed, took, _ = run(BYWHOM, "--store", store, "sync", "--json")
                assert way == "nothing new" or json.loads(printed)["remotes"][0][way]["claims"] == NEW
                times.setdefault(way, {}).setdefault(count, []).append(took)
    for way, sizes in times.items():
        small, large = map(statistics.median, sizes.values())
        print(
            f"{kind}, {way}: {small * 1000:.0f} ms, then {large * 1000:.0f} ms: {large / small:.2f} times", flush=True
        )


if __name__ == "__main__":
    for kind in ("git", "folder"):
        with tempfile.TemporaryDirectory() as name:
            os.environ.update(BYWHOM_HOME=f"{name}/home")
            compare(kind, {int(count): pair(Path(name), kind, int(count)) for count in sys.argv[1:] or (1000, 100_000)})
