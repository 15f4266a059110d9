"""The queue of private claims that wait for a person to give them to the team."""

from bywhom.base.errors import ClaimRefused, Hint, InvalidInput
from bywhom.base.records import TEAM, Claim
from bywhom.core.claims.changes import forget, share
from bywhom.core.claims.recording import Recorder
from bywhom.core.state import ClaimHistory, ClaimState
from bywhom.core.state.ids import claim_named
from bywhom.storage.ledger.bodies import ReviewBody, event_of


def waiting_claims(state: ClaimState) -> list[ClaimHistory]:
    """The claims that wait for review, the oldest first. One that the team already relies on needs none."""

    def is_known(history: ClaimHistory) -> bool:
        equals = state.histories.with_statement(history.statement)
        return any(one.audience == TEAM and state.is_relied_on(one) for one in equals)

    offered = state.in_force(entry for entry in state.index.private() if entry.body.offered)
    return [history for history in offered if state.is_waiting(history) and not is_known(history)]


def settle_review(recorder: Recorder, ids: list[str] | None, outcome: str) -> list[Claim]:
    """`outcome` is `accept`, `keep` or `reject`. With no ids, it applies to every waiting claim."""
    store, state = recorder.store, recorder.store.state()
    histories = waiting_claims(state) if ids is None else list(dict.fromkeys(claim_named(state, id) for id in ids))
    if stray := next((history for history in histories if not state.is_waiting(history)), None):
        raise InvalidInput(f"{stray.id[:8]} is not waiting for review", Hint("review", "{} lists those that are"))
    if outcome == "accept":
        return [share(recorder, history.id, TEAM, dry_run=False) for history in histories]
    if outcome == "reject":
        return [forget(recorder, history.id, "rejected in review") for history in histories]
    if recorder.actor.agent:
        raise ClaimRefused("only a person may review a claim; ask one")
    recorder.append_about(histories, lambda ids: event_of(ReviewBody(), keeps=ids))
    return store.state().claims(history.id for history in histories)
