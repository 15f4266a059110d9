import pytest

from bywhom.nlp.english.turns import act_of, revises


@pytest.mark.parametrize(
    ("turn", "act"),
    [
        ("I don't think the harbour office would stand for that.", "refusal"),
        ("Not while the ferry is in dry dock.", "refusal"),
        ("Sorry, I misread the timetable, the ferry goes at nine.", "revision"),
        ("We might want to book the earlier ferry.", "proposal"),
        ("No worries, the ferry suits me.", "other"),
        ("The crane moved forty containers today.", "other"),
    ],
)
def test_what_a_turn_does_is_told_from_its_wording(turn, act):
    assert act_of(turn) == act


def test_a_revision_counts_only_against_the_turn_whose_matter_it_shares():
    later = "Sorry, I misread the timetable, the ferry goes at 9:15."
    assert revises(later, "The ferry goes at 8:30.")
    assert not revises(later, "Lunch is in the canteen.")
