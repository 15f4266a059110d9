"""Puts each claim that is on no page onto one, makes pages as needed, routes them into folders, and links them."""

from bywhom.base.records import Actor, Source
from bywhom.base.records.claims import DEAD_END, DECISION, PREFERENCE
from bywhom.base.records.wiki import DECISION_PAGE, ENTITY, PROJECT, TOPIC, Page
from bywhom.base.text.captions import unnumbered
from bywhom.core.claims.evidence import EvidenceText, stored_text
from bywhom.core.search.nearness import nearness_of
from bywhom.core.state import ClaimHistory, EntityGroup
from bywhom.core.state.additions import take_in
from bywhom.core.store.store import Store
from bywhom.core.wiki.editing.sentences import NOTES
from bywhom.core.wiki.filing.corpus import Corpus
from bywhom.core.wiki.filing.deciding import is_a_decision_record
from bywhom.core.wiki.filing.excerpts import heading_at
from bywhom.core.wiki.filing.folders import USUAL_FOLDERS, Router
from bywhom.core.wiki.filing.similarity import near_pages
from bywhom.core.wiki.filing.steps import Steps
from bywhom.core.wiki.filing.titles import alternatives, section_names, title_of
from bywhom.core.wiki.layout import folder_path
from bywhom.core.wiki.page_claims import PageClaims
from bywhom.core.wiki.placements import places_of, put_on
from bywhom.core.wiki.stranded import stranded
from bywhom.storage.ledger import Event
from bywhom.storage.ledger.bodies import BACKGROUND, EXCERPT, PageBody, PlacementBody, RelationBody, event_of

SECTIONS = {DECISION: "Decisions", PREFERENCE: "Rules", DEAD_END: "Dead ends"}
_MOST_LINKS, _MOST_OFFERED, _MOST_COMPARED = 4, 6, 8
# An entity gets a page of its own once this many pages speak of it.
_PAGES_FOR_AN_ENTITY = 3


class Placer:
    def __init__(self, store: Store, actor: Actor, audience: str, steps: Steps, corpus: Corpus | None = None) -> None:
        self._store, self._actor, self._audience, self._steps = store, actor, audience, steps
        self._page_claims, self._bars = PageClaims(store, audience), nearness_of(store.models)
        self._corpus = corpus or Corpus(store, audience)
        self._last_written: int | None = None
        self._repeated: dict[object, dict[Page, str]] = {}
        """Where equal claims are, for as long as placing another of them adds no page."""

    def place_all(self) -> None:
        """A document's claims stay together. The rest are placed one by one."""
        state, groups = self._page_claims.state, dict[object, list[str]]()
        for history in state.histories.of(one for one in state.index.unplaced() if one.audience == self._audience):
            source = self._source(history)
            if source and source.kind == "document" and history.body.via:
                groups.setdefault(source, []).append(history.id)
            else:
                groups[history.id] = [history.id]
        for done, (key, ids) in enumerate(groups.items(), start=1):
            histories = self._page_claims.state.histories.named(ids)
            if isinstance(key, Source):
                self._write(self._place_document(key, histories))
            else:
                self._write(self._place_claim(histories[0]))
            self._write(self._entity_pages(self._page_claims.state.histories.named(ids)))
            self._store.progress("Placing", done, len(groups))
        for id in [history.id for history in stranded(self._page_claims)]:
            self._write(self._place_claim(self._page_claims.state.histories.named([id])[0]))

    def _write(self, events: list[Event]) -> None:
        """It keeps the state if it can, since a new one would load again every claim that shares a slot."""
        if not events:
            return
        self._store.append(self._audience, self._actor, events)
        state = self._page_claims.state
        added = state.index.with_ids(event.id for event in events)
        numbers = sorted(entry.number for entry in added)
        wrote_alone = bool(numbers) and numbers[0] - 1 == self._last_written
        self._last_written = max(numbers, default=None)
        kept = state if wrote_alone and take_in(state, added) else None
        self._repeated = self._repeated if kept else {}
        self._page_claims = PageClaims(self._store, self._audience, kept)

    def _place_document(self, source: Source, histories: list[ClaimHistory]) -> list[Event]:
        page_claims, text = self._page_claims, stored_text(self._store, source)
        title = given = title_of(source, self._corpus)
        sections = self._sections(histories, text, title, source.title)
        state = page_claims.state
        earlier = state.histories.owning(state.citations_of(self._store.index.lineage(source)))
        pages = (page_claims.page_of(history) for history in earlier if history.body.via)
        page = next((one for one in pages if one and one.fields == source.fields), None)
        near = [] if page else self._near(histories, source.fields)
        if not page:
            title = self._title_from_step(histories, near) or title
            if title == given and any(history.body.via in (EXCERPT, BACKGROUND) for history in histories):
                title = self._own_title(title, source)
            elif near and near[0][0] >= self._bars.same_topic:
                page = near[0][1]
        page = page or page_claims.titled(title, source.fields)
        kind = DECISION_PAGE if is_a_decision_record(source, text) else TOPIC
        if page:
            return _placements(histories, sections, page.id) + self._retitled(page, source, given)
        made = self._new_page(title, kind, source.fields, histories, near, source=[source.id])
        return made + _placements(histories, sections, made[0].id)

    def _sections(self, histories: list[ClaimHistory], text: EvidenceText, *titles: str) -> list[str]:
        """The source's headings. A chat has none, so its decisions and rules get the usual ones."""
        cited = [history.citations[0].body for history in histories]
        names = section_names([one.heading for one in text.sections], *titles)
        return [
            names.get(heading_at(text, one.start)) or (SECTIONS.get(history.body.kind, "") if one.speaker else "")
            for history, one in zip(histories, cited, strict=True)
        ]

    def _retitled(self, page: Page, source: Source, title: str) -> list[Event]:
        """A page follows its document's title, unless a person has given it another."""
        versions = self._store.index.lineage(source)
        last = [event for event in self._page_claims.events(page) if event.body.title][-1]
        follows = set(last.named("source")) & (set(versions) - {source.id})
        was = (one for id in follows for one in self._store.index.with_id(id, (self._audience,)))
        former = {name for one in was for name in (title_of(one, self._corpus), unnumbered(one.title))}
        if page.title in former - {title} and not self._page_claims.titled(title, page.fields):
            return [event_of(PageBody(title), page=[page.id], source=[source.id])]
        return []

    def _own_title(self, title: str, source: Source) -> str:
        """A title that no other document's page has. Excerpts make sense only in one document's order and status."""
        page_claims = self._page_claims
        for name in alternatives(title, source):
            page = page_claims.titled(name, source.fields)
            if not page or not page_claims.events(page)[0].named("source"):
                break
        return name

    def _place_claim(self, history: ClaimHistory) -> list[Event]:
        """Places a claim where what it replaces or repeats is; else with its entity, nearest claims or project."""
        page_claims, state, source = self._page_claims, self._page_claims.state, self._source(history)
        fields, section = source.fields if source else {}, SECTIONS.get(history.body.kind, NOTES)
        replaced = places_of(page_claims, state.histories.named(history.entry.named("supersedes")))
        words = history.statement, history.scope
        repeated = self._repeated.pop(words, None) or places_of(page_claims, state.histories.equals(history))
        places = replaced | {page: at for page, at in repeated.items() if page not in replaced}
        if places := {page: at for page, at in places.items() if not source or page.fields == fields}:
            self._repeated[words] = {} if replaced else repeated
            return put_on(history.id, places)
        groups, near = state.naming.groups_of(history), self._near([history], fields)
        if chosen := self._title_from_step([history], near):
            title, kind = chosen, TOPIC
        elif groups:
            title, kind = self._entity_title(groups[0], fields), ENTITY
        elif near and near[0][0] >= self._bars.joins:
            return _placements([history], [section], near[0][1].id)
        else:
            title, kind = (fields["project"], PROJECT) if "project" in fields else (section, TOPIC)
        sections = ["" if title == section else section]
        if page := page_claims.titled(title, fields):
            return _placements([history], sections, page.id)
        made = self._new_page(title, kind, fields, [history], near if kind == ENTITY else [], claim=[history.id])
        return made + _placements([history], sections, made[0].id)

    def _entity_pages(self, histories: list[ClaimHistory]) -> list[Event]:
        page_claims, events = self._page_claims, []
        spoken_of = {group: history for history in histories for group in page_claims.state.naming.groups_of(history)}
        for group, history in spoken_of.items():
            if not page_claims.titled(title := self._entity_title(group, {}), {}):
                others = page_claims.state.histories.of(page_claims.state.index.last_mentioning(group.folded, 40))
                pages = {page for page in map(page_claims.page_of, others) if page and not page.fields}
                if len(pages) >= _PAGES_FOR_AN_ENTITY:
                    events += self._new_page(title, ENTITY, {}, [], [], claim=[history.id])
        return events

    def _entity_title(self, group: EntityGroup, fields: dict[str, str]) -> str:
        """The title of the entity's page under any of its names, or else its name."""
        pages = (self._page_claims.titled(name, fields) for name in sorted(group.folded))
        return next((page.title for page in pages if page), group.name[1])

    def _near(self, histories: list[ClaimHistory], fields: dict[str, str]) -> list[tuple[float, Page]]:
        """Pages of sources whose fields differ are never joined."""
        near = near_pages(self._store, self._page_claims, histories[:_MOST_COMPARED])
        return [(score, page) for score, page in near if page.fields == fields][:_MOST_OFFERED]

    def _title_from_step(self, histories: list[ClaimHistory], near: list[tuple[float, Page]]) -> str | None:
        place, state = self._steps.place, self._page_claims.state
        return place([state.claim(history) for history in histories], [page for _, page in near]) if place else None

    def _new_page(
        self,
        title: str,
        kind: str,
        fields: dict[str, str],
        histories: list[ClaimHistory],
        near: list[tuple[float, Page]],
        **refs: list[str],
    ) -> list[Event]:
        """The events that make and link a page. The page's own event comes first."""
        title, router, steps = " ".join(title.split())[:120], Router(self._store, self._page_claims), self._steps
        usual = folder_path(f"projects/{fields['project']}") if "project" in fields else USUAL_FOLDERS[kind]
        draft = Page("", title, kind, usual, "", self._audience, fields)
        chosen = steps.route(draft, router.open) if steps.route else None
        folder = router.route(draft, histories, near) if chosen is None else folder_path(chosen)
        made = event_of(PageBody(title, folder, kind, fields), **refs)
        linked = steps.link(draft, [page for _, page in near]) if steps.link else None
        if linked is None:
            linked = [page for score, page in near if score >= self._bars.related][:_MOST_LINKS]
        return [made, *(event_of(RelationBody(), pages=[made.id, page.id]) for page in linked)]

    def _source(self, history: ClaimHistory) -> Source | None:
        return next(iter(self._page_claims.state.support.sources(history.citations)), None)


def _placements(histories: list[ClaimHistory], sections: list[str], page: str) -> list[Event]:
    pairs = zip(histories, sections, strict=True)
    return [event_of(PlacementBody(section), claim=[history.id], page=[page]) for history, section in pairs]
