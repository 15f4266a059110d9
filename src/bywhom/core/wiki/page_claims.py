"""Which claims are on which of an audience's pages. Like all state, it is worked out when read."""

from bywhom.base.records.wiki import Folder, Page
from bywhom.core.state import ClaimHistory
from bywhom.core.store.store import Store
from bywhom.core.wiki.layout import layout_of
from bywhom.storage.index import Entry


class PageClaims:
    """Make a new one after a write. `book` holds only what the audience may read, and takes no note of a work tree."""

    def __init__(self, store: Store, audience: str) -> None:
        self.audience, self.state = audience, store.state_for(audience)
        self.sources = store.index
        self._layout = layout = layout_of(store, audience)
        self.pages, self.page, self.titled = layout.pages, layout.page, layout.titled
        self.named, self.events = layout.named, layout.events

    def folders(self) -> list[Folder]:
        return self._layout.folders

    def placement(self, history: ClaimHistory) -> Entry | None:
        own = (mark for mark in history.events_of("placement", "claim") if mark.body and mark.audience == self.audience)
        return max(own, key=lambda mark: mark.order, default=None)

    def page_of(self, history: ClaimHistory) -> Page | None:
        placement = self.placement(history)
        return self.page(next(iter(placement.named("page")), "")) if placement else None

    def claims(self, page: Page, last: int = 0) -> list[ClaimHistory]:
        """In any status. With `last`, only of so many that were placed there last."""
        marks = [mark for mark in self._referring(page) if mark.kind == "placement"][-last:]
        histories = self.state.histories.named(dict.fromkeys(id for mark in marks for id in mark.named("claim")))
        return [history for history in histories if self.page_of(history) is page]

    def related(self, page: Page) -> list[Page]:
        marks = (mark for mark in self._referring(page) if mark.kind == "relation" and mark.body)
        others = (self.page(id) for mark in marks for id in mark.named("pages"))
        return list(dict.fromkeys(other for other in others if other and other is not page))

    def _referring(self, page: Page) -> list[Entry]:
        return self.state.index.referring(self._layout.members[page.id])
