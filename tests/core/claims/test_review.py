import pytest
from support.helpers import said
from support.hooking import transcript

import bywhom

pytestmark = pytest.mark.contract

RULES = ["Never push to main.", "Always write tests first.", "Never use tabs."]


def team(memory):
    with bywhom.open(memory.store, audiences=["team"]) as shared:
        return said(shared.claims())


def test_claims_from_transcripts_wait_until_accepted_kept_or_rejected(memory, run):
    first, second, third = memory.capture(transcript("one", *RULES))
    assert (said(memory.review.list()), memory.status().waiting, team(memory)) == (RULES, 3, [])
    assert "1 claim given to the team" in run("--store", memory.store, "review", "accept", first.id[:8]).out
    memory.review.keep(second.id)
    memory.review.reject(third.id)
    assert (memory.review.list(), team(memory), set(said(memory.claims()))) == ([], RULES[:1], set(RULES[:2]))
    memory.capture(transcript("two", *RULES))
    assert memory.review.list() == []
    with pytest.raises(bywhom.InvalidInput, match="not waiting"):
        memory.review.accept(second.id)


@pytest.mark.parametrize(
    ("setting", "waiting"),
    [("transcripts", [RULES[0]]), ("agents", ["Use Postgres"]), ("all", [RULES[0], "Use Postgres"]), ("none", [])],
)
def test_the_setting_chooses_what_waits(memory, agent, setting, waiting):
    memory.settings.set("review", setting)
    memory.capture(transcript("one", RULES[0]))
    agent.decide("Use Postgres")
    assert said(memory.review.list()) == waiting
    assert set(team(memory)) == {RULES[0], "Use Postgres"} - set(waiting)


def test_a_person_who_accepts_an_agents_correction_stands_behind_it_for_the_team(memory, agent):
    old = agent.decide("Use Redis")
    memory.settings.set("review", "all")
    agent.correct(old.id, "Use Postgres")
    assert team(memory) == ["Use Redis"]
    with pytest.raises(bywhom.ClaimRefused):
        agent.review.accept(all=True)
    [shared] = memory.review.accept(all=True)
    assert (team(memory), shared.warning) == (["Use Postgres"], None)


def test_what_a_person_records_as_private_does_not_wait(memory):
    memory.remember("My knee hurts.", audience="private")
    assert memory.review.list() == []
