"""What waits for a person: private claims that are offered to the team, and what agents recorded without support."""

from bywhom.base.errors import ClaimRefused, Hint, InvalidInput
from bywhom.base.records import TEAM, Claim, is_private
from bywhom.core.claims.changes import forget, restate, share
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
    found = [history for history in offered if state.is_waiting(history) and not is_known(history)]
    doubted = (
        one for page in state.lists.with_signs(["unchecked", "unconfirmed"], "~") for one in state.in_force(page)
    )
    found += [history for history in doubted if _is_an_agents_word(state, history)]
    return sorted(dict.fromkeys(found), key=lambda history: (history.entry.recorded, history.entry.order))


def settle_review(recorder: Recorder, ids: list[str] | None, outcome: str) -> list[Claim]:
    """`outcome` is `accept`, `keep` or `reject`. With no ids, it applies to every waiting claim that it can."""
    store, state = recorder.store, recorder.store.state()
    histories = waiting_claims(state) if ids is None else list(dict.fromkeys(claim_named(state, id) for id in ids))
    offered = [history for history in histories if state.is_waiting(history)]
    if stray := next((one for one in histories if one not in offered and not _is_an_agents_word(state, one)), None):
        raise InvalidInput(f"{stray.id[:8]} is not waiting for review", Hint("review", "{} lists those that are"))
    if outcome == "accept":
        return [
            share(recorder, one.id, TEAM, False) if one in offered else restate(recorder, one.id) for one in histories
        ]
    if outcome == "reject":
        return [forget(recorder, history.id, "rejected in review") for history in histories]
    if recorder.actor.agent:
        raise ClaimRefused("only a person may review a claim; ask one")
    if ids and offered != histories:
        raise InvalidInput("only a private claim can be kept private; accept or reject the others")
    recorder.append_about(offered, lambda ids: event_of(ReviewBody(), keeps=ids))
    return store.state().claims(history.id for history in offered)


def _is_an_agents_word(state: ClaimState, history: ClaimHistory) -> bool:
    """Whether it is a lesson, or a wish to replace another claim."""
    is_a_wish = bool(history.would_replace) and not state.statuses.ended(history)
    return is_a_wish or (state.is_lesson(history) and not is_private(history.audience))
