"""Which claims are on which of an audience's pages. Like all state, it is worked out when read."""

from bywhom.base.records.wiki import Folder, Page
from bywhom.core.state import ClaimHistory
from bywhom.core.store.store import Store
from bywhom.core.wiki.layout import layout_of
from bywhom.storage.index import Entry


class PageClaims:
    """Make a new one after a write. `book` holds only what the audience may read, and takes no note of a work tree."""

    def __init__(self, store: Store, audience: str) -> None:
        self.audience, self.book = audience, store.book_for(audience)
        self.sources = store.index
        self._layout = layout = layout_of(store, audience)
        self.pages, self.page, self.titled = layout.pages, layout.page, layout.titled
        self.named, self.events = layout.named, layout.events

    def folders(self) -> list[Folder]:
        return self._layout.folders

    def placement(self, life: ClaimHistory) -> Entry | None:
        own = (mark for mark in life.marks("placement", "claim") if mark.body and mark.audience == self.audience)
        return max(own, key=lambda mark: mark.order, default=None)

    def page_of(self, life: ClaimHistory) -> Page | None:
        placement = self.placement(life)
        return self.page(next(iter(placement.named("page")), "")) if placement else None

    def claims(self, page: Page, last: int = 0) -> list[ClaimHistory]:
        """In any status. With `last`, only of so many that were placed there last."""
        marks = [mark for mark in self._referring(page) if mark.kind == "placement"][-last:]
        lives = self.book.lives.named(dict.fromkeys(id for mark in marks for id in mark.named("claim")))
        return [life for life in lives if self.page_of(life) is page]

    def related(self, page: Page) -> list[Page]:
        marks = (mark for mark in self._referring(page) if mark.kind == "relation" and mark.body)
        others = (self.page(id) for mark in marks for id in mark.named("pages"))
        return list(dict.fromkeys(other for other in others if other and other is not page))

    def _referring(self, page: Page) -> list[Entry]:
        return self.book.index.referring(self._layout.members[page.id])
