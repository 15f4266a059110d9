"""Others' sets of questions, read into the shape of our own. They are only ever scored."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path

import bywhom
from evals.cases import Case
from evals.stores import empty_memory

Loaded = tuple[bywhom.Memory, list[Case]]


def lines_of(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def sets(data: Path) -> dict[str, Callable[[], Loaded]]:
    handbooks = {folder.name: partial(_handbook, folder) for folder in sorted(data.glob("team/*/"))}
    return handbooks | {"clapnq": partial(_clapnq, data / "answers"), "mtrag": partial(_mtrag, data / "answers")}


def _handbook(folder: Path) -> Loaded:
    memory, cases = empty_memory(), []
    memory.add(folder)
    for row in lines_of(folder.with_suffix(".jsonl")):
        if row["kind"] == "none":
            cases.append(Case(row["question"], "none"))
        elif row["kind"] == "yesno":
            cases.append(Case(row["question"], "yesno", expect=[[row["quote"][:80]]], polarity=row["answers"][0]))
        else:
            cases.append(Case(row["question"], row["kind"], expect=row.get("all") or [row["answers"]]))
    return memory, cases


def _clapnq(folder: Path) -> Loaded:
    rows = lines_of(folder / "natural.jsonl")
    answerable = [Case(row["question"], "fact", expect=[row["sentences"]]) for row in rows if row["sentences"]]
    others = [Case(row["question"], "none") for row in rows if not row["sentences"]]
    return _holding(folder / "natural-documents.jsonl"), answerable + others


def _mtrag(folder: Path) -> Loaded:
    cases = [
        Case(row["question"], "fact" if row["origins"] else "none", earlier=row["earlier"], origins=row["origins"])
        for row in lines_of(folder / "follow-up.jsonl")
    ]
    return _holding(folder / "follow-up-documents.jsonl"), cases


def _holding(documents: Path) -> bywhom.Memory:
    memory = empty_memory()
    for row in lines_of(documents):
        memory.add_text(row["text"], title=row["title"], origin=row.get("origin"))
    return memory
