"""What was decided, changed, disputed and turned stale in a period, and by whom."""

import datetime
from collections import defaultdict
from dataclasses import replace
from itertools import chain, takewhile

from bywhom.base.records import Claim, Filter, Source
from bywhom.base.records.claims import DEAD_END, DECISION, PREFERENCE, STALE
from bywhom.base.records.repository import Digest
from bywhom.base.text.counts import plural
from bywhom.base.text.sentences import shortened
from bywhom.core.context.briefs import credit
from bywhom.core.repository.outline import STYLES, checked_style, outline
from bywhom.core.search.listing import claims
from bywhom.core.search.source_kinds import is_prose
from bywhom.core.state import ClaimHistory, ClaimState
from bywhom.core.store.store import Store

_USUAL_DAYS, _LONGEST_STATEMENT, _MOST = 7, 200, 5000


def digest(store: Store, seen: Filter, style: str) -> Digest:
    """`seen` has the period. With no start, that is the last seven days."""
    checked_style(style, STYLES)
    last = datetime.date.fromisoformat(f"{seen.until}-01-01"[:10]) if seen.until else datetime.date.today()
    since = seen.since or str(last - datetime.timedelta(_USUAL_DAYS))
    seen, state = replace(seen, since=since), store.state()
    decided = decisions_among(claims([state], seen, "all", None, None, 0, _MOST))
    news = takewhile(lambda entry: entry.recorded >= since, chain.from_iterable(state.lists.news()))
    ending = (one for one in news if _is_within(one.recorded, seen))
    ids = (id for one in ending for id in (*one.named("supersedes"), *one.named("retracts"), *one.named("outdates")))
    # A claim that a person confirmed is superseded by its own words.
    gone = (one for one in state.histories.named(ids) if state.statuses.ended(one) and not _was_restated(state, one))
    ended = decisions_among([state.claim(history) for history in gone if not history.is_filed])
    opened = (one for one in state.disputes() if any(_is_within(time, seen) for time in _times(*one.sides)))
    every_stale = claims([state], Filter(seen.audiences), STALE, None, None, 0, _MOST)
    stale = [one for one in every_stale if _turned_stale(state, one, seen)]
    documents = [one for one in store.index.sources(replace(seen, kind="document"), _MOST) if is_prose(one)]
    commits = store.index.commits.latest(seen, limit=_MOST)
    found = Digest(since, seen.until, "", decided, ended, list(map(state.conflict, opened)), stale, documents, commits)
    return replace(found, text=_worded(found, style))


def decisions_among(found: list[Claim]) -> list[Claim]:
    """Decisions, rules and dead ends. A dead end that a decision rejected goes with that decision."""
    options = {option.id for one in found for option in one.rejected}
    return [one for one in found if one.kind in (DECISION, PREFERENCE, DEAD_END) and one.id not in options]


def _is_within(time: str | None, seen: Filter) -> bool:
    return bool(time and (seen.since or "") <= time <= f"{seen.until or ''}~")


def _was_restated(state: ClaimState, old: ClaimHistory) -> bool:
    return any(new.statement == old.statement for new in state.histories.named(state.statuses.successors(old)))


def _times(*sides: ClaimHistory) -> list[str]:
    return [entry.recorded for side in sides for entry in (side.entry, *side.events_of("conflict", "disputes"))]


def _turned_stale(state: ClaimState, claim: Claim, seen: Filter) -> bool:
    """Where only the working tree shows that cited code has changed, there is no date, and so it always counts."""
    later = [one for history in state.histories.named([claim.id]) for one in history.current_verdicts()]
    times = [*(one.recorded for one in later if one.named("citation")), *filter(None, [claim.review_by])]
    return not times or any(_is_within(time, seen) for time in times)


def _worded(found: Digest, style: str) -> str:
    by_author = defaultdict(list)
    for commit in found.commits:
        by_author[commit.author or "unknown"].append(commit.title)
    lists = {
        "Decided": [_line(one) for one in found.decided if one.relied_on],
        "No longer in force": [f"{_line(one)}: {one.warning}" for one in found.ended],
        "Disputed": [" against ".join(map(_line, one.claims)) for one in found.disputed],
        "Gone stale": [f"{_line(one)}: {one.warning}" for one in found.stale],
        "Documents": list(map(_document, found.documents)),
        "Commits": [
            f"{author}, {plural(len(titles), 'commit')}: {'; '.join(titles[:3])}{'; …' if titles[3:] else ''}"
            for author, titles in sorted(by_author.items(), key=lambda pair: -len(pair[1]))
        ],
    }
    period = f"From {found.since} to {found.until}" if found.until else f"Since {found.since}"
    return outline(period, lists, "Nothing was decided, changed or disputed.", style)


def _line(claim: Claim) -> str:
    statement = f"{'Dead end: ' if claim.kind == DEAD_END else ''}{shortened(claim.statement, _LONGEST_STATEMENT)}"
    return f"{statement} ({credit(claim)})"


def _document(source: Source) -> str:
    return f"{source.title} ({', '.join(filter(None, (source.author, (source.date or '')[:10], source.status)))})"
