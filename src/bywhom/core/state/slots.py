"""A slot is one property or link of an entity. Which change to it holds depends on what each writer had seen."""

from dataclasses import dataclass
from itertools import chain, filterfalse

from bywhom.base.text.terms import fold
from bywhom.core.state.histories import ClaimHistories, ClaimHistory, Weight
from bywhom.core.state.naming import EntityGroup, EntityNames
from bywhom.storage.index.entries import slot_of
from bywhom.storage.ledger.bodies import ChangeBody

Slot = tuple[EntityGroup, str, EntityGroup | None]


@dataclass(eq=False)
class SlotChange:
    """One claim's change to one slot."""

    history: ClaimHistory
    change: ChangeBody
    replaced_by: str | None = None

    @property
    def value(self) -> tuple[str, str]:
        return self.change.action, fold(self.change.value or "")


class Slots:
    def __init__(self, histories: ClaimHistories, naming: EntityNames) -> None:
        self._histories, self._naming = histories, naming
        self._by_slot: dict[tuple[EntityGroup, str], dict[Slot, list[SlotChange]]] = {}
        self._own: dict[tuple[str, ChangeBody], SlotChange] = {}

    def slot(self, change: ChangeBody) -> Slot:
        target = self._naming.group(change.target) if change.target else None
        return self._naming.group(change.entity), slot_of(change), target

    def competing(self, change: ChangeBody) -> list[SlotChange]:
        """Every change to the same slot as this one, in the order in which they took effect."""
        slot = self.slot(change)
        if slot[:2] not in self._by_slot:
            self._by_slot[slot[:2]] = self._settle(*slot[:2])
        return self._by_slot[slot[:2]].get(slot, [])

    def of(self, history: ClaimHistory) -> list[SlotChange]:
        changes = _slot_changes(history)
        for change in changes:
            self.competing(change)
        return [self._own[history.id, change] for change in changes]

    def rivals(self, history: ClaimHistory) -> list[SlotChange]:
        """Every change to any slot that this claim changes, its own included."""
        return [rival for change in _slot_changes(history) for rival in self.competing(change)]

    def _settle(self, group: EntityGroup, name: str) -> dict[Slot, list[SlotChange]]:
        found: dict[Slot, list[SlotChange]] = {}
        histories = self._histories.of(self._histories.index.in_slot(group.folded, name))
        for history in sorted(histories, key=lambda history: history.date or ""):
            for change in _slot_changes(history):
                if slot_of(change) == name and (slot := self.slot(change))[0] is group:
                    own = self._own.setdefault((history.id, change), SlotChange(history, change))
                    found.setdefault(slot, []).append(own)
        for competing in found.values():
            varied = len({one.value for one in competing}) > 1
            for n, candidate in enumerate(competing):
                others = (competing[m] for m in chain(range(n + 1, len(competing)), range(n))) if varied else ()
                winner = next((other.history.id for other in others if self._beats(other, candidate)), None)
                candidate.replaced_by = self._overruled_by(candidate) or winner
        return found

    def _beats(self, one: SlotChange, other: SlotChange) -> bool:
        """Whether `one` replaces `other`: a writer knew of both, and it is later. Forgetting it undoes nothing."""
        new, old = one.history, other.history
        if one.value == other.value or new.weight < max(old.weight, Weight.UNCHECKED):
            return False
        if not new.is_earlier(old) and self._histories.knew(new.entry, old.entry):
            return True
        return old.is_earlier(new) and not new.is_retracted and self._histories.knew(old.entry, new.entry)

    def _overruled_by(self, loser: SlotChange) -> str | None:
        """The id of a resolution against this change. It takes only the slots that the winning claim also sets."""
        resolutions = self._histories.referring_to(loser.history, "overrules")
        for resolution in filterfalse(self._histories.is_opposed, resolutions):
            for kept in self._histories.named(resolution.entry.named("upholds")):
                rivals = (SlotChange(kept, change) for change in _slot_changes(kept))
                if any(self.slot(one.change) == self.slot(loser.change) and one.value != loser.value for one in rivals):
                    return resolution.id
        return None


def _slot_changes(history: ClaimHistory) -> list[ChangeBody]:
    return [c for c in history.body.changes if not c.is_naming and not {c.entity, c.target} & history.detached]
