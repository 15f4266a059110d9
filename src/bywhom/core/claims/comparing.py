"""Compares claims with those that are like them, and records each conflict in meaning as an event."""

import json
from contextlib import suppress
from functools import lru_cache
from itertools import islice, product

from bywhom.base.errors import StoreError
from bywhom.base.records import PRIVATE, TEAM, Actor
from bywhom.base.records.claims import DEAD_END
from bywhom.base.settings import MULTILINGUAL
from bywhom.base.text.evident import evident_language
from bywhom.base.text.language import ENGLISH
from bywhom.base.text.sentences import pieces
from bywhom.base.text.terms import fold, key_of
from bywhom.core.check.contradiction import CHECKER, contradiction, least_cosine, topic_terms
from bywhom.core.check.parts import sentences
from bywhom.core.search.sections import is_metadata
from bywhom.core.state import ClaimHistory, ClaimState
from bywhom.core.state.paths import governs
from bywhom.core.store.store import Store
from bywhom.nlp.english.cues import LEANS
from bywhom.nlp.stems import overlap
from bywhom.storage.index import Entry
from bywhom.storage.ledger import Event
from bywhom.storage.ledger.bodies import BACKGROUND, EXCERPT, ConflictBody, event_of

# How many claims each way of looking offers, and how many of them the model reads.
_CANDIDATES, _MOST_READ = 12, 4
_PROGRESS_FILE = "local/compared"
_LEAST_OVERLAP = 0.55


class Comparer:
    def __init__(self, store: Store, actor: Actor) -> None:
        self._store, self._actor = store, actor

    def record(self, entries: list[Entry]) -> None:
        for audience, events in self.conflicts(entries).items():
            self._store.append(audience, self._actor, events)

    def catch_up(self) -> None:
        """Compares claims that came from other writers or were written with no model. Its progress is kept locally."""
        store, clocks = self._store, dict[str, int]()
        with suppress(ValueError, TypeError, AttributeError):
            clocks = {
                log: int(clock) for log, clock in json.loads(store.storage.files.get(_PROGRESS_FILE) or b"{}").items()
            }
        # What the rules alone have seen is kept apart, since the model has yet to see it. So is each set of models.
        models = store.models
        mode = "rules:" if not models.enabled else f"{MULTILINGUAL}:" if models.is_multilingual else ""
        reached = {log.removeprefix(mode): clock for log, clock in clocks.items() if log.startswith(mode)}
        before = dict(clocks)
        for page in store.state().index.after(reached):
            self.record(page)
            for entry in page:
                log = f"{mode}{entry.audience}/{entry.writer}"
                clocks[log] = max(clocks.get(log, 0), entry.clock)
        # A reader who sees only some audiences has not compared them with the rest.
        if clocks != before and store.audiences is None and (not models.enabled or models.entailer()):
            with suppress(StoreError):
                store.storage.files.put(_PROGRESS_FILE, json.dumps(clocks).encode())

    def conflicts(self, entries: list[Entry], embed: bool = True) -> dict[str, list[Event]]:
        """The conflict events to record, by audience. Without `embed`, no new vectors are made."""
        state, found = self._store.state(), dict[str, list[Event]]()
        compared: set[frozenset[ClaimHistory]] = set()
        histories = [history for history in state.in_force(entries) if _is_comparable(state, history)]
        for done, history in enumerate(histories, start=1):
            alike = self._alike(state, history, embed)
            rivals = [(other, said) for other in alike if (said := _wordings(other, history))]
            read = (rival for rival in rivals if _may_conflict(state, history, rival[0]))
            for other, said in islice(read, _MOST_READ if self._store.models.enabled else None):
                pair = frozenset((history, other))
                if pair not in compared and (audience := _audience_of({one.audience for one in pair})):
                    compared.add(pair)
                    # An excerpt's sentence is the best match among all these, so each counts as a try.
                    tried = alike if EXCERPT in (history.body.via, other.body.via) else rivals
                    if reason := contradiction(*said, self._store.models, len(tried)):
                        event = event_of(ConflictBody(reason, CHECKER), disputes=[other.id, history.id])
                        found.setdefault(audience, []).append(event)
            self._store.progress("Comparing", done, len(histories))
        return found

    def _alike(self, state: ClaimState, history: ClaimHistory, embed: bool) -> list[ClaimHistory]:
        """First those that have all its words, and then those that are near it in meaning, the nearest first."""
        store, index, terms = self._store, state.index, list(dict.fromkeys(topic_terms(history.statement)))
        found = state.in_force(index.numbered(index.with_all(terms, 4 * _CANDIDATES)))
        language = evident_language(history.statement)
        found.sort(key=lambda one: -overlap(one.statement, history.statement, language))
        is_worth_embedding = store.models.enabled and index.has_other_than(history.entry.number)
        if is_worth_embedding and (
            similarity := store.claim_semantic.compare(history.statement, store.progress, embed)
        ):
            cosines = similarity.nearest_claims(index, _CANDIDATES)
            near = {key: cosine for key, cosine in cosines.items() if cosine >= least_cosine(store.models)}
            found += sorted(state.in_force(index.with_keys(near)), key=lambda one: -near[key_of(one.statement)])
        others = (one for one in dict.fromkeys(found) if one.statement != history.statement)
        return [one for one in others if _is_comparable(state, one)]


def _is_comparable(state: ClaimState, history: ClaimHistory) -> bool:
    """A dead end is worded as the thing that was not done, and a naming says nothing of the world."""
    if history.body.kind == DEAD_END or history.body.via == BACKGROUND or history.is_naming or history.is_resolution:
        return False
    return state.is_relied_on(history) and not is_metadata(history.statement)


def _wordings(one: ClaimHistory, other: ClaimHistory) -> tuple[str, str] | None:
    """An excerpt was not written to stand alone, so only a sentence of it that is much like the other is compared."""
    if EXCERPT not in (one.body.via, other.body.via):
        return one.statement, other.statement
    sides = [_prose(side.statement) if side.body.via == EXCERPT else [side.statement] for side in (one, other)]
    language = evident_language(other.statement)
    best = max(product(sides[0], sides[1]), key=lambda pair: overlap(pair[0], pair[1], language), default=None)
    return best if best and overlap(best[0], best[1], language) >= _LEAST_OVERLAP else None


@lru_cache(maxsize=1024)
def _prose(excerpt: str) -> list[str]:
    """Two examples of code differ without disagreeing, and a table's row says nothing without its header."""
    kept = (excerpt[piece.start : piece.end] for piece in pieces(excerpt) if piece.kind not in ("code", "row"))
    is_english = evident_language(excerpt) == ENGLISH
    return [said for one in kept for said in sentences(one) if not (is_english and LEANS.match(said))]


def _audience_of(audiences: set[str]) -> str | None:
    """A conflict's audience, or None between two that may not learn of each other. Only the owner reads `private`."""
    narrow = audiences - {TEAM}
    if PRIVATE in narrow:
        return PRIVATE
    return None if len(narrow) > 1 else next(iter(narrow), TEAM)


def _may_conflict(state: ClaimState, one: ClaimHistory, other: ClaimHistory) -> bool:
    known = [event for equal in state.statuses.with_equals(one) for event in equal.events_of("conflict", "disputes")]
    if any(equal.id in event.named("disputes") for event in known for equal in state.statuses.with_equals(other)):
        return False
    for ours, theirs in product(state.support.sources(one.citations), state.support.sources(other.citations)):
        # Sources with different fields are about different things, and one source's parts are taken to agree.
        differ = any(theirs.fields.get(key, value) != value for key, value in ours.fields.items())
        if differ or (ours == theirs and one.is_filed and other.is_filed):
            return False
    changed = [{state.naming.group(own.change.entity) for own in state.slots.of(side)} for side in (one, other)]
    # Where both change one entity, their changes say whether they clash.
    return changed[0].isdisjoint(changed[1]) and not _differ_in_scope(state, one, other)


def _differ_in_scope(state: ClaimState, one: ClaimHistory, other: ClaimHistory) -> bool:
    """Whether claims such as "Use Postgres" and "Use MySQL" are set apart only by their paths or entities."""
    ours, theirs = one.body.paths, other.body.paths
    if ours and theirs and not any(governs(a, b) or governs(b, a) for a in ours for b in theirs):
        return True
    groups = [set(state.naming.groups_of(history)) for history in (one, other)]
    said = [fold(history.statement) for history in (one, other)]
    named = any(name in said[0] or name in said[1] for side in groups for group in side for name in group.folded)
    return all(groups) and not groups[0] & groups[1] and not named
