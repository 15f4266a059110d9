import pytest
from support.helpers import dialogue

import bywhom
from bywhom.core.ask.polarity import as_statements
from bywhom.core.ask.question import parse


def record(title, date, status, context, decision, consequences="None are known."):
    sections = {"Status": status, "Context": context, "Decision": decision, "Consequences": consequences}
    return f"# {title}\n\nDate: {date}\n\n" + "\n".join(f"## {name}\n\n{text}\n" for name, text in sections.items())


DOCUMENTS = {
    "0001-mail.md": record(
        "1. Sending mail",
        "2025-01-10",
        "Accepted",
        "Currently we run our own mail server. Its queue filled up twice in December.",
        "We will send mail through Postmark, because our own server keeps landing on block lists.",
    ),
    "0002-ports.md": record(
        "2. Ports and hosts",
        "2025-02-01",
        "Partly superseded by [4](0004-ports.md)",
        "Each service needs a fixed place.",
        "The billing service listens on port 7001.\n\nEvery service runs on two hosts.",
    ),
    "0003-retention.md": record(
        "3. Log retention",
        "2025-02-20",
        "Superseded by ADR 5",
        "Logs fill the disks.",
        "We keep access logs for 90 days.",
    ),
    "0004-ports.md": record(
        "4. Moving billing", "2025-06-01", "Accepted", "A port clashed.", "The billing service listens on port 7400."
    ),
    "0005-privacy.md": record(
        "5. Privacy review", "2025-07-01", "Accepted", "Our lawyer asked.", "Access logs are deleted after 14 days."
    ),
    "handbook.md": "# Handbook\n\n## Releasing\n\nTo release the app, follow these steps:\n\n"
    "1. Tag the commit\n2. Build the bundle\n3. Upload it to the store\n\n"
    "## Travel\n\nYou may book a taxi to the airport. Only for flights before 7 am.\n\n"
    "## Laptops\n\nLaptops are encrypted. Contractors do not get a laptop.\n\n"
    "## Plans\n\n| Plan | Seats |\n| --- | --- |\n| Starter | 5 |\n| Growth | 40 |\n",
    "faq.md": "# Questions\n\n**Can I pay by cheque?**\n\nNot any more.\n\n**Do you ship abroad?**\n\nTo Ireland.\n",
    "notes.md": "# Notes\n\n- Gift cards\n  - postponed until March\n- Wish lists\n  - shipped\n\n"
    "## Snapshots\n\nThe live cluster is snapshotted every hour. The sandbox is not snapshotted.\n",
    "outage.md": "# The search outage\n\n## Summary\n\nSearch was down for an hour.\n\n"
    "## Root cause\n\nA disk had filled up with core dumps.\n",
    "0006-quota.md": record(
        "6. Upload quota", "2025-08-01", "Rejected", "Some upload a lot.", "The upload quota is 3 GB."
    ),
    "lighthouse.md": "# Skerry Light\n\nSkerry Light is a lighthouse on the west coast. It was designed by Morag "
    "Tennant and first lit in 1871, after three ships were wrecked on the reef in a single winter. The tower is built "
    "of granite that was shipped from the mainland. Its last keeper left in 1994, when the lamp was automated and "
    "fitted with panels.",
}
CHAT = dialogue(
    "Ana: Who is looking after the pricing page?",
    "Bo: Ruben is, since Monday.",
    "Ana: Let's move the standup to eight.",
    "Bo: No, half of the team is on the school run then.",
    "Ana: The summer party is on 3 July.",
    "Bo: The hall is taken.",
    "Ana: Right, moved it to 10 July.",
)

NEAR_THE_BAR = pytest.mark.xfail(reason="the right excerpt leads, but just short of the bar", strict=False)
TAKEN_FOR_A_LIMIT = pytest.mark.xfail(reason="the check takes the next sentence for a limit", strict=False)
WRONG_RELATION = pytest.mark.xfail(reason="it is answered with who designed it", strict=True)


@pytest.fixture(scope="module")
def teams_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("asking") / "store"


@pytest.fixture
def team(teams_folder):
    with bywhom.open(teams_folder, create=True) as memory:
        for name, text in DOCUMENTS.items():
            memory.add_text(text, origin=f"docs/{name}")
        memory.add_conversation(CHAT, title="Standup", date="2026-01-05")
        yield memory


@pytest.mark.models
class TestWithTheModels:
    @pytest.mark.parametrize(
        ("question", "words"),
        [
            ("Who designed Skerry Light?", "Morag Tennant"),
            ("Why did we pick Postmark?", "block lists"),
            ("How do I release the app?", "1. Tag the commit\n2. Build the bundle\n3. Upload it to the store"),
            ("What are the steps for a release?", "Upload it to the store"),
            ("how many seats does the growth plan have", "40"),
            ("Who looks after the pricing page?", "Ruben"),
            ("Can I take a taxi to the airport?", "Only for flights before 7 am."),
            ("How do we send mail?", "Postmark"),
            pytest.param(
                "Do we run our own mail server?",
                "Postmark",
                marks=pytest.mark.xfail(reason="it is refused: only the record's context has its words", strict=False),
            ),
            pytest.param("How many hosts does each service run on?", "two", marks=NEAR_THE_BAR),
            pytest.param("Can I pay by cheque?", "Not any more.", marks=NEAR_THE_BAR),
            ("What happened with gift cards?", "postponed until March"),
            ("How often is the sandbox snapshotted?", "not snapshotted"),
            ("Why did search go down?", "core dumps"),
            ("When is the summer party?", "10 July"),
            ("What is the upload quota?", "Rejected"),
        ],
    )
    def test_the_short_answer_has_the_point_and_quotes_are_the_sources_words(self, team, question, words):
        answer = team.ask(question)
        assert words in answer.text
        assert 1 <= len(answer.citations) <= 3
        for cited in answer.citations:
            content = team.show(cited.source.id)
            text = next((m.text for m in content.messages if m.id == cited.locator), content.text)
            assert text[cited.start : cited.end] == cited.quote

    @pytest.mark.parametrize(
        ("question", "now", "before"),
        [("Which port does billing listen on?", "7400", "7001"), ("How long do we keep access logs?", "14 days", "90")],
    )
    def test_the_later_document_leads_and_the_earlier_is_marked(self, team, question, now, before):
        answer = team.ask(question)
        assert now in answer.text
        assert before not in answer.text
        assert answer.citations[0].warning is None
        [earlier] = [cited for cited in answer.citations if before in cited.quote]
        assert "uperseded" in earlier.warning

    def test_a_filter_can_ask_of_the_past(self, team):
        assert "90 days" in team.ask("How long do we keep access logs?", until="2025-03").text

    @pytest.mark.parametrize(
        ("question", "opening"),
        [
            pytest.param("Are laptops encrypted?", "Yes.", marks=TAKEN_FOR_A_LIMIT),
            ("Are access logs deleted after 14 days?", "Yes."),
            ("Do contractors get a laptop?", "No."),
        ],
    )
    def test_yes_and_no(self, team, question, opening):
        assert team.ask(question).text.startswith(opening)

    @pytest.mark.parametrize(
        "question",
        [
            "Are laptops insured?",
            "Do we run our own mail server?",
            "Can I book a taxi to the airport?",
            "Is the standup at eight?",
            "Is the summer party on 3 July?",
        ],
    )
    def test_no_yes_for_what_is_unsaid_conditional_or_turned_down(self, team, question):
        assert not team.ask(question).text.startswith("Yes")

    def test_a_proposal_is_quoted_with_its_refusal(self, team):
        assert "school run" in " ".join(c.quote for c in team.ask("Are we moving the standup to eight?").citations)

    @pytest.mark.parametrize(
        "question",
        [
            "What does Postmark cost a month?",
            "Why did we reject Mailgun?",
            pytest.param("Who owns Skerry Light?", marks=WRONG_RELATION),
            pytest.param("Who painted Skerry Light?", marks=WRONG_RELATION),
            "Which database version do we run?",
        ],
    )
    def test_no_answer_says_what_was_searched_and_what_came_nearest(self, team, question):
        answer = team.ask(question)
        assert (answer.answered, answer.text, answer.citations) == (False, "", [])
        assert "Searched 12 sources" in answer.reason
        assert answer.nearest

    @pytest.mark.parametrize("question", ["?", '"', "🦊", "why", "Is it?", "Do we", "缓存在哪里？", "a " * 400])
    def test_any_question_gets_a_reply(self, team, question):
        answer = team.ask(question)
        assert answer.citations if answer.answered else answer.reason

    def test_an_empty_store_has_no_answer(self, memory):
        assert "0 sources" in memory.ask("Who is on call?").reason


def test_without_models_it_shows_passages_and_says_why_it_cannot_answer(memory):
    memory.add_text("Refunds close after 30 days.")
    answer = memory.ask("When do refunds close?")
    assert not answer.answered
    assert "models" in answer.reason
    assert [hit.text for hit in answer.nearest] == ["Refunds close after 30 days."]


@pytest.mark.parametrize("question", [" ", "why " * 300, None])
def test_an_unusable_question_is_refused(memory, question):
    with pytest.raises(bywhom.InvalidInput):
        memory.ask(question)


@pytest.mark.parametrize(
    ("question", "kind"),
    [
        ("why did we leave Redis", "why"),
        ("Who owns billing?", "fact"),
        ("Can you tell me about billing?", "open"),
        ("Does the cache expire?", "yesno"),
        ("What's the idle timeout?", "fact"),
        ("How do I deploy?", "how"),
    ],
)
def test_the_kind_of_a_question(question, kind):
    kinds = parse(question).kinds
    assert max(kinds, key=kinds.get) == kind


@pytest.mark.parametrize(
    ("question", "parts"),
    [
        ("What is the hotel limit, and who approves a trip?", ["What is the hotel limit?", "Who approves a trip?"]),
        ("Who owns billing and search?", ["Who owns billing and search?"]),
    ],
)
def test_only_two_questions_are_parted(question, parts):
    assert [part.text for part in parse(question).parts()] == parts


@pytest.mark.parametrize(
    ("question", "statements"),
    [
        ("Do we use Redis?", ("We use Redis.", "We do not use Redis.")),
        (
            "Is the billing service on port 80?",
            ("The billing service is on port 80.", "The billing service is not on port 80."),
        ),
        ("Can I deploy on Friday?", ("We can deploy on Friday.", "We cannot deploy on Friday.")),
        ("Is it Redis or Postgres?", None),
        ("Do we not use Redis?", None),
    ],
)
def test_a_yes_or_no_question_as_statements(question, statements):
    assert as_statements(parse(question)) == statements


@pytest.mark.models
def test_an_example_that_only_repeats_the_question_is_no_answer(memory):
    example = 'shop add docs/\nshop ask "Why did we leave Redis?"'
    memory.add_text(
        f"# Usage\n\nWe send each question to the server, because it has the index:\n\n```sh\n{example}\n```"
    )
    answer = memory.ask("Why did we leave Redis?")
    assert not answer.answered
    assert example in answer.nearest[0].text


def test_a_row_far_from_its_header_is_shown_in_its_own_words(memory, run):
    rows = "".join(f"| opt{n} | {100 + n} | Controls the widget number {n} in the system |\n" for n in range(40))
    memory.add_text(f"# Options\n\n| Name | Default | Meaning |\n| --- | --- | --- |\n{rows}")
    assert "opt35: 135, Controls the widget" in " ".join(run("--store", memory.path, "search", "opt35").out.split())
