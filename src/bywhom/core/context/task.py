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
    states: Sequence[ClaimState],
    finder: Callable[[], Finder],
    task: str,
    paths: list[str],
    about: list[tuple[ClaimState, EntityGroup]],
    budget: int,
) -> Context:
    """`finder` is called only for a task, since it may load models."""
    seen = Filter(states[0].audiences, as_of=states[0].as_of)
    matches = finder().matches(task, seen, _MOST_MATCHES, relied_on=True) if task else []
    relevant = _relevant(states, matches, task, paths, about)
    standing = [one for one in _standing(states, everything=not (task or paths or about)) if one not in relevant]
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
    states: Sequence[ClaimState],
    matches: list[Match],
    task: str,
    paths: list[str],
    about: list[tuple[ClaimState, EntityGroup]],
) -> list[tuple[ClaimState, ClaimHistory]]:
    """Those that fit the task come first, then those that govern a path, the closest first, then those on an entity."""
    scoped = [
        (state, history) for path in paths for state in states for history in usable(state, with_heirs(state, path))
    ]
    scoped += [
        (state, history)
        for state, group in about
        for history in usable(state, iter([_latest(claims_about(state, group))]))
    ]
    named = [
        (state, history)
        for state in states
        for group in named_in(state, task)
        for history in usable(state, iter([_latest(claims_about(state, group))]))
    ]
    fitting = [
        (match.state, match.history) for match in matches if _fits(match) or (match.state, match.history) in scoped
    ]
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


def _standing(states: Sequence[ClaimState], everything: bool) -> list[tuple[ClaimState, ClaimHistory]]:
    """Preferences with no scope hold everywhere. With nothing asked for, so do conflicts and the latest decisions."""
    found = [(state, dispute.sides[0]) for state in states for dispute in (state.disputes() if everything else ())]
    for kind in (PREFERENCE, *((DECISION, DEAD_END) if everything else ())):
        for state in reversed(states):
            pages = (
                [e for e in page if everything or not (e.body.paths or e.body.names)]
                for page in state.index.latest(kind)
            )
            found += [(state, history) for history in usable(state, map(state.histories.of, pages))]
    return list(dict.fromkeys(found))


def _latest(histories: list[ClaimHistory]) -> list[ClaimHistory]:
    """Decisions first, since the dead ends that they record are told with them."""
    return sorted(
        histories,
        key=lambda history: (history.body.kind == DECISION, history.date or "", history.entry.order),
        reverse=True,
    )
