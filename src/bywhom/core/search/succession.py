"""What a document's own status means for an answer, and which document took its place."""

import re
from urllib.parse import unquote

from bywhom.base.records import Filter, Source
from bywhom.base.text.captions import unnumbered
from bywhom.base.text.terms import fold
from bywhom.storage.index import Index

_RETIRED = re.compile(
    r"(?<!not )\b(?:super[sc]eded|replaced|deprecated|obsolete|outdated|retired|withdrawn|amended by)\b", re.I
)
_UNSETTLED = re.compile(r"\W*(?:proposed|draft|rejected|declined|abandoned)\b", re.IGNORECASE)
_UNDECIDED = re.compile(
    r"\W*(?:proposed|draft|pending|open|wip|(?:in|under) (?:review|discussion|progress)|rfc)\b", re.IGNORECASE
)
_PARTLY = re.compile(r"\bpart(?:ly|ially)\b|\bin part\b|\bamended\b", re.IGNORECASE)
_POINTER = re.compile(r"\b(?:super[sc]eded|replaced|amended)[ _-]by\b(.{0,200})", re.IGNORECASE)


def is_retired(source: Source) -> bool:
    return bool(_RETIRED.search(source.status or ""))


def is_partly_retired(source: Source) -> bool:
    return is_retired(source) and bool(_PARTLY.search(source.status or ""))


def is_wholly_retired(source: Source) -> bool:
    return is_retired(source) and not is_partly_retired(source)


def is_unsettled(source: Source) -> bool:
    return bool(_UNSETTLED.match(source.status or ""))


def is_undecided(source: Source) -> bool:
    """Such a document may state facts, but what it proposes has not been decided."""
    return bool(_UNDECIDED.match(source.status or "")) and not is_retired(source)


def status_of(source: Source) -> str:
    return f"This document's status is: {source.status}"


def warning(source: Source) -> str | None:
    return status_of(source) if is_retired(source) or is_unsettled(source) else None


def successor(source: Source, text: str, index: Index, seen: Filter) -> Source | None:
    """The document that a "superseded by" names, by a link, a record's number or a title."""
    others = [other for other in index.sources(seen) if other.origin != source.origin and other.kind == "document"]
    folder = source.origin.rpartition("/")[0]
    others.sort(key=lambda other: other.origin.rpartition("/")[0] != folder)
    return next(filter(None, (pointed_at(one, others) for one in _POINTER.findall(f"{text}\n{source.status}"))), None)


def pointed_at(pointer: str, others: list[Source]) -> Source | None:
    files = [unquote(name).casefold() for name in re.findall(r"[^\s/()\[\]\"']+\.(?:md|markdown|txt|rst)\b", pointer)]
    number = re.match(r"\W*(?:(?:ADR|RFC|record|decision)\W*)?0*(\d{1,5})\b(?!-\d\d)", pointer, re.IGNORECASE)
    tests = (
        [other for other in others if _file_name(other) in files],
        [other for other in others if number and _number(other) == number[1]],
        [other for other in others if len(other.title) > 5 and fold(unnumbered(other.title)) in fold(pointer)],
    )
    return next((named[0] for named in tests if named), None)


def _file_name(source: Source) -> str:
    return re.split("[/:]", source.origin)[-1].casefold()


def _number(source: Source) -> str | None:
    numbered = (re.match(r"(?:adr|rfc)?\W*0*(\d{1,5})\b", name) for name in (_file_name(source), source.title.lower()))
    return next((match[1] for match in numbered if match), None)
