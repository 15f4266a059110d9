"""One audience's pages and folders, and which claims are on which page. Like all state, it is worked out when read."""

import re
from collections import Counter
from functools import cached_property
from unicodedata import category

from bywhom.errors import InvalidInput, NotFound
from bywhom.index import Entry
from bywhom.language.terms import fold, unaccented
from bywhom.records import TEAM
from bywhom.records.wiki import Folder, Page
from bywhom.state import Book, Life
from bywhom.store import Store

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


class Shelves:
    """Make a new one after a write. `book` holds only what the audience may read, and takes no note of a work tree."""

    def __init__(self, store: Store, audience: str) -> None:
        self.audience, self.book = audience, Book(store.index, tuple({audience, TEAM}), None, None)
        self.sources = store.index
        self._events: dict[str, list[Entry]] = {}
        for entry in self._own("page"):
            self._events.setdefault(next(iter(entry.named("page")), entry.id), []).append(entry)
        self._events = {id: events for id, events in self._events.items() if events[0].id == id}
        described = {id: _described(events) for id, events in self._events.items()}
        # Replicas may each have made a page of one title. Those are one page, as are pages that were merged.
        self._joined = {id: id for id in described}
        first_with: dict[object, str] = {}
        for id, (title, _, _, fields) in described.items():
            self._join(id, first_with.setdefault((fold(title), tuple(sorted(fields.items()))), id))
        merges = sorted(
            (e for events in self._events.values() for e in events if e.named("into")), key=lambda e: e.order
        )
        for merge in (merge for merge in merges if merge.named("into")[0] in described):
            self._join(merge.named("page")[0], merge.named("into")[0])
        self.pages: dict[str, Page] = {}
        taken = Counter[str]()
        for id, (title, folder, type, fields) in described.items():
            if self._root(id) == id:
                name = f"{folder}/{slug(' '.join([title, *fields.values()]))}".lstrip("/")
                taken[name] += 1
                path = f"{name}{f'-{id[:6]}' * (taken[name] > 1)}.md"
                self.pages[id] = Page(id, title, type, folder, path, audience, fields)

    def page(self, id: str) -> Page | None:
        return self.pages[self._root(id)] if id in self._joined else None

    def titled(self, title: str, fields: dict[str, str]) -> Page | None:
        """By any title that it has had."""
        ids = self._by_title.get(fold(title), ())
        return next((page for page in map(self.page, ids) if page and page.fields == fields), None)

    def named(self, name: str) -> Page:
        """By its path, its title or the start of its id."""
        wanted = fold(name)
        found = [page for page in self.pages.values() if wanted in (page.path, page.path[:-3])]
        found = found or [page for page in self.pages.values() if wanted == fold(page.title)]
        found = found or [page for page in self.pages.values() if slug(name) == page.path[:-3].rpartition("/")[2]]
        found = found or [page for page in self.pages.values() if len(wanted) > 3 and page.id.startswith(wanted)]
        if not found:
            raise NotFound(f"there is no page named {name!r}; `bywhom wiki tree` lists them")
        if len(found) > 1:
            raise InvalidInput(f"{name!r} could be {' or '.join(page.path for page in found)}; give its path")
        return found[0]

    def events(self, page: Page) -> list[Entry]:
        return [entry for id in self._members[page.id] for entry in self._events[id]]

    def placement(self, life: Life) -> Entry | None:
        own = (mark for mark in life.marks("placement", "claim") if mark.body and mark.audience == self.audience)
        return max(own, key=lambda mark: mark.order, default=None)

    def page_of(self, life: Life) -> Page | None:
        placement = self.placement(life)
        return self.page(next(iter(placement.named("page")), "")) if placement else None

    def claims(self, page: Page) -> list[Life]:
        """In any status."""
        marks = (mark for mark in self.book.index.referring(self._members[page.id]) if mark.kind == "placement")
        lives = self.book.lives.named(dict.fromkeys(id for mark in marks for id in mark.named("claim")))
        return [life for life in lives if self.page_of(life) is page]

    def related(self, page: Page) -> list[Page]:
        marks = (m for m in self.book.index.referring(self._members[page.id]) if m.kind == "relation" and m.body)
        others = (self.page(id) for mark in marks for id in mark.named("pages"))
        return list(dict.fromkeys(other for other in others if other and other is not page))

    def folders(self) -> list[Folder]:
        """Those with a page or a description, and those above them."""
        said: dict[str, dict[str, object]] = {}
        for entry in self._own("folder"):
            given = {"description": entry.body.description, "closed": entry.body.closed}
            said.setdefault(folder_path(entry.body.path), {}).update({k: v for k, v in given.items() if v is not None})
        held: dict[str, list[Page]] = {path: [] for path, about in said.items() if any(about.values())}
        for page in sorted(self.pages.values(), key=lambda page: page.path):
            held.setdefault(page.folder, []).append(page)
        for path in list(held):
            while path:
                held.setdefault(path := path.rpartition("/")[0], [])
        return [
            Folder(path, str(about.get("description") or "") or None, bool(about.get("closed")), pages)
            for path, pages in sorted(held.items())
            for about in [said.get(path, {})]
        ]

    @cached_property
    def _members(self) -> dict[str, list[str]]:
        members: dict[str, list[str]] = {}
        for id in self._joined:
            members.setdefault(self._root(id), []).append(id)
        return members

    @cached_property
    def _by_title(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for id, title in ((id, e.body.title) for id, events in self._events.items() for e in events if e.body.title):
            found.setdefault(fold(title), []).append(id)
        return found

    def _own(self, kind: str) -> list[Entry]:
        return [entry for entry in self.book.index.of_kind(kind) if entry.body and entry.audience == self.audience]

    def _root(self, id: str) -> str:
        while self._joined[id] != id:
            id = self._joined[id]
        return id

    def _join(self, id: str, into: str) -> None:
        self._joined[self._root(id)] = self._root(into)


def _described(events: list[Entry]) -> tuple[str, str, str, dict[str, str]]:
    title = [event.body.title for event in events if event.body.title] or ["Page"]
    folder = [event.body.folder for event in events if event.body.folder is not None] or [""]
    return title[-1], folder_path(folder[-1]), events[0].body.type or "Topic", events[0].body.fields
