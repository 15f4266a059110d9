"""`memory.entities`."""

from __future__ import annotations

import builtins
from dataclasses import replace
from typing import TYPE_CHECKING

from bywhom.api.operations import Access, Operations, operation
from bywhom.base.arguments import page_bounds
from bywhom.base.records import Entity
from bywhom.base.text.strings import checked_text
from bywhom.core.state.entities import entity, every_entity, neighbours

if TYPE_CHECKING:
    from bywhom.base.records.browsing import Neighbour, Twins
    from bywhom.core.claims.entities import EntityEditor


class Entities(Operations, part="entities"):
    """The things that claims are about. Each is named as `Invoice`, or with its kind as `feature:Invoice`."""

    @operation(Access.READ)
    def list(
        self, *, kind: str | None = None, containing: str = "", limit: int | None = None, offset: int = 0
    ) -> builtins.list[Entity]:
        """By name: every one, or those with some text in a name or an alias."""
        part = checked_text(containing, "containing")
        return builtins.list(every_entity(self._session.store().state, kind, part, *page_bounds(limit, offset)))

    @operation(Access.READ)
    def neighbours(self, name: str, *, limit: int | None = None, offset: int = 0) -> builtins.list[Neighbour]:
        """Those that it is linked with, then those that the most claims name together with it."""
        state = self._session.store().state()
        return neighbours(state, state.naming.require(checked_text(name, "name")))[slice(*page_bounds(limit, offset))]

    @operation(Access.READ)
    def twins(self) -> builtins.list[Twins]:
        """Up to 50 pairs that may be one, since a source equates them or their names are alike."""
        from bywhom.core.claims.duplicates import find_duplicates

        return find_duplicates(store := self._session.store(), store.state())

    @operation(Access.WRITE)
    def keep_apart(self, name: str, other: str) -> Entity:
        """Records that they are two, so that they are no longer taken for twins."""
        return self._now(self._editor().keep_apart(checked_text(name, "name"), checked_text(other, "other")))

    @operation(Access.READ)
    def show(self, name: str) -> Entity:
        """With the aliases that the sources propose for it."""
        from bywhom.core.claims.aliases import proposed_aliases

        store = self._session.store()
        group = (state := store.state()).naming.require(checked_text(name, "name"))
        return replace(entity(state, group), proposed=proposed_aliases(store, state, group))

    @operation(Access.WRITE)
    def describe(self, name: str, description: str) -> Entity:
        """It makes the entity, if there is none."""
        return self._now(
            self._editor(may_create=True).describe(checked_text(name, "name"), checked_text(description, "description"))
        )

    @operation(Access.WRITE)
    def alias(self, name: str, alias: str, *, source: str | None = None, quote: str | None = None) -> Entity:
        return self._now(self._editor().join("alias", checked_text(name, "name"), alias, source, quote))

    @operation(Access.WRITE)
    def unalias(self, name: str, alias: str) -> Entity:
        return self._now(self._editor().part(checked_text(name, "name"), checked_text(alias, "alias")))

    @operation(Access.WRITE)
    def rename(self, name: str, new: str, *, source: str | None = None, quote: str | None = None) -> Entity:
        """Its old name stays as an alias. A new name with a kind changes its kind."""
        return self._now(self._editor().join("rename", checked_text(name, "name"), new, source, quote))

    @operation(Access.WRITE)
    def merge(self, name: str, into: str, *, source: str | None = None, quote: str | None = None) -> Entity:
        """On a person's word, or on a sentence that equates the two."""
        return self._now(
            self._editor().join("merge", checked_text(name, "name"), checked_text(into, "into"), source, quote)
        )

    @operation(Access.WRITE)
    def unmerge(self, name: str) -> Entity:
        """Undoes a merge. Each claim goes back to the name that it was recorded under."""
        return self._now(self._editor().part(checked_text(name, "name"), None))

    @operation(Access.WRITE)
    def delete(self, name: str, *, reason: str | None = None) -> Entity:
        """Its properties, links and aliases go. Its claims and its history stay."""
        return self._now(self._editor().delete(checked_text(name, "name"), reason))

    def _editor(self, may_create: bool = False) -> EntityEditor:
        from bywhom.core.claims.entities import EntityEditor

        session = self._session
        return EntityEditor(
            session.recorder(session.project if may_create and not session.project.exists else session.store())
        )

    def _now(self, name: str) -> Entity:
        state = self._session.store().state()
        return entity(state, state.naming.require(name))
