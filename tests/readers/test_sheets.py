import pytest
from support import samples
from support.helpers import write
from support.samples import ROWS

import bywhom


def delimited(rows, separator=",", mark="."):
    return "".join(separator.join(str(cell).replace(".", mark) for cell in row) + "\n" for row in rows)


TITLED = [["Our fleet"], [""], *ROWS, ["Total", 50, 23.75]]
SHEETS = {
    "comma.csv": delimited(ROWS),
    "UPPER.CSV": delimited(ROWS).replace("\n", "\r\n").encode("utf-8-sig"),
    "german.csv": delimited(ROWS, ";", ",").encode("cp1252"),
    "stated.csv": "sep=|\n" + delimited(ROWS, "|"),
    "wide.tsv": delimited(ROWS, "\t").encode("utf-16"),
    "titled.csv": delimited(TITLED),
    "text.xls": delimited(ROWS, "\t"),
    "a.xlsx": samples.xlsx(TITLED),
    "a.xls": samples.xls(ROWS),
    "a.ods": samples.ods(ROWS),
}


@pytest.mark.parametrize("name", SHEETS)
def test_every_way_to_save_a_sheet_reads_the_same(memory, name):
    memory.add(write(name, SHEETS[name]))
    (hit,) = memory.search("Gannet")
    assert hit.text.replace("7,25", "7.25") == "Boat: Gannet; Seats: 30; Fare: 7.25"
    assert hit.locator.endswith("row 5" if name in ("titled.csv", "a.xlsx") else "row 3")
    answer = memory.ask("What is the total fare?")
    assert answer.computed
    assert answer.text.startswith("23.75 (computed: the sum of Fare over 3 rows")
    assert answer.citations[0].quote == "Boat, Seats, Fare"


@pytest.mark.parametrize(
    ("question", "figure"),
    [
        ("What's the highest fare?", "12"),
        ("minimum of the seats column", "8"),
        ("How many seats are there in total?", "50"),
        ("How many boats are there?", "3"),
        ("How many rows are in the fleet sheet?", "3"),
        ("What is the total fare for Puffin?", None),
        ("What is the total fare over 5?", None),
        ("How many seats are there?", None),
        ("What is the total boat?", None),
        ("Which boat has the highest fare?", None),
    ],
)
def test_a_figure_is_computed_only_if_it_is_what_was_asked(memory, question, figure):
    memory.add(write("fleet.csv", delimited(ROWS)))
    answer = memory.ask(question)
    assert (answer.text.split()[0] if answer.computed else None) == figure


@pytest.mark.parametrize(
    ("separator", "values", "total"),
    [
        (",", ['"$1,200.50"', "($200.25)", "n/a"], "$1,000.25"),
        (";", ["1.200,50 €", "-0,5 €"], "€1,200.00"),
        (",", ["0.1"] * 3000, "300.0"),
        (";", ["1.234", "2.345"], None),
        (",", ["$5", "€5"], None),
        (",", ["5", "about 6"], None),
    ],
)
def test_sums_are_exact_and_never_guessed(memory, separator, values, total):
    memory.add(write("a.csv", delimited([["Item", "Cost"], *(["x", value] for value in values)], separator)))
    answer = memory.ask("What is the sum of the cost?")
    assert (answer.text.split()[0] if answer.computed else None) == total


def test_a_hidden_sheet_is_not_computed_from(memory):
    memory.add(write("fleet.csv", delimited(ROWS)), audience="finance")
    assert memory.ask("What is the total fare?").computed
    with bywhom.open(memory.store, audiences=["team"]) as reader:
        assert not reader.ask("What is the total fare?").answered


def test_a_row_that_may_be_a_subtotal_is_not_summed_over(memory):
    memory.add(write("a.csv", delimited([*ROWS[:3], ["Total so far", 42, 11.75], ROWS[3]])))
    assert not memory.ask("What is the total fare?").computed


@pytest.mark.parametrize("label", ["Fleet Total", "All boats", ""])
def test_a_sum_in_the_sheet_is_not_added_in(memory, label):
    memory.add(write("a.csv", delimited([*ROWS, [label, 50, 23.75]])))
    assert memory.ask("What is the total fare?").text.startswith("23.75 ")


def test_amounts_in_several_currencies_are_not_added(memory):
    memory.add(write("a.csv", "Road,Toll,Currency\nA,100,USD\nB,5000,JPY\n"))
    assert not memory.ask("What is the total toll?").computed
    memory.add(write("a.csv", "Road,Toll,Currency\nA,100,USD\nB,5000,USD\n"))
    assert memory.ask("What is the total toll?").computed
