"""bywhom beside mem0 and sentence-transformers, in one run: `peers.py DATA [ROUNDS]`.

The two sides take turns, so that a busy spell slows both. Each figure is the median of the rounds.
"""

import os
import statistics
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import workload
from processes import BYWHOM, run

HERE = Path(__file__).parent
OURS = [sys.executable, HERE / "side_bywhom.py"]
THEIRS = [os.environ.get("PEER_PYTHON") or HERE / ".peers/bin/python", HERE / "side_peers.py"]
QUIET = {"MEM0_TELEMETRY": "False", "HF_HUB_DISABLE_TELEMETRY": "1", "ORT_DISABLE_TELEMETRY": "1"}
# A why-question loads three models. A yes-or-no question loads all four, and is the slowest kind.
QUESTIONS = {"ask": "Why did we move to RDS?", "ask, yes or no": "Can I write security group rules inline?"}


def one_round(data, folder, figures):
    ours, theirs, records = folder / "bywhom", folder / "mem0", folder / "records"
    for job in ("store", "rerank", "entail"):
        for side, command, store in (("ours", OURS, ours), ("theirs", THEIRS, theirs)):
            figures[job, side].append(float(run(*command, job, data, store)[0].split()[-1]))
    run(BYWHOM, "--store", records, "add", Path(data, "ask/decisions"))
    for query in workload.questions(data)[:2]:
        colds = {
            ("search", "theirs"): (*THEIRS, "search", data, theirs, query),
            ("search", "ours"): (BYWHOM, "--store", ours, "search", query),
            **{(name, "ours"): (BYWHOM, "--store", records, "ask", asked) for name, asked in QUESTIONS.items()},
        }
        for (name, side), command in colds.items():
            _, took, peak = run(*command)
            figures[name, side].append(took)
            figures[name, side, "MB"].append(peak)


def report(figures):
    median = {key: statistics.median(values) for key, values in figures.items()}
    print("| Work | bywhom | Peer | Times as fast | bywhom's peak memory |\n| --- | --- | --- | --- | --- |")
    for job, peer in (("store", "mem0"), ("rerank", "PyTorch"), ("entail", "PyTorch")):
        ours, theirs = median[job, "ours"], median[job, "theirs"]
        print(f"| {job} | {ours:.1f} a second | {peer}: {theirs:.1f} a second | {ours / theirs:.1f} | |")
    for name in ("search", *QUESTIONS):
        ours, theirs, peak = median[name, "ours"], median["search", "theirs"], max(figures[name, "ours", "MB"])
        print(f"| cold {name} | {ours:.2f} s | mem0's search: {theirs:.2f} s | {theirs / ours:.1f} | {peak:.0f} MB |")


def main(data, rounds="3"):
    figures = defaultdict(list)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(QUIET, MEM0_DIR=f"{scratch}/mem0-home", BYWHOM_HOME=f"{scratch}/home")
        run(BYWHOM, "models", "download")
        run(*THEIRS, "download", data, f"{scratch}/first")
        # The peers would otherwise spend part of each start asking the hub for newer files.
        os.environ["HF_HUB_OFFLINE"] = "1"
        for n in range(int(rounds)):
            one_round(data, Path(scratch, str(n)), figures)
    report(figures)


main(*sys.argv[1:])
