"""An excerpt can be read alone. No model is needed to say what belongs to it."""

import pytest

from bywhom.core.ask.excerpts import excerpt_around
from bywhom.core.ask.passages import PassageLoader
from bywhom.core.search.passages import Ranked

FILLER = " ".join(f"The ferry number {n} leaves from the north quay." for n in range(30))


@pytest.fixture
def around(memory):
    def excerpt(text, words, room=680, whole_tables=False):
        source, store = memory.add_text(f"# Page\n\n{text}\n"), memory._session.store()
        [passage] = [one for one in store.index.passages_of(source, 0, 1000) if words in one.text]
        view = PassageLoader(store.index, store.blobs).open(Ranked(passage, 0.0))
        [unit] = [n for n in view.own if words in view.whole[view.units[n].start : view.units[n].end]]
        return excerpt_around(view, unit, room, whole_tables).text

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
