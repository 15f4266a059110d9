"""Sets a source's drafts against the claims that there are: a duplicate, a newer version, or new."""

from collections.abc import Iterator

from bywhom.base.errors import ClaimRefused
from bywhom.base.records import Source
from bywhom.base.records.claims import DECISION, FACT, SUPPORTED
from bywhom.base.text.markup import plain
from bywhom.core.claims.drafts import Draft
from bywhom.core.claims.evidence import examine
from bywhom.core.search.finder import was_corrected
from bywhom.core.search.nearness import nearness_of
from bywhom.core.state import ClaimHistory, ClaimState
from bywhom.core.store.store import Store
from bywhom.core.wiki.filing.similarity import nearest, says_the_same
from bywhom.core.wiki.filing.steps import CONFLICT, DUPLICATE, NEWER, Steps
from bywhom.nlp.wording import shared_wording
from bywhom.storage.ledger.bodies import WRITTEN, ClaimBody

# The share of words that a claim from an earlier version must have, for a draft to be its newer form.
_REWORDED = 0.4


class Matcher:
    """Conflicts in meaning are found when the drafts are written, as for any claim."""

    def __init__(self, store: Store, state: ClaimState, source: Source, steps: Steps) -> None:
        self._store, self._state, self._source, self._steps = store, state, source, steps
        citations = state.citations_of(store.index.lineage(source))
        self._earlier = state.histories.owning(citations)
        self.has_erased_claim = any(not citation.body for citation in citations)
        self.disputes: list[tuple[Draft, str]] = []

    def sort(self, drafts: list[Draft], whole: bool, again: bool) -> tuple[list[Draft], list[ClaimHistory]]:
        """The drafts to write, and if they cover the `whole` source, its filed claims that have no successor.

        Filing `again` also replaces a claim whose words stay, if its entities or its author would now differ.
        """
        state, new = self._state, dict[str, Draft]()
        held = [history for history in self._earlier if history.is_filed and state.statuses.is_on_file(history)]
        left = list(held) if whole else []
        for draft in self._not_imported(drafts):
            self._relate(draft)
            same = [one for one in held if self._is_the_same(one.body, draft.body, again)]
            if same and not state.support.lapse(same[0]):
                left = [history for history in left if history not in same]
            elif not self._is_settled(draft):
                new.setdefault(draft.body.statement, draft)
        for draft in new.values():
            best = max(left, key=lambda history: shared_wording(draft.body.statement, history.statement), default=None)
            if best and shared_wording(draft.body.statement, best.statement) >= _REWORDED:
                draft.refs["supersedes"] = [*draft.refs.get("supersedes", ()), best.id]
                left.remove(best)
        return list(new.values()), left

    def _not_imported(self, drafts: list[Draft]) -> Iterator[Draft]:
        """A record that was imported has its decision already."""
        imported = [one.statement for one in self._earlier if one.body.via == "import" and one.body.kind == DECISION]
        for draft in drafts:
            if imported and draft.body.via != WRITTEN and draft.body.kind == DECISION:
                draft.body.kind = FACT
            if not any(plain(draft.body.statement) in statement for statement in imported):
                yield draft

    def _is_the_same(self, held: ClaimBody, new: ClaimBody, again: bool) -> bool:
        if (held.statement, held.via) != (new.statement, new.via):
            return False
        ours, theirs = ({self._state.naming.group(name) for name in body.about} for body in (held, new))
        differs = held.kind != new.kind or (again and (ours != theirs or held.said_by != new.said_by))
        return new.via == WRITTEN or not differs

    def _is_settled(self, draft: Draft) -> bool:
        """Whether a person has already drawn a claim from these words, or forgotten or corrected the one that was."""
        quote = draft.evidence[0].citation.quote
        for history in self._earlier:
            if any(first.body.quote in quote or quote in first.body.quote for first in history.citations):
                forgotten = any(not retraction.named("source") for retraction in history.retractions)
                corrected = history.is_filed and was_corrected(self._state, history)
                repeats = not history.is_filed and history.statement == quote and quote in draft.body.statement
                if forgotten or corrected or repeats:
                    return True
        return False

    def _relate(self, draft: Draft) -> None:
        """A duplicate takes the older wording, so that the two are one claim with both citations."""
        if draft.body.via != WRITTEN:
            return
        state, statement = self._state, draft.body.statement
        near = [(score, one) for score, one in nearest(self._store, state, statement)[:5] if self._may_join(one)]
        chosen = None
        if self._steps.match and near:
            chosen = self._steps.match(statement, [state.claim(history) for _, history in near])
        if chosen is None:
            alike = (history for score, history in near if score >= nearness_of(self._store.models).alike)
            other = next((one for one in alike if says_the_same(one.statement, statement, self._store.models)), None)
        else:
            other = next((history for _, history in near if chosen[1] and history.id == chosen[1].id), None)
        relation, evidence = chosen[0] if chosen else DUPLICATE, draft.evidence[0]
        if other and relation == DUPLICATE and evidence.text:
            try:
                evidence = examine(other.statement, evidence.text, evidence.citation.quote, self._store.models)
            except ClaimRefused:
                return
            if evidence.citation.label == SUPPORTED:
                draft.body.statement, draft.body.kind = other.statement, other.body.kind
                draft.evidence = [evidence]
        elif other and relation == NEWER and other.is_filed and (other.date or "") <= (draft.body.date or ""):
            draft.refs["supersedes"] = [other.id]
        elif other and relation in (NEWER, CONFLICT):
            # Neither a person's claim nor a later one gives way to what is filed.
            self.disputes.append((draft, other.id))

    def _may_join(self, history: ClaimHistory) -> bool:
        same_fields = all(one.fields == self._source.fields for one in self._state.support.sources(history.citations))
        same = history.audience == self._source.audience and same_fields
        return same and self._state.is_relied_on(history) and not history.body.is_only_for_the_wiki
