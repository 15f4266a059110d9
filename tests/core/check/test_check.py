import json

import pytest
from support.helpers import DATA, write

import bywhom
from bywhom.core.check import find_quote
from bywhom.core.check.exact import missing_figures
from bywhom.core.check.parts import parts
from bywhom.nlp.units import units

# Written and labelled by a model, for this project.
CASES = [json.loads(line) for line in (DATA / "statements.jsonl").read_text(encoding="utf-8").splitlines()]
KINDS = sorted({(case["kind"], case["supported"]) for case in CASES})
MARKS = {"two conditions": pytest.mark.xfail(reason="it is refused, but only just", strict=False)}
FILLER = "\n\n".join(
    f"Item {n} on the agenda was the state of room {n}, which was found to be tidy." for n in range(300)
)


@pytest.mark.parametrize(
    ("quote", "found"),
    [
        ("it's  SIGNED", "It’s signed – at\nlast."),
        ("signed - at last", "It’s signed – at\nlast."),
        ("last. Pay", "It’s signed – at\nlast. Pay within 130 days."),
        ("30 days", None),
        ("It is signed", None),
        ("", None),
    ],
)
def test_a_quote_is_found_and_widened_to_sentences(quote, found):
    text = "Good news. It’s signed – at\nlast. Pay within 130 days. Thanks."
    span = find_quote(text, quote)
    assert (text[span[0] : span[1]] if span else None) == found


@pytest.mark.parametrize(
    ("statement", "evidence", "missing"),
    [
        ("We run 7 sites.", "We run 3 sites.", ["7"]),
        ("It takes 2 s.", "It takes 2000ms.", []),
        ("It takes 2 s.", "It takes 2 min.", ["2 s"]),
        ("It is $1.2M.", "It is USD 1,200,000.", []),
        ("It is $5.", "It is £5.", ["$5"]),
        ("It is 1,5 kg.", "It is 1500 g.", []),
        ("It is -5.", "It is 5.", ["-5"]),
        ("Two hundred and ten came.", "210 came.", []),
        ("Over 100 came.", "140 came.", []),
        ("It waits over 30 days.", "It waits more than 90 days.", ["30 days"]),
        ("It takes two days.", "It takes two working days.", ["two days"]),
        ("It takes 2 business days.", "It takes two working days.", []),
        ("Over 100 came.", "90 came.", ["100"]),
        ("It is $9 a year.", "It is $9 monthly.", ["$9"]),
        ("On 2 March 2026.", "On 2026-03-02.", []),
        ("On 2 March 2026.", "On 2026-02-03.", ["2 March 2026"]),
        ("On a Monday.", "On 2026-03-02.", []),
        ("In the 1990s.", "In 1994.", []),
        ("It lasted 12 years.", "From 1816 to 1828.", []),
        ("It has three sites.", "It is in Oslo, Rome, and Bern.", []),
        ("It has four sites.", "It is in Oslo, Rome and Bern.", ["four"]),
        ("At 2:30 pm.", "At 14:30.", []),
        ("Set DB_URL.", "Set DB_URL_RO.", ["DB_URL"]),
        ("Use 20.1.11.", "Use v20.1.11.", []),
        ("Sales rose in Q2.", "Second-quarter sales rose.", []),
        ("Sales rose in Q3.", "Second-quarter sales rose.", ["Q3"]),
        ("One of us did it.", "Ana did it.", []),
    ],
)
def test_figures_must_occur_in_the_evidence(statement, evidence, missing):
    assert [figure.written for figure in missing_figures(statement, evidence)] == missing


def test_a_compound_statement_is_split():
    assert [part for part, _ in parts("Ana and the auditors signed it.")] == [
        "Ana signed it.",
        "The auditors signed it.",
    ]
    assert [part for part, _ in parts("Logs are rotated and shipped.")] == ["Logs are rotated.", "Logs are shipped."]
    assert parts("It is not fast and cheap.") == []


def test_with_no_model_nothing_is_supported_but_exact_faults_are_named():
    assert bywhom.check("We run 3 sites.", "We run 3 sites.").label == "unconfirmed"
    assert bywhom.check("We run 7 sites.", "We run 3 sites.").reasons[0] == "7 is not in the evidence, which has 3"


@pytest.mark.parametrize(
    ("statement", "cause"), [(" ", "empty"), ("---", "empty"), ("x " * 3000, "over"), (3, "string")]
)
def test_an_unusable_statement_is_refused(statement, cause):
    with pytest.raises(bywhom.InvalidInput, match=cause):
        bywhom.check(statement, "Evidence.")


@pytest.mark.models
class TestWithTheModel:
    @pytest.mark.parametrize("kind", [pytest.param(one, marks=MARKS.get(one[0], ())) for one in KINDS], ids=str)
    def test_each_kind_of_statement(self, kind):
        cases = [case for case in CASES if (case["kind"], case["supported"]) == kind]
        wrong = [c for c in cases if (bywhom.check(c["statement"], c["evidence"]).label == "supported") != kind[1]]
        # int8 arithmetic differs a little between processors, and some true statements lie near the threshold.
        # No rule backs the model up where the evidence is merely silent, so there it is held to a rate.
        allowed = len(cases) // 12 if kind[0] == "silence" else max(1, len(cases) // 6) if kind[1] else 0
        # A kind that has one case must get it right.
        assert len(wrong) <= min(allowed, len(cases) - 1), wrong

    @pytest.mark.parametrize(
        ("statement", "evidence", "label", "reason"),
        [
            ("Aurora is signed.", "Aurora remains a draft.", "contradicted", "draft"),
            ("Invoice remains standalone.", "Invoice remains standalone. Only for the pilot.", "unconfirmed", "pilot"),
            ("Refunds need approval.", "Refunds above 200 euros need approval.", "unconfirmed", "above 200"),
            ("Rides can be refunded.", "Only rides paid by card can be refunded.", "unconfirmed", "paid by card"),
            ("We reply within two days.", "We reply within two working days.", "unconfirmed", "two days is not"),
            ("We run 7 sites.", "We run 3 sites.", "contradicted", "7 is not"),
            ("We are dropping Redis.", "Bo: Shall we drop Redis?\nAna: No.", "contradicted", "turned down"),
            ("Alice owns billing.", "Bob owns search.", "unconfirmed", "Alice is not"),
            ("Ola maintains auth.", "Ola maintains search.", "unconfirmed", "does not show"),
            ("Staging has 2 pods.", "Production has 9 pods.", "unconfirmed", "2 is not"),
            ("The sky is blue. It is Friday.", "The sky is blue.", "unconfirmed", "Friday"),
            ("The sky is blue.", "", "unconfirmed", "nothing"),
        ],
    )
    def test_labels_and_reasons(self, statement, evidence, label, reason):
        verdict = bywhom.check(statement, evidence)
        assert verdict.label == label
        assert reason in " ".join(verdict.reasons)
        assert verdict.score < 0.5

    @pytest.mark.parametrize(
        ("statement", "supported"),
        [
            ("The boiler was replaced in May.", True),
            ("Noor signed the lease.", True),
            ("Kofi signed the lease.", False),
            ("The boiler was replaced in June.", False),
            ("The hall is free to hire.", False),
            ("At the annual meeting Kofi signed the long lease for the new community garden by the river.", False),
        ],
    )
    def test_a_long_document(self, statement, supported):
        middle = "The boiler was replaced in May.\n\nKofi attended the annual meeting.\n\n"
        end = "Noor signed the long lease for the new community garden by the river."
        end += "\n\nThe hall is free to hire. Only for members."
        verdict = bywhom.check(statement, write("minutes.md", f"# Minutes\n\n{FILLER}\n\n{middle}{FILLER}\n\n{end}"))
        assert (verdict.label == "supported") == supported, verdict
        assert 0 < len("".join(verdict.quotes)) < 300

    def test_a_quote_is_read_in_its_context(self):
        text = f"The hall is free to hire. Only for members.\n\n{FILLER}\n\nThe boiler is new."
        assert bywhom.check("The boiler is new.", text, quote="boiler is new").label == "supported"
        assert bywhom.check("The boiler is new.", text, quote="free to hire").label != "supported"
        assert "Only for members." in bywhom.check("The hall is free to hire.", text, quote="free to hire").quotes
        assert bywhom.check("The boiler is new.", text, quote="a new boiler").reasons == [
            "the quote is not in the evidence"
        ]


@pytest.mark.models
@pytest.mark.parametrize(
    "hidden", [" <!-- and Ben stole them -->", " {% and Ben stole them %}", ".\n\n<!-- Ben lied -->"]
)
def test_words_within_markup_need_support_too(memory, hidden):
    assert memory.check(f"Keys expire yearly{hidden}", "Keys expire yearly.").label != "supported"


README = """# Parcel

The project uses:

- Poetry for packaging
- Typer for the CLI

Labels are kept in PostgreSQL. Sign-in goes through single sign-on.

## Roadmap

- Print labels in batches
"""


@pytest.mark.models
@pytest.mark.parametrize(
    ("statement", "label", "reason"),
    [
        ("The project uses Typer for its CLI.", "supported", "says so"),
        ("The project uses argparse for its CLI.", "unconfirmed", "argparse is not in the evidence"),
        ("Labels are kept in Postgres.", "supported", "says so"),
        ("Sign-in goes through SSO.", "supported", "says so"),
        ("Parcel prints labels in batches.", "unconfirmed", "Print labels in batches"),
    ],
)
def test_names_must_be_in_the_evidence_and_an_item_is_read_with_its_lead_and_heading(statement, label, reason):
    verdict = bywhom.check(statement, README)
    assert (verdict.label == "supported") == (label == "supported")
    assert reason in " ".join(verdict.reasons)


@pytest.mark.models
@pytest.mark.parametrize(
    ("evidence", "reason"),
    [
        ("My hunch is that the ferry company is raising fares.", "only guesses"),
        ("I bet the ferry company is raising fares.", "only guesses"),
        ("Word in the harbour is that the ferry company is raising fares.", "what others say"),
        ("The ferry company is raising fares if the subsidy ends.", "condition"),
    ],
)
def test_evidence_that_does_not_assert_it_outright_says_how(evidence, reason):
    verdict = bywhom.check("The ferry company is raising fares.", evidence)
    assert verdict.label == "unconfirmed"
    assert reason in verdict.reasons[0]


@pytest.mark.models
def test_an_entitys_alias_and_a_sources_title_stand_for_a_name(memory):
    source = memory.add_text("Ledger runs on port 8080.", title="Notes on Harbour")
    assert memory.remember("The Tally service runs on port 8080.", source=source.id).standing == "unconfirmed"
    memory.remember("Ledger keeps the books.", about="Ledger")
    memory.entities.alias("Ledger", "Tally")
    cited = memory.remember("In Harbour, the Tally service runs on port 8080.", source=source.id)
    assert "not in the evidence" not in (cited.warning or "")


@pytest.mark.models
def test_two_passages_may_support_a_sentence_and_one_that_is_enough_is_quoted_alone():
    text = f"Noor chairs the garden committee.\n\n{FILLER}\n\nThe garden committee meets on Fridays."
    both = bywhom.check("Noor chairs the garden committee, which meets on Fridays.", text)
    assert (both.label, len(both.quotes)) == ("supported", 2)
    assert bywhom.check("The garden committee meets on Fridays.", text).quotes == [text.rpartition("\n")[2]]


def test_a_conversation_on_one_line_keeps_its_speakers():
    said = units("Ana: Who has the key? . Bo: I do. It is in my bag. Ana: Bring it.")
    assert [(unit.speaker, unit.words) for unit in said] == [
        ("Ana", "Who has the key?"),
        ("Bo", "I do."),
        ("Bo", "It is in my bag."),
        ("Ana", "Bring it."),
    ]


@pytest.mark.models
@pytest.mark.parametrize(
    ("status", "statement", "supported"),
    [
        ("Draft", "The boiler dates from 1987.", True),
        ("Draft", "A heat pump heats the hall.", False),
        ("Rejected", "The boiler dates from 1987.", False),
    ],
)
def test_a_long_draft_supports_its_background_but_not_its_decision(status, statement, supported):
    text = f"# Heating\n\nStatus: {status}\n\n## Today\n\nThe boiler dates from 1987.\n\n{FILLER[:1500]}\n\n"
    verdict = bywhom.check(statement, f"{text}## Decision\n\nA heat pump heats the hall.")
    assert (verdict.label == "supported") == supported
    assert f'the status of the evidence is "{status}"' in verdict.reasons
