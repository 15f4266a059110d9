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
from bywhom.core.claims.entities import naming
from bywhom.core.claims.evidence import CitedEvidence, examine, own_words, stored_text
from bywhom.core.claims.rechecking import Rechecker
from bywhom.core.claims.writer import ClaimWriter
from bywhom.core.state import ClaimHistory, ClaimState, Weight
from bywhom.core.store.store import Store
from bywhom.core.wiki.building import audiences, refresh
from bywhom.core.wiki.filing.librarian import Librarian
from bywhom.core.wiki.filing.similarity import ALIKE, nearest, says_the_same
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
        confirmed = [claim for history in held if (claim := self._confirm(state, history))]
        expired = self._note_expired(state, histories)
        merged = [claim for history in held if (claim := self._merge(history.id))]
        aliases = [claim for audience in audiences(store) for claim in self._aliases(audience)]
        Comparer(store, self._actor).catch_up()
        written = refresh(Librarian(store, self._actor), everything=True) if store.has_wiki else []
        state = store.state()
        conflicts = [state.conflict(dispute) for dispute in state.disputes() if dispute.id not in before]
        return GardenReport(stale, confirmed, expired, merged, conflicts, aliases, written, dry_run=False)

    def _confirm(self, state: ClaimState, history: ClaimHistory) -> Claim | None:
        """One that was recorded with no model at hand, or that an older check could not confirm."""
        for evidence in (
            self._evidence(state, history, history.body.statement) if history.standing == UNCONFIRMED else ()
        ):
            # What an agent's claim changes was never checked, so it must not gain weight by its statement.
            if not (history.entry.agent and history.body.changes):
                self._store.append(history.entry.audience, self._actor, cite(self._store, evidence, claim=[history.id]))
                return self._now(history.id)
        return None

    def _evidence(self, state: ClaimState, history: ClaimHistory, statement: str) -> list[CitedEvidence]:
        """Those of its citations that support a statement."""
        found = []
        for cited in (
            one
            for one in state.support.citations(history)
            if one.source and one.source.kind != "code" and not one.warning
        ):
            assert cited.source
            with suppress(BywhomError):
                evidence = examine(statement, stored_text(self._store, cited.source), cited.quote, self._store.models)
                found += [evidence] * (evidence.citation.label == SUPPORTED)
        return found

    def _note_expired(self, state: ClaimState, histories: list[ClaimHistory]) -> list[Claim]:
        """Expiry takes effect by itself. Each is reported once, by this copy."""
        files, expired = (
            self._store.storage.files,
            [history for history in histories if state.statuses.ended(history) == EXPIRED],
        )
        told = set((files.get(_EXPIRED) or b"").decode(errors="replace").split())
        files.put(_EXPIRED, " ".join(told | {history.id for history in expired}).encode())
        return [state.claim(history) for history in expired if history.id not in told]

    def _merge(self, id: str) -> Claim | None:
        """The later gives way to the earlier wording, which gains its author, entities and evidence."""
        store = self._store
        state = store.state()
        history = next(iter(state.histories.named([id])), None)
        if not history or not store.models.enabled or not _is_plain(state, history):
            return None
        for likeness, other in nearest(store, state, history.body.statement):
            same = (other.entry.audience, other.body.kind, other.body.paths) == (
                history.entry.audience,
                history.body.kind,
                history.body.paths,
            )
            earlier = other.entry.order < history.entry.order and other.body.statement != history.body.statement
            if (
                likeness >= ALIKE
                and same
                and earlier
                and _is_plain(state, other)
                and _scope(state, history) == _scope(state, other)
            ):
                evidence_list = self._evidence(state, history, other.body.statement)
                if len(evidence_list) == len(history.citations) and says_the_same(
                    history.body.statement, other.body.statement, store.models
                ):
                    body = ClaimBody(
                        history.body.kind, other.body.statement, date=history.body.date, said_by=history.author
                    )
                    body.about, body.paths, body.repository, body.via = (
                        history.body.about,
                        history.body.paths,
                        history.body.repository,
                        history.body.via and WRITTEN,
                    )
                    with suppress(ClaimRefused):
                        ClaimWriter(store, self._actor).write(
                            [Draft(body, history.entry.audience, evidence_list, refs={"supersedes": [history.id]})]
                        )
                        return self._now(history.id)
        return None

    def _aliases(self, audience: str) -> list[Claim]:
        """Those that a source of the audience gives to an entity, and that name no other."""
        store, claims = self._store, []
        state = store.state_for(audience)
        for group in filter(state.naming.is_live, state.naming.every()):
            for alias in proposed_aliases(store, state, group):
                cited = alias.citation
                if (
                    cited.source
                    and cited.source.audience == audience
                    and not store.state().naming.candidates(("", alias.name))
                ):
                    text = stored_text(store, cited.source)
                    message = next((n for n, one in enumerate(text.messages) if one.id == cited.locator), None)
                    body = naming("alias", (group.name[0], alias.name), group.name)
                    draft = Draft(body, audience, [own_words(text, message, (cited.start, cited.end))[1]])
                    claims += ClaimWriter(store, self._actor).write([draft])
        return claims

    def _now(self, id: str) -> Claim:
        state = self._store.state()
        return state.claim(state.histories.named([id])[0])


def _is_plain(state: ClaimState, history: ClaimHistory) -> bool:
    """It holds nothing that a merge would lose."""
    body = history.body
    extras = (
        body.reason
        or body.changes
        or body.references
        or body.expires
        or body.review_by
        or history.events_of("claim", "decision")
    )
    firm = history.weight == Weight.FIRM and not state.statuses.ended(history) and not state.statuses.disputes(history)
    return (
        firm
        and not extras
        and not body.is_only_for_the_wiki
        and not history.entry.named("decision")
        and not history.is_resolution
    )


def _scope(state: ClaimState, history: ClaimHistory) -> set[tuple[str, str]]:
    return {
        pair for source in filter(None, map(state.support.source, history.citations)) for pair in source.fields.items()
    }
