"""Whether filing a document costs more as the wiki grows, with no language model: `wiki.py DATA [SMALL BIG]`."""

import json
import os
import random
import re
import statistics
import sys
import tempfile
from pathlib import Path

from processes import BYWHOM, run

import bywhom

ROUNDS = 7


def documents(data):
    """Distinct short documents of real encyclopedia sentences, each with words of its own."""
    with (data / "check" / "fool-me-twice.jsonl").open(encoding="utf-8") as lines:
        sentences = [one for line in lines for one in re.split(r"(?<=\.) (?=[A-Z])", json.loads(line)["evidence"])]
    dice = random.Random(0)
    for n in range(10**6):
        parts = [f"## Part {part}\n\nIn survey s{n}p{part}: {dice.choice(sentences)}" for part in "abc"]
        yield "\n\n".join([f"# Survey s{n}", *parts])


def records(data, scratch):
    store = scratch / "records"
    run(BYWHOM, "--store", store, "add", data / "ask" / "decisions")
    printed, took, peak = run(BYWHOM, "--store", store, "wiki", "build", "--json")
    done = json.loads(printed)
    run(BYWHOM, "--store", store, "wiki", "lint")
    print(
        f"{done['sources']} records as {done['claims']} claims: {took / done['sources']:.2f} s each, in {peak:.0f} MB"
    )


def growth(data, scratch, sizes):
    """Each build is a whole process, after one more document. The sizes take turns."""
    texts, times = documents(data), {size: [] for size in sizes}
    for size in sizes:
        with bywhom.open(scratch / str(size), create=True) as memory:
            for _ in range(size - ROUNDS // 2 - 1):
                memory.add_text(next(texts))
            memory.wiki.build()
    for _ in range(ROUNDS):
        for size in sizes:
            run(BYWHOM, "--store", scratch / str(size), "add", "-", stdin=next(texts))
            printed, took, _ = run(BYWHOM, "--store", scratch / str(size), "wiki", "build", "--json")
            assert json.loads(printed)["sources"] == 1
            times[size].append(took)
    small, large = map(statistics.median, times.values())
    print(f"document {sizes[0]:,}: {small:.2f} s; document {sizes[1]:,}: {large:.2f} s: {large / small:.2f} times")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        os.environ.update(BYWHOM_HOME=f"{name}/home")
        records(Path(sys.argv[1]), Path(name))
        growth(Path(sys.argv[1]), Path(name), [int(size) for size in sys.argv[2:] or (100, 1000)])
