"""Which claims are on which of an audience's pages. Like all state, it is worked out when read."""

from bywhom.base.records.wiki import Folder, Page
from bywhom.core.state import ClaimHistory
from bywhom.core.store.store import Store
from bywhom.core.wiki.layout import layout_of
from bywhom.storage.index import Entry


class PageClaims:
    """Make a new one after a write. `state` holds only what the audience may read, and ignores the working tree."""

    def __init__(self, store: Store, audience: str) -> None:
        self.audience, self.state = audience, store.state_for(audience)
        self.index = store.index
        self._layout = layout = layout_of(store, audience)
        self.pages, self.page, self.titled = layout.pages, layout.page, layout.titled
        self.named, self.events = layout.named, layout.events

    def folders(self) -> list[Folder]:
        return self._layout.folders

    def placement(self, history: ClaimHistory) -> Entry | None:
        own = (one for one in history.events_of("placement", "claim") if one.body and one.audience == self.audience)
        return max(own, key=lambda event: event.order, default=None)

    def page_of(self, history: ClaimHistory) -> Page | None:
        placement = self.placement(history)
        return self.page(next(iter(placement.named("page")), "")) if placement else None

    def claims(self, page: Page, last: int = 0) -> list[ClaimHistory]:
        """A page's claims, in any status. With `last`, only that many of the latest placements count."""
        placements = [event for event in self._referring(page) if event.kind == "placement"][-last:]
        return [history for history in self.state.histories.owning(placements) if self.page_of(history) is page]

    def related(self, page: Page) -> list[Page]:
        events = (event for event in self._referring(page) if event.kind == "relation" and event.body)
        others = (self.page(id) for event in events for id in event.named("pages"))
        return list(dict.fromkeys(other for other in others if other and other is not page))

    def _referring(self, page: Page) -> list[Entry]:
        return self.state.index.referring(self._layout.members[page.id])
