"""The calls that read."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from bywhom.api.operations import Access, Operations, operation
from bywhom.base.arguments import Date, Fields, as_list, checked_count, page_bounds
from bywhom.base.errors import InvalidInput, errors_about
from bywhom.base.records import (
    PRIVATE,
    TEAM,
    Answer,
    Claim,
    Conflict,
    Context,
    Filter,
    History,
    Hit,
    Location,
    Message,
    Source,
    SourceText,
    Task,
    Verdict,
    is_private,
)
from bywhom.base.records.browsing import News, Original
from bywhom.base.records.llm import CheckedAnswer
from bywhom.base.records.reports import Erasure, Table
from bywhom.base.settings import Settings
from bywhom.base.text.dates import parse_date
from bywhom.base.text.strings import checked_text
from bywhom.core.ingest.messages import checked_fields
from bywhom.core.search.browse import filter_of, original_of, with_name
from bywhom.core.search.listing import claims
from bywhom.core.search.recent import recent
from bywhom.core.state import ClaimState, EntityGroup
from bywhom.core.state.entities import history
from bywhom.core.state.paths import project_path
from bywhom.core.state.succession import as_they_stand
from bywhom.core.store.lookup import find_record, show_record
from bywhom.core.store.store import Store
from bywhom.nlp.models import Models

if TYPE_CHECKING:
    from bywhom.core.ask.asker import Asker
    from bywhom.core.search.finder import Finder


class ReadOperations(Operations):
    @operation(Access.READ)
    def search(
        self,
        query: str,
        limit: int = 10,
        *,
        since: Date | None = None,
        until: Date | None = None,
        origin: str | None = None,
        speaker: str | None = None,
        kind: str | None = None,
        where: Fields = None,
        as_of: Date | None = None,
    ) -> list[Hit]:
        """The passages and claims that best match any string, the best first."""
        from bywhom.core.search.finder import text_first

        stores = self._session.stores()
        seen = _filter(stores[0], since, until, origin, speaker, kind, where, as_of)
        query = checked_text(query, "query")
        finder = finder_for(stores, [store.state(seen.as_of) for store in stores], [query])
        matches = finder.find(query, seen, checked_count(limit, "limit"))
        return [match.hit() for match in text_first(matches)]

    @operation(Access.READ)
    def ask(
        self,
        question: str,
        *,
        since: Date | None = None,
        until: Date | None = None,
        origin: str | None = None,
        speaker: str | None = None,
        kind: str | None = None,
        where: Fields = None,
        as_of: Date | None = None,
        llm: bool = True,
        earlier: Sequence[Mapping[str, Any] | Message] = (),
    ) -> Answer:
        """An answer with its quotes, or the reason why there is none. With `llm`, any language model writes it.

        For a follow-up, `earlier` has the turns before it, each with a `text` and a `speaker`: `user` or `agent`.
        """
        from bywhom.core.ask.question import parse
        from bywhom.core.ingest.messages import checked_messages

        with errors_about("earlier"):
            turns = checked_messages(earlier) if earlier else []
        stores, question = self._session.stores(), checked_text(question, "question")
        seen = _filter(stores[0], since, until, origin, speaker, kind, where, as_of)
        # An earlier answer may quote any audience, so only the user's turns are the caller's own words.
        own_words = parse(question, [turn for turn in turns if turn.speaker == "user"]).wordings
        model = self._session.language_model() if llm else None
        return asker_for(stores, seen, own_words).ask(parse(question, turns), model)

    @operation(Access.READ)
    def check_answer(self, question: str, sentences: Sequence[Mapping[str, Any]] = ()) -> CheckedAnswer:
        """Checks a model's draft answer. Each sentence has a `text`, and `passages`: numbers counted from 1."""
        from bywhom.core.ask.prose import Prose, draft_of

        stores, question = self._session.stores(), checked_text(question, "question")
        finder = finder_for(stores, [store.state() for store in stores], [question])
        prose = Prose(finder, stores[0].models, Filter(stores[0].audiences), None)
        prose.gather(question)
        return CheckedAnswer([one.hit() for one in prose.given], prose.checked(draft_of(sentences)), prose.refused)

    @operation(Access.READ)
    def context(
        self,
        task: str | None = None,
        paths: Sequence[Location] | Location = (),
        budget: int = 6000,
        *,
        about: Sequence[str] | str = (),
        as_of: Date | None = None,
    ) -> Context:
        """What to know before a task, or before changing some paths or an entity. The budget is in characters."""
        from bywhom.core.context.task import context

        stores = self._session.stores()
        states = _states(stores, as_of)
        named = (os.fspath(path) if isinstance(path, os.PathLike) else path for path in as_list(paths or ()))
        places = [project_path(stores[0].tree, checked_text(path, "a path")) for path in named]
        groups = [_entity(states, name) for name in as_list(about or ())]
        asked = checked_text(task or "", "task").strip()
        return context(
            states, lambda: finder_for(stores, states, [asked]), asked, places, groups, checked_count(budget, "budget")
        )

    @operation(Access.READ)
    def history(self, entity: str, *, as_of: Date | None = None) -> History:
        """An entity's whole story, the oldest first, with full reasons."""
        return history(*_entity(_states(self._session.stores(), as_of), entity))

    @operation(Access.READ)
    def conflicts(self, *, limit: int | None = None, offset: int = 0) -> list[Conflict]:
        """The open conflicts, the oldest first."""
        states = (store.state() for store in self._session.stores())
        disputes = [(state, dispute) for state in states for dispute in state.disputes()]
        return [state.conflict(dispute) for state, dispute in disputes[slice(*page_bounds(limit, offset))]]

    @operation(Access.READ)
    def recent(self, *, limit: int = 50, offset: int = 0) -> list[News]:
        """What was added, removed, recorded, forgotten, erased or done to a page, the latest first."""
        from bywhom.core.wiki.articles import page_finder

        store, (start, stop) = self._session.store(), page_bounds(limit, offset)
        return recent(store.index, store.state(), page_finder(store), start, stop or 0)

    @operation(Access.READ)
    def audiences(self) -> list[str]:
        """The audiences that hold something for this reader, or that the reader was granted. `team` is first."""
        store = self._session.store()
        names = store.audiences or {TEAM, PRIVATE, *store.state().lists.audiences()}
        return sorted(names, key=lambda name: (name != TEAM, is_private(name), name))

    @operation(Access.READ)
    def authors(self) -> list[str]:
        """All who have made a claim, by name."""
        return sorted(self._session.store().state().lists.authors(), key=str.casefold)

    @operation(Access.READ)
    def claims(
        self,
        *,
        kind: str | None = None,
        status: str | None = None,
        about: str | None = None,
        path: Location | None = None,
        author: str | None = None,
        since: Date | None = None,
        until: Date | None = None,
        origin: str | None = None,
        where: Fields = None,
        as_of: Date | None = None,
        limit: int | None = None,
        offset: int = 0,
    ) -> list[Claim]:
        """Every claim in force, or every one with a status, the latest to take effect first."""
        stores = self._session.stores()
        seen = _filter(stores[0], since, until, origin, author, kind, where, as_of)
        states = [store.state(seen.as_of) for store in stores]
        about = about and _entity(states, about)[1].label
        place = project_path(stores[0].tree, checked_text(os.fspath(path), "path")) if path else None
        return claims(states, seen, status, about, place, *page_bounds(limit, offset))

    @operation(Access.READ)
    def show(self, id: str) -> SourceText | Claim | Conflict | Task | Erasure:
        """Any record, by its id or a unique prefix of that. A source comes with its text."""
        return show_record(self._session.stores(), id)

    @operation(Access.READ, has_route=False)
    def original(self, id: str) -> Original:
        """A source's file as it was added; or its text, if the file held a secret or was not kept."""
        store, source = find_record(self._session.stores(), id)
        if not isinstance(source, Source):
            raise InvalidInput(f"id: {id} is not a source's")
        return original_of(source, store.index, store.blobs)

    @operation(Access.READ)
    def query(self, sql: str | None = None, *, limit: int = 1000) -> Table:
        """Runs one read-only SELECT over the views. With no SQL, it lists them."""
        from bywhom.core.maintenance.query import describe_views, query

        if sql is None:
            return describe_views()
        return query(self._session.store(), checked_text(sql, "sql"), checked_count(limit, "limit"))

    @operation(Access.READ, guarded=False)
    def check(self, statement: str, evidence: str | bytes | os.PathLike[str], *, quote: str | None = None) -> Verdict:
        """As `bywhom.check`, with the models that this store's settings name."""
        return check_statement(statement, evidence, quote, self._session.settings, self._session.models)

    @operation(Access.READ)
    def sources(
        self,
        *,
        since: Date | None = None,
        until: Date | None = None,
        origin: str | None = None,
        kind: str | None = None,
        where: Fields = None,
        as_of: Date | None = None,
        limit: int | None = None,
        offset: int = 0,
        name: str | None = None,
    ) -> list[Source]:
        """The current version of every source, the latest added first.

        `name` has words that the title or the origin must hold, in any letter case. The lab's attempts are left out
        unless `kind`, `origin` or `where` picks them.
        """
        store, (start, stop) = self._session.store(), page_bounds(limit, offset)
        seen = with_name(_filter(store, since, until, origin, None, kind, where, as_of), name)
        seen = replace(seen, lab=bool(seen.kind or seen.origin or seen.fields))
        listed = store.index.sources(seen, stop and stop - start, start)
        return as_they_stand(listed, store.index, Filter(store.audiences, as_of=seen.as_of))


def check_statement(
    statement: str, evidence: str | bytes | os.PathLike[str], quote: str | None, settings: Settings, models: Models
) -> Verdict:
    from bywhom.core.check import judge
    from bywhom.core.ingest.texts import evidence_text

    text = evidence_text(evidence, settings.limits())
    statement = checked_text(statement, "statement")
    return judge(statement, text, models, None if quote is None else checked_text(quote, "quote"))


def _filter(
    store: Store,
    since: Date | None,
    until: Date | None,
    origin: str | None,
    speaker: str | None,
    kind: str | None,
    where: Fields,
    as_of: Date | None,
) -> Filter:

    fields = checked_fields(where, "where")
    return filter_of(store.index, store.audiences, since, until, origin, speaker, kind, fields, as_of)


def asker_for(stores: list[Store], seen: Filter, own_words: Sequence[str]) -> Asker:
    from bywhom.core.ask.asker import Asker

    finder = finder_for(stores, [one.state(seen.as_of) for one in stores], own_words)
    return Asker(finder, stores[0].blobs, stores[0].models, seen)


def finder_for(stores: list[Store], states: list[ClaimState], own_words: Sequence[str] = ()) -> Finder:
    """`own_words` are what the caller wrote. No other query goes to an embedding server."""
    from bywhom.core.search.claims import ClaimSearch
    from bywhom.core.search.finder import Finder
    from bywhom.core.search.passages import Searcher

    first = stores[0]
    first.semantic.expect(own_words, first.audiences)
    pairs = zip(stores, states, strict=True)
    searches = [ClaimSearch(state, store.claim_semantic, store.models, store.progress) for store, state in pairs]
    return Finder(first.index, Searcher(first.index, first.semantic, first.models, first.progress), searches)


def _states(stores: list[Store], as_of: Date | None) -> list[ClaimState]:
    return [store.state(parse_date(as_of) if as_of else None) for store in stores]


def _entity(states: list[ClaimState], name: str) -> tuple[ClaimState, EntityGroup]:
    name = checked_text(name, "an entity's name")
    state = next((state for state in states if state.naming.find(name)), states[0])
    return state, state.naming.require(name)
