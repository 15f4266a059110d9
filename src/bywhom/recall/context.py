"""What an agent is told before a task. It fits a budget by leaving out whole items, and says that it did."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import TYPE_CHECKING

from bywhom.recall.briefs import brief, conflict_brief
from bywhom.recall.listing import governing
from bywhom.records import Conflict, Context, Filter, Hit
from bywhom.records.claims import DEAD_END, DECISION, FACT, FINDING, PREFERENCE
from bywhom.records.results import claim_hit
from bywhom.state import Book, Group, Life
from bywhom.state.entities import claims_about

if TYPE_CHECKING:
    from bywhom.recall.claim_search import Match
    from bywhom.recall.finding import Finder

_CONFLICTS, _SAID = "Open conflicts", "What people said, the latest first"
_HEADINGS = {
    DECISION: "Decisions in force",
    DEAD_END: "Dead ends",
    PREFERENCE: "Preferences",
    FACT: "Facts",
    FINDING: "Facts",
}
_ORDER = (*list(_HEADINGS.values())[:3], _CONFLICTS, _HEADINGS[FACT], _SAID)
_NOTICE = "({} more left out to fit the budget.)"
# No more than this many claims of each way of being relevant are looked at, however large the store.
_MOST_CLAIMS = 120
_MOST_MATCHES = 20
# A match is relevant if the reranker or the vectors say so, or if it has this share of the task's words.
_LEAST_LOGIT, _LEAST_COSINE, _LEAST_COVERAGE = -5.0, 0.42, 0.3
# The shares of the budget that claims, and preferences that are not about the task, take while others wait.
_FOR_CLAIMS, _FOR_STANDING = 0.6, 0.2


@dataclass
class _Page:
    budget: int
    sections: dict[str, list[str]] = field(default_factory=dict)
    hits: list[Hit] = field(default_factory=list)
    conflicts: list[Conflict] = field(default_factory=list)
    shown: set[str] = field(default_factory=set)
    used: int = 0

    def room(self, heading: str) -> int:
        return self.budget - self.used - 1 - (0 if heading in self.sections else len(heading) + 5)

    def add(self, heading: str, text: str, limit: int) -> bool:
        cost = self.budget - self.used - self.room(heading) + len(text)
        if fits := self.used + cost <= limit:
            self.sections.setdefault(heading, []).append(text)
            self.used += cost
        return fits


def context(
    books: Sequence[Book],
    finder: Callable[[], Finder],
    task: str,
    paths: list[str],
    about: list[tuple[Book, Group]],
    budget: int,
) -> Context:
    """`finder` is called only for a task, since it may load models."""
    seen = Filter(books[0].audiences, as_of=books[0].as_of)
    matches = finder().matches(task, seen, _MOST_MATCHES, relied_on=True) if task else []
    relevant = _relevant(books, matches, task, paths, about)
    standing = [one for one in _standing(books, everything=not (task or paths or about)) if one not in relevant]
    talks = []
    if task:
        from bywhom.recall.talks import talks_on

        talks = talks_on(task, finder(), seen)
    page = _Page(budget - len(_NOTICE) - 6)
    waiting = _fill(page, relevant, int(page.budget * (_FOR_CLAIMS if talks else 1 - _FOR_STANDING * bool(standing))))
    waiting += _fill(page, standing, min(page.budget, page.used + int(page.budget * _FOR_STANDING)))
    told = []
    for talk in talks:
        # Claims that are waiting go before all but the best conversation.
        waiting = waiting if talk is talks[0] else _fill(page, waiting, page.budget)
        if (text := talk.fit(page.room(_SAID))) and page.add(_SAID, text, page.budget):
            told.append(((talk.date, talk.amends), text, talk.hits()))
    omitted = len(_fill(page, waiting, page.budget)) + sum(talk.left_out for talk in talks)
    told.sort(key=lambda one: one[0], reverse=True)
    page.sections |= {_SAID: [text for _, text, _ in told]} if told else {}
    parts = ["\n".join([f"## {heading}", *page.sections[heading]]) for heading in _ORDER if heading in page.sections]
    notice = _NOTICE.format(omitted)
    text = "\n\n".join(parts + [notice] * (omitted > 0 and len(notice) <= budget))
    return Context(text, page.hits + [hit for _, _, hits in told for hit in hits], omitted, page.conflicts)


def _relevant(
    books: Sequence[Book], matches: list[Match], task: str, paths: list[str], about: list[tuple[Book, Group]]
) -> list[tuple[Book, Life]]:
    """Those that fit the task come first, then those that govern a path, the closest first, then those on an entity."""
    scoped = [(book, life) for path in paths for book in books for life in _usable(book, _with_heirs(book, path))]
    scoped += [
        (book, life) for book, group in about for life in _usable(book, iter([_latest(claims_about(book, group))]))
    ]
    named = [
        (book, life)
        for book in books
        for group in _named_in(book, task)
        for life in _usable(book, iter([_latest(claims_about(book, group))]))
    ]
    fitting = [(match.book, match.life) for match in matches if _fits(match) or (match.book, match.life) in scoped]
    return list(dict.fromkeys([*fitting, *scoped, *named]))


def _with_heirs(book: Book, path: str) -> Iterator[list[Life]]:
    """Those that govern a path, each after any that have taken over from it, which need not name the path again."""
    met: set[str] = set()
    for page in governing(book, path):
        met.update(life.id for life in page)
        found: list[Life] = []
        for life in page:
            line = [life]
            for one in line:
                ids = {*book.statuses.successors(one), *(bid.replaced_by or one.id for bid in book.slots.of(one))} - met
                met |= ids
                line += [heir for heir in book.lives.named(sorted(ids)) if not heir.body.paths]
            found += reversed(line)
        yield found


def _fits(match: Match) -> bool:
    if match.logit is None:
        return match.exact or match.coverage >= _LEAST_COVERAGE
    return (
        match.exact
        or match.logit >= _LEAST_LOGIT
        or match.cosine >= _LEAST_COSINE
        or match.coverage >= 2 * _LEAST_COVERAGE
    )


def _named_in(book: Book, task: str) -> list[Group]:
    from bywhom.language.terms import STOP_WORDS, fold

    words = [word.strip(".,;:!?()[]\"'").removesuffix("'s") for word in fold(task[:4000]).split()]
    runs = {" ".join(words[n : n + size]) for size in (1, 2, 3, 4) for n in range(len(words))} - STOP_WORDS
    names = book.index.names(runs | {run.removesuffix("s") for run in runs}) if runs else []
    return [group for name in names for group in book.naming.candidates(("", name))]


def _standing(books: Sequence[Book], everything: bool) -> list[tuple[Book, Life]]:
    """Preferences with no scope hold everywhere. With nothing asked for, so do conflicts and the latest decisions."""
    found = [(book, dispute.sides[0]) for book in books for dispute in (book.disputes() if everything else ())]
    for kind in (PREFERENCE, *((DECISION, DEAD_END) if everything else ())):
        for book in reversed(books):
            pages = (
                [e for e in page if everything or not (e.body.paths or e.body.names)]
                for page in book.index.latest(kind)
            )
            found += [(book, life) for life in _usable(book, map(book.lives.of, pages))]
    return list(dict.fromkeys(found))


def _usable(book: Book, pages: Iterator[list[Life]]) -> list[Life]:
    lives = (life for life in chain.from_iterable(pages) if book.is_relied_on(life) and not life.is_resolution)
    told = (life for life in lives if not any(change.is_naming for change in life.body.changes))
    return list(dict.fromkeys(book.statuses.together(life)[0] for life in islice(told, _MOST_CLAIMS)))


def _latest(lives: list[Life]) -> list[Life]:
    """Decisions first, since the dead ends that they record are told with them."""
    return sorted(lives, key=lambda life: (life.body.kind == DECISION, life.date or "", life.entry.order), reverse=True)


def _fill(page: _Page, claims: list[tuple[Book, Life]], limit: int) -> list[tuple[Book, Life]]:
    """Gives those that did not fit."""
    waiting = []
    parents = {life.id for _, life in claims}
    for book, life in sorted(claims, key=lambda one: not parents.isdisjoint(one[1].entry.named("decision"))):
        too_long = len(life.body.statement) + len(life.body.reason or "") > limit - page.used
        if life.id not in page.shown and (too_long or not _place(page, book, life, limit)):
            waiting.append((book, life))
    return [(book, life) for book, life in waiting if life.id not in page.shown]


def _place(page: _Page, book: Book, life: Life, limit: int) -> bool:
    """A disputed claim is told only within its conflict, beside the other side."""
    conflicts = [book.conflict(dispute) for dispute in book.statuses.disputes(life)]
    claims = [side for conflict in conflicts for side in conflict.claims] or [book.claim(life)]
    text = "\n".join(map(conflict_brief, conflicts)) or brief(claims[0])
    if not page.add(_CONFLICTS if conflicts else _HEADINGS.get(life.body.kind, _HEADINGS[FACT]), text, limit):
        return False
    page.conflicts += conflicts
    for claim in {claim.id: claim for claim in claims if claim.id not in page.shown}.values():
        page.hits.append(claim_hit(claim, 1 / (len(page.hits) + 1)))
        page.shown.update([claim.id, *(one.id for one in claim.rejected)])
    return True
