"""What an agent is told before a task. It fits a budget by leaving out whole items, and says that it did."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from bywhom.base.records import Context, Filter
from bywhom.base.records.claims import DEAD_END, DECISION, PREFERENCE
from bywhom.base.records.results import claim_hit
from bywhom.core.context.budget import SAID, Budget
from bywhom.core.search.scope import named_in, usable, with_heirs
from bywhom.core.state import ClaimHistory, ClaimState, EntityGroup
from bywhom.core.state.entities import claims_about

if TYPE_CHECKING:
    from bywhom.core.search.claims import Match
    from bywhom.core.search.finder import Finder

_MOST_MATCHES = 20
# A match is relevant if the reranker or the vectors say so, or if it has this share of the task's words.
_LEAST_LOGIT, _LEAST_COSINE, _LEAST_COVERAGE = -5.0, 0.42, 0.3
# The shares of the budget that claims, and preferences that are not about the task, take while others wait.
_FOR_CLAIMS, _FOR_STANDING = 0.6, 0.2


def context(
    books: Sequence[ClaimState],
    finder: Callable[[], Finder],
    task: str,
    paths: list[str],
    about: list[tuple[ClaimState, EntityGroup]],
    budget: int,
) -> Context:
    """`finder` is called only for a task, since it may load models."""
    seen = Filter(books[0].audiences, as_of=books[0].as_of)
    matches = finder().matches(task, seen, _MOST_MATCHES, relied_on=True) if task else []
    relevant = _relevant(books, matches, task, paths, about)
    standing = [one for one in _standing(books, everything=not (task or paths or about)) if one not in relevant]
    talks = []
    if task:
        from bywhom.core.context.conversations import conversations_on

        talks = conversations_on(task, finder(), seen)
    page = Budget(budget)
    waiting = page.fill(relevant, int(page.budget * (_FOR_CLAIMS if talks else 1 - _FOR_STANDING * bool(standing))))
    waiting += page.fill(standing, min(page.budget, page.used + int(page.budget * _FOR_STANDING)))
    told = []
    for talk in talks:
        # Claims that are waiting go before all but the best conversation.
        waiting = waiting if talk is talks[0] else page.fill(waiting)
        if (text := talk.fit(page.room(SAID))) and page.add(SAID, text, page.budget):
            told.append(((talk.date, talk.amends), text, talk.hits()))
    omitted = len(page.fill(waiting)) + sum(talk.left_out for talk in talks)
    told.sort(key=lambda one: one[0], reverse=True)
    page.sections |= {SAID: [text for _, text, _ in told]} if told else {}
    claims = [claim_hit(claim, 1 / n) for n, claim in enumerate(page.claims, start=1)]
    return Context(page.text(omitted), claims + [hit for _, _, hits in told for hit in hits], omitted, page.conflicts)


def _relevant(
    books: Sequence[ClaimState],
    matches: list[Match],
    task: str,
    paths: list[str],
    about: list[tuple[ClaimState, EntityGroup]],
) -> list[tuple[ClaimState, ClaimHistory]]:
    """Those that fit the task come first, then those that govern a path, the closest first, then those on an entity."""
    scoped = [(book, life) for path in paths for book in books for life in usable(book, with_heirs(book, path))]
    scoped += [
        (book, life) for book, group in about for life in usable(book, iter([_latest(claims_about(book, group))]))
    ]
    named = [
        (book, life)
        for book in books
        for group in named_in(book, task)
        for life in usable(book, iter([_latest(claims_about(book, group))]))
    ]
    fitting = [(match.book, match.life) for match in matches if _fits(match) or (match.book, match.life) in scoped]
    return list(dict.fromkeys([*fitting, *scoped, *named]))


def _fits(match: Match) -> bool:
    if match.logit is None:
        return match.exact or match.coverage >= _LEAST_COVERAGE
    return (
        match.exact
        or match.logit >= _LEAST_LOGIT
        or match.cosine >= _LEAST_COSINE
        or match.coverage >= 2 * _LEAST_COVERAGE
    )


def _standing(books: Sequence[ClaimState], everything: bool) -> list[tuple[ClaimState, ClaimHistory]]:
    """Preferences with no scope hold everywhere. With nothing asked for, so do conflicts and the latest decisions."""
    found = [(book, dispute.sides[0]) for book in books for dispute in (book.disputes() if everything else ())]
    for kind in (PREFERENCE, *((DECISION, DEAD_END) if everything else ())):
        for book in reversed(books):
            pages = (
                [e for e in page if everything or not (e.body.paths or e.body.names)]
                for page in book.index.latest(kind)
            )
            found += [(book, life) for life in usable(book, map(book.lives.of, pages))]
    return list(dict.fromkeys(found))


def _latest(lives: list[ClaimHistory]) -> list[ClaimHistory]:
    """Decisions first, since the dead ends that they record are told with them."""
    return sorted(lives, key=lambda life: (life.body.kind == DECISION, life.date or "", life.entry.order), reverse=True)
