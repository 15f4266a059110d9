"""What the overviews list: filed documents, and decisions, rules and dead ends that stand by themselves."""

import heapq
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, islice

from bywhom.base.records import Filter, Source
from bywhom.base.records.claims import CURRENT, DEAD_END, DECISION, ENDED, PREFERENCE, RETRACTED
from bywhom.base.records.wiki import DECISION_PAGE, Page
from bywhom.core.context.briefs import authorship, option_with_reason
from bywhom.core.search.record_names import is_a_record, record_label
from bywhom.core.search.source_kinds import is_prose, path_of
from bywhom.core.state import ClaimHistory
from bywhom.core.state.histories import Weight
from bywhom.core.state.succession import is_rejected, is_undecided, is_unsettled, successions
from bywhom.core.wiki.contents import has_content
from bywhom.core.wiki.overviews.card import Card
from bywhom.core.wiki.overviews.carding import card_of, language_in
from bywhom.core.wiki.page_claims import PageClaims
from bywhom.core.wiki.rendering.summary import summary
from bywhom.nlp.english import statuses
from bywhom.storage.index.surveys import Survey

# How an item stands. One that is `OTHER` has a status of its own, which says neither that it holds nor that it is open.
HOLDS, OPEN, OTHER, REJECTED, OVER = "holds", "open", "other", "rejected", "over"
DOCUMENT = "document"
MOST_OF_A_KIND, _LONGEST_LINE = 300, 200


@dataclass(eq=False)
class Item:
    id: str
    kind: str
    """`DOCUMENT`, or a claim's kind. A decision record is a decision."""
    title: str
    page: Page | None
    date: str
    who: str
    people: list[str]
    """An agent's work counts for the person it worked for."""
    status: str
    standing: str
    number: str = ""
    said: str = ""
    why: str = ""
    dead_ends: list[str] = field(default_factory=list)
    alternatives: list[str] = field(default_factory=list)
    paths: list[str] = field(default_factory=list)
    about: list[str] = field(default_factory=list)
    replaced_by: list[str] = field(default_factory=list)
    source: Source | None = None


def latest_first(items: Iterable[Item]) -> list[Item]:
    """Items of one date keep their order."""
    return sorted(items, key=_date, reverse=True)


class Items:
    """`known` has the cards that still hold, by source. `cards` gains each one that is used."""

    def __init__(self, page_claims: PageClaims, known: Mapping[str, Card]) -> None:
        self._page_claims, self._state, self._known = page_claims, page_claims.state, known
        self.survey = Survey(page_claims.index.database, page_claims.audience)
        self.cards: dict[str, Card] = {}
        self._items: dict[str, Item | None] = {}

    @cached_property
    def documents(self) -> dict[str, Source]:
        return {source.id: source for source in self.survey.documents() if is_prose(source)}

    @cached_property
    def decisions(self) -> list[Item]:
        return list(self.latest_decisions())

    def latest_decisions(self) -> Iterator[Item]:
        """In any status, the latest first. Records and recorded decisions are in one list."""
        likely = [one for one in self.documents.values() if self._may_be_a_record(one)]
        likely.sort(key=lambda one: ((one.date or "")[:10], record_label(one)), reverse=True)
        items = heapq.merge(
            filter(None, map(self.of_document, likely)), latest_first(self.claims), key=_date, reverse=True
        )
        return islice((item for item in items if item.kind == DECISION), MOST_OF_A_KIND)

    @cached_property
    def claims(self) -> list[Item]:
        """The latest decisions, rules and dead ends that no document's own item tells."""
        state, found = self._state, []
        for kind in (DECISION, PREFERENCE, DEAD_END):
            histories = chain.from_iterable(map(state.histories.of, state.index.latest(kind)))
            alone = filter(self._stands_alone, islice(histories, 10 * MOST_OF_A_KIND))
            found += state.statuses.distinct(islice(alone, MOST_OF_A_KIND))
        return list(map(self._of_claim, found))

    def governing(self) -> list[Item]:
        """The latest items that name code paths."""
        state = self._state
        entries = islice(chain.from_iterable(state.index.at_paths([""], "")), MOST_OF_A_KIND)
        histories = sorted(state.histories.of(entries), key=lambda one: one.date_order, reverse=True)
        sources = {one: state.support.sources(one.current_verdicts()) if one.body.via else [] for one in histories}
        ids = (id for history, cited in sources.items() for id in (history.id, *(one.id for one in cited)))
        return [item for item in dict.fromkeys(map(self.with_id, ids)) if item and item.paths]

    def with_id(self, id: str) -> Item | None:
        if id in self.documents:
            return self.of_document(self.documents[id])
        return self._claims_by_id.get(id)

    def language_of(self, source: Source) -> str:
        return language_in(self._page_claims, source)

    def card(self, source: Source) -> Card | None:
        return self.cards.get(source.id) if self.of_document(source) else None

    def of_document(self, source: Source) -> Item | None:
        """None for a document that has nothing on a page."""
        if source.id not in self._items:
            self._items[source.id] = self._of_document(source)
        return self._items[source.id]

    def _of_document(self, source: Source) -> Item | None:
        page_claims = self._page_claims
        if not (card := self._known.get(source.id) or card_of(page_claims, source)):
            return None
        self.cards[source.id] = card
        stands = successions([source], page_claims.index, Filter(self._state.audiences))[source]
        page, number = page_claims.page(card.page), record_label(source)
        is_filed_as_one = is_a_record(path_of(source)) and (number or source.status)
        is_record = is_filed_as_one or (card.decides and self._may_be_a_record(source))
        return Item(
            id=source.id,
            kind=DECISION if is_record else DOCUMENT,
            title=page.title if page else source.title,
            page=page,
            date=(source.date or "")[:10],
            who=source.author or "",
            people=_names_in([source.author or ""]),
            status=stands.status or (source.status or "").partition(";")[0],
            standing=OVER if stands.retired and not stands.partly else _standing(source, stands.partly, card),
            number=number if is_record else "",
            said=card.said if not page or card.said != page.title else "",
            why=card.why,
            dead_ends=card.dead_ends,
            alternatives=card.alternatives,
            paths=card.paths,
            replaced_by=[stands.replaced_by.id] if stands.replaced_by else [],
            source=source,
        )

    def _may_be_a_record(self, source: Source) -> bool:
        return bool(source.status) or is_a_record(path_of(source)) or source.id in self._founders_of_decisions

    @cached_property
    def _founders_of_decisions(self) -> set[str]:
        pages = (page for page in self._page_claims.pages.values() if page.type == DECISION_PAGE)
        first = {id for page in pages for event in self._page_claims.events(page) for id in event.named("source")}
        held = (
            one
            for id in first - self.documents.keys()
            for one in self._page_claims.index.with_id(id, self._state.audiences)
        )
        origins = {one.origin for one in held}
        return first | {id for id, one in self.documents.items() if one.origin in origins}

    @cached_property
    def _claims_by_id(self) -> dict[str, Item]:
        equals = self._state.statuses.with_equals
        pairs = zip(self.claims, self._state.histories.named(item.id for item in self.claims), strict=True)
        return {one.id: item for item, history in pairs for one in equals(history)}

    def share_of_claims(self, word: str) -> float:
        """Of all the claims, how many have a word."""
        return self._state.index.frequency(word, self._claim_count) / max(1, self._claim_count)

    @cached_property
    def _claim_count(self) -> int:
        return self._state.index.count()

    def _stands_alone(self, history: ClaimHistory) -> bool:
        """What was forgotten is left out, and so is a passage that a new version of its document replaced."""
        is_told_with_another = history.is_resolution or history.entry.named("decision")
        if history.audience != self._page_claims.audience or history.weight == Weight.NONE or is_told_with_another:
            return False
        ended = self._state.statuses.ended(history)
        if ended == RETRACTED or history.is_naming or history.is_misspelt or (ended and history.is_filed):
            return False
        sources = self._state.support.sources(history.current_verdicts()) if history.body.via else []
        if history.body.kind != DECISION or history.body.via == "import":
            return not any(one.kind == "document" for one in sources)
        told = (self.with_id(one.id) for one in sources if one.id in self.documents and self._may_be_a_record(one))
        return not any(item and item.kind == DECISION for item in told)

    def _of_claim(self, history: ClaimHistory) -> Item:
        claim, page = self._state.claim(history), self._page_claims.page_of(history)
        is_checked = self._state.statuses.latest(history).weight == Weight.FIRM
        status = claim.status.capitalize() if claim.status != CURRENT or is_checked else "Unchecked"
        standing = OVER if claim.status in ENDED else HOLDS if status == CURRENT.capitalize() else OPEN
        page = page if page and standing != OVER and has_content(self._page_claims, page) else None
        return Item(
            id=history.id,
            kind=claim.kind,
            title=_in_a_line(claim.statement),
            page=page,
            date=(claim.date or "")[:10],
            who=authorship(claim),
            people=_names_in([claim.author] if claim.agent else claim.authors),
            status=status,
            standing=standing,
            number=claim.id[:8],
            why=_in_a_line(claim.reason or ""),
            dead_ends=list(map(option_with_reason, claim.rejected)),
            paths=claim.paths,
            about=claim.about,
            replaced_by=[one.id for one in self._state.histories.as_now_spelt(claim.superseded_by)],
        )


def _in_a_line(words: str) -> str:
    return words if len(words) <= _LONGEST_LINE and "\n" not in words else summary(words, "")


def _names_in(authors: list[str]) -> list[str]:
    """A document may give several people as its one author, and a claim that is drawn from it then does too."""
    return [name for author in authors for name in re.split(r", | and ", author) if name]


def _date(item: Item) -> str:
    return item.date


def _standing(source: Source, is_partly_retired: bool, card: Card) -> str:
    if is_rejected(source):
        return REJECTED
    if is_undecided(source) or is_unsettled(source):
        return OPEN
    if card.is_in_doubt and not source.status:
        return OTHER
    return HOLDS if is_partly_retired or not source.status or statuses.ACCEPTED.search(source.status) else OTHER
