"""Brings an audience's bundle level with the ledger, working out again only the pages that new events can touch."""

from collections.abc import Iterable
from pathlib import Path

from bywhom.base.clock import now
from bywhom.base.records.wiki import Page
from bywhom.core.state import ClaimHistory
from bywhom.core.store.store import Store
from bywhom.core.wiki.page_claims import PageClaims
from bywhom.core.wiki.rendering.bundle import Bundle, File, git_hash, sealed
from bywhom.core.wiki.rendering.listings import listings
from bywhom.core.wiki.rendering.page import Renderer, page_content
from bywhom.storage.index import Entry

# Past this many new events, finding what they touch costs as much as doing it all.
_MOST_FOLLOWED = 3000


class BundleRenderer:
    """The caller holds the store's lock."""

    def __init__(self, store: Store, audience: str, root: Path | None = None) -> None:
        self._store, self._page_claims = store, PageClaims(store, audience)
        self.bundle = Bundle(root or store.path, audience)
        self._edited = {path for path, _ in self.bundle.edited()}
        self.current: list[str] = []
        self.held_back: dict[str, str] = {}
        """What would have been written in place of each edited file."""

    def run(self, everything: bool = False) -> list[str]:
        """Gives the paths that it changed."""
        page_claims, bundle, record = self._page_claims, self.bundle, self.bundle.record
        before = {file.page: path for path, file in record.files.items() if file.page}
        touched = None if everything else self._touched(before)
        sheets = {
            page: page_content(page_claims, page)
            for page in (page_claims.pages.values() if touched is None else touched)
        }
        old = {event.id for page in sheets for event in page_claims.events(page)[:1] if event.number <= record.reached}
        if touched is not None and any(
            held.is_empty == (page.id in before) and page.id in old for page, held in sheets.items()
        ):
            # A page has come or gone, and any other may link to it.
            return self.run(everything=True)
        shown = {page.id: page.path for page, held in sheets.items() if not held.is_empty}
        shown |= {} if touched is None else before
        changed = []
        for page, held in ((page, held) for page, held in sheets.items() if page.id in shown):
            made = Renderer(page_claims, held, lambda other: other.id in shown).render()
            text, ends = sealed(made.text), str(made.front["stale_after"])
            summary = "(Out of date.) " * (made.front["status"] == "deprecated") + str(made.front["description"])
            file = File(git_hash(text), "", page.id, summary, ends * (ends > now()))
            changed += self._write(page.path, text, file, [part for part in made.parts if part[1]])
        lists = listings(page_claims, {id: record.files[path].summary for id, path in shown.items()})
        for path, text in lists.items():
            changed += self._write(path, text, File(git_hash(text)), [])
        for path in sorted({*bundle.paths(), *record.files} - {*shown.values(), *lists} - self._edited):
            bundle.remove(path)
            changed.append(path)
        self.current = [*shown.values(), *lists]
        record.identity, record.reached = self._store.index.identity(), self._reached()
        if record.files or changed:
            bundle.save()
        return changed

    def _write(self, path: str, text: str, file: File, told: list[tuple[str, str]]) -> list[str]:
        if path in self._edited:
            self.held_back[path] = text
        return [path] * self.bundle.write(path, text, file, told, kept=path in self._edited)

    def _reached(self) -> int:
        return max((entry.number for entry in self._store.index.claims(None).newest(1)), default=0)

    def _touched(self, before: dict[str, str]) -> set[Page] | None:
        """None if any page may be."""
        page_claims, bundle, state, record = self._page_claims, self.bundle, self._page_claims.state, self.bundle.record
        moved = any(id not in page_claims.pages or page_claims.pages[id].path != path for id, path in before.items())
        if (
            moved
            or record.identity != self._store.index.identity()
            or self._reached() - record.reached > _MOST_FOLLOWED
        ):
            return None
        news = state.index.since(record.reached)
        if any(map(_reaches_far, news)):
            return None
        due = (
            f.page
            for path, f in record.files.items()
            if f.page and (not bundle.is_intact(path) or "" < f.changes_at <= now())
        )
        named = [id for entry in news for id in (entry.id, *(id for ids in entry.refs.values() for id in ids))]
        pages = {page for page in map(page_claims.page, [*due, *named]) if page}
        # An entity's new page is linked to from all that speak of it.
        titles = (page.title for entry in news if entry.kind == "page" and (page := page_claims.page(entry.id)))
        spoken_of = state.index.mentioning(
            name for title in titles for group in state.naming.candidates(("", title)) for name in group.folded
        )
        histories = (
            state.histories.named(dict.fromkeys(named))
            + state.histories.of(spoken_of)
            + state.histories.named(self._outdated())
        )
        for history in self._around(histories):
            entities = (
                page_claims.titled(name, page.fields)
                for page in [page_claims.page_of(history)]
                if page
                for group in state.naming.groups_of(history)
                for name in group.folded
            )
            pages.update(filter(None, (page_claims.page_of(history), *entities)))
        return pages

    def _outdated(self) -> list[str]:
        """Claims that are stale for a source's new version, which is no event of their own."""
        state = self._page_claims.state
        cited = state.histories.named({id for mark in state.index.citing_replaced() for id in mark.named("claim")})
        return [history.id for history in cited if not state.statuses.ended(history) and state.support.lapse(history)]

    def _around(self, histories: Iterable[ClaimHistory]) -> set[ClaimHistory]:
        """With their equals, those that they took over from or dispute, and a dead end's decision."""
        state, found = self._page_claims.state, set[ClaimHistory]()
        for history in histories:
            rivals = (id for mark in history.events_of("conflict", "disputes") for id in mark.named("disputes"))
            slots = (
                other.history
                for slot_change in state.slots.of(history)
                for other in state.slots.competing(slot_change.change)
            )
            earlier = state.histories.named(
                [*rivals, *history.entry.named("supersedes"), *history.entry.named("decision")]
            )
            fellows = state.histories.of(
                m for one in earlier for role in ("supersedes", "decision") for m in one.events_of("claim", role)
            )
            found.update(
                equal for one in (history, *slots, *earlier, *fellows) for equal in state.histories.equals(one)
            )
        return found


def _reaches_far(entry: Entry) -> bool:
    naming = entry.kind == "claim" and entry.body and any(change.is_naming for change in entry.body.changes)
    return bool(
        naming
        or entry.kind in ("retraction", "detachment", "erasure")
        or (entry.kind == "page" and entry.named("page"))
    )
