"""What a document's own status means for an answer, and which document took its place."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple
from urllib.parse import unquote

from bywhom.base.records import Filter, Source
from bywhom.base.text.captions import unnumbered
from bywhom.base.text.statuses import without_blank_successor
from bywhom.base.text.terms import fold
from bywhom.nlp.english import statuses
from bywhom.storage.index import Index, pointers

# The word must be set apart from the title. A text with no title goes by its first sentence, which is not marked.
_LABEL = rf"(?:part(?:ly|ially) )?(?:{statuses.ENDED})(?:(?: by| in| on|,? see| \d)[^\[\]()]{{0,80}})?"
_MARK = re.compile(rf"[\[(]{_LABEL}[\])]|^{_LABEL}(?::| [-–—]) (?!.*[.…]$)| [-–—] {_LABEL}$(?<![.…])", re.IGNORECASE)
_LONGEST_LINE = 5


class Succession(NamedTuple):
    warning: str | None = None
    successor: Source | None = None
    retired: bool = False
    partly: bool = False
    """Retired only on the points that its successor covers."""


def is_retired(source: Source) -> bool:
    return bool(statuses.RETIRED.search(_status(source)))


def is_partly_retired(source: Source) -> bool:
    return is_retired(source) and bool(pointers.PARTLY.search(_status(source)))


def is_wholly_retired(source: Source) -> bool:
    return is_retired(source) and not is_partly_retired(source)


def is_rejected(source: Source) -> bool:
    return _status_opens_with(statuses.REJECTED, source)


def is_unsettled(source: Source) -> bool:
    return _status_opens_with(statuses.PROPOSED, source) or is_rejected(source)


def is_undecided(source: Source) -> bool:
    """Such a document may state facts, but what it proposes has not been decided."""
    return _status_opens_with(statuses.UNDECIDED, source) and not is_retired(source)


def status_of(source: Source) -> str:
    return f"This document's status is: {_status(source)}"


def warning(source: Source) -> str | None:
    """Going by the document's own words. `successions` knows those of later records too."""
    return status_of(source) if is_retired(source) or is_unsettled(source) else None


def successions(sources: Iterable[Source], index: Index, seen: Filter) -> dict[Source, Succession]:
    """How each source stands. Its successor is the last of a line, or the first that is only partly retired."""
    found = {}
    for source in dict.fromkeys(sources):
        marked, later = _step(source, index, seen)
        line = [source]
        while later and later not in line and len(line) <= _LONGEST_LINE:
            line.append(later)
            state, following = _step(later, index, seen)
            later = following if is_wholly_retired(state) else None
        last = line[-1] if len(line) > 1 else None
        found[source] = Succession(warning(marked), last, is_retired(marked), is_partly_retired(marked))
    return found


def pointed_at(pointer: str, others: list[Source]) -> Source | None:
    files = [unquote(name).casefold() for name in pointers.FILE.findall(pointer)]
    number = pointers.NUMBER.match(pointer)
    tests = (
        [other for other in others if pointers.file_name(other.origin) in files],
        [other for other in others if number and pointers.record_number(other.origin, other.title) == number[1]],
        [other for other in others if len(other.title) > 5 and fold(unnumbered(other.title)) in fold(pointer)],
    )
    return next((named[0] for named in tests if named), None)


def _status_opens_with(words: re.Pattern[str], source: Source) -> bool:
    return bool(words.match(re.sub(r"^\W+", "", source.status or "")))


def _status(source: Source) -> str:
    """A mark in the title overrules a status that nobody brought up to date."""
    status = without_blank_successor(source.status or "")
    if source.kind == "document" and not statuses.RETIRED.search(status) and (mark := _MARK.search(source.title)):
        return mark[0].strip(" []():-–—")
    return status


def _step(source: Source, index: Index, seen: Filter) -> tuple[Source, Source | None]:
    """The source with the status that it should have, and the document that took its place."""
    for name in index.named_successors(source) if is_retired(source) else ():
        if meant := _meant(name, source, index, seen):
            return source, meant[0]
    names = pointers.own_names(source.origin, source.title) if source.kind == "document" else []
    roles = (pointers.SUPERSEDED, pointers.REVERTED, pointers.PARTLY_SUPERSEDED)
    for name, role, later in sorted(index.pointing(names, roles, seen), key=lambda one: one[1] == roles[-1]):
        is_earlier = later.date and later.date + "~" < (source.date or "")
        if is_earlier or is_unsettled(later) or is_undecided(later):
            continue
        if {one.origin for one in _meant(name, later, index, seen)} == {source.origin}:
            return source if is_retired(source) else replace(source, status=f"{role} by {later.title}"), later
    return source, None


def _meant(name: str, by: Source, index: Index, seen: Filter) -> list[Source]:
    """The documents that another may mean by a name. Each folder numbers its own records."""
    named = [one for _, _, one in index.pointing([name], [pointers.OWN], seen) if one.origin != by.origin]
    return [one for one in named if one.origin.rpartition("/")[0] == by.origin.rpartition("/")[0]] or named
