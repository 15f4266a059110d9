"""The queue of private claims that wait for a person to give them to the team."""

from bywhom.base.errors import ClaimRefused, InvalidInput
from bywhom.base.records import TEAM, Claim
from bywhom.core.claims.changes import forget, share
from bywhom.core.claims.recording import Recorder
from bywhom.core.state import ClaimHistory, ClaimState
from bywhom.core.state.ids import claim_named
from bywhom.storage.ledger.bodies import ReviewBody, event_of


def waiting_claims(book: ClaimState) -> list[ClaimHistory]:
    """The oldest first. One that the team has meanwhile come to rely on needs no review."""

    def is_known(life: ClaimHistory) -> bool:
        equals = book.lives.saying(life.body.statement)
        return any(one.entry.audience == TEAM and book.is_relied_on(one) for one in equals)

    offered = book.in_force(entry for entry in book.index.private() if entry.body.offered)
    return [life for life in offered if book.is_waiting(life) and not is_known(life)]


def settle_review(recorder: Recorder, ids: list[str] | None, outcome: str) -> list[Claim]:
    """`outcome` is `accept`, `keep` or `reject`. With no ids, it is for all that wait."""
    store, book = recorder.store, recorder.store.book()
    lives = waiting_claims(book) if ids is None else list(dict.fromkeys(claim_named(book, id) for id in ids))
    if stray := next((life for life in lives if not book.is_waiting(life)), None):
        raise InvalidInput(f"{stray.id[:8]} is not waiting for review; `bywhom review` lists those that are")
    if outcome == "accept":
        return [share(recorder, life.id, TEAM, dry_run=False) for life in lives]
    if outcome == "reject":
        return [forget(recorder, life.id, "rejected in review") for life in lives]
    if recorder.actor.agent:
        raise ClaimRefused("only a person may review a claim; ask one")
    for audience in {life.entry.audience for life in lives}:
        kept = [life.id for life in lives if life.entry.audience == audience]
        store.append(audience, recorder.actor, [event_of(ReviewBody(), keeps=kept)])
    book = store.book()
    return [book.claim(life) for life in book.lives.named(life.id for life in lives)]
