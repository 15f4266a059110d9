"""Scores the judgements other than `ask`. Each says yes or no, so each gets its hits and its false alarms."""

import json
import statistics
import subprocess
import sys
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import bywhom
from bywhom.core.ask.records.request import kind_of
from bywhom.nlp.english.turns import ACTS, act_of
from evals import labelled, projects
from evals.corpora import HERE
from evals.outside import lines_of
from evals.stores import empty_memory

_CONFLICTING, _LASTING = ("figure", "choice", "denial"), ("rule", "decision", "dead-end")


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


def statements_on(corpus: str, languages: bool = False) -> dict[str, float]:
    rows = [
        {"statement": one["text"], "supported": one["label"] == "supported", "evidence": row["evidence"]}
        for row in labelled.rows_of("statements", corpus, languages)
        for one in row["statements"]
    ]
    return _checked(rows)


def summaries(data: Path) -> dict[str, float]:
    return _checked(row for path in sorted(data.glob("summaries/*.jsonl")) for row in lines_of(path))


def conflicts(path: Path) -> dict[str, float]:
    pairs = []
    for row in lines_of(path):
        with empty_memory() as memory:
            recorded = [memory.remember(row[side]) for side in "ab"]
        pairs.append((row.get("conflict") or row.get("label") in _CONFLICTING, bool(recorded[-1].conflicts)))
    return _confusion(pairs, "found", "false alarms")


def conflicts_in_one_store(path: Path, count: int = 150) -> dict[str, float]:
    """Here each claim has many rivals, as in a team's store."""
    rows = lines_of(path)[:count]
    with empty_memory() as memory:
        for statement in (row[side] for side in "ab" for row in rows):
            memory.remember(statement)
        opened = [frozenset(claim.statement for claim in conflict.claims) for conflict in memory.conflicts()]
    real = {frozenset((row["a"], row["b"])) for row in rows if row["label"] in _CONFLICTING}
    found = statistics.mean(any(pair <= sides for sides in opened) for pair in real)
    return {"claims": 2 * len(rows), "found": round(found, 3), "others opened": len(set(opened) - real)}


def lasting_messages(path: Path) -> dict[str, float]:
    pairs = []
    for row in lines_of(path):
        with empty_memory() as memory:
            memory.add_conversation([{"speaker": "user", "text": row["text"]}], date="2026-01-01")
            pairs.append((row.get("keep") or row.get("label") in _LASTING, len(memory.consolidate().claims) > 0))
    return _confusion(pairs, "lasting kept", "passing kept")


def prompt_hook(data: Path) -> dict[str, float]:
    labelled = json.loads((data / "team" / "prompts.json").read_bytes())
    decisions = {row["id"]: (row["title"], row["reason"]) for row in labelled["decisions"]}
    prompts = [(row["prompt"], row["expect_any"]) for row in labelled["prompts"]]
    return _confusion(_delivered(decisions, prompts), "delivered", "unrelated given some")


def prompt_hook_on(name: str) -> dict[str, float]:
    pairs = []
    for project in projects.projects_of([name]):
        decisions = {one.title: (one.title, one.reason) for one in project.decisions}
        pairs += _delivered(decisions, [(text, [one.title] if one else []) for text, one in project.prompts])
    return _confusion(pairs, "delivered", "unrelated given some")


def _delivered(decisions: dict[str, tuple[str, str]], prompts: list[tuple[str, list[str]]]) -> list[tuple[bool, bool]]:
    """A prompt on which some decisions bear must get one of them. Any other must get nothing."""
    with empty_memory() as memory:
        ids = {name: memory.decide(title, reason=reason).id[:8] for name, (title, reason) in decisions.items()}
    hook, folder, pairs = [Path(sys.executable).with_name("bywhom-hook"), "claude", "prompt"], memory.path.parent, []
    for number, (prompt, names) in enumerate(prompts):
        event = json.dumps({"session_id": str(number), "cwd": str(folder), "prompt": prompt})
        reply = subprocess.run(hook, input=event, cwd=folder, text=True, capture_output=True).stdout
        pairs.append((bool(names), any(ids[name] in reply for name in names or ids)))
    return pairs


def record_questions() -> dict[str, float]:
    rows = lines_of(HERE / "record_questions" / "studios.jsonl")
    told = [(row["label"], kind_of(row["text"])) for row in rows]
    pairs = ((label != "other", kind != "other" and label in (kind, "other")) for label, kind in told)
    return _confusion(pairs, "told rightly", "ordinary ones taken for one")


def turns(act: str) -> dict[str, float]:
    rows = [row for row in labelled.rows_of("turns", "workplaces") if row["label"] in (act, "other")]
    return _confusion(((row["label"] == act, act_of(row["text"]) == act) for row in rows), "found", "false alarms")


def own_sets() -> dict[str, Callable[[], dict[str, float]]]:
    """The project's own examples that are kept for scoring."""
    return {
        **{f"check {name}": partial(statements_on, name) for name in labelled.HELD_OUT["statements"]},
        "record questions studios": record_questions,
        "conflicts studios": partial(conflicts, HERE / "conflicts" / "studios.jsonl"),
        "conflicts in one store": partial(conflicts_in_one_store, HERE / "conflicts" / "studios.jsonl"),
        "lasting messages agencies": partial(lasting_messages, HERE / "messages" / "agencies.jsonl"),
        **{f"turns {act}": partial(turns, act) for act in ACTS[:-1]},
        **{f"prompt hook {name}": partial(prompt_hook_on, name) for name in projects.HELD_OUT},
    }


def sets_in_other_languages() -> dict[str, Callable[[], dict[str, float]]]:
    """These are for the multilingual models."""
    scorers = {
        "statements": ("check", lambda name: statements_on(name, languages=True)),
        "conflicts": ("conflicts", lambda name: conflicts(labelled.folder("conflicts", True) / f"{name}.jsonl")),
        "messages": (
            "lasting messages",
            lambda name: lasting_messages(labelled.folder("messages", True) / f"{name}.jsonl"),
        ),
    }
    return {
        f"{title} {name}": partial(score, name)
        for kind, (title, score) in scorers.items()
        for name in labelled.held_out(kind, languages=True)
    }


def outside_sets(data: Path) -> dict[str, Callable[[], dict[str, float]]]:
    return {
        "check statements": partial(statements, data),
        "check summaries": partial(summaries, data),
        "conflicts team": partial(conflicts, data / "team" / "conflicts.jsonl"),
        "lasting messages team": partial(lasting_messages, data / "team" / "messages.jsonl"),
        "prompt hook team": partial(prompt_hook, data),
    }
