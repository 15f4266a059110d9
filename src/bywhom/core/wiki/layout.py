"""One audience's pages and folders. They follow from page and folder events alone, and are cached until the next."""

import re
from collections import Counter
from functools import cached_property
from unicodedata import category

from bywhom.base.errors import Hint, InvalidInput, NotFound
from bywhom.base.records.wiki import TOPIC, Folder, Page
from bywhom.base.text.terms import fold, unaccented
from bywhom.core.store.store import Store
from bywhom.storage.index import ClaimIndex, Entry
from bywhom.storage.index.lists import ClaimLists

_RESERVED = re.compile(r"index|log|readme|agents|claude|con|prn|aux|nul|com\d|lpt\d")
_DEEPEST = 4


def slug(text: str) -> str:
    """A name that every file system keeps, and that no tool takes for a file of its own."""
    # In many scripts a vowel is a mark, and no letter.
    kept = "".join(one if category(one)[0] in "LMN" else "-" for one in unaccented(text).casefold())
    name = re.sub("-+", "-", kept)[:60].strip("-") or "page"
    return f"{name}-page" if _RESERVED.fullmatch(name) else name


def folder_path(given: str) -> str:
    return "/".join([slug(part) for part in given.replace("\\", "/").split("/") if part.strip(". ")][:_DEEPEST])


def layout_of(store: Store, audience: str) -> "Layout":
    index = ClaimLists(store.index.database, (audience,))
    edition, kept = index.edition("page", "folder"), store.layouts.get(audience)
    if not kept or kept[0] != edition:
        kept = store.layouts[audience] = edition, Layout(index, audience)
    layout: Layout = kept[1]
    return layout


class Layout:
    def __init__(self, index: ClaimIndex, audience: str) -> None:
        pages, self._folder_events = ([one for one in index.of_kind(kind) if one.body] for kind in ("page", "folder"))
        self._events: dict[str, list[Entry]] = {}
        for entry in pages:
            self._events.setdefault(next(iter(entry.named("page")), entry.id), []).append(entry)
        self._events = {id: events for id, events in self._events.items() if events[0].id == id}
        described = {id: _described(events) for id, events in self._events.items()}
        # Replicas may each have made a page of one title. Those are one page, as are pages that were merged.
        self._joined = {id: id for id in described}
        first_with: dict[object, str] = {}
        for id, (title, _, _, fields) in described.items():
            self._join(id, first_with.setdefault((fold(title), tuple(sorted(fields.items()))), id))
        merges = (event for events in self._events.values() for event in events if event.named("into"))
        for merge in sorted(merges, key=lambda event: event.order):
            if merge.named("into")[0] in described:
                self._join(merge.named("page")[0], merge.named("into")[0])
        self.pages: dict[str, Page] = {}
        taken = Counter[str]()
        for id, (title, folder, type, fields) in described.items():
            if self._root(id) == id:
                name = f"{folder}/{slug(' '.join([title, *fields.values()]))}".lstrip("/")
                taken[name] += 1
                path = f"{name}-{id[:6]}.md" if taken[name] > 1 else f"{name}.md"
                self.pages[id] = Page(id, title, type, folder, path, audience, fields)

    def page(self, id: str) -> Page | None:
        return self.pages[self._root(id)] if id in self._joined else None

    def titled(self, title: str, fields: dict[str, str]) -> Page | None:
        """Finds a page by any title that it has had."""
        ids = self._by_title.get(fold(title), ())
        return next((page for page in map(self.page, ids) if page and page.fields == fields), None)

    def named(self, name: str) -> Page:
        """Finds a page by its path, its title or the start of its id."""
        if page := self._by_path.get(wanted := fold(name)):
            return page
        found = [page for page in self.pages.values() if wanted == fold(page.title)]
        found = found or [page for page in self.pages.values() if slug(name) == page.path[:-3].rpartition("/")[2]]
        found = found or [page for page in self.pages.values() if len(wanted) > 3 and page.id.startswith(wanted)]
        if not found:
            raise NotFound(f"there is no page named {name!r}", Hint("wiki tree"))
        if len(found) > 1:
            raise InvalidInput(f"{name!r} could be {' or '.join(page.path for page in found)}; give its path")
        return found[0]

    def events(self, page: Page) -> list[Entry]:
        return [entry for id in self.members[page.id] for entry in self._events[id]]

    @cached_property
    def folders(self) -> list[Folder]:
        """The folders with a page or a description, and the folders above them."""
        descriptions: dict[str, str] = {}
        closed: dict[str, bool] = {}
        for entry in self._folder_events:
            if entry.body.description is not None:
                descriptions[folder_path(entry.body.path)] = entry.body.description
            if entry.body.closed is not None:
                closed[folder_path(entry.body.path)] = entry.body.closed
        held: dict[str, list[Page]] = {path: [] for path, value in (*descriptions.items(), *closed.items()) if value}
        for page in sorted(self.pages.values(), key=lambda page: page.path):
            held.setdefault(page.folder, []).append(page)
        for path in list(held):
            while path:
                held.setdefault(path := path.rpartition("/")[0], [])
        return [
            Folder(path, descriptions.get(path) or None, closed.get(path, False), held[path]) for path in sorted(held)
        ]

    @cached_property
    def members(self) -> dict[str, list[str]]:
        members: dict[str, list[str]] = {}
        for id in self._joined:
            members.setdefault(self._root(id), []).append(id)
        return members

    @cached_property
    def _by_path(self) -> dict[str, Page]:
        return {path: page for page in self.pages.values() for path in (page.path, page.path[:-3])}

    @cached_property
    def _by_title(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for id, title in ((id, e.body.title) for id, events in self._events.items() for e in events if e.body.title):
            found.setdefault(fold(title), []).append(id)
        return found

    def _root(self, id: str) -> str:
        while self._joined[id] != id:
            id = self._joined[id]
        return id

    def _join(self, id: str, into: str) -> None:
        self._joined[self._root(id)] = self._root(into)


def _described(events: list[Entry]) -> tuple[str, str, str, dict[str, str]]:
    title = [event.body.title for event in events if event.body.title] or ["Page"]
    folder = [event.body.folder for event in events if event.body.folder is not None] or [""]
    return title[-1], folder_path(folder[-1]), events[0].body.type or TOPIC, events[0].body.fields
