"""Lines of code as evidence."""

import re
from pathlib import Path
from typing import NamedTuple

from bywhom.base.errors import InvalidInput, NotFound
from bywhom.base.records import Verdict
from bywhom.base.repository import repository_name
from bywhom.core.check import judge
from bywhom.core.claims.evidence import CitedEvidence, require_no_contradiction
from bywhom.core.state.drift import Region, lines_of
from bywhom.core.state.paths import project_path
from bywhom.core.state.support import code_locator
from bywhom.nlp.models import Models
from bywhom.storage.ledger.bodies import CitationBody, SourceBody

_MOST_LINES = 200
_ASSIGNMENT = re.compile(r"(?:(?:export|const|let|var|final|static) )*\"?([\w.-]+)\"?(?:: ?\w+)? ?[=:] ?(.+)")


class Lines(NamedTuple):
    """Code that is cited, with its text."""

    path: str
    first: int
    text: str
    repository: str


def cited_code(statement: str, place: str | Lines, tree: Path | None, models: Models) -> CitedEvidence:
    path, first, code, repository = lines_at(place, tree) if isinstance(place, str) else place
    last = first + code.count("\n")
    if last - first >= _MOST_LINES or len(code) > 200 * _MOST_LINES or not re.search(r"\w", code) or "\0" in code:
        raise InvalidInput(f"cite from 1 to {_MOST_LINES} lines of text, like {path}:{first}-{first + 9}")
    verdict, evidence = judge_code(statement, Region(path, first, last, code, True), repository, models)
    require_no_contradiction(verdict, evidence.citation.locator)
    return evidence


def lines_at(place: str, tree: Path | None) -> Lines:
    if not tree:
        raise InvalidInput("there is no work tree here; send the lines themselves, or add them as a text and cite that")
    match = re.fullmatch(r"(.+?)(?:(?::|#L)(\d{1,9})(?:[-–]L?(\d{1,9}))?)?", place.strip(), re.DOTALL)
    path = project_path(tree, match[1] if match else "")
    if not match or not (lines := lines_of(tree, path)):
        raise NotFound(f"there is no text file at {path}; write it like src/retry.py:10-20")
    first, last = int(match[2] or 1), int(match[3] or match[2] or len(lines))
    if not 1 <= first <= last <= len(lines):
        raise InvalidInput(f"{path} has lines 1 to {len(lines)}, so {first} to {last} cannot be cited")
    return Lines(path, first, "\n".join(lines[first - 1 : last]), repository_name(tree))


def judge_code(statement: str, region: Region, repository: str, models: Models) -> tuple[Verdict, CitedEvidence]:
    verdict = judge(statement, _as_prose(region.text), models)
    place = code_locator(region.path, region.first, region.last)
    citation = CitationBody(verdict.label, region.text, 0, len(region.text), place, verdict.checker, verdict.score)
    citation.reasons, citation.path, citation.repository = verdict.reasons, region.path, repository
    origin = f"{repository}:{region.path}@L{region.first}-{region.last}"
    return verdict, CitedEvidence(citation, made=SourceBody("code", origin, place))


def _as_prose(code: str) -> str:
    """The entailment model reads `MAX_RETRIES = 7` better as "max retries is 7."."""
    lines = []
    for line in filter(str.strip, code.split("\n")):
        line = re.sub(r"^\s*(?:#+|//+|/?\*+|--|;+)\s|\*/|\"{3}", "", line).strip().rstrip(",;")
        if match := _ASSIGNMENT.fullmatch(line):
            name = re.sub(r"(?<=[a-z])(?=[A-Z])|[_.-]+", " ", match[1]).strip().lower()
            line = f"The {name} ({match[1]}) is {match[2]}"
        lines.append(line)
    return "\n\n".join(lines)
