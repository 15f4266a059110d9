"""What people do about conflicts: flag one that was missed, dismiss false ones, and resolve real ones."""

from collections.abc import Mapping, Sequence
from typing import Any

from bywhom.base.errors import ClaimRefused, Hint, InvalidInput
from bywhom.base.records import TEAM, Claim, Conflict
from bywhom.base.records.claims import DECISION
from bywhom.core.claims.changes import current_body
from bywhom.core.claims.drafts import narrowest
from bywhom.core.claims.proposals import proposal, reason_of
from bywhom.core.claims.recording import Recorder
from bywhom.core.state import ClaimHistory, ClaimState, Weight
from bywhom.core.state.ids import claim_named, exactly_one, prefix_of
from bywhom.core.state.status import Dispute
from bywhom.storage.ledger.bodies import ConflictBody, event_of


def flag(recorder: Recorder, id: str, other: str) -> Conflict:
    """Opens a conflict between two claims, unless they are in one already."""
    store, state = recorder.store, recorder.store.state()
    if recorder.actor.agent:
        raise ClaimRefused("only a person may flag a conflict; tell the user about it")
    sides = [state.statuses.with_equals(claim_named(state, one)) for one in (id, other)]
    ours, theirs = (side[0] for side in sides)
    if ours is theirs:
        raise InvalidInput(f"both are {ours.id[:8]}; a conflict needs two claims")
    if stray := next((side for side in (ours, theirs) if not state.statuses.may_dispute(side)), None):
        why = state.statuses.ended(stray) or ("a resolution" if stray.is_resolution else "not relied on")
        raise InvalidInput(f"{stray.id[:8]} is {why}, so it cannot be in a conflict")
    if not _dispute_between(state, ours, theirs):
        if settled := state.statuses.resolution(*sides):
            hint = Hint("forget", "to open it again, run {}", settled.id[:8])
            raise InvalidInput(f"their conflict was settled by {settled.id[:8]}", hint)
        event = event_of(ConflictBody("a person has flagged them", "person"), disputes=[ours.id, theirs.id])
        store.append(narrowest([ours.audience, theirs.audience]), recorder.actor, [event])
    state = store.state()
    dispute = _dispute_between(state, *state.histories.named([ours.id, theirs.id]))
    assert dispute
    return state.conflict(dispute)


def dismiss(recorder: Recorder, ids: Sequence[str] | None, reason: str | None) -> list[Claim]:
    """Says of each conflict that both claims hold. With no ids, it is every one of which that can be so."""
    state, given = recorder.store.state(), {"reason": reason_of(reason)}
    named = [dispute_named(state, id).id for id in ids or ()]
    chosen = [one.id for one in state.disputes() if not one.over_a_slot] if ids is None else list(dict.fromkeys(named))
    # Each is tried first, so that a refusal leaves them all open.
    for id in chosen:
        resolve(recorder, id, None, True, given, dry_run=True)
    return [resolve(recorder, id, None, True, given, dry_run=False) for id in chosen]


def dispute_named(state: ClaimState, id: str) -> Dispute:
    """Finds a dispute by its own id, or by the id of a claim that is in no other dispute."""
    prefix, disputes = prefix_of(id), state.disputes()
    found = [one for one in disputes if one.id.startswith(prefix)]
    found = found or [one for one in disputes if any(side.id.startswith(prefix) for side in one.sides)]
    return exactly_one([(one.id, one) for one in found], id, "open conflict", "conflicts")


def resolve(
    recorder: Recorder, id: str, keep: str | None, both: bool, given: Mapping[str, Any], dry_run: bool
) -> Claim:
    """Keeps one side, or both, or puts a new statement in the place of the two."""
    if [bool(keep), both, given.get("statement") is not None].count(True) != 1:
        raise InvalidInput("say how it is resolved: the claim to keep, or that both hold, or a new statement")
    state = recorder.store.state()
    dispute = dispute_named(state, id)
    sides = [state.statuses.with_equals(side) for side in dispute.sides]
    if both and dispute.over_a_slot:
        raise InvalidInput(f"in {dispute.id[:8]}, both cannot hold, since {dispute.reason}; keep one")
    kept = sides if both else [side for side in sides if keep and claim_named(state, keep) in side]
    if keep and not kept:
        raise InvalidInput(f"{keep} is not in this conflict; keep {' or '.join(side[0].id[:8] for side in sides)}")
    lost = [history.id for side in sides if side not in kept for history in side]
    said = " ".join(f"“{side[0].statement}”" for side in kept)
    new = proposal({**given, "statement": given.get("statement") or said[:3900]}, DECISION, recorder.store.tree)
    if dispute.over_a_slot and not kept and not new.body.changes:
        raise InvalidInput(dispute.reason, Hint("--set", "keep one, or give the value with {}"))
    held = [side[0].audience for side in sides]
    chosen = recorder.store.audience(new.audience) if new.audience else None
    new.audience, new.amends = chosen or min(set(held) - {TEAM}, default=None), True
    draft = recorder.draft(new)
    if kept:
        draft.body.statement = f"{'Both hold' if both else 'Kept'}: {draft.body.statement}"
    if recorder.actor.agent and not draft.is_supported and any(s[0].weight == Weight.FIRM for s in sides if both):
        raise ClaimRefused("an agent may dismiss a conflict only on evidence; cite a source, or ask a person")
    cited = [one.text.audience for one in draft.evidence if one.text]
    draft.audience = narrowest([*held, *cited], chosen)
    stood = [current_body(state, side[0]) for side in sides]
    draft.body.about = draft.body.about or list(dict.fromkeys(name for body in stood for name in body.names))
    draft.body.paths = draft.body.paths or list(dict.fromkeys(path for body in stood for path in body.paths))
    role = "overrules" if dispute.over_a_slot else "supersedes"
    refs = {"resolves": [history.id for side in sides for history in side], role: lost}
    draft.refs = refs | {"upholds": [history.id for side in kept for history in side]}
    return recorder.write([draft], dry_run=dry_run)[0]


def _dispute_between(state: ClaimState, one: ClaimHistory, other: ClaimHistory) -> Dispute | None:
    return next((dispute for dispute in state.statuses.disputes(one) if other in dispute.sides), None)
