"""A checked claim that is ready to be written, and the events that it becomes."""

import re
from dataclasses import dataclass, field

from msgspec.structs import replace

from bywhom.base.errors import ClaimRefused, Hint, InvalidInput
from bywhom.base.records import TEAM, Actor
from bywhom.base.records.claims import DEAD_END, DECISION, SUPPORTED, UNCONFIRMED
from bywhom.base.text.language import is_english
from bywhom.core.claims.evidence import CitedEvidence
from bywhom.core.state import ClaimHistory, ClaimState, Weight
from bywhom.core.state.histories import weight_of
from bywhom.core.state.naming import label
from bywhom.core.store.store import Store
from bywhom.nlp.english.negation import is_negative
from bywhom.nlp.stems import stems
from bywhom.storage.ledger import Blobs, Event
from bywhom.storage.ledger.bodies import FILED, ChangeBody, ClaimBody, Name, SourceBody, event_of

_SET_ASIDE = re.compile(r"\b(?:not|never|instead of|rather than)\b[^,;.]*", re.IGNORECASE)


class NeedsAPerson(ClaimRefused):
    """An agent's claim would replace one that outweighs it."""


@dataclass
class Draft:
    body: ClaimBody
    audience: str
    evidence: list[CitedEvidence] = field(default_factory=list)
    rejected: list[tuple[str, str | None]] = field(default_factory=list)
    refs: dict[str, list[str]] = field(default_factory=dict)

    @property
    def is_supported(self) -> bool:
        return any(cited.citation.label == SUPPORTED for cited in self.evidence)


def narrowest(mentioned: list[str], chosen: str | None = None) -> str:
    """The audience for an event that mentions records of these audiences. It may mention only its own and `team`."""
    narrow = sorted(set(mentioned) - {TEAM})
    if len(narrow) > 1:
        raise InvalidInput(
            f"it draws on both {' and '.join(narrow)}, and can belong to only one", Hint("share", "{} one")
        )
    if chosen and narrow not in ([], [chosen]):
        raise InvalidInput(
            f"it draws on {narrow[0]}, so {chosen} may not read it", Hint("share", "record it there, then {} it")
        )
    return chosen or next(iter(narrow), TEAM)


def takes_up(option: str, old: str, new: str) -> bool:
    """Whether a new statement turns to an option that the old one rejected: it alone names it, and denies nothing.

    That can be told only of English.
    """
    words = set(stems(option))
    if not words or words <= set(stems(old)) or is_negative(new) or not is_english(new):
        return False
    return words <= set(stems(_SET_ASIDE.sub("", new)))


def unconfirm_unstated_changes(draft: Draft) -> None:
    """Evidence for an agent's statement is none for a change that the statement does not speak of."""
    said = set(stems(" ".join([draft.body.statement, *(cited.citation.quote for cited in draft.evidence)])))
    for change in draft.body.changes:
        told = change.target[1] if change.target else change.value or change.name or ""
        for evidence in draft.evidence if not said.issuperset(stems(told)) else ():
            evidence.citation.label = UNCONFIRMED
            evidence.citation.reasons = [f"neither the statement nor the evidence speaks of {told}"]


class EventBuilder:
    """`state` holds only what the draft's audience may read, so that nothing narrower shapes the events."""

    def __init__(self, store: Store, state: ClaimState, actor: Actor) -> None:
        self._store, self._state, self._actor = store, state, actor

    def body(self, draft: Draft) -> ClaimBody:
        """The draft's body, with each entity under its current name."""
        changes = [self._with_current_names(change) for change in draft.body.changes]
        slots = [self._state.slots.slot(change) for change in changes if not change.is_naming]
        if twice := next((slot for n, slot in enumerate(slots) if slot in slots[:n]), None):
            raise InvalidInput(f"it changes {twice[1][1:]} of {twice[0].label} twice; give one value")
        about = list(dict.fromkeys(map(self._current_name, draft.body.about)))
        if draft.body.via:
            # Only somebody's own claim brings back an entity that a person deleted.
            about = [name for name in about if not self._state.naming.is_removed(name)]
        return replace(draft.body, about=about, changes=changes)

    def identical_claim(self, draft: Draft, body: ClaimBody) -> ClaimHistory | None:
        """The claim in force that this actor has already recorded in exactly this form."""
        state, actor = self._state, self._actor
        for history in () if draft.refs.keys() - {"proposes"} else state.histories.with_statement(body.statement):
            entry = history.entry
            same = (entry.audience, entry.person, entry.agent) == (draft.audience, actor.person, actor.agent)
            same = same and history.would_replace == draft.refs.get("proposes", [])
            if same and history.body == body and not history.detached and state.statuses.latest(history) is history:
                claim = state.claim(history, alone=True)
                if (
                    not state.statuses.ended(history)
                    and not any(change.replaced_by for change in claim.changes)
                    and not any(citation.warning for citation in claim.citations)
                    and [citation.body for citation in history.citations] == [one.citation for one in draft.evidence]
                    and [(one.option, one.reason) for one in claim.rejected] == draft.rejected
                ):
                    return history
        return None

    def events(self, draft: Draft, body: ClaimBody) -> list[Event]:
        """The events that record a draft. The claim's own event comes first."""
        weight = weight_of(body.kind, self._actor.agent, draft.is_supported)
        old, mends = self._state.histories.named(draft.refs.get("supersedes", ())), draft.refs.get("mends", [])
        for history in [*old, *self._state.histories.named(draft.refs.get("overrules", ()))]:
            self._require_replaceable(history, weight, imported=body.via in ("import", *FILED) and not mends)
        fellows = [event.id for history in old for event in history.events_of("claim", "supersedes")]
        sides = self._state.histories.named(draft.refs.get("resolves", ()))
        fellows += [event.id for history in sides for event in history.events_of("claim", "resolves")]
        # To mend a typo is not to take a side, so it knows only what the claim knew.
        saw = list(dict.fromkeys([*(mends[-1:] or self._ids_seen(body)), *fellows]))
        earlier = [one for history in old for one in self._state.histories.referring_to(history, "decision")]
        claim = event_of(body, **draft.refs, saw=saw)
        if not mends and (taken_up := self._taken_up(draft, old, earlier)):
            claim.refs["supersedes"] = [*claim.refs["supersedes"], *taken_up]
        events = [claim]
        for evidence in draft.evidence:
            events += cite(self._store, evidence, claim=[claim.id])
        for option, reason in () if "proposes" in draft.refs else draft.rejected:
            dead_end = ClaimBody(DEAD_END, option, reason, body.date, body.undated, body.said_by, body.names)
            dead_end.paths, dead_end.repository, dead_end.via = body.paths, body.repository, body.via
            again = [one.id for one in earlier if one.statement == option and not self._state.statuses.ended(one)]
            events.append(event_of(dead_end, decision=[claim.id], supersedes=again))
        return events

    def _taken_up(self, draft: Draft, old: list[ClaimHistory], dead_ends: list[ClaimHistory]) -> list[str]:
        """The ids of the old decisions' dead ends that the new one chooses after all."""
        again = {option for option, _ in draft.rejected}
        return [
            one.id
            for one in dead_ends
            if draft.body.kind == DECISION and one.statement not in again and not self._state.statuses.ended(one)
            if all(takes_up(one.statement, history.statement, draft.body.statement) for history in old)
        ]

    def _current_name(self, name: Name) -> Name:
        group = self._state.naming.find(label(name))
        return (group.name[0] or name[0], group.name[1]) if group else name

    def _with_current_names(self, change: ChangeBody) -> ChangeBody:
        if change.is_naming:
            return change
        entity = self._current_name(change.entity)
        return replace(change, entity=entity, target=self._current_name(change.target) if change.target else None)

    def _ids_seen(self, body: ClaimBody) -> list[str]:
        """The ids for a claim's `saw`: in each slot, the claims that no other had seen. They lead to the rest."""
        return [id for one in body.changes if not one.is_naming for id in self._state.slots.contest(one).unseen()]

    def _require_replaceable(self, old: ClaimHistory, weight: Weight, imported: bool) -> None:
        if not imported and (later := self._state.statuses.successors(old)):
            raise InvalidInput(f"{old.id[:8]} is already superseded by {later[0][:8]}; change that one instead")
        if weight < old.weight:
            whose = f"{old.author}'s word" if old.entry.agent is None else "a claim that is better supported"
            raise NeedsAPerson(
                f"{old.id[:8]} is {whose}, which an agent may replace only on evidence; cite a source, or ask a person"
            )


def cite(store: Store, evidence: CitedEvidence, **refs: list[str]) -> list[Event]:
    """The citation's event, after that of any source that comes with it. `store_quotes` stores such a source's text."""
    text, made = evidence.text, []
    if text and text.source:
        refs["source"] = [text.source.id]
        if text.messages:
            refs["message"] = store.index.message_ids(text.source).get(evidence.citation.locator, [])
    else:
        if evidence.made:
            body = replace(evidence.made, text=Blobs.name(evidence.citation.quote.encode()))
        else:
            assert text, "a file that is only being tried"
            body = SourceBody("conversation" if text.messages else "document", text.origin, text.title, text.date)
        made = [event_of(body)]
        refs["source"] = [made[0].id]
    return [*made, event_of(evidence.citation, **refs)]


def store_quotes(store: Store, audience: str, evidence: list[CitedEvidence]) -> None:
    for cited in evidence:
        if cited.made:
            store.blobs.put("texts", audience, cited.citation.quote.encode())
