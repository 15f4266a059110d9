"""Which claims are on which of an audience's pages. Like all state, it is worked out when read."""

from functools import cached_property

from bywhom.base.records.wiki import Folder, Page
from bywhom.core.state import ClaimHistory, ClaimState
from bywhom.core.store.store import Store
from bywhom.core.wiki.layout import layout_of
from bywhom.storage.index import Entry
from bywhom.storage.ledger.bodies import ALSO, OFF


class PageClaims:
    """Make a new one after a write. `state` holds only what the audience may read, and ignores the working tree."""

    def __init__(self, store: Store, audience: str, state: ClaimState | None = None) -> None:
        self.audience, self.state = audience, state or store.state_for(audience)
        self.index = store.index
        self._layout = layout = layout_of(store, audience)
        self.pages, self.page, self.titled = layout.pages, layout.page, layout.titled
        self.named, self.events, self.entity_names = layout.named, layout.events, layout.entity_names
        self._removed: dict[str, bool] = {}
        self._referrers: dict[str, list[Entry]] = {}

    @cached_property
    def languages(self) -> list[str]:
        """Those other than English."""
        return self.state.index.languages()

    def folders(self) -> list[Folder]:
        return self._layout.folders

    def placements(self, history: ClaimHistory) -> dict[Page, Entry]:
        """The pages that a claim is on, each with the event that put it there."""
        return {page: event for page, event in self._last_placements(history).items() if event.body.action != OFF}

    def placement(self, history: ClaimHistory, page: Page | None = None) -> Entry | None:
        """What last put a claim on a page, or took it off. With no page given, on the first that it is on."""
        if page:
            return self._last_placements(history).get(page)
        return next(iter(self.placements(history).values()), None)

    def page_of(self, history: ClaimHistory) -> Page | None:
        """The first page that a claim is on."""
        return next(iter(self.placements(history)), None)

    def section(self, history: ClaimHistory, page: Page) -> str:
        return placement.body.section if (placement := self.placement(history, page)) else ""

    def arrival(self, history: ClaimHistory, page: Page) -> Entry | None:
        """The event that added a claim to a page, unless that is where it was placed to begin with."""
        events = (one for one in self._placements(history) if self._page_named(one) is page)
        return first if (first := next(events, None)) and first.body.action == ALSO else None

    def claims(self, page: Page, last: int = 0) -> list[ClaimHistory]:
        """A page's claims, in any status. With `last`, only that many of the latest placements count."""
        return [history for history in self._ever_on(page, last) if page in self.placements(history)]

    def taken_off(self, page: Page) -> list[ClaimHistory]:
        """The claims that a person took off a page, in any status."""
        last = ((history, self.placement(history, page)) for history in self._ever_on(page))
        return [history for history, event in last if event and event.body.action == OFF]

    def ordering(self, page: Page) -> list[str]:
        """The ids of a page's claims in the order that a person last gave them, if one has."""
        events = [event for event in self._referring(page) if event.kind == "ordering" and self._counts(event)]
        return max(events, key=lambda event: event.order).body.claims if events else []

    def related(self, page: Page) -> list[Page]:
        events = (event for event in self._referring(page) if event.kind == "relation" and event.body)
        others = (self.page(id) for event in events for id in event.named("pages"))
        return list(dict.fromkeys(other for other in others if other and other is not page))

    def _referring(self, page: Page) -> list[Entry]:
        if page.id not in self._referrers:
            self._referrers[page.id] = self.state.index.referring(self._layout.members[page.id])
        return self._referrers[page.id]

    def _counts(self, event: Entry) -> bool:
        return bool(event.body) and event.audience == self.audience

    def _ever_on(self, page: Page, last: int = 0) -> list[ClaimHistory]:
        placements = [event for event in self._referring(page) if event.kind == "placement"][-last:]
        return list(dict.fromkeys(self.state.histories.owning(placements)))

    def _is_of_a_removed_entity(self, page: Page) -> bool:
        if page.id not in self._removed:
            self._removed[page.id] = self.state.naming.are_removed(self.entity_names(page))
        return self._removed[page.id]

    def _page_named(self, event: Entry) -> Page | None:
        return self.page(next(iter(event.named("page")), ""))

    def _placements(self, history: ClaimHistory) -> list[Entry]:
        return sorted(filter(self._counts, history.events_of("placement", "claim")), key=lambda event: event.order)

    def _last_placements(self, history: ClaimHistory) -> dict[Page, Entry]:
        """A build may place a claim while a person does, here or on another replica, and then the person's counts."""
        found, is_chosen = dict[Page, Entry](), False
        for event in self._placements(history):
            page = self._page_named(event)
            if (event.body.action or not is_chosen) and not (page and self._is_of_a_removed_entity(page)):
                is_chosen = bool(event.body.action)
                found = found if event.body.action in (ALSO, OFF) else {}
                if page:
                    found[page] = event
        return found
