"""Keeps the claims in order. All that it does is an ordinary event, which anyone can read and undo."""

import tempfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from bywhom.base.errors import BywhomError, ClaimRefused
from bywhom.base.records import Actor, Claim
from bywhom.base.records.claims import EXPIRED, SUPPORTED, UNCONFIRMED
from bywhom.base.records.wiki import GardenReport
from bywhom.core.claims.aliases import proposed_aliases
from bywhom.core.claims.comparing import Comparer
from bywhom.core.claims.drafts import Draft, cite
from bywhom.core.claims.entities import naming_body
from bywhom.core.claims.evidence import CitedEvidence, examine, own_words, stored_text
from bywhom.core.claims.rechecking import Rechecker
from bywhom.core.claims.rejudging import rejudge
from bywhom.core.claims.writer import ClaimWriter
from bywhom.core.search.nearness import nearness_of
from bywhom.core.state import ClaimHistory, ClaimState, Weight
from bywhom.core.store.store import Store
from bywhom.core.wiki.building import audiences, refresh
from bywhom.core.wiki.filing.librarian import Librarian
from bywhom.core.wiki.filing.similarity import nearest, says_the_same
from bywhom.storage.ledger.bodies import WRITTEN, ClaimBody

_EXPIRED = "local/expired"


def garden(store: Store, actor: Actor, dry_run: bool) -> GardenReport:
    """A dry run works on a copy, so that it shows exactly what a real one would do."""
    if not dry_run:
        return _Gardener(store, actor).run()
    with tempfile.TemporaryDirectory() as folder:
        store.close()
        snapshot = store.storage.snapshot(Path(folder, "store"), store.progress)
        copy = Store(snapshot, store.audiences, store.models, store.progress, store.tree)
        try:
            copy.current()
            return replace(_Gardener(copy, actor).run(), dry_run=True)
        finally:
            copy.close()


class _Gardener:
    def __init__(self, store: Store, actor: Actor) -> None:
        self._store, self._actor = store, actor

    def run(self) -> GardenReport:
        store = self._store
        before = {dispute.id for dispute in store.state().disputes()}
        stale = Rechecker(store, self._actor).run(code=True)
        state = store.state()
        histories = [history for page in state.index.latest() for history in state.histories.of(page)][::-1]
        held = [history for history in histories if not state.statuses.ended(history)]
        unconfirmed = rejudge(store, self._actor, held)
        confirmed = [claim for history in held if (claim := self._confirm(state, history))]
        expired = self._note_expired(state, histories)
        merged = [claim for history in held if (claim := self._merge(history.id))]
        aliases = [claim for audience in audiences(store) for claim in self._aliases(audience)]
        Comparer(store, self._actor).catch_up()
        written = refresh(Librarian(store, self._actor), everything=True) if store.has_wiki else []
        state = store.state()
        conflicts = [state.conflict(dispute) for dispute in state.disputes() if dispute.id not in before]
        return GardenReport(stale, confirmed, expired, merged, conflicts, aliases, written, False, unconfirmed)

    def _confirm(self, state: ClaimState, history: ClaimHistory) -> Claim | None:
        """Checks again a claim that was recorded with no model at hand, or that an older check could not confirm."""
        # What an agent's claim changes was never checked, so it must not gain weight by its statement.
        if history.standing != UNCONFIRMED or (history.entry.agent and history.body.changes):
            return None
        evidence = self._supporting_evidence(state, history, history.statement)
        if not evidence:
            return None
        self._store.append(history.audience, self._actor, cite(self._store, evidence[0], claim=[history.id]))
        return self._store.state().claims([history.id])[0]

    def _supporting_evidence(self, state: ClaimState, history: ClaimHistory, statement: str) -> list[CitedEvidence]:
        """Those of a claim's citations that support a statement."""
        store, found = self._store, []
        for cited in state.support.citations(history):
            if cited.source and cited.source.kind != "code" and not cited.warning:
                with suppress(BywhomError):
                    found.append(examine(statement, stored_text(store, cited.source), cited.quote, store.models))
        return [evidence for evidence in found if evidence.citation.label == SUPPORTED]

    def _note_expired(self, state: ClaimState, histories: list[ClaimHistory]) -> list[Claim]:
        """Expiry takes effect by itself. Each is reported once, by this copy."""
        files = self._store.storage.files
        expired = [history for history in histories if state.statuses.ended(history) == EXPIRED]
        told = set((files.get(_EXPIRED) or b"").decode(errors="replace").split())
        files.put(_EXPIRED, " ".join(told | {history.id for history in expired}).encode())
        return [state.claim(history) for history in expired if history.id not in told]

    def _merge(self, id: str) -> Claim | None:
        """Merges a claim into an earlier one that says the same, which gains its author, entities and evidence."""
        store = self._store
        state = store.state()
        history = next(iter(state.histories.named([id])), None)
        if not history or not store.models.enabled or not _is_plain(state, history):
            return None
        for likeness, other in nearest(store, state, history.statement):
            earlier = other.entry.order < history.entry.order and other.statement != history.statement
            is_candidate = likeness >= nearness_of(store.models).alike and earlier and _is_plain(state, other)
            if not is_candidate or _scope(state, other) != _scope(state, history):
                continue
            evidence = self._supporting_evidence(state, history, other.statement)
            keeps_evidence = len(evidence) == len(history.citations)
            if keeps_evidence and says_the_same(history.statement, other.statement, store.models):
                draft = Draft(
                    _reworded(history, other.statement), history.audience, evidence, refs={"supersedes": [id]}
                )
                with suppress(ClaimRefused):
                    ClaimWriter(store, self._actor).write([draft])
                    return store.state().claims([id])[0]
        return None

    def _aliases(self, audience: str) -> list[Claim]:
        """Records the aliases that the audience's sources give to an entity, unless they name another."""
        store, claims = self._store, []
        state = store.state_for(audience)
        for group in filter(state.naming.is_live, state.naming.every()):
            for alias in proposed_aliases(store, state, group):
                cited = alias.citation
                if cited.source and cited.source.audience == audience and not store.state().naming.called(alias.name):
                    text = stored_text(store, cited.source)
                    message = next((n for n, one in enumerate(text.messages) if one.id == cited.locator), None)
                    body = naming_body("alias", (group.name[0], alias.name), group.name)
                    draft = Draft(body, audience, [own_words(text, message, (cited.start, cited.end))[1]])
                    claims += ClaimWriter(store, self._actor).write([draft])
        return claims


def _is_plain(state: ClaimState, history: ClaimHistory) -> bool:
    """Whether the claim is firm and undisputed, and holds nothing that a merge would lose."""
    body = history.body
    if body.reason or body.changes or body.references or body.expires or body.review_by or body.is_only_for_the_wiki:
        return False
    if history.events_of("claim", "decision") or history.entry.named("decision") or history.is_resolution:
        return False
    return history.weight == Weight.FIRM and not state.statuses.ended(history) and not state.statuses.disputes(history)


def _scope(state: ClaimState, history: ClaimHistory) -> tuple[object, ...]:
    fields = {pair for source in state.support.sources(history.citations) for pair in source.fields.items()}
    return history.audience, history.body.kind, history.body.paths, fields


def _reworded(history: ClaimHistory, statement: str) -> ClaimBody:
    old = history.body
    new = ClaimBody(old.kind, statement, date=old.date, said_by=history.author, about=old.about, paths=old.paths)
    new.repository = old.repository
    new.via = WRITTEN if old.via else None
    return new
