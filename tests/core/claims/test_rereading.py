"""Quotes of a file as it is written, where the text that is stored has other markup."""

import pytest
from support.helpers import write

import bywhom
from bywhom.readers.markdown import read_markdown

STATEMENT = "Refunds at R&D take 30 days."
WRITTEN = [
    ("a.md", "Refunds at R&amp;D take 30&nbsp;days."),
    ("a.md", 'Refunds at <a href="/rd">R&D</a> take <b>30 days</b>.'),
    ("a.md", "<ul><li>Refunds at R&D take<br>30 days.</li></ul>"),
    ("a.md", "Refunds at R&D <!-- as agreed --> take 30 days."),
    ("a.rst", "Refunds at `R&D <https://a.example>`_ take ``30`` days::"),
]


@pytest.fixture
def add_as_written(memory, monkeypatch):
    """Stores a file as the first release did."""

    def add(path):
        with monkeypatch.context() as patch:
            patch.setattr("bywhom.readers.formats.read", lambda file, _format: [read_markdown(file.text())])
            return memory.add(path).added[0].id

    return add


@pytest.mark.parametrize(("name", "quote"), [*WRITTEN, ("a.md", "Refunds at R&D take ~~10~~ 30 days.")])
def test_a_quote_may_be_copied_from_the_file(memory, name, quote):
    path = write(name, f"Hello there.\n\n{quote}\n\nGoodbye now.\n")
    (cited,) = memory.remember(STATEMENT, source=path, quote=quote).citations
    assert (cited.locator, "Refunds" in cited.quote) == ("line 3", True)
    assert bywhom.check(STATEMENT, path, quote=quote).quotes == [cited.quote]


@pytest.mark.parametrize("quote", ["<b>0</b> days", "take <b>40 days</b>", "10 days", "~~10 days~~", "<b></b>"])
def test_other_words_and_struck_ones_are_no_quote(memory, quote):
    path = write("a.md", "Refunds at R&D take ~~10 days~~ <b>30 days</b>.\n")
    with pytest.raises(bywhom.ClaimRefused, match="the quote is not in"):
        memory.remember(STATEMENT, source=path, quote=quote)


@pytest.mark.parametrize(("name", "quote"), WRITTEN)
def test_a_claim_outlives_a_new_reading_of_its_file(memory, add_as_written, name, quote):
    claim = memory.remember("R&D refunds people in 30 days.", source=add_as_written(write(name, quote)), quote=quote)
    (new,) = memory.add(name).updated
    (after,) = memory.claims()
    assert (after.status, after.citations[0].source.id) == (claim.status, new.id)


def test_a_claim_does_not_outlive_words_that_were_struck_out(memory, add_as_written):
    quote = "The fee is ~~10 pounds~~ waived."
    memory.remember("The fee is waived for 10 pounds.", source=add_as_written(write("a.md", quote)), quote=quote)
    memory.add("a.md")
    assert memory.claims()[0].status == "stale"


def test_an_edit_to_markup_alone_has_the_claim_judged_again(memory):
    quote = "The [rules](https://old.example) hold."
    memory.remember("The rules are at https://old.example.", source=write("a.md", quote), quote=quote)
    memory.add(write("a.md", quote.replace("old", "new")))
    assert memory.claims()[0].status == "stale"
