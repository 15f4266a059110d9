"""An entity as it stands, and its whole story."""

from collections.abc import Callable, Iterator
from itertools import islice

from bywhom.base.records import Change, Claim, Entity, History, HistoryStep
from bywhom.base.records.browsing import Neighbour
from bywhom.base.text.terms import fold
from bywhom.core.state.claim_state import ClaimState
from bywhom.core.state.histories import ClaimHistory
from bywhom.core.state.naming import EntityGroup
from bywhom.storage.index import Entry

DESCRIPTION = "description"


def mentions(book: ClaimState, group: EntityGroup) -> list[ClaimHistory]:
    """Every claim that names it, even from before it was deleted."""
    lives = book.lives.of(book.index.mentioning(group.folded))
    return [life for life in lives if any(book.naming.group(name) is group for name in life.body.names)]


def claims_about(book: ClaimState, group: EntityGroup) -> list[ClaimHistory]:
    return [life for life in mentions(book, group) if group in book.naming.groups_of(life)]


def entity(book: ClaimState, group: EntityGroup) -> Entity:
    lives = claims_about(book, group)
    held: dict[tuple[str, str, str, str], Change] = {}
    for bid in (bid for life in lives for bid in book.slots.of(life)):
        if bid.change.action in ("set", "link") and book.statuses.holds(bid):
            change = book.change(bid.life, bid.change)
            held.setdefault((change.action, fold(change.name or ""), change.entity, fold(change.value or "")), change)
    changes = [held[key] for key in sorted(held)]
    properties = [change for change in changes if change.action == "set" and change.entity == group.label]
    described = [change for change in properties if change.name == DESCRIPTION]
    names = {fold(end[1]): end[1] for _, change in group.namings for end in (change.entity, change.target) if end}
    return Entity(
        name=group.name[1],
        kind=group.name[0] or None,
        aliases=sorted(name for folded, name in names.items() if folded != fold(group.name[1])),
        description=" / ".join(change.value or "" for change in described) or None,
        properties=[change for change in properties if change not in described],
        links=[change for change in changes if change.action == "link" and change.entity == group.label],
        backlinks=[change for change in changes if change.action == "link" and change.value == group.label],
        claims=len(book.in_force(life.entry for life in lives)),
    )


def every_entity(
    reading: Callable[[], ClaimState], kind: str | None, containing: str = "", start: int = 0, stop: int | None = None
) -> Iterator[Entity]:
    """By name. Each has a reading of its own, so that memory does not grow with the store."""

    def live() -> Iterator[tuple[ClaimState, EntityGroup]]:
        part, by_alias = fold(containing), set[str]()
        for name in reading().lists.names_with(part):
            for group in (book := reading()).naming.candidates(("", name)):
                own = fold(group.name[1])
                is_its_turn = name == own or (part not in own and group.label not in by_alias)
                if is_its_turn and kind in (None, group.name[0]) and book.naming.is_live(group):
                    by_alias.update([group.label] * (name != own))
                    yield book, group

    return (entity(book, group) for book, group in islice(live(), start, stop))


def neighbours(book: ClaimState, group: EntityGroup) -> list[Neighbour]:
    """Those that it is linked with, then those that the most claims name together with it."""
    own = entity(book, group)
    found = [Neighbour(link.value or "", link.name, True, [link.claim]) for link in own.links]
    found += [Neighbour(link.entity, link.name, False, [link.claim]) for link in own.backlinks]
    linked, shared = {group.label, *(one.entity for one in found)}, dict[str, list[str]]()
    for life in filter(book.is_relied_on, claims_about(book, group)):
        for other in () if life.body.changes and not life.body.about else book.naming.groups_of(life):
            if other.label not in linked:
                shared.setdefault(other.label, []).append(life.id)
    together = sorted(shared.items(), key=lambda pair: (-len(pair[1]), pair[0]))
    return found + [Neighbour(label, None, False, claims) for label, claims in together]


def history(book: ClaimState, group: EntityGroup) -> History:
    """In the order in which things took effect. A dead end is told with the decision that rejected it."""
    lives = mentions(book, group)
    ids = {life.id for life in lives}
    steps: dict[str, tuple[Entry, HistoryStep]] = {}
    for life in lives:
        if ids.isdisjoint(life.entry.named("decision")):
            claim = book.claim(life, alone=True)
            steps[life.id] = life.entry, HistoryStep("recorded", life.date, life.author, claim)
            for mark in life.marks("retraction", "retracts"):
                steps.setdefault(mark.id, (mark, _step("forgotten", mark, claim)))
        for mark in life.marks("detachment", "detaches"):
            if mark.body and any(book.naming.group(name) is group for name in mark.body.names):
                steps[mark.id] = mark, _step("deleted", mark, None)
    ordered = sorted(steps.values(), key=lambda pair: (_moment(pair[0], pair[1].date), pair[0].order))
    return History(entity(book, group), [step for _, step in ordered])


def _step(action: str, mark: Entry, claim: Claim | None) -> HistoryStep:
    return HistoryStep(action, mark.recorded, mark.actor, claim, mark.body and mark.body.reason)


def _moment(entry: Entry, date: str | None) -> str:
    """What was dated on the day that it was recorded keeps its place among that day's others."""
    return entry.recorded if date and len(date) >= 10 and entry.recorded.startswith(date) else date or ""
