"""Answers from the history: who made a change and when, who knows a path, and where something is implemented."""

import re
from collections import Counter
from dataclasses import replace

from bywhom.base.records import Answer, Citation, Passage
from bywhom.base.records.claims import DECISION
from bywhom.base.text.captions import caption
from bywhom.base.text.counts import plural
from bywhom.core.ask.records.items import Item, answer, of_claim, of_source
from bywhom.core.ask.records.request import Request
from bywhom.core.search.finder import Finder
from bywhom.core.search.query import parse_query
from bywhom.core.search.source_kinds import is_code, is_test, path_of
from bywhom.nlp.models import Models

_SEARCHED, _MOST_READ, _MOST_SHOWN = 200, 12, 3
# A record must have this share of the subject's words, and in the reranker's logits be this near to the best.
_LEAST_COVERAGE, _AS_GOOD = 0.65, 2.0


def who_and_when(request: Request, finder: Finder, models: Models) -> Answer | None:
    if request.path and not request.subject:
        return _of_a_path(request, finder)
    if not request.subject:
        return None
    found = {
        f"{one.source.author} wrote: {one.text}": of_source(one.source, finder.index)
        for one in _commits_on(request, finder)
    }
    for match in finder.matches(" ".join(request.subject), replace(request.seen, kind=DECISION), _MOST_SHOWN, True):
        claim = match.state.claim(match.history)
        if request.coverage(claim.statement) >= _LEAST_COVERAGE and request.is_by(*claim.authors):
            found[f"{claim.author} decided: {claim.statement}"] = of_claim(claim)
    if not found:
        return None
    lead, *others = (found[text] for text in _best(request.question.text, list(found), models))
    related = ["", "Related:", *(f"- {one.line}" for one in others)] if others else []
    return answer("\n".join([_credit(lead, request.kind), *related]), [lead, *others])


def expert(request: Request, finder: Finder, _models: Models) -> Answer | None:
    """With no path, it goes by the paths that are named like the subject, or else by the commits about it."""
    commits = finder.index.commits
    places = [request.path] if request.path else _paths_like(request, finder)
    found = list(dict.fromkeys(one for path in places for one in commits.latest(request.seen, path)))
    found = found or [one.source for one in _commits_on(request, finder) if request.subject]
    if not found:
        return None
    found.sort(key=lambda one: one.date or "", reverse=True)
    latest = {one.author: one for one in reversed(found)}
    counts = Counter(one.author for one in found).most_common(_MOST_SHOWN)
    items = [of_source(latest[author], finder.index) for author, _ in counts]
    lines = (
        f"- {one.author}: {plural(count, 'commit')}, the last on {one.day}"
        for one, (_, count) in zip(items, counts, strict=True)
    )
    where = f"to {', '.join(places[:_MOST_SHOWN])}" if places else "on this"
    more = f" and {plural(len(places) - _MOST_SHOWN, 'other file')}" if len(places) > _MOST_SHOWN else ""
    return answer("\n".join([f"{items[0].author} has made the most commits {where}{more}.", *lines]), items)


def where(request: Request, finder: Finder, models: Models) -> Answer | None:
    """From the code, if it was taken in. Otherwise from the files that the commit about it touched."""
    if not request.subject:
        return None
    query = parse_query(" ".join(request.subject), [])
    near = (one.passage for one in finder.passages.candidates(query, request.seen, _SEARCHED))
    code = [one for one in near if is_code(one.source) and not is_test(path_of(one.source))]
    code = [one for one in code if request.coverage(one.source.origin, one.heading, one.text) >= _LEAST_COVERAGE]
    # What is named after the subject is likelier to be it than what only calls it.
    code.sort(key=lambda one: -request.coverage(path_of(one.source), one.heading))
    if found := {caption(one): one for one in code[:_MOST_READ]}:
        best = [found[text] for text in _best(" ".join(request.subject), list(found), models)]
        items = [Item(f"{path_of(one.source)}, {one.locator}", "", "", _opening(one)) for one in best]
        return answer("\n".join([f"In {items[0].words}.", *(f"See also {one.words}." for one in items[1:])]), items)
    # A commit that mentions the subject in passing says nothing of where it is.
    about = (one for one in _commits_on(request, finder) if request.coverage(one.source.title) >= _LEAST_COVERAGE)
    commits = {one.text: one.source for one in about}
    for commit in (commits[text] for text in _best(" ".join(request.subject), list(commits), models)):
        if paths := [path for path in finder.index.commits.paths_of(commit) if not is_test(path)]:
            paths.sort(key=lambda path: -request.coverage(path))
            item = of_source(commit, finder.index)
            return answer(f"Look in {', '.join(paths[:5])}, which this commit changed: {item.line}", [item])
    return None


def _commits_on(request: Request, finder: Finder) -> list[Passage]:
    """Those with the subject in their first line come first."""
    query, seen = parse_query(" ".join(request.subject), []), replace(request.seen, kind="commit")
    near = [one.passage for one in finder.passages.candidates(query, seen, _SEARCHED)]
    there = set(finder.index.commits.latest(seen, request.path)) if request.path else None
    near = [one for one in near if request.is_by(one.source.author) and (there is None or one.source in there)]
    found = [one for one in near if request.coverage(one.source.title, one.text) >= _LEAST_COVERAGE]
    return sorted(found, key=lambda one: -request.coverage(one.source.title))[:_MOST_READ]


def _best(asked: str, texts: list[str], models: Models) -> list[str]:
    if len(texts) < 2 or not (reranker := models.reranker()):
        return texts[:_MOST_SHOWN]
    logits = dict(zip(texts, reranker.score(asked, texts), strict=True))
    near = [text for text in texts if logits[text] >= max(logits.values()) - _AS_GOOD]
    return sorted(near, key=lambda text: -logits[text])[:_MOST_SHOWN]


def _credit(item: Item, kind: str) -> str:
    if kind == "when" and item.day:
        return f"On {item.day}, by {item.author}: {item.words}"
    return f"{item.author}, on {item.day}: {item.words}" if item.day else f"{item.author}: {item.words}"


def _of_a_path(request: Request, finder: Finder) -> Answer | None:
    if not (found := finder.index.commits.latest(request.seen, request.path)):
        return None
    ends = {"The first": found[-1], "The latest": found[0]} if len(found) > 1 else {"The only": found[0]}
    items = {name: of_source(one, finder.index) for name, one in ends.items()}
    lines = (f"{name} commit to {request.path}: {item.line}" for name, item in items.items())
    return answer("\n".join(lines), list(items.values()))


def _paths_like(request: Request, finder: Finder) -> list[str]:
    longest = max(request.subject, key=len, default="")
    paths = finder.index.commits.paths_with(longest[:5], request.seen) if longest else []
    return [path for path in paths if request.coverage(path) == 1 and not is_test(path)][:20]


def _opening(passage: Passage) -> Citation:
    quote = re.sub(r"((?:.*\n){3}.*)(?:\n.*)*", r"\1", passage.text, count=1)
    return Citation(
        passage.source, passage.locator, quote, passage.start, passage.start + len(quote), None, passage.date
    )
