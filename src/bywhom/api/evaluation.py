"""Scores the answers to users' own questions, so that a change of model or setting can be gated."""

import difflib
import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from bywhom.api.memory import Memory
from bywhom.base.arguments import as_list
from bywhom.base.errors import InvalidInput, writing
from bywhom.base.records import Answer, Location, Progress
from bywhom.base.text.terms import fold
from bywhom.readers import decode


class _Case(msgspec.Struct):
    question: str
    expect: str | list[str] | None = None
    forbid: str | list[str] = []
    refuse: bool = False

    @property
    def must_refuse(self) -> bool:
        return self.refuse or self.expect == []


@dataclass(frozen=True)
class CaseResult:
    question: str
    passed: bool
    reason: str
    answer: str


@dataclass(frozen=True)
class Evaluation:
    passed: bool
    score: float
    min_score: float
    cases: list[CaseResult]
    baseline_score: float | None
    regressed: list[str]
    """Questions that were right in the baseline, and no longer are."""
    improved: list[str]


def evaluate(
    memory: Memory,
    cases: Location,
    *,
    min_score: float = 1.0,
    baseline: Location | None = None,
    save: Location | None = None,
    progress: Progress | None = None,
) -> Evaluation:
    """Asks each question in a file of cases. It passes at `min_score`, if no case is worse than in `baseline`."""
    wanted, earlier = _read_cases(Path(cases)), _read_baseline(Path(baseline)) if baseline else None
    outcomes = []
    for case in wanted:
        answer = memory.ask(case.question)
        fault = _failure_reason(case, answer)
        outcomes.append(CaseResult(case.question, not fault, fault, answer.text))
        if progress:
            progress("Asking", len(outcomes), len(wanted))
    before = {outcome.question: outcome.passed for outcome in earlier.cases} if earlier else {}
    regressed = [o.question for o in outcomes if before.get(o.question) is True and not o.passed]
    improved = [o.question for o in outcomes if before.get(o.question) is False and o.passed]
    score = sum(outcome.passed for outcome in outcomes) / len(outcomes)
    passed = score >= min_score and not regressed
    run = Evaluation(passed, score, min_score, outcomes, earlier.score if earlier else None, regressed, improved)
    if save:
        with writing(Path(save)):
            Path(save).parent.mkdir(parents=True, exist_ok=True)
            Path(save).write_bytes(msgspec.json.format(msgspec.json.encode(run)) + b"\n")
    return run


def _failure_reason(case: _Case, answer: Answer) -> str:
    """Empty if the case passes. Only the answer's text counts for `forbid`, as a quote may show what was replaced."""
    if case.must_refuse:
        return "it should refuse" if answer.answered else ""
    if not answer.answered:
        return "it refused"
    if said := next((phrase for phrase in as_list(case.forbid) if _contains(answer.text, phrase)), None):
        return f"it says {said!r}"
    shown = " ".join([answer.text, *(citation.quote for citation in answer.citations)])
    if case.expect and not any(_contains(shown, phrase) for phrase in as_list(case.expect)):
        return f"it lacks {' or '.join(map(repr, as_list(case.expect)))}"
    return ""


def _contains(text: str, phrase: str) -> bool:
    """Matches whole words: "30 days" is not in "130 days", nor "yes" in "Reyes"."""
    edge, wanted = "[a-z0-9]", fold(phrase)
    before = f"(?<!{edge})" if re.match(edge, wanted) else ""
    after = f"(?!{edge})" if re.match(edge, wanted[-1:]) else ""
    return bool(re.search(before + re.escape(wanted) + after, fold(text)))


def _read_cases(path: Path) -> list[_Case]:
    cases = []
    for where, item in _read_json(path):
        try:
            case = msgspec.convert(item, _Case)
        except msgspec.ValidationError as error:
            raise InvalidInput(f"{path}, {where}: {error}") from error
        for key in item.keys() - set(_Case.__struct_fields__):
            # Other fields are the user's own notes, but a misspelt one would quietly weaken the case.
            for meant in difflib.get_close_matches(key.lower(), _Case.__struct_fields__, 1, 0.75):
                raise InvalidInput(f'{path}, {where}: there is no field "{key}"; write "{meant}"')
        if bool(case.expect or (case.forbid and not case.must_refuse)) == case.must_refuse:
            raise InvalidInput(f'{path}, {where}: give either "expect" or "forbid" phrases, or "refuse": true')
        if not all(map(str.strip, [case.question, *as_list(case.expect or []), *as_list(case.forbid)])):
            raise InvalidInput(f"{path}, {where}: a question or a phrase is empty")
        cases.append(case)
    if not cases:
        raise InvalidInput(f"{path} holds no cases")
    return cases


def _read_json(path: Path) -> list[tuple[str, Any]]:
    """Each case with its place in the file, which holds JSON Lines, one JSON list, or multi-line objects."""
    text, items, position = _read_text(path), [], 0
    while (position := len(text) - len(text[position:].lstrip())) < len(text):
        line = text.count("\n", 0, position) + 1
        try:
            value, position = json.JSONDecoder().raw_decode(text, position)
        except json.JSONDecodeError as error:
            raise InvalidInput(f"{path}, line {error.lineno}: it is not JSON ({error.msg})") from error
        listed = isinstance(value, list)
        items += [(f"case {n}", item) for n, item in enumerate(value, start=1)] if listed else [(f"line {line}", value)]
    return items


def _read_baseline(path: Path) -> Evaluation:
    try:
        return msgspec.json.decode(_read_text(path), type=Evaluation)
    except msgspec.DecodeError as error:
        raise InvalidInput(f"{path} is not a run saved by `bywhom eval --save`: {error}") from error


def _read_text(path: Path) -> str:
    try:
        return decode(path.read_bytes())
    except (OSError, InvalidInput) as error:
        cause = str(error.strerror).lower() if isinstance(error, OSError) else error
        raise InvalidInput(f"{path}: {cause}") from error
