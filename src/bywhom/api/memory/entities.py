"""`memory.entities`."""

from __future__ import annotations

import builtins
from dataclasses import replace
from typing import TYPE_CHECKING

from bywhom.api.memory.session import Calls, entrance
from bywhom.base.arguments import page
from bywhom.base.records import Entity
from bywhom.base.text.strings import words
from bywhom.core.state.entities import entity, every_entity, neighbours

if TYPE_CHECKING:
    from bywhom.base.records.browsing import Neighbour, Twins
    from bywhom.core.claims.entities import Editor


class Entities(Calls):
    """The things that claims are about. Each is named as `Invoice`, or with its kind as `feature:Invoice`."""

    @entrance
    def list(
        self, *, kind: str | None = None, containing: str = "", limit: int | None = None, offset: int = 0
    ) -> builtins.list[Entity]:
        """By name: every one, or those with some text in a name or an alias."""
        part = words(containing, "containing")
        return builtins.list(every_entity(self._session.store().book, kind, part, *page(limit, offset)))

    @entrance
    def neighbours(self, name: str, *, limit: int | None = None, offset: int = 0) -> builtins.list[Neighbour]:
        """Those that it is linked with, then those that the most claims name together with it."""
        book = self._session.store().book()
        return neighbours(book, book.naming.require(words(name, "name")))[slice(*page(limit, offset))]

    @entrance
    def twins(self) -> builtins.list[Twins]:
        """Up to 50 pairs that may be one, since a source equates them or their names are alike."""
        from bywhom.core.claims.duplicates import twins

        return twins(store := self._session.store(), store.book())

    @entrance
    def keep_apart(self, name: str, other: str) -> Entity:
        """Records that they are two, so that they are no longer taken for twins."""
        return self._now(self._editor().keep_apart(words(name, "name"), words(other, "other")))

    @entrance
    def show(self, name: str) -> Entity:
        """With the aliases that the sources propose for it."""
        from bywhom.core.claims.aliases import proposed

        store = self._session.store()
        group = (book := store.book()).naming.require(words(name, "name"))
        return replace(entity(book, group), proposed=proposed(store, book, group))

    @entrance
    def describe(self, name: str, description: str) -> Entity:
        """It makes the entity, if there is none."""
        return self._now(self._editor(may_create=True).describe(words(name, "name"), words(description, "description")))

    @entrance
    def alias(self, name: str, alias: str, *, source: str | None = None, quote: str | None = None) -> Entity:
        return self._now(self._editor().join("alias", words(name, "name"), alias, source, quote))

    @entrance
    def unalias(self, name: str, alias: str) -> Entity:
        return self._now(self._editor().part(words(name, "name"), words(alias, "alias")))

    @entrance
    def rename(self, name: str, new: str, *, source: str | None = None, quote: str | None = None) -> Entity:
        """Its old name stays as an alias. A new name with a kind changes its kind."""
        return self._now(self._editor().join("rename", words(name, "name"), new, source, quote))

    @entrance
    def merge(self, name: str, into: str, *, source: str | None = None, quote: str | None = None) -> Entity:
        """On a person's word, or on a sentence that equates the two."""
        return self._now(self._editor().join("merge", words(name, "name"), words(into, "into"), source, quote))

    @entrance
    def unmerge(self, name: str) -> Entity:
        """Undoes a merge. Each claim goes back to the name that it was recorded under."""
        return self._now(self._editor().part(words(name, "name"), None))

    @entrance
    def delete(self, name: str, *, reason: str | None = None) -> Entity:
        """Its properties, links and aliases go. Its claims and its history stay."""
        return self._now(self._editor().delete(words(name, "name"), reason))

    def _editor(self, may_create: bool = False) -> Editor:
        from bywhom.core.claims.entities import Editor

        session = self._session
        return Editor(
            session.recorder(session.project if may_create and not session.project.exists else session.store())
        )

    def _now(self, name: str) -> Entity:
        book = self._session.store().book()
        return entity(book, book.naming.require(name))
