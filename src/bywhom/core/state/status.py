"""Whether a claim is still in force, and what it is in conflict with."""

import hashlib
from collections.abc import Iterator
from typing import NamedTuple

from bywhom.base.records.claims import EXPIRED, RETRACTED, SUPERSEDED
from bywhom.core.state.histories import ClaimHistories, ClaimHistory, Weight
from bywhom.core.state.naming import EntityNames
from bywhom.core.state.slots import SlotChange, Slots


class Dispute(NamedTuple):
    """Between two claims, each the first of its equals."""

    sides: tuple[ClaimHistory, ClaimHistory]
    reason: str
    over_a_slot: bool = False

    @property
    def id(self) -> str:
        return hashlib.sha256(" ".join(sorted(history.id for history in self.sides)).encode()).hexdigest()[:24]


class Statuses:
    def __init__(self, histories: ClaimHistories, naming: EntityNames, slots: Slots, today: str) -> None:
        self._histories, self._naming, self._slots, self._today = histories, naming, slots, today
        self._ends: dict[str, str | None] = {}
        self._disputes: dict[str, list[Dispute]] = {}

    def ended(self, history: ClaimHistory) -> str | None:
        """`retracted`, `superseded` or `expired`; None while it is in force."""
        end = self._closed(history)
        return end or (EXPIRED if self.has_passed(self.deadline(history, "expires")) else None)

    def successors(self, history: ClaimHistory) -> list[str]:
        """Those that supersede it, even if erased: by name, as its shared copy, or by setting all that it set."""
        marks = history.events_of("claim", "supersedes")
        named = [
            new.id
            for new in self._histories.of(marks)
            if new.weight >= history.weight and not self._histories.is_opposed(new)
        ]
        named += [mark.id for mark in (*marks, *history.events_of("claim", "outdates")) if not mark.body]
        named += [
            new.id for new in self._histories.of(history.events_of("claim", "outdates") if history.detached else ())
        ]
        named += [id for mark in history.events_of("retraction", "shares") for id in mark.named("copy")]
        winners = [slot_change.replaced_by for slot_change in self._slots.of(history)]
        return list(dict.fromkeys([*named, *(filter(None, winners) if all(winners) else ())]))

    def together(self, history: ClaimHistory) -> list[ClaimHistory]:
        """It and its equals that are in force, the first recorded first. One that has ended stands alone."""
        if self._closed(history):
            return [history]
        return [other for other in self._histories.equals(history) if not self._closed(other)]

    def latest(self, history: ClaimHistory) -> ClaimHistory:
        """The last of its equals that carries the most weight."""
        return max(self.together(history), key=lambda other: (other.weight, other.entry.order))

    def deadline(self, history: ClaimHistory, name: str) -> str | None:
        """Its `expires` or `review` date. A repeat that gives none keeps the last one, unless that had passed."""
        latest = self.latest(history)
        dated = [one for one in self.together(history) if one.weight == latest.weight and getattr(one.body, name)]
        date: str | None = getattr(dated[-1].body, name) if dated else None
        return date if date and (dated[-1] is latest or date + "~" > latest.entry.recorded) else None

    def has_passed(self, date: str | None) -> bool:
        """A date lasts to the end of its day, month or year."""
        return bool(date and date + "~" < self._today)

    def holds(self, slot_change: SlotChange) -> bool:
        return (
            not slot_change.replaced_by
            and slot_change.history.weight > Weight.NONE
            and not self.ended(slot_change.history)
        )

    def disputes(self, history: ClaimHistory) -> list[Dispute]:
        if history.id not in self._disputes:
            ours = self.together(history) if self._may_dispute(history) else []
            found: dict[str, Dispute] = {}
            for other, reason, over_a_slot in (rival for one in ours for rival in self._rivals(one)):
                theirs = self.together(other)
                # A resolution that is forgotten does not give a slot back, so it cannot reopen such a conflict.
                if self._may_dispute(other) and other not in ours and (over_a_slot or not self._resolved(ours, theirs)):
                    first, second = sorted((ours[0], theirs[0]), key=lambda side: (side.date or "", side.entry.order))
                    dispute = Dispute((first, second), reason, over_a_slot)
                    if over_a_slot or dispute.id not in found:
                        found[dispute.id] = dispute
            self._disputes[history.id] = list(found.values())
        return self._disputes[history.id]

    def _closed(self, history: ClaimHistory) -> str | None:
        if history.id not in self._ends:
            self._ends[history.id] = (
                RETRACTED if history.is_retracted else SUPERSEDED if self.successors(history) else None
            )
        return self._ends[history.id]

    def _may_dispute(self, history: ClaimHistory) -> bool:
        return not history.is_resolution and not self.ended(history) and self.latest(history).weight > Weight.NONE

    def _rivals(self, history: ClaimHistory) -> Iterator[tuple[ClaimHistory, str, bool]]:
        for mark in history.events_of("conflict", "disputes"):
            for other in self._histories.named(mark.named("disputes")) if mark.body else ():
                yield other, mark.body.reason, False
        for old in self._histories.named(history.entry.named("supersedes")):
            for other in self._histories.of(old.events_of("claim", "supersedes")):
                if not self._histories.knew(history.entry, other.entry) and not self._histories.knew(
                    other.entry, history.entry
                ):
                    yield other, f"each supersedes {old.id[:8]}, and neither knew of the other", False
        for slot_change in filter(self.holds, self._slots.of(history)):
            for rival in self._slots.competing(slot_change.change):
                if rival.value != slot_change.value and self.holds(rival):
                    yield rival.history, self._over(slot_change), True

    def _over(self, slot_change: SlotChange) -> str:
        change, entity = slot_change.change, self._naming.group(slot_change.change.entity).label
        if change.target:
            return f"they disagree on whether {entity} {change.name} {self._naming.group(change.target).label}"
        return f"they set {change.name} of {entity} to different values"

    def _resolved(self, ours: list[ClaimHistory], theirs: list[ClaimHistory]) -> bool:
        resolutions = self._histories.of(mark for history in ours for mark in history.events_of("claim", "resolves"))
        ids = {history.id for history in theirs}
        standing = (one for one in resolutions if not one.is_retracted and not self._histories.is_opposed(one))
        return any(ids.intersection(one.entry.named("resolves")) for one in standing)
