import pytest
from support.helpers import said

from bywhom import ClaimRefused

pytestmark = pytest.mark.contract

LESSON = "pytest hangs unless TZ=UTC is set"


def test_an_agents_lesson_reaches_agents_as_unchecked_and_waits_for_a_person(memory, agent):
    lesson = agent.remember(LESSON)
    text = agent.context("why pytest hangs").text
    assert ("Unchecked notes" in text, LESSON in text, "unchecked: codex" in text) == (True, True, True)
    assert (LESSON in agent.context().text, said(memory.review.list())) == (False, [LESSON])
    with pytest.raises(ClaimRefused):
        agent.review.accept(lesson.id)
    [accepted] = memory.review.accept(lesson.id)
    assert (accepted.relied_on, accepted.agent, memory.review.list()) == (True, None, [])
    assert "nchecked" not in agent.context("why pytest hangs").text


@pytest.mark.parametrize(("outcome", "left"), [("accept", "Queue jobs in Postgres"), ("reject", "Queue jobs in Redis")])
def test_an_agents_wish_to_replace_a_persons_decision_waits_and_changes_nothing(memory, agent, outcome, left):
    old = memory.decide("Queue jobs in Redis", properties={"Jobs.queue": "Redis"})
    for _ in range(2):
        with pytest.raises(ClaimRefused, match="waits for a person's review"):
            agent.decide("Queue jobs in Postgres", supersedes=old.id, properties={"Jobs.queue": "Postgres"})
    [wish] = memory.review.list()
    assert f"replace {old.id[:8]}" in wish.warning
    assert (memory.show(old.id).status, "Postgres" in agent.context("queue jobs").text) == ("current", False)
    getattr(memory.review, outcome)(wish.id)
    assert (said(memory.claims()), memory.review.list(), memory.conflicts()) == ([left], [], [])
