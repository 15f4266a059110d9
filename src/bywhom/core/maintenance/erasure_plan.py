"""Everything that must go with a source, a message or a claim, so that none of its words are left."""

from collections.abc import Collection
from dataclasses import dataclass, field

from bywhom.base.errors import InvalidInput, NotFound
from bywhom.base.records import Source
from bywhom.core.ingest.erasures import Erasures
from bywhom.core.state import ClaimHistory, ClaimState
from bywhom.core.store.store import Store
from bywhom.storage.index import Entry


@dataclass
class ErasurePlan:
    store: Store
    state: ClaimState
    events: dict[str, str] = field(default_factory=dict)
    """For each event's id, its audience."""
    places: set[tuple[str, str, str | None]] = field(default_factory=set)
    """The audience, origin and message of what must not be taken in again."""
    sources: list[Source] = field(default_factory=list)
    messages: int = 0
    claims: list[ClaimHistory] = field(default_factory=list)
    within: Collection[str] | None = None
    """The audiences in which a claim's equals and shared copies go too. None is all."""

    def source(self, source: Source, message: str | None = None) -> None:
        """Every version of it; or one message, in every version."""
        index, audience = self.store.index, source.audience
        if message is not None and message not in index.message_ids(source):
            raise NotFound(f"{source.id[:8]} has no message with the id {message!r}; `bywhom search` gives each hit's")
        made = source.kind in ("code", "excerpt")
        for version in (
            [source] if made else [v for id in index.lineage(source) for v in index.with_id(id, (audience,))]
        ):
            said = {name: ids for name, ids in index.message_ids(version).items() if message in (None, name)}
            ids = [id for ids in said.values() for id in ids] + [version.id] * (message is None)
            if ids and ids[-1] not in self.events:
                self.messages += len(said)
                self.sources += [version] * (message is None)
                self.places |= set() if made else {(audience, version.origin, message)}
                self.events |= dict.fromkeys(ids, audience)
                self._follow(ids)

    def entry(self, entry: Entry) -> None:
        if entry.kind not in ("claim", "task"):
            raise InvalidInput(f"{entry.id[:8]} is a {entry.kind}; erase takes a source, a claim or a task")
        if entry.kind == "task" or not entry.body:
            return self._take(entry)
        for history in (one for one in self.state.histories.saying(entry.body.statement) if self._may_copy(one.entry)):
            self._take(history.entry)
        return None

    def aftermath(self, suspects: Collection[str] | None) -> None:
        """What other copies made of erased things before they knew. `suspects` are sources to look at; None is all."""
        index, erasures = self.store.index, self.state.index.of_kind("erasure")
        erased = {id: entry.audience for entry in erasures for id in entry.named("erases")}
        self.events = erased | index.erased.messages_of(erased)
        self._follow(list(self.events))
        for entry in self.state.histories.entries(erased):
            if entry.kind == "citation":
                self._after_citation(entry)
        for audience in {entry.audience for entry in erasures}:
            moved = index.successors([id for id, held in erased.items() if held == audience], audience)
            for source in (one for id in moved for one in index.with_id(id, (audience,))):
                self.source(source)
            self._barred(audience, suspects)
        self.events = {id: audience for id, audience in self.events.items() if id not in erased}

    def _barred(self, audience: str, suspects: Collection[str] | None) -> None:
        """They bring no fingerprint of their own, so that lifting the first erasure is enough."""
        index, bars = self.store.index, Erasures(self.store.index.claims((audience,)))
        given = (one for id in suspects or () for one in index.with_id(id, (audience,)))
        for source in () if not bars else index.every_version((audience,)) if suspects is None else given:
            for message in [None] if bars.barring(source.origin, None) else index.message_ids(source):
                if bars.barring(source.origin, message):
                    self.source(source, message)
        self.places = {place for place in self.places if place[0] != audience or not bars.barring(*place[1:])}

    def _may_copy(self, entry: Entry) -> bool:
        return self.within is None or entry.audience in self.within

    def _take(self, entry: Entry) -> None:
        if entry.id in self.events or not entry.body:
            return
        self.events[entry.id] = entry.audience
        self.claims += self.state.histories.of([entry])
        self._follow([entry.id])
        for copy in filter(self._may_copy, self.state.histories.entries(entry.named("copy"))):
            self._take(copy)
        if entry.kind == "citation":
            self._after_citation(entry)

    def _follow(self, ids: list[str]) -> None:
        """What was said of these may repeat their words. Another claim's words are its own, unless it quotes them."""
        for mark in self.state.index.referring(ids):
            quoting = any(id in self.events for role in ("upholds", "decision") for id in mark.named(role))
            subjects = [*mark.named("detaches"), *mark.named("retracts")]
            if mark.kind != "erasure" and (quoting or mark.kind != "claim") and self.events.keys() >= set(subjects):
                self._take(mark)

    def _after_citation(self, citation: Entry) -> None:
        source = self.state.support.source(citation)
        if source and source.kind in ("code", "excerpt"):
            self.source(source)
        for history in self.state.histories.named(citation.named("claim")):
            if all(first.id in self.events for first in history.citations):
                self._take(history.entry)
