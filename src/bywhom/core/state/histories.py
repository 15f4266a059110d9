"""One recorded claim, with all that later events say of it."""

from collections.abc import Iterable
from enum import IntEnum
from functools import cached_property

from bywhom.base.records.claims import DEAD_END, DECISION, STATED, SUPPORTED, UNCONFIRMED
from bywhom.base.text.terms import key_of
from bywhom.storage.index import ClaimIndex, Entry
from bywhom.storage.ledger.bodies import ClaimBody

GONE = "gone"
_CAUTION = (SUPPORTED, UNCONFIRMED, GONE)


class Weight(IntEnum):
    """How far a claim may be relied on. A claim never supersedes one that outweighs it."""

    NONE = 0
    UNCHECKED = 1
    FIRM = 2


def weight_of(kind: str, agent: str | None, supported: bool) -> Weight:
    """The one rule for what may be relied on. Citing evidence never lowers a claim's weight."""
    if supported or agent is None:
        return Weight.FIRM
    return Weight.UNCHECKED if kind in (DECISION, DEAD_END) else Weight.NONE


class ClaimHistory:
    def __init__(self, entry: Entry, marks: list[Entry]) -> None:
        self.entry, self.id, self._marks = entry, entry.id, marks
        self.body: ClaimBody = entry.body
        self.date = None if self.body.undated else self.body.date or entry.recorded
        self.author = self.body.said_by or entry.person or "unknown"
        self._cited = [mark for mark in self.events_of("citation", "claim") if not mark.named("citation")]
        self.citations = [mark for mark in self._cited if mark.body]
        supported = any(mark.body.label == SUPPORTED for mark in self.citations)
        self.standing = SUPPORTED if supported else UNCONFIRMED if self._cited else STATED
        self.weight = weight_of(self.body.kind, entry.agent, supported)

    def events_of(self, kind: str, role: str) -> list[Entry]:
        return [mark for mark in self._marks if mark.kind == kind and self.id in mark.named(role)]

    @property
    def is_retracted(self) -> bool:
        """Forgotten, or withdrawn because all its evidence was erased."""
        return bool(self.events_of("retraction", "retracts") or (self._cited and not self.citations))

    @property
    def is_resolution(self) -> bool:
        """It only says which side of a conflict was kept, and is shown as a note on that side."""
        return bool(self.entry.named("upholds"))

    @cached_property
    def detached(self) -> set[tuple[str, str]]:
        """The names in it whose entity was deleted."""
        return {name for mark in self.events_of("detachment", "detaches") if mark.body for name in mark.body.names}

    def verdicts(self, citation: Entry) -> list[Entry]:
        """The latest verdicts on one of its citations, the most cautious first. Replicas may each have made one."""
        chain = [
            citation,
            *(m for m in self.events_of("citation", "claim") if m.body and citation.id in m.named("citation")),
        ]
        replaced = {id for mark in chain for id in mark.named("replaces")}
        latest = [mark for mark in chain if mark.id not in replaced] or chain
        return sorted(
            latest, key=lambda mark: -_CAUTION.index(mark.body.label if mark.body.label in _CAUTION else GONE)
        )

    def is_earlier(self, other: "ClaimHistory") -> bool:
        """Whether it surely took effect first. Clocks differ, so only a date that someone gave can show that."""
        if self.date is None or other.date is None:
            return other.date is not None
        known = min(len(self.date), len(other.date))
        return bool(self.body.date or other.body.date) and self.date[:known] < other.date[:known]


class ClaimHistories:
    """Loads claims for one reading, each once. With `as_of`, what took effect later is as if it had not happened."""

    def __init__(self, index: ClaimIndex, as_of: str | None) -> None:
        self.index, self._as_of = index, as_of
        self._histories: dict[str, ClaimHistory] = {}
        self._entries: dict[str, Entry | None] = {}
        self._equals: dict[int, list[ClaimHistory]] = {}

    def of(self, entries: Iterable[Entry]) -> list[ClaimHistory]:
        """Those of these that are claims, are not erased, and had taken effect."""
        given = {entry.id: entry for entry in entries}
        self._entries.update(given)
        claims = [entry for entry in given.values() if entry.kind == "claim" and entry.body and self.happened(entry)]
        if marks := {entry.id: list[Entry]() for entry in claims if entry.id not in self._histories}:
            for mark in filter(self.happened, self.index.referring(marks)):
                for id in {id for ids in mark.refs.values() for id in ids} & marks.keys():
                    marks[id].append(mark)
            self._histories.update({id: ClaimHistory(given[id], found) for id, found in marks.items()})
        return [self._histories[entry.id] for entry in claims]

    def named(self, ids: Iterable[str]) -> list[ClaimHistory]:
        return self.of(self.entries(ids))

    def entries(self, ids: Iterable[str]) -> list[Entry]:
        wanted = list(ids)
        if unknown := [id for id in wanted if id not in self._entries]:
            self._entries.update(dict.fromkeys(unknown) | {entry.id: entry for entry in self.index.with_ids(unknown)})
        return [entry for id in wanted if (entry := self._entries[id])]

    def saying(self, statement: str) -> list[ClaimHistory]:
        """Every claim with exactly this statement, the first recorded first."""
        if (key := key_of(statement)) not in self._equals:
            self._equals[key] = self.of(self.index.with_keys([key]))
        return [history for history in self._equals[key] if history.body.statement == statement]

    def equals(self, history: ClaimHistory) -> list[ClaimHistory]:
        scope = _scope(history)
        return [other for other in self.saying(history.body.statement) if _scope(other) == scope]

    def knew(self, later: Entry, earlier: Entry) -> bool:
        """Whether one claim's writer had seen another, directly or through those between."""
        if later.audience != earlier.audience and later.writer == earlier.writer:
            # A wider audience's claim may not name a narrower one's.
            return later.recorded > earlier.recorded or earlier.id in later.named("saw")
        front, passed = [later], {later.id}
        while front := [entry for entry in front if entry.clock >= earlier.clock]:
            ids = {id for entry in front for id in entry.named("saw")} - passed
            if earlier.id in ids:
                return True
            passed |= ids
            front = self.entries(ids)
        return False

    def is_opposed(self, resolution: ClaimHistory) -> bool:
        """Whether it keeps one side of a conflict, and another that it did not know of keeps the other."""
        kept, sides = (set(resolution.entry.named(role)) for role in ("upholds", "resolves"))
        others = (
            mark
            for history in self.named(sides - kept if kept else ())
            for mark in history.events_of("claim", "upholds")
        )
        return any(
            kept.intersection(other.entry.named("resolves")) and not self.knew(resolution.entry, other.entry)
            for other in self.of(others)
        )

    def happened(self, entry: Entry) -> bool:
        """A first citation and a conflict belong to their claims, whenever they were recorded."""
        if not self._as_of or entry.kind == "conflict" or (entry.kind == "citation" and not entry.named("citation")):
            return True
        given = getattr(entry.body, "since" if entry.kind == "citation" else "date", None)
        return (given or entry.recorded) <= self._as_of + "~"


def _scope(history: ClaimHistory) -> tuple[object, ...]:
    """The same words are one claim only within this. A lab's finding holds for its own task alone."""
    return history.entry.audience, history.body.kind, [name for kind, name in history.body.about if kind == "lab"]
