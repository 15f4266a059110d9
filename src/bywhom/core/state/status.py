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
        return hashlib.sha256(" ".join(sorted(life.id for life in self.sides)).encode()).hexdigest()[:24]


class Statuses:
    def __init__(self, lives: ClaimHistories, naming: EntityNames, slots: Slots, today: str) -> None:
        self._lives, self._naming, self._slots, self._today = lives, naming, slots, today
        self._ends: dict[str, str | None] = {}
        self._disputes: dict[str, list[Dispute]] = {}

    def ended(self, life: ClaimHistory) -> str | None:
        """`retracted`, `superseded` or `expired`; None while it is in force."""
        end = self._closed(life)
        return end or (EXPIRED if self.has_passed(self.deadline(life, "expires")) else None)

    def successors(self, life: ClaimHistory) -> list[str]:
        """Those that supersede it, even if erased: by name, as its shared copy, or by setting all that it set."""
        marks = life.marks("claim", "supersedes")
        named = [
            new.id for new in self._lives.of(marks) if new.weight >= life.weight and not self._lives.is_opposed(new)
        ]
        named += [mark.id for mark in (*marks, *life.marks("claim", "outdates")) if not mark.body]
        named += [new.id for new in self._lives.of(life.marks("claim", "outdates") if life.detached else ())]
        named += [id for mark in life.marks("retraction", "shares") for id in mark.named("copy")]
        winners = [bid.replaced_by for bid in self._slots.of(life)]
        return list(dict.fromkeys([*named, *(filter(None, winners) if all(winners) else ())]))

    def together(self, life: ClaimHistory) -> list[ClaimHistory]:
        """It and its equals that are in force, the first recorded first. One that has ended stands alone."""
        if self._closed(life):
            return [life]
        return [other for other in self._lives.equals(life) if not self._closed(other)]

    def latest(self, life: ClaimHistory) -> ClaimHistory:
        """The last of its equals that carries the most weight."""
        return max(self.together(life), key=lambda other: (other.weight, other.entry.order))

    def deadline(self, life: ClaimHistory, name: str) -> str | None:
        """Its `expires` or `review` date. A repeat that gives none keeps the last one, unless that had passed."""
        latest = self.latest(life)
        dated = [one for one in self.together(life) if one.weight == latest.weight and getattr(one.body, name)]
        date: str | None = getattr(dated[-1].body, name) if dated else None
        return date if date and (dated[-1] is latest or date + "~" > latest.entry.recorded) else None

    def has_passed(self, date: str | None) -> bool:
        """A date lasts to the end of its day, month or year."""
        return bool(date and date + "~" < self._today)

    def holds(self, bid: SlotChange) -> bool:
        return not bid.replaced_by and bid.life.weight > Weight.NONE and not self.ended(bid.life)

    def disputes(self, life: ClaimHistory) -> list[Dispute]:
        if life.id not in self._disputes:
            ours = self.together(life) if self._may_dispute(life) else []
            found: dict[str, Dispute] = {}
            for other, reason, over_a_slot in (rival for one in ours for rival in self._rivals(one)):
                theirs = self.together(other)
                # A resolution that is forgotten does not give a slot back, so it cannot reopen such a conflict.
                if self._may_dispute(other) and other not in ours and (over_a_slot or not self._resolved(ours, theirs)):
                    first, second = sorted((ours[0], theirs[0]), key=lambda side: (side.date or "", side.entry.order))
                    dispute = Dispute((first, second), reason, over_a_slot)
                    if over_a_slot or dispute.id not in found:
                        found[dispute.id] = dispute
            self._disputes[life.id] = list(found.values())
        return self._disputes[life.id]

    def _closed(self, life: ClaimHistory) -> str | None:
        if life.id not in self._ends:
            self._ends[life.id] = RETRACTED if life.is_retracted else SUPERSEDED if self.successors(life) else None
        return self._ends[life.id]

    def _may_dispute(self, life: ClaimHistory) -> bool:
        return not life.is_resolution and not self.ended(life) and self.latest(life).weight > Weight.NONE

    def _rivals(self, life: ClaimHistory) -> Iterator[tuple[ClaimHistory, str, bool]]:
        for mark in life.marks("conflict", "disputes"):
            for other in self._lives.named(mark.named("disputes")) if mark.body else ():
                yield other, mark.body.reason, False
        for old in self._lives.named(life.entry.named("supersedes")):
            for other in self._lives.of(old.marks("claim", "supersedes")):
                if not self._lives.knew(life.entry, other.entry) and not self._lives.knew(other.entry, life.entry):
                    yield other, f"each supersedes {old.id[:8]}, and neither knew of the other", False
        for bid in filter(self.holds, self._slots.of(life)):
            for rival in self._slots.bids(bid.change):
                if rival.value != bid.value and self.holds(rival):
                    yield rival.life, self._over(bid), True

    def _over(self, bid: SlotChange) -> str:
        change, entity = bid.change, self._naming.group(bid.change.entity).label
        if change.target:
            return f"they disagree on whether {entity} {change.name} {self._naming.group(change.target).label}"
        return f"they set {change.name} of {entity} to different values"

    def _resolved(self, ours: list[ClaimHistory], theirs: list[ClaimHistory]) -> bool:
        resolutions = self._lives.of(mark for life in ours for mark in life.marks("claim", "resolves"))
        ids = {life.id for life in theirs}
        standing = (one for one in resolutions if not one.is_retracted and not self._lives.is_opposed(one))
        return any(ids.intersection(one.entry.named("resolves")) for one in standing)
