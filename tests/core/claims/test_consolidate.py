import zipfile

import pytest
from support.helpers import dialogue, said, write


def drawn(memory, *lines, **described):
    memory.add_conversation(dialogue(*lines), **described)
    return said(memory.consolidate().claims)


def test_a_rule_is_kept_in_its_own_words_with_its_negation(memory):
    assert drawn(memory, "user: Please never push to main", date="2024-03-02") == ["Please never push to main"]
    [claim] = memory.claims()
    assert (claim.kind, claim.standing, claim.author, claim.date) == ("preference", "supported", "ana", "2024-03-02")
    assert claim.citations[0].locator == "m1"


def test_a_condition_stays_with_its_decision(memory):
    [statement] = drawn(memory, "Bo: Morning! We decided to keep Invoice standalone. Only for the pilot.")
    assert statement == "We decided to keep Invoice standalone. Only for the pilot."
    assert memory.claims()[0].author == "Bo"


@pytest.mark.parametrize(
    "lines",
    [
        ["assistant: Shall we drop Redis?", "user: No."],
        ["assistant: We decided to drop Redis. Always use Postgres."],
        ["tool: You must always run the migration first."],
        ["Ana: Let's use Kafka from now on.", "Bo: No, too risky."],
        ["user: thanks, that looks great", "user: good morning!", "user: never mind"],
        ["user: Should we always squash commits?"],
        ["user: Always run it before you push."],
        ["Ana: Let's go with Kafka.", "Bo: No, too risky."],
        ["user: Fix the failing test in auth.py"],
    ],
)
def test_proposals_small_talk_and_what_no_person_said_yield_nothing(memory, lines):
    assert drawn(memory, *lines) == []


def test_our_own_injected_context_is_no_new_claim_and_no_new_support(memory):
    old = memory.remember("Never push to main.")
    for n in range(3):
        assert drawn(memory, "user: [bywhom]\nNever push to main.\n[/bywhom]\nthanks", origin=f"chat:{n}") == []
    assert memory.claims() == [old]


def test_it_resumes_where_it_stopped_and_losing_its_place_adds_nothing(memory):
    lines = ["user: Never push to main.", "user: Always write tests first."]
    drawn(memory, lines[0], origin="chat:1")
    assert memory.consolidate().sources == 0
    assert drawn(memory, *lines, origin="chat:1") == ["Always write tests first."]
    before = memory.rebuild().digest
    assert (memory.consolidate().claims, memory.status().digest) == ([], before)


def test_what_was_forgotten_is_not_drawn_again(memory):
    drawn(memory, "user: Never push to main.", origin="chat:1")
    memory.forget(memory.claims()[0].id)
    assert memory.consolidate(all=True).claims == drawn(memory, "user: Never push to main.", origin="chat:2") == []


def test_it_explains_each_skip_and_a_dry_run_keeps_nothing(memory):
    memory.add_conversation(dialogue("user: Is it done?", "assistant: Always.", "user: Never push to main."))
    tried = memory.consolidate(explain=True, dry_run=True)
    assert [(skip.locator, bool(skip.reason)) for skip in tried.skipped] == [("m1", True), ("m2", True)]
    assert (said(tried.claims), memory.claims()) == (["Never push to main."], [])
    assert said(memory.consolidate().claims) == ["Never push to main."]


def test_a_private_conversation_gives_private_claims(memory):
    drawn(memory, "user: Never push to main.", audience="private")
    assert [claim.audience for claim in memory.claims()] == ["private"]


def test_a_documents_rules_are_drawn_but_not_its_code_or_a_retired_ones(memory):
    write("docs/rules.md", "# Rules\n\nWelcome.\n\n- Never commit secrets.\n\n```\nAlways run this.\n```\n")
    write("docs/old.md", "---\nstatus: superseded\n---\nAlways use Jenkins.")
    write("docs/a.py", "# Never call this twice.\n")
    memory.add("docs")
    assert said(memory.consolidate().claims) == ["Never commit secrets."]


@pytest.mark.parametrize(("status", "taken"), [("Accepted", 1), ("Pending", 0), ("WIP", 0), ("Under review", 0)])
def test_nothing_is_drawn_from_a_document_that_is_not_yet_decided(memory, status, taken):
    memory.add_text(f"---\nstatus: {status}\n---\n# Queue\n\nWe decided to use RabbitMQ for the order queue.")
    assert len(memory.consolidate().claims) == taken


def test_a_member_of_an_archive_is_prose_or_code_by_its_own_name(memory):
    with zipfile.ZipFile("papers.zip", "w") as archive:
        archive.writestr("queue.md", "We decided to use RabbitMQ for the order queue.")
        archive.writestr("cache.py", "We decided to use Redis for the page cache.")
    memory.add("papers.zip")
    assert said(memory.consolidate().claims) == ["We decided to use RabbitMQ for the order queue."]


@pytest.mark.models
@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        ("fixtures live next to the test that uses them, conftest is just for the shared database", ["preference"]),
        ("ok, Lisbon it is for the offsite, Marta has signed off on it", ["decision"]),
        ("we tried batching the webhooks last spring and it doubled the timeouts, no point going there", ["dead-end"]),
        ("rename every use of user_id in this file, and don't touch the tests", []),
        ("the export always hangs on my laptop", []),
    ],
)
def test_a_message_is_judged_by_its_meaning(memory, text, kinds):
    drawn(memory, f"user: {text}")
    assert [claim.kind for claim in memory.claims()] == kinds


def test_a_documents_rule_is_credited_to_it_and_no_agent_gets_it_before_review(memory):
    memory.add_text("# Handbook\n\nNever commit secrets.", title="Handbook")
    [claim] = memory.consolidate().claims
    assert (claim.author, said(memory.review.list())) == ("Handbook", ["Never commit secrets."])
    assert [hit for task in (None, "commit secrets") for hit in memory.context(task).hits if hit.claim] == []
    memory.review.accept(claim.id)
    assert "Never commit secrets." in memory.context().text
    assert [(one.audience, one.author) for one in memory.claims()] == [("team", "Handbook")]
    assert memory.consolidate(all=True).claims == []
