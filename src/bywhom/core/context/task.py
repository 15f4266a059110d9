"""What an agent is told before a task. It fits a budget by leaving out whole items, and says that it did."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import product
from typing import TYPE_CHECKING

from bywhom.base.records import Context, Filter
from bywhom.base.records.claims import DEAD_END, DECISION, PREFERENCE
from bywhom.base.records.results import claim_hit
from bywhom.core.context.budget import COMMITS, DOCUMENTS, SAID, Budget, StateAndClaim
from bywhom.core.search.scope import has_lessons, named_in, unscoped, usable, with_heirs
from bywhom.core.state import ClaimState, EntityGroup
from bywhom.core.state.entities import claims_about

if TYPE_CHECKING:
    from bywhom.core.context.background import Note
    from bywhom.core.search.claims import Match
    from bywhom.core.search.finder import Finder
    from bywhom.core.search.nearness import Nearness

_MOST_MATCHES = 20
# A match is relevant if the reranker or the vectors say so, or if it has this share of the task's words.
_LEAST_COVERAGE = 0.3
# The shares of the budget that claims, preferences that are not about the task, and commits take while others wait.
_FOR_CLAIMS, _FOR_STANDING, _FOR_COMMITS = 0.6, 0.2, 0.3


def context(
    states: Sequence[ClaimState],
    finder: Callable[[], Finder],
    task: str,
    paths: list[str],
    about: list[tuple[ClaimState, EntityGroup]],
    budget: int,
) -> Context:
    """`finder` is called only for a task or a path, since it may load models."""
    seen = Filter(states[0].audiences, as_of=states[0].as_of, lab=False)
    matches = finder().matches(task, seen, _MOST_MATCHES, relied_on=True) if task else []
    if task and any(map(has_lessons, states)):
        matches += [
            one for one in finder().matches(task, seen, _MOST_MATCHES, False) if one.state.is_lesson(one.history)
        ]
    matches = [one for one in matches if usable(one.state, [[one.history]])]
    fitting = [one for one in matches if _fits(one, finder().passages.nearness)]
    relevant = _relevant(states, matches, fitting, task, paths, about)
    standing = [one for one in _standing_claims(states, everything=not (task or paths or about)) if one not in relevant]
    talks = []
    if task:
        from bywhom.core.context.conversations import conversations_on

        talks = conversations_on(task, finder(), seen)
    commits, passages = _background(finder, task, paths, seen, relevant, states[0]) if task or paths else ([], [])
    page = Budget(budget)
    others_share = _FOR_STANDING if standing else 0
    waiting = page.fill(
        relevant, int(page.budget * (_FOR_CLAIMS if talks or commits or passages else 1 - others_share))
    )
    waiting += page.fill(standing, min(page.budget, page.used + int(page.budget * _FOR_STANDING)))
    limit = min(page.budget, page.used + int(page.budget * _FOR_COMMITS))
    given = [note for note in commits if page.add(COMMITS, note.text, limit)]
    told = []
    for talk in talks:
        # Claims that are waiting go before all but the best conversation.
        if talk is not talks[0]:
            waiting = page.fill(waiting)
        if (text := talk.fit(page.room(SAID))) and page.add(SAID, text, page.budget):
            told.append(((talk.date, talk.amends), text, talk.hits()))
    omitted = len(page.fill(waiting)) + sum(talk.left_out for talk in talks)
    given += [note for note in passages if page.add(DOCUMENTS, note.text, page.budget)]
    omitted += len(commits) + len(passages) - len(given)
    told.sort(key=lambda one: one[0], reverse=True)
    if told:
        page.sections[SAID] = [text for _, text, _ in told]
    claims = [claim_hit(claim, 1 / n) for n, claim in enumerate(page.claims, start=1)]
    said = [hit for _, _, hits in told for hit in hits]
    return Context(page.text(omitted), [*claims, *said, *(note.hit for note in given)], omitted, page.conflicts)


def _background(
    finder: Callable[[], Finder],
    task: str,
    paths: list[str],
    seen: Filter,
    relevant: list[StateAndClaim],
    here: ClaimState,
) -> tuple[list[Note], list[Note]]:
    from bywhom.core.context.background import commits_for, passages_for

    cited = {source.id for state, history in relevant for source in state.support.sources(history.citations)}
    commits = commits_for(task, paths, finder(), seen, here.support.repository if paths else None)
    return commits, passages_for(task, finder(), seen, cited) if task else []


def _relevant(
    states: Sequence[ClaimState],
    matches: list[Match],
    fitting: list[Match],
    task: str,
    paths: list[str],
    about: list[tuple[ClaimState, EntityGroup]],
) -> list[StateAndClaim]:
    """The claims that fit the task, then those that govern a path, the closest first, then those on an entity."""
    scoped = []
    for path, state in product(paths, states):
        scoped += [(state, history) for history in usable(state, with_heirs(state, path))]
    scoped += _claims_on(about, lab=True)
    named = _claims_on([(state, group) for state in states for group in named_in(state, task)], lab=False)
    kept = [(one.state, one.history) for one in matches if one in fitting or (one.state, one.history) in scoped]
    return list(dict.fromkeys([*kept, *scoped, *named]))


def _fits(match: Match, bars: Nearness) -> bool:
    if match.exact:
        return True
    if match.logit is None:
        return match.coverage >= _LEAST_COVERAGE
    return match.logit >= bars.claim_logit or match.cosine >= bars.task_cosine or match.coverage >= 2 * _LEAST_COVERAGE


def _standing_claims(states: Sequence[ClaimState], everything: bool) -> list[StateAndClaim]:
    """Preferences with no scope hold everywhere. With nothing asked for, so do conflicts and the latest decisions."""
    found = [(state, dispute.sides[0]) for state in states for dispute in (state.disputes() if everything else ())]
    for kind in (PREFERENCE, DECISION, DEAD_END) if everything else (PREFERENCE,):
        for state in reversed(states):
            latest = state.index.latest(kind)
            pages = map(state.histories.of, latest) if everything else unscoped(state, latest)
            found += [(state, history) for history in usable(state, pages, lessons=False)]
    return list(dict.fromkeys(found))


def _claims_on(entities: list[tuple[ClaimState, EntityGroup]], lab: bool) -> list[StateAndClaim]:
    """Each entity's claims, the latest first. Decisions lead, since the dead ends that they record go with them."""
    found = []
    for state, group in entities:
        histories = claims_about(state, group)
        histories.sort(key=lambda history: (history.body.kind == DECISION, history.date_order), reverse=True)
        found += [(state, history) for history in usable(state, [histories], lab=lab)]
    return found
