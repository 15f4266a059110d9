"""An excerpt can be read alone. No model is needed to say what belongs to it."""

import pytest

from bywhom.core.ask.excerpts import excerpt_around
from bywhom.core.ask.passages import PassageLoader
from bywhom.core.search.passages import Ranked

FILLER = " ".join(f"The ferry number {n} leaves from the north quay." for n in range(30))


@pytest.fixture
def around(memory):
    def excerpt(text, words, room=680, wants_many=False):
        source, store = memory.add_text(f"# Page\n\n{text}\n"), memory._session.store()
        [passage] = [one for one in store.index.passages_of(source, 0, 1000) if words in one.text]
        view = PassageLoader(store.index, store.blobs).open(Ranked(passage, 0.0))
        [unit] = [n for n in view.own if words in view.whole[view.units[n].start : view.units[n].end]]
        return excerpt_around(view, unit, room, wants_many).text

    return excerpt


def test_an_item_comes_with_its_whole_list_and_lead_in(around):
    listed = "Invite these people:\n\n- The **commander**\n- The [scribe](roles.md)\n  - and their deputy"
    expected = "Invite these people:\n\n- The commander\n- The scribe\n  - and their deputy"
    assert around(f"{FILLER}\n\n{listed}", "scribe") == expected


def test_a_lead_in_comes_with_its_code_and_the_code_keeps_its_lines(around):
    text = "Run the tests with:\n\n```sh\ncd <app>\npoetry run pytest -q\n```"
    assert around(text, "Run the tests") == text


def test_indented_code_is_fenced(around):
    assert (
        around("Start it::\n\n    shop serve\n    shop open", "Start")
        == "Start it::\n\n```\nshop serve\nshop open\n```"
    )


def test_a_row_far_from_its_header_comes_with_that_and_no_other_row(around):
    rows = "".join(f"| plan{n} | {100 + n} | Suits a team of about {n} people |\n" for n in range(60))
    shown = around(f"| Plan | Seats | Note |\n|---|---|---|\n{rows}", "plan55")
    assert shown == "| Plan | Seats | Note |\n| --- | --- | --- |\n| plan55 | 155 | Suits a team of about 55 people |"


def test_a_list_that_does_not_fit_keeps_its_lead_in(around):
    items = "".join(f"- Check the valve on deck {n} and note its pressure\n" for n in range(60))
    shown = around(f"Before sailing:\n\n{items}", "deck 50 ")
    assert (shown.startswith("Before sailing:\n\n- Check"), "deck 50 " in shown, len(shown) <= 680) == (True,) * 3


def test_a_long_paragraph_gives_whole_sentences_around_the_unit(around):
    shown = around(FILLER, "number 7 ", room=200)
    assert shown == " ".join(f"The ferry number {n} leaves from the north quay." for n in (6, 7, 8, 9))


def test_a_condition_is_kept_whatever_the_room(around):
    assert around("Taxis are paid for. Only before 7 am.", "Taxis", room=5) == "Taxis are paid for. Only before 7 am."


def test_an_answer_in_a_faq_comes_with_its_own_question_alone(around):
    faq = "**Can I pay by cheque?**\n\nNot any more.\n\n**Do you ship abroad?**\n\nTo Ireland."
    assert around(faq, "Not any more") == "Can I pay by cheque?\n\nNot any more."


def test_an_item_that_is_still_to_do_says_so(around):
    assert around("## To do\n\n- Convert logos to SVG", "logos") == "To do:\n\n- Convert logos to SVG"


def test_a_description_comes_with_the_heading_that_names_it(around):
    assert (
        around("## Night owl\n\nSomeone who deploys after ten.", "deploys")
        == "Night owl:\n\nSomeone who deploys after ten."
    )
    assert around("## Refunds\n\nRefunds take a week.", "week") == "Refunds take a week."


def test_long_steps_are_all_shown_and_lose_their_farthest_details(around):
    steps = "".join(
        f"{n}. Do step {n}.\n   - Mind the gauge of tank {n}, which is behind the red door.\n" for n in range(1, 9)
    )
    shown = around(f"To refuel:\n\n{steps}", "tank 2,", room=320, wants_many=True)
    assert [n for n in range(1, 9) if f"{n}. Do step {n}." in shown] == list(range(1, 9))
    assert ("tank 2," in shown, shown.endswith("8. Do step 8. […]"), len(shown) <= 320) == (True, True, True)


def test_more_room_is_used_for_a_list_and_not_for_prose(around):
    items = "".join(f"- Check the valve on deck {n} and note its pressure\n" for n in range(18))
    assert around(f"Before sailing:\n\n{items}", "deck 3 ", 1160, wants_many=True).count("- Check") == 18
    assert len(around(FILLER, "number 7 ", 1160, wants_many=True)) <= 680
