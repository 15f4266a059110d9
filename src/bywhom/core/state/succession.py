"""How a record stands, by its own status or a later record's words, and which record took its place."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple
from urllib.parse import unquote

from bywhom.base.records import Filter, Source
from bywhom.base.text.captions import unnumbered
from bywhom.base.text.statuses import is_stale, without_blank_successor
from bywhom.base.text.terms import fold
from bywhom.nlp.english import statuses
from bywhom.storage.index import Lookup, pointers
from bywhom.storage.index.pointing import PointerIndex

# The word must be set apart from the title. A text with no title goes by its first sentence, which is not marked.
_LABEL = rf"(?:part(?:ly|ially) )?(?:{statuses.ENDED})(?:(?: by| in| on|,? see| \d)[^\[\]()]{{0,80}})?"
_MARK = re.compile(rf"[\[(]{_LABEL}[\])]|^{_LABEL}(?::| [-–—]) (?!.*[.…]$)| [-–—] {_LABEL}$(?<![.…])", re.IGNORECASE)
_LONGEST_LINE = 5


class Succession(NamedTuple):
    warning: str | None = None
    successor: Source | None = None
    """The last of the line of records that followed it, or the first that is only partly retired."""
    retired: bool = False
    partly: bool = False
    """Retired only on the points that its successor covers."""
    replaced_by: Source | None = None
    """The record that itself replaced or reverted this one."""
    status: str = ""
    """If it is retired, how: `Superseded`, `Partly superseded`, `Reverted`, or its own word, such as `Deprecated`."""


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


def has_a_known_status(source: Source) -> bool:
    return bool(statuses.ACCEPTED.search(source.status or "")) or is_retired(source) or is_unsettled(source)


def status_of(source: Source) -> str:
    return f"This document's status is: {_status(source)}"


def warning(source: Source) -> str | None:
    """Going by the document's own words. `successions` knows those of later records too."""
    return status_of(source) if is_retired(source) or is_unsettled(source) or is_stale(source.status) else None


def successions(sources: Iterable[Source], index: Lookup, seen: Filter) -> dict[Source, Succession]:
    """How each source stands, going by its own words and by those of later records."""
    records = PointerIndex(index.database, seen)
    return {source: _succession(source, records) for source in dict.fromkeys(sources)}


def as_they_stand(sources: Iterable[Source], index: Lookup, seen: Filter) -> list[Source]:
    """The sources for display. One that only a later record retires has the status which that record gives it."""
    records = PointerIndex(index.database, seen)
    return [source if is_retired(source) else _step(source, records)[0] for source in sources]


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


def _succession(source: Source, records: PointerIndex) -> Succession:
    marked, later = _step(source, records)
    line = [source]
    while later and later not in line and len(line) <= _LONGEST_LINE:
        line.append(later)
        state, following = _step(later, records)
        later = following if is_wholly_retired(state) else None
    first, last = (line[1], line[-1]) if len(line) > 1 else (None, None)
    return Succession(warning(marked), last, is_retired(marked), is_partly_retired(marked), first, _ending(marked))


def _ending(source: Source) -> str:
    if is_partly_retired(source):
        return pointers.PARTLY_SUPERSEDED
    word = statuses.RETIRED.search(_status(source))
    return word[0].capitalize() if word else ""


def _step(source: Source, records: PointerIndex) -> tuple[Source, Source | None]:
    """The source with the status that it should have, and the document that took its place."""
    for name in records.named_successors(source) if is_retired(source) else ():
        if meant := _meant(name, source, records):
            return source, meant[0]
    names = pointers.own_names(source.origin, source.title) if source.kind == "document" else []
    roles = (pointers.SUPERSEDED, pointers.REVERTED, pointers.PARTLY_SUPERSEDED)
    for name, role, later in sorted(records.pointing(names, roles), key=lambda one: one[1] == roles[-1]):
        is_earlier = later.date and later.date + "~" < (source.date or "")
        if is_earlier or is_unsettled(later) or is_undecided(later):
            continue
        if {one.origin for one in _meant(name, later, records)} == {source.origin}:
            # A word such as "partly" in the title would be read as part of the status.
            title = "a later record" if pointers.PARTLY.search(later.title) else later.title
            return source if is_retired(source) else replace(source, status=f"{role} by {title}"), later
    return source, None


def _meant(name: str, by: Source, records: PointerIndex) -> list[Source]:
    """The documents that another may mean by a name. Each folder numbers its own records."""
    named = [one for _, _, one in records.pointing([name], [pointers.OWN]) if one.origin != by.origin]
    return [one for one in named if one.origin.rpartition("/")[0] == by.origin.rpartition("/")[0]] or named
