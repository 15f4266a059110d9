"""Supersession property by property, history, and the past."""

import pytest
from support.helpers import said, texts

from bywhom import InvalidInput

pytestmark = pytest.mark.contract


def values(entity):
    return {change.name: change.value for change in entity.properties}


def test_deciding_one_property_leaves_the_others_in_force(memory):
    first = memory.decide("Set up Invoice", properties={"Invoice.owner": "Ana", "Invoice.display": "standalone"})
    owner = memory.decide("Bo takes Invoice", properties={"Invoice.owner": "Bo"})
    first = memory.show(first.id)
    assert first.status == "current"
    assert {change.name: change.replaced_by for change in first.changes} == {"owner": owner.id, "display": None}
    assert values(memory.entities.show("invoice")) == {"owner": "Bo", "display": "standalone"}
    memory.decide("No more display", properties={"Invoice.display": None})
    assert memory.show(first.id).status == "superseded"
    assert values(memory.entities.show("Invoice")) == {"owner": "Bo"}
    assert memory.conflicts() == []


@pytest.mark.models
def test_a_decision_that_is_partly_superseded_does_not_answer_with_its_old_value(memory):
    changes = {"properties": {"Sessions.store": "Postgres"}, "links": ["Sessions", "owned-by", "Platform"]}
    old = memory.decide("Keep sessions in Postgres", paths="src/sessions", **changes)
    memory.decide("Keep sessions in Redis", properties={"Sessions.store": "Redis"})
    assert "Sessions.store is now Redis" in memory.show(old.id).warning
    answer = memory.ask("Where are sessions kept?").text
    assert ("Redis" in answer, "Postgres" in answer) == (True, False)
    assert texts(memory.context(paths="src/sessions/api.py").hits) == ["Keep sessions in Redis", old.statement]


def test_an_old_decision_recorded_late_does_not_undo_a_newer_one(memory):
    new = memory.decide("Bo owns it", properties={"Invoice.owner": "Bo"}, date="2025-06-01")
    old = memory.decide("Ana owns it", properties={"Invoice.owner": "Ana"}, date="2023-01-01")
    assert (old.status, old.superseded_by) == ("superseded", [new.id])
    assert values(memory.entities.show("Invoice")) == {"owner": "Bo"}


def test_the_past_goes_by_when_things_took_effect(memory):
    for name, date in (("Bo", "2025-06-01"), ("Ana", "2023-01-01")):
        memory.decide(f"{name} owns Invoice", properties={"Invoice.owner": name}, date=date, paths="billing")
    [hit] = memory.search("who owns Invoice", as_of="2024")
    assert (hit.text, hit.claim.status) == ("Ana owns Invoice", "current")
    assert texts(memory.context(paths="billing/a.py", as_of="2024").hits) == ["Ana owns Invoice"]
    assert values(memory.history("Invoice", as_of="2025-05").entity) == {"owner": "Ana"}
    assert values(memory.history("Invoice", as_of="2025-06").entity) == {"owner": "Bo"}
    assert memory.search("Invoice", as_of="2022") == []


@pytest.mark.models
def test_ask_gives_todays_decision_or_that_of_a_date(memory):
    for name, date in (("Bo", "2025-06-01"), ("Ana", "2023-01-01")):
        memory.decide(f"{name} owns Invoice", properties={"Invoice.owner": name}, date=date)
    now, then = memory.ask("Who owns Invoice?").text, memory.ask("Who owns Invoice?", as_of="2024").text
    assert ("Bo" in now, "Ana" in now, "Bo" in then, "Ana" in then) == (True, False, False, True)


def test_history_tells_the_whole_story_with_full_reasons(memory, run):
    reason = "It was argued at length. " * 60 + "Only for the pilot."
    memory.decide("Use Redis", about="Sessions", reason=reason, date="2024-01-05")
    first = memory.claims()[0]
    memory.decide("Use Postgres", about="Sessions", supersedes=first.id, rejected=["Memcached: no persistence"])
    memory.forget(memory.remember("Sessions last a day", about="Sessions").id, reason="Never true")
    steps = memory.history("sessions").steps
    assert [(step.action, step.claim.statement, step.claim.status) for step in steps] == [
        ("recorded", "Use Redis", "superseded"),
        ("recorded", "Use Postgres", "current"),
        ("recorded", "Sessions last a day", "retracted"),
        ("forgotten", "Sessions last a day", "retracted"),
    ]
    shown = " ".join(run("--store", memory.store, "history", "Sessions").out.split())
    assert all(words in shown for words in (reason, "Memcached (no persistence)", "Never true"))


def test_rejected_alternatives_are_dead_ends_that_go_with_their_decision(memory):
    decision = memory.decide("Use Postgres", rejected={"Redis": "it lost sessions"}, paths="src/sessions")
    [dead_end] = memory.claims(kind="dead-end")
    assert (dead_end.statement, dead_end.reason, dead_end.paths) == ("Redis", "it lost sessions", ["src/sessions"])
    corrected = memory.correct(decision.id, "Use Postgres 16")
    assert said(memory.claims(kind="dead-end")) == ["Redis"]
    memory.forget(corrected.id)
    assert memory.claims() == []


def test_links_are_added_and_retired_one_by_one(memory):
    memory.decide("Wire it up", links=[["Invoice", "depends on", "Tax"], ["Invoice", "depends-on", "Ledger"]])
    assert [link.entity for link in memory.entities.show("Tax").backlinks] == ["Invoice"]
    memory.decide("Tax is built in now", unlinks=[["Invoice", "depends_on", "Tax"]])
    assert [link.value for link in memory.entities.show("Invoice").links] == ["Ledger"]
    assert memory.entities.show("Tax").backlinks == []


def test_a_value_can_be_set_back(memory):
    for name in ("Ana", "Bo", "Ana"):
        memory.decide(f"{name} owns it", properties={"Invoice.owner": name})
    assert values(memory.entities.show("Invoice")) == {"owner": "Ana"}
    assert said(memory.claims()) == ["Ana owns it"]


def test_a_correction_may_not_leave_a_property_at_odds_with_its_words(memory):
    old = memory.decide("Ana owns Invoice", properties={"Invoice.owner": "Ana"})
    with pytest.raises(InvalidInput, match="also sets owner"):
        memory.correct(old.id, "Bo owns Invoice")


def test_a_decision_that_was_also_stated_without_its_property_is_superseded_whole(memory):
    memory.decide("Keep sessions in Postgres", reason="One store less to run")
    memory.decide("Keep sessions in Postgres", properties={"Sessions.store": "Postgres"})
    memory.decide("Keep sessions in DynamoDB", properties={"Sessions.store": "DynamoDB"})
    assert ([one.statement for one in memory.claims()], memory.conflicts()) == (["Keep sessions in DynamoDB"], [])
