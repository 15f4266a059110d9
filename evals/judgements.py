"""Scores the judgements other than `ask`. Each says yes or no, so each gets its hits and its false alarms."""

import json
import statistics
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

import bywhom
from evals.outside import lines_of
from evals.stores import empty_memory


def _confusion(pairs: Iterable[tuple[bool, bool]], hits: str, alarms: str) -> dict[str, float]:
    """Each pair is the label, and what the product said."""
    said = {True: [], False: []}
    for label, judged in pairs:
        said[label].append(judged)
    shares = {hits: statistics.mean(said[True]), alarms: statistics.mean(said[False])}
    return {"cases": len(said[True]) + len(said[False]), **{name: round(share, 3) for name, share in shares.items()}}


def _checked(rows: Iterable[dict]) -> dict[str, float]:
    pairs = ((row["supported"], bywhom.check(row["statement"], row["evidence"]).label == "supported") for row in rows)
    return _confusion(pairs, "true accepted", "false accepted")


def statements(data: Path) -> dict[str, float]:
    rows = lines_of(data / "team" / "statements.jsonl")
    return _checked({**row, "evidence": (data / "team" / row["file"]).read_text(encoding="utf-8")} for row in rows)


def summaries(data: Path) -> dict[str, float]:
    return _checked(row for path in sorted(data.glob("summaries/*.jsonl")) for row in lines_of(path))


def conflicts(data: Path) -> dict[str, float]:
    pairs = []
    for row in lines_of(data / "team" / "conflicts.jsonl"):
        with empty_memory() as memory:
            recorded = [memory.remember(row[side]) for side in "ab"]
        pairs.append((row["conflict"], bool(recorded[-1].conflicts)))
    return _confusion(pairs, "found", "false alarms")


def lasting_messages(data: Path) -> dict[str, float]:
    pairs = []
    for row in lines_of(data / "team" / "messages.jsonl"):
        with empty_memory() as memory:
            memory.add_conversation([{"speaker": "user", "text": row["text"]}], date="2026-01-01")
            pairs.append((row["keep"], len(memory.consolidate().claims) > 0))
    return _confusion(pairs, "lasting kept", "passing kept")


def prompt_hook(data: Path) -> dict[str, float]:
    """A prompt on which some decisions bear must get one of them. Any other must get nothing."""
    labelled, pairs = json.loads((data / "team" / "prompts.json").read_bytes()), []
    with empty_memory() as memory:
        ids = {row["id"]: memory.decide(row["title"], reason=row["reason"]).id[:8] for row in labelled["decisions"]}
    for number, row in enumerate(labelled["prompts"]):
        event = json.dumps({"session_id": str(number), "cwd": str(memory.path.parent), "prompt": row["prompt"]})
        hook = [Path(sys.executable).with_name("bywhom-hook"), "claude", "prompt"]
        reply = subprocess.run(hook, input=event, cwd=memory.path.parent, text=True, capture_output=True).stdout
        wanted = [ids[name] for name in row["expect_any"]]
        pairs.append((bool(wanted), any(id in reply for id in wanted or ids.values())))
    return _confusion(pairs, "delivered", "unrelated given some")


SCORERS = {
    "check statements": statements,
    "check summaries": summaries,
    "conflicts": conflicts,
    "lasting messages": lasting_messages,
    "prompt hook": prompt_hook,
}
