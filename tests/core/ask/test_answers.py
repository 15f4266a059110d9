"""Whole answers, with the real models: follow-ups, two parts, the highlight, and what holds now."""

import datetime
import json

import pytest
from support.helpers import ROOT, write

import bywhom
from bywhom.base.records.results import quotes_to_show
from bywhom.core.ask import ranking

pytestmark = pytest.mark.models
PAGES = {
    "travel.md": "# Travel\n\nHotels may cost up to 140 euros a night.\n\n"
    "## Approval\n\nYour manager approves each trip.",
    "laptops.md": "# Laptops\n\nLaptops are replaced every three years.",
    "phones.md": "# Phones\n\nWork phones are replaced every two years.",
    "testing.md": "# Development\n\nTo run the linter:\n\n```sh\ncd shop\nmake lint STRICT=1\n```",
}


@pytest.fixture
def handbook(memory):
    for name, text in PAGES.items():
        memory.add_text(text, origin=name)
    return memory


@pytest.mark.parametrize(("before", "years"), [("a new laptop", "three"), ("a work phone", "two")])
def test_a_follow_up_is_read_after_the_earlier_turns(handbook, before, years):
    earlier = [{"speaker": "user", "text": f"Can I get {before}?"}, {"speaker": "agent", "text": "Ask IT for one."}]
    assert f"every {years} years" in handbook.ask("How often are they replaced?", earlier=earlier).text


def test_a_question_on_a_new_subject_is_not_held_to_the_earlier_one(handbook):
    earlier = [bywhom.Message("1", "user", "How often are laptops replaced?")]
    assert "140 euros" in handbook.ask("How much may a hotel cost?", earlier=earlier).text


@pytest.mark.parametrize("earlier", ["Hello", [{"speaker": "user"}], [5]])
def test_unusable_turns_are_refused_by_name(memory, earlier):
    with pytest.raises(bywhom.InvalidInput, match=r"^earlier: "):
        memory.ask("Why?", earlier=earlier)


def test_a_question_in_two_parts_gets_both_or_is_told_which_is_open(handbook):
    both = handbook.ask("How much may a hotel cost, and who approves a trip?")
    assert ("140 euros" in both.text, "Your manager" in both.text, len(both.citations)) == (True, True, 2)
    one = handbook.ask("How much may a hotel cost, and what is the wifi password?")
    assert ("140 euros" in one.text, "No answer was found to “What is the wifi password?”" in one.text) == (True, True)


def test_the_exact_words_are_marked_within_a_whole_sentence(handbook):
    answer = handbook.ask("How often are laptops replaced?")
    assert answer.text == "Laptops are replaced every three years."
    assert "three years" in answer.text[slice(*answer.highlight)]
    assert "Laptops" not in answer.text[slice(*answer.highlight)]


def test_a_command_can_be_copied_from_the_terminal(handbook, run):
    assert (
        "\n    cd shop\n    make lint STRICT=1\n" in run("--store", handbook.path, "ask", "how do i run the linter").out
    )


def test_a_list_within_an_admonition_is_shown_from_the_margin(memory):
    steps = "    - Tag the commit\n    - Build the wheel\n        - Check its size\n    - Upload it"
    memory.add_text(f"# Releases\n\n!!! note\n\n    To make a release:\n\n{steps}", origin="releases.md")
    text = memory.ask("How do I make a release?").text
    assert text.endswith("- Tag the commit\n- Build the wheel\n    - Check its size\n- Upload it")


def test_a_list_that_is_cut_short_says_so(memory):
    items = "".join(f"- Room {n} has a whiteboard, a screen and seats for {n + 3} people.\n" for n in range(1, 30))
    memory.add_text(f"# Rooms\n\n- The library is kept for quiet work.\n{items}", origin="rooms.md")
    text = memory.ask("Which room is kept for quiet work?").text
    assert ("library" in text, text.endswith("people. […]")) == (True, True)


def test_an_indented_row_of_html_is_shown_as_its_words(memory):
    row = "    <tr>\n      <td>Gold</td>\n      <td>Gold customers get a reply within two hours</td>\n    </tr>"
    memory.add_text(f"# Support\n\n<table>\n  <tbody>\n{row}\n  </tbody>\n</table>", origin="support.md")
    text = memory.ask("How soon do gold customers get a reply?").text
    assert ("within two hours" in text, "<" in text) == (True, False)


def test_the_later_of_two_notes_leads_and_both_are_cited_with_their_dates(memory):
    memory.add_text("# Weekly\n\nThe office closes at 6 pm.", origin="a.md", date="2026-02-02")
    memory.add_text("# Weekly\n\nFrom this week the office closes at 8 pm.", origin="b.md", date="2026-09-07")
    answer = memory.ask("When does the office close?")
    assert "8 pm" in answer.text
    assert [cited.date for cited in answer.citations] == ["2026-09-07", "2026-02-02"]


def test_a_records_decision_leads_its_background_and_each_says_where_it_is_from(memory):
    context = "## Context\n\nCurrently the invoices are stored on the office file server."
    memory.add_text(f"# Invoices\n\n{context}\n\n## Decision\n\nWe will move them to an S3 bucket.", origin="adr.md")
    answer = memory.ask("Where are the invoices stored?")
    assert answer.text.startswith("We will move them to an S3 bucket.\n\nUnder Context:\n\nCurrently the invoices")
    assert [shown for _, shown in quotes_to_show(answer)] == [False, False]


def test_a_sources_new_text_leads_a_claim_that_it_has_left_behind(project):
    project.add(write("setup.md", "# Setup\n\nThe service runs on Node 18."))
    project.remember("The service runs on Node 18.", source="setup.md")
    project.add(write("setup.md", "# Setup\n\nThe service runs on Node 22."))
    assert "Node 22" in project.ask("Which version of Node does the service run on?").text


def test_a_day_that_is_counted_from_today_is_answered_from_that_days_note(memory):
    for days, thing in enumerate(("the boiler", "the fence", "the roof", "the gate")):
        memory.add_text(f"We repaired {thing}.", date=datetime.date.today() - datetime.timedelta(days))
    assert "the fence" in memory.ask("What did we repair yesterday?").text


def test_no_weight_was_fitted_on_a_corpus_that_is_scored(monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    from evals.corpora import ENGLISH_SAMPLES, FITTING, HELD_OUT, LANGUAGES_FITTING, LANGUAGES_HELD_OUT, TUNING

    assert sorted([*FITTING, *HELD_OUT, *TUNING]) == sorted(one.stem for one in ROOT.glob("evals/questions/*.jsonl"))
    fitted_on = [json.loads(path.read_bytes())["fitted on"] for path in sorted(ranking.WEIGHTS.parent.glob("*.json"))]
    *others, multilingual = fitted_on
    assert others == [[*TUNING, *FITTING], [*TUNING, *FITTING], FITTING]
    assert set(multilingual) <= {*LANGUAGES_FITTING, *ENGLISH_SAMPLES} - {*HELD_OUT, *LANGUAGES_HELD_OUT}
