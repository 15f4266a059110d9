"""Sets a source's drafts against the claims that there are: a duplicate, a newer version, or new."""

from bywhom.base.errors import ClaimRefused
from bywhom.base.records import Source
from bywhom.base.records.claims import SUPPORTED
from bywhom.core.claims.drafts import Draft
from bywhom.core.claims.evidence import examine
from bywhom.core.state import ClaimHistory, ClaimState
from bywhom.core.store.store import Store
from bywhom.core.wiki.filing.similarity import ALIKE, nearest, says_the_same
from bywhom.core.wiki.filing.steps import CONFLICT, DUPLICATE, NEWER, Steps
from bywhom.nlp.english.stems import overlap
from bywhom.storage.ledger.bodies import FILED, WRITTEN

# The share of words that a claim from an earlier version must have, for a draft to be its newer form.
_REWORDED = 0.4


class Matcher:
    """Conflicts in meaning are found when the drafts are written, as for any claim."""

    def __init__(self, store: Store, state: ClaimState, source: Source, steps: Steps) -> None:
        self._store, self._state, self._source, self._steps = store, state, source, steps
        cited = [mark for mark in state.index.referring(store.index.lineage(source)) if mark.kind == "citation"]
        self._earlier = state.histories.named(dict.fromkeys(id for mark in cited for id in mark.named("claim")))
        self.is_barred = any(not mark.body for mark in cited)
        self.disputes: list[tuple[Draft, str]] = []

    def sort(self, drafts: list[Draft], whole: bool) -> tuple[list[Draft], list[ClaimHistory]]:
        """The drafts to write; and if they are the `whole` source's, its filed claims that have no successor."""
        state, new = self._state, dict[str, Draft]()
        held = [history for history in self._earlier if history.body.via in FILED and not state.statuses.ended(history)]
        left = list(held) if whole else []
        for draft in drafts:
            self._relate(draft)
            same = [
                history
                for history in held
                if (history.body.statement, history.body.via) == (draft.body.statement, draft.body.via)
            ]
            if same and not state.support.lapse(same[0]):
                left = [history for history in left if history not in same]
            elif not self._is_settled(draft):
                new.setdefault(draft.body.statement, draft)
        for draft in new.values():
            best = max(left, key=lambda history: overlap(history.body.statement, draft.body.statement), default=None)
            if best and overlap(best.body.statement, draft.body.statement) >= _REWORDED:
                draft.refs["supersedes"] = [*draft.refs.get("supersedes", ()), best.id]
                left.remove(best)
        return list(new.values()), left

    def _is_settled(self, draft: Draft) -> bool:
        """A person has already drawn a claim from these words, or has forgotten or corrected the one that was."""
        state, quote = self._state, draft.evidence_list[0].citation.quote
        for history in self._earlier:
            if any(first.body.quote in quote or quote in first.body.quote for first in history.citations):
                forgotten = any(not mark.named("source") for mark in history.events_of("retraction", "retracts"))
                corrected = any(
                    one.body.via not in FILED for one in state.histories.named(state.statuses.successors(history))
                )
                repeats = history.body.via not in FILED and history.body.statement in draft.body.statement
                if (
                    forgotten
                    or (corrected and history.body.via in FILED)
                    or (repeats and quote == history.body.statement)
                ):
                    return True
        return False

    def _relate(self, draft: Draft) -> None:
        """A duplicate takes the older wording, so that the two are one claim with both citations."""
        if draft.body.via != WRITTEN:
            return
        state, statement = self._state, draft.body.statement
        near = [
            (likeness, history)
            for likeness, history in nearest(self._store, state, statement)[:5]
            if self._may_join(history)
        ]
        told = (
            self._steps.match(statement, [state.claim(history) for _, history in near])
            if self._steps.match and near
            else None
        )
        if told is None:
            alike = (history for likeness, history in near if likeness >= ALIKE)
            other = next(
                (history for history in alike if says_the_same(history.body.statement, statement, self._store.models)),
                None,
            )
        else:
            other = next((history for _, history in near if told[1] and history.id == told[1].id), None)
        relation, evidence = told[0] if told else DUPLICATE, draft.evidence_list[0]
        if other and relation == DUPLICATE and evidence.text:
            try:
                evidence = examine(other.body.statement, evidence.text, evidence.citation.quote, self._store.models)
            except ClaimRefused:
                return
            if evidence.citation.label == SUPPORTED:
                draft.body.statement, draft.body.kind, draft.evidence_list = (
                    other.body.statement,
                    other.body.kind,
                    [evidence],
                )
        elif other and relation == NEWER and other.body.via in FILED and (other.date or "") <= (draft.body.date or ""):
            draft.refs["supersedes"] = [other.id]
        elif other and relation in (NEWER, CONFLICT):
            # Neither a person's claim nor a later one gives way to what is filed.
            self.disputes.append((draft, other.id))

    def _may_join(self, history: ClaimHistory) -> bool:
        sources = filter(None, map(self._state.support.source, history.citations))
        same = history.entry.audience == self._source.audience and all(
            one.fields == self._source.fields for one in sources
        )
        return same and self._state.is_relied_on(history) and not history.body.is_only_for_the_wiki
