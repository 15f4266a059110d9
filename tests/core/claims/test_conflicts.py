import pytest
from support.helpers import meet, said

from bywhom import ClaimRefused, InvalidInput

pytestmark = pytest.mark.contract


@pytest.fixture
def clash(replica):
    """Ana and Bo each set Invoice's owner, without knowing of the other. Ana also set its display."""
    ana, bo = replica("ana"), replica("bo")
    ana.decide("Start Invoice", properties={"Invoice.owner": "Ana", "Invoice.display": "inline"})
    bo.decide("Take Invoice over", properties={"Invoice.owner": "Bo"})
    meet(ana, bo)
    return ana, bo


@pytest.mark.models
def test_opposite_rules_are_both_kept_and_shown_as_a_conflict(memory):
    memory.remember("Always deploy on Friday")
    second = memory.remember("Never deploy on Friday")
    [conflict] = memory.conflicts()
    assert said(conflict.claims) == ["Always deploy on Friday", "Never deploy on Friday"]
    assert [claim.status for claim in conflict.claims] == ["disputed", "disputed"]
    assert second.conflicts == [conflict.id]
    assert memory.show(conflict.id[:8]) == conflict


@pytest.mark.models
@pytest.mark.parametrize(
    "pair",
    [
        ("Run the linter", "Do not skip the linter"),
        ("Ola maintains auth", "Ola maintains search"),
        ("The app runs on iOS.", "The app runs on Android."),
        pytest.param(
            ("Tests must never touch the network.", "Olga triages flaky tests."),
            marks=pytest.mark.xfail(reason="the model takes a flaky test for a breach of the rule", strict=False),
        ),
        ("Keep sessions in Postgres", "Sessions expire after 30 minutes."),
        ("Billing runs 12 replicas in staging.", "Billing times out after 12 seconds in staging."),
        ("Keep shard 3 in Dublin.", "Keep shard 4 in Dublin."),
        ("Alice owns billing", "Bob owns search"),
        ("Staging keeps logs for 7 days.", "Production keeps logs for 90 days."),
    ],
)
def test_compatible_claims_are_both_current(memory, pair):
    assert [claim.status for claim in memory.record([{"statement": one} for one in pair])] == ["current", "current"]
    assert memory.conflicts() == []


@pytest.mark.models
@pytest.mark.parametrize(
    "pair",
    [
        ("Our only paging tool is PagerDuty.", "Our only paging tool is Opsgenie."),
        ("Run migrations before the deploy.", "Run migrations after the deploy."),
        ("Certificates are renewed automatically.", "Certificates are renewed manually."),
        ("We dropped support for Safari 14.", "Safari 14 is still a fully supported browser."),
    ],
)
def test_other_values_opposites_and_other_words_conflict(memory, pair):
    assert [claim.status for claim in memory.record([{"statement": one} for one in pair])] == ["disputed", "disputed"]


@pytest.mark.models
def test_a_conflict_in_meaning_is_found_across_entities(memory):
    memory.remember("Refunds close after 30 days.", about="Refunds")
    assert memory.remember("Refunds close after 14 days.", about="Support").status == "disputed"


@pytest.mark.models
def test_ask_gives_both_sides_with_dates_and_authors(replica):
    ana, bo = replica("ana"), replica("bo")
    ana.remember("Refunds close after 30 days.", date="2025-01-02")
    bo.remember("Refunds close after 14 days.", date="2025-03-04")
    meet(ana, bo)
    text = ana.ask("When do refunds close?").text
    assert all(part in text for part in ("30 days", "ana", "2025-01-02", "14 days", "bo", "2025-03-04"))


def test_a_property_set_apart_is_a_conflict_that_no_clock_settles(clash):
    ana, bo = clash
    [conflict] = ana.conflicts()
    assert bo.conflicts() == [conflict]
    assert "owner of Invoice" in conflict.reason
    assert [change.value for change in ana.entities.show("Invoice").properties] == ["inline", "Ana", "Bo"]


def test_compatible_changes_made_apart_are_no_conflict(replica):
    ana, bo = replica("ana"), replica("bo")
    ana.decide("Start it", properties={"Invoice.owner": "Bo", "Invoice.tier": 1}, links=[["Invoice", "calls", "Tax"]])
    bo.decide("Take it", properties={"Invoice.owner": "bo", "Invoice.queue": "a"}, links=[["Invoice", "calls", "Mail"]])
    meet(ana, bo)
    assert ana.conflicts() == []


def test_keeping_one_side_takes_only_the_disputed_property_from_the_other(clash):
    ana, bo = clash
    [conflict] = ana.conflicts()
    kept = next(claim for claim in conflict.claims if claim.author == "bo")
    with pytest.raises(InvalidInput, match="both cannot hold"):
        ana.resolve(conflict.id, both=True)
    resolution = ana.resolve(conflict.id, keep=kept.id, reason="Ana is away")
    meet(ana, bo)
    assert (resolution.kind, bo.conflicts()) == ("decision", [])
    assert [change.value for change in bo.entities.show("Invoice").properties] == ["inline", "Bo"]
    assert bo.history("Invoice").steps[-1].claim.reason == "Ana is away"
    assert "Ana is away" in bo.context(about="Invoice").text


def test_a_later_decision_that_knew_of_both_ends_the_conflict(clash):
    clash[0].decide("Give it to Cy", properties={"Invoice.owner": "Cy"})
    assert clash[0].conflicts() == []


def test_opposite_resolutions_made_apart_leave_the_conflict_open(clash):
    [conflict] = clash[0].conflicts()
    for memory, side in zip(clash, conflict.claims, strict=True):
        memory.resolve(conflict.id, keep=side.id)
    meet(*clash)
    [again] = clash[0].conflicts()
    clash[0].resolve(again.id, keep=conflict.claims[1].id)
    assert clash[0].conflicts() == []
    assert [change.value for change in clash[0].entities.show("Invoice").properties] == ["inline", "Bo"]


def test_opposite_resolutions_of_a_conflict_in_meaning_lose_neither_side(replica):
    ana, bo = replica("ana"), replica("bo")
    always, never = ana.record([{"statement": "Always deploy on Friday"}, {"statement": "Never deploy on Friday"}])
    meet(ana, bo)
    ana.resolve(always.id, keep=always.id)
    bo.resolve(never.id, keep=never.id)
    meet(ana, bo)
    ana.resolve(ana.conflicts()[0].id, keep=never.id)
    assert [ana.show(claim.id).status for claim in (always, never)] == ["superseded", "current"]


@pytest.mark.parametrize(
    ("how", "left"),
    [
        ({"statement": "Deploy on Friday mornings only"}, {"Deploy on Friday mornings only"}),
        ({"both": True}, {"Always deploy on Friday", "Never deploy on Friday"}),
    ],
)
def test_a_resolution_may_state_something_new_or_keep_both(memory, agent, how, left):
    memory.record([{"statement": "Always deploy on Friday"}, {"statement": "Never deploy on Friday"}])
    [conflict] = memory.conflicts()
    with pytest.raises(ClaimRefused):
        agent.resolve(conflict.id, **how)
    memory.resolve(conflict.id, **how)
    memory.consolidate()
    assert memory.conflicts() == []
    assert {hit.text for hit in memory.context("deploy on Friday").hits} == left


def test_forgetting_one_side_ends_the_conflict(memory):
    first, second = memory.record([{"statement": "Always deploy on Friday"}, {"statement": "Never deploy on Friday"}])
    memory.forget(first.id)
    assert (memory.conflicts(), memory.show(second.id).status) == ([], "current")


@pytest.mark.models
def test_a_conflict_is_found_however_the_two_are_worded(memory):
    memory.remember("Password reset links expire after 20 minutes.")
    assert memory.remember("A link to reset your password is good for two hours.").status == "disputed"


@pytest.mark.models
def test_many_claims_of_one_form_raise_no_alarm_and_a_real_conflict_among_them_is_found(memory):
    rooms = "Atrium Boathouse Cellar Dome Foundry Gallery".split()
    for n, room in enumerate(rooms):
        memory.remember(f"The {room} room seats {12 + 4 * n} people.")
        memory.remember(f"The {room} room costs {90 + 15 * n} euros a day.")
    assert memory.conflicts() == []
    memory.remember("The Cellar room seats 45 people.")
    [conflict] = memory.conflicts()
    assert said(conflict.claims) == ["The Cellar room seats 20 people.", "The Cellar room seats 45 people."]


@pytest.mark.parametrize(
    ("pair", "found"),
    [
        (("Refunds close after 30 days.", "Refunds close after 14 days."), 1),
        (("We deploy on Friday.", "We don't deploy on Friday."), 1),
        (("Keep shard 3 in Dublin.", "Keep shard 4 in Dublin."), 0),
        (("Date: 2025-02-10", "Date: 2025-04-10"), 0),
    ],
)
def test_with_no_model_only_a_plain_clash_is_found_and_never_one_of_metadata(memory, pair, found):
    memory.record([{"statement": one} for one in pair])
    assert len(memory.conflicts()) == found
