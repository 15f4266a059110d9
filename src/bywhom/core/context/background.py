"""The commits and pull requests that explain some paths, and the passages of documents that bear on a task."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import filterfalse
from typing import NamedTuple

from bywhom.base.records import Filter, Hit, Passage, Source
from bywhom.base.text.boxes import BOX
from bywhom.base.text.evident import evident_language
from bywhom.base.text.language import ENGLISH
from bywhom.base.text.markup import plain
from bywhom.base.text.sentences import shortened
from bywhom.core.context.briefs import bullet
from bywhom.core.search.finder import Finder
from bywhom.core.search.languages import query_language
from bywhom.core.search.passages import Ranked
from bywhom.core.search.query import parse_query
from bywhom.core.search.record_names import is_a_record
from bywhom.core.search.sections import is_background, is_fields
from bywhom.core.search.source_kinds import is_prose, path_of
from bywhom.core.state.succession import successions
from bywhom.nlp.stems import stems
from bywhom.nlp.units import COLONS, units

_MOST_COMMITS, _MOST_PULL_REQUESTS, _MOST_PASSAGES, _LOOKED_AT, _READ = 5, 3, 3, 40, 10
# In characters.
_LONGEST_COMMIT, _LONGEST_PASSAGE = 320, 450
# With no reranker, a passage bears on a task if it has this share of its words.
_LEAST_COVERAGE = 0.5


class Note(NamedTuple):
    text: str
    hit: Hit


def commits_for(task: str, paths: list[str], finder: Finder, seen: Filter, repository: str | None) -> list[Note]:
    """The commits and merged pull requests that changed the paths. With no path, any commits on the task."""
    if not paths:
        return _latest_first(map(_commit, _bearing_on(task, finder, replace(seen, kind="commit"))[:_MOST_PASSAGES]))
    index = finder.index.commits
    commits = _telling(task, (one for path in paths for one in index.latest(seen, path, _LOOKED_AT)), finder)
    merged_by = {one.source: index.merged_by(one.source, seen) for one in commits[:_MOST_COMMITS]}
    merged = [one for path in paths for one in index.pull_requests(seen, path, repository, _LOOKED_AT)]
    # A fork's pull requests are those of the repository that it has its commits from.
    merged += [one for commit, by in merged_by.items() if commit.origin.startswith(f"{repository}@") for one in by]
    given = {one.source: one for one in _telling(task, merged, finder)[:_MOST_PULL_REQUESTS]}

    def adds_nothing(commit: Passage) -> bool:
        said = set(stems(_reason(commit)))
        return any(said <= set(stems(given[one].text)) for one in merged_by[commit.source] if one in given)

    kept = filterfalse(adds_nothing, commits[:_MOST_COMMITS])
    return _latest_first([*map(_pull_request, given.values()), *map(_commit, kept)])


def passages_for(task: str, finder: Finder, seen: Filter, told: set[str]) -> list[Note]:
    """One passage of each document, but for those whose ids are `told`, from which a claim is given."""
    best: dict[str, Passage] = {}
    found = _bearing_on(task, finder, replace(seen, kind="document"))
    standing = successions((one.source for one in found), finder.index, Filter(seen.audiences, as_of=seen.as_of))
    for one in found:
        holds = not standing[one.source].warning and not (one.source.status and is_background(one))
        if holds and not _may_be_rejected(one) and not is_fields(one) and one.source.id not in told:
            best.setdefault(one.source.id, one)
    notes = (_passage(one, task) for one in best.values())
    return list(filter(None, notes))[:_MOST_PASSAGES]


def _may_be_rejected(passage: Passage) -> bool:
    """In another language no rule tells a record's status, nor its decision from the options that it discards."""
    return passage.language != ENGLISH and bool(passage.source.status or is_a_record(path_of(passage.source)))


def _bearing_on(task: str, finder: Finder, seen: Filter) -> list[Passage]:
    query = parse_query(task, [], language=query_language(task, finder.index, seen))
    wanted = set(stems(task, query.language))
    near = [one for one in finder.passages.candidates(query, seen, _LOOKED_AT) if is_prose(one.passage.source)]

    def bears(one: Ranked) -> bool:
        if one.logit is not None:
            return one.logit >= finder.passages.nearness.passage_logit
        said = stems(f"{one.passage.heading} {one.passage.text}", query.language)
        return len(wanted.intersection(said)) >= _LEAST_COVERAGE * len(wanted)

    return [one.passage for one in finder.passages.rerank(query, near[:_READ]) if bears(one)]


def _telling(task: str, changes: Iterable[Source], finder: Finder) -> list[Passage]:
    """Their openings: first those on the task, then those that are most about one path."""
    language = evident_language(task)
    wanted, paths_of = set(stems(task, language)), finder.index.commits.paths_of
    found = [passage for one in dict.fromkeys(changes) for passage in finder.index.passages_of(one, 0, 0)[:1]]
    shared = {one: len(wanted.intersection(stems(one.text, language))) for one in found}
    return sorted(found, key=lambda one: (-shared[one], len(paths_of(one.source)) // 4))


def _latest_first(notes: Iterable[Note]) -> list[Note]:
    return sorted(notes, key=lambda note: note.hit.date or "", reverse=True)


def _commit(passage: Passage) -> Note:
    subject = shortened(passage.text.partition("\n")[0], _LONGEST_COMMIT)
    return _note(f"{subject} [{_byline(passage, passage.locator)}]\n{_reason(passage)}", passage)


def _reason(commit: Passage) -> str:
    # Its trailers, such as Signed-off-by, are in a later paragraph.
    why = shortened(commit.text.partition("\n")[2].strip().partition("\n\n")[0], _LONGEST_COMMIT)
    return "" if why.partition(" ")[0].lower().endswith("-by:") else why


def _pull_request(opening: Passage) -> Note:
    """Its description, without the headings and boxes of a template."""
    lines = (line for line in opening.text.split("\n")[1:] if not line.startswith("#") and not BOX.search(line))
    why, source = shortened(" ".join(map(plain, lines)), _LONGEST_PASSAGE), opening.source
    byline = _byline(opening, f"{source.id[:8]}, pull request {source.origin}")
    return _note(f"{shortened(source.title, _LONGEST_COMMIT)} [{byline}]\n{why}", opening)


def _passage(passage: Passage, task: str) -> Note | None:
    """A long one is given from its most telling sentence on, or from the line that leads into that."""
    found, wanted = units(passage.text, language=passage.language), set(stems(task, passage.language))
    if not found:
        return None
    best = max(found, key=lambda unit: len(unit.stems & wanted))
    start = 0 if len(passage.text) <= _LONGEST_PASSAGE else (best if best.lead is None else found[best.lead]).start
    kept = [unit for unit in found if start <= unit.start and unit.end <= start + _LONGEST_PASSAGE]
    while kept and kept[-1].words.endswith(COLONS):
        kept.pop()
    if not kept:
        return None
    lines = passage.text[start : kept[-1].end].split("\n")
    text = "\n".join(lines if "```" in passage.text or "|" in passage.text else map(plain, lines))
    place = " > ".join(filter(None, (path_of(passage.source), passage.heading)))
    return _note(f"{place} [{_byline(passage, passage.source.id[:8])}]\n{text}", passage)


def _byline(passage: Passage, name: str) -> str:
    return " ".join(", ".join(filter(None, (name, passage.source.author, (passage.date or "undated")[:10]))).split())


def _note(text: str, passage: Passage) -> Note:
    return Note(bullet(text), Ranked(passage, 0.0).hit())
