"""Remembering, correcting and forgetting, and the gate that claims pass."""

import json
from pathlib import Path

import pytest
from support.helpers import dialogue, holding, said, texts, write

import bywhom
from bywhom import ClaimRefused, InvalidInput, NotFound

pytestmark = pytest.mark.contract

POLICY = (
    "# Refunds\n\nSupport is open on weekdays.\n\nCustomers have 30 days to ask for a refund. Bo approves each one."
)


def test_a_claim_with_no_evidence_rests_on_its_authors_word(memory):
    claim = memory.remember("Port is 8443")
    assert (claim.standing, claim.status, claim.author, claim.relied_on) == ("stated", "current", "ana", True)
    [hit] = memory.search("port")
    assert (hit.kind, hit.source, hit.claim) == ("claim", None, claim)
    assert memory.show(claim.id[:6]) == claim


@pytest.mark.models
def test_given_a_source_and_no_quote_it_finds_the_passage(memory):
    source = memory.add_text(POLICY)
    claim = memory.remember("A refund can be asked for within 30 days.", source=source.id)
    [cited] = claim.citations
    assert claim.standing == "supported"
    assert "30 days" in cited.quote
    assert "weekdays" not in cited.quote
    assert memory.show(source.id).text[cited.start : cited.end] == cited.quote


@pytest.mark.models
def test_a_claim_that_its_evidence_contradicts_is_refused_and_leaves_nothing(memory):
    with pytest.raises(ClaimRefused, match="remains a draft") as refusal:
        memory.remember("Aurora is signed.", source=write("aurora.md", "Aurora remains a draft."))
    assert refusal.value.quotes == ["Aurora remains a draft."]
    assert memory.status().operations == 0


def test_a_quote_must_be_in_the_source_and_is_widened_to_its_sentence(memory):
    source = memory.add_text(POLICY)
    with pytest.raises(ClaimRefused, match="quote is not in"):
        memory.remember("Refunds take 60 days.", source=source, quote="60 days")
    claim = memory.remember("Refunds close after 30 days.", source=source, quote="HAVE 30  days")
    assert claim.citations[0].quote == "Customers have 30 days to ask for a refund."
    assert (claim.standing, claim.relied_on) == ("unconfirmed", True)


def test_a_cited_file_is_added_with_the_claim(memory):
    claim = memory.remember("Bo approves refunds.", source=write("refunds.md", POLICY))
    assert memory.sources() == [claim.citations[0].source]


def test_remembering_twice_then_forgetting_then_remembering_gives_one_none_one(memory):
    first = memory.remember("Port is 8443")
    assert memory.remember("Port is 8443").id == first.id
    assert said(memory.claims()) == ["Port is 8443"]
    assert memory.forget(first.id, reason="It moved").status == "retracted"
    assert (memory.claims(), memory.search("port"), memory.context("which port?").text) == ([], [], "")
    assert "It moved" in memory.claims(status="retracted")[0].warning
    assert memory.remember("Port is 8443").id != first.id
    assert said(memory.claims()) == ["Port is 8443"]


def test_equal_claims_are_one_with_every_author(memory, monkeypatch):
    memory.remember("Port is 8443")
    monkeypatch.setenv("BYWHOM_ACTOR", "bo")
    with bywhom.open(memory.store) as other:
        other.remember("Port is 8443")
    [claim] = memory.claims()
    assert claim.authors == ["ana", "bo"]
    memory.forget(claim.id)
    assert memory.claims() == []


def test_a_correction_keeps_the_details_and_the_old_claim(memory):
    old = memory.remember("Port is 8443", about="Gateway", reason="The firewall allows it", paths="deploy")
    new = memory.correct(old.id, "Port is 9443")
    assert (new.about, new.reason, new.paths, new.supersedes) == (["Gateway"], old.reason, ["deploy"], [old.id])
    assert memory.show(old.id).superseded_by == [new.id]
    assert memory.conflicts() == []
    with pytest.raises(InvalidInput, match="already superseded"):
        memory.correct(old.id, "Port is 1")
    memory.forget(new.id)
    assert memory.claims() == []


def test_expiry_and_review_dates_take_effect_when_read(memory):
    expired = memory.remember("The freeze is on.", date="2020-01-01", expires="2020-02")
    due = memory.remember("The rota is weekly.", date="2020-01-01", review_by="2020-06-01")
    assert (expired.status, expired.relied_on, due.status, due.relied_on) == ("expired", False, "stale", True)
    assert [claim.status for claim in memory.claims(as_of="2020-02-29")] == ["current", "current"]
    assert said(memory.claims(as_of="2020-03-01")) == ["The rota is weekly."]


def test_a_repeat_keeps_an_expiry_that_is_ahead_and_lifts_one_that_has_passed(memory):
    for statement, expires, left in (("Backups run nightly.", "2999", "2999"), ("The freeze is on.", "2020", None)):
        memory.remember(statement, expires=expires)
        again = memory.remember(statement, reason="It still holds")
        assert (again.status, again.expires) == ("current", left)


def test_a_retry_with_a_request_id_records_nothing(memory):
    first = memory.decide("Use Postgres", request_id="r1")
    memory.forget(first.id)
    before = memory.status().digest
    assert memory.decide("Use Postgres", request_id="r1").id == first.id
    with pytest.raises(InvalidInput, match="used for something else"):
        memory.decide("Use MySQL", request_id="r1")
    assert memory.status().digest == before


def test_a_dry_run_shows_what_would_be_superseded_and_writes_nothing(memory):
    old = memory.decide("Ana owns it", properties={"Invoice.owner": "Ana"})
    before = memory.status()
    tried = memory.decide("Bo owns it", properties={"Invoice.owner": "Bo"}, source=write("a.md", "Bo."), dry_run=True)
    assert tried.supersedes == [old.id]
    assert (memory.status(), memory.claims()) == (before, [old])


@pytest.mark.parametrize(
    ("item", "cause"),
    [
        ({"statement": "B", "date": "soon"}, "item 2: date"),
        ({"statement": "B", "date": "2999-01-01"}, "item 2: date.*future"),
        ({"statement": "B", "kind": "rumour"}, "item 2: kind"),
        ({"statement": "B", "resaon": "x"}, "item 2.*resaon"),
        ({"statement": 3}, "item 2: statement"),
        ({"statement": "B" * 4001}, "item 2: statement.*4,000"),
        ({"statement": "B", "links": [["A", "B"]]}, "item 2: links"),
        ({"statement": "B", "properties": {"owner": "Bo"}}, "item 2: properties"),
        ({"statement": "B", "paths": ["../x"]}, "item 2: paths"),
        ({"statement": "B", "source": "nowhere"}, "item 2: source"),
        ({"statement": "B", "supersedes": "ffff"}, "item 2: supersedes"),
        ({"statement": "B", "audience": "legal"}, "item 2: audience"),
        ("B", "item 2"),
    ],
)
def test_a_bad_batch_is_refused_whole_naming_the_item_and_field(memory, item, cause):
    with pytest.raises(bywhom.BywhomError, match=cause):
        memory.record([{"statement": "A", "source": str(write("a.md", "A."))}, item])
    assert memory.status().operations == 0


@pytest.mark.parametrize("layout", [json.dumps, lambda items: "\r\n".join(map(json.dumps, items))])
def test_a_batch_is_one_operation_whose_items_see_each_other(run, layout):
    items = [{"title": f"{name} owns it", "properties": {"Invoice.owner": name}} for name in ("Ana", "Bo")]
    first, second = run("decide", "--batch", "-", "--json", stdin=layout(items)).json
    assert (first["status"], second["supersedes"]) == ("superseded", [first["id"]])
    assert run("status", "--json").json["operations"] == 1


def test_a_refused_or_tried_claim_creates_no_store(run):
    run("remember", "It is.", "--source", write("a.md", "Something."), "--quote", "else", status=1)
    assert "Nothing was recorded" in run("decide", "Use Postgres", "--set", "Db.kind=pg", "--dry-run").out
    assert not Path(".bywhom").exists()


def test_secrets_are_masked_in_every_field(memory):
    secret = "DB_PASSWORD=made-up-9f3k"
    memory.decide(f"Set {secret}", reason=secret, rejected=[f"Another: {secret}"], references=secret)
    memory.decide("Set the login", properties={"Db.password": "made-up-9f3k"})
    memory.tasks.add(secret, notes=secret)
    assert holding(memory, "made-up-9f3k") == []


def test_an_agents_uncited_fact_is_not_relied_on(memory, agent):
    claim = agent.remember("The gateway port is 8443.")
    assert (claim.agent, claim.author, claim.relied_on) == ("codex", "ana", False)
    assert "unchecked" in memory.search("gateway")[0].claim.warning
    assert memory.ask("What is the gateway port?").nearest == []


def test_an_agents_uncited_decision_is_marked_and_never_replaces_a_persons(memory, agent):
    ours = memory.decide("Ana owns Invoice", properties={"Invoice.owner": "Ana"})
    with pytest.raises(ClaimRefused, match="ana's word"):
        agent.correct(ours.id, "Bo owns Invoice", properties={"Invoice.owner": "Bo"})
    agent.decide("Bo owns Invoice", properties={"Invoice.owner": "Bo"})
    assert memory.show(ours.id).status == "disputed"
    assert "unchecked: codex" in memory.context(about="Invoice").text


def test_an_agent_may_not_share_or_win_a_conflict_by_forgetting_and_is_named_when_it_forgets(memory, agent):
    private = memory.remember("The rate is 900.", audience="private")
    ours = memory.decide("Use Redis", properties={"Queue.backend": "Redis"})
    agent.decide("Use SQS", properties={"Queue.backend": "SQS"})
    for call, claim in ((agent.share, private), (agent.forget, ours)):
        with pytest.raises(ClaimRefused):
            call(claim.id)
    assert "stated, private]" in agent.context("what is the rate?").text
    assert "forgotten by codex for ana" in agent.forget(private.id).warning


def test_citing_nothing_does_not_get_round_a_refusal(memory, agent):
    with pytest.raises(ClaimRefused):
        agent.decide("Drop the cache.", source=memory.add_text("The cache stays."), quote="drop it")
    with pytest.raises(ClaimRefused, match="just refused"):
        agent.decide("drop the cache")
    assert memory.decide("Drop the cache.").status == "current"


@pytest.mark.models
def test_an_agent_may_correct_a_person_on_evidence(memory, agent):
    old = memory.remember("Customers have 14 days to ask for a refund.")
    new = agent.correct(old.id, "Customers have 30 days to ask for a refund.", source=memory.add_text(POLICY))
    assert (new.standing, new.relied_on, memory.show(old.id).status) == ("supported", True, "superseded")


def test_the_command_notices_a_coding_agent(run):
    assert run("remember", "It is.", "--json", env={"CLAUDECODE": "1"}).json["agent"] == "claude-code"


def test_a_personal_preference_is_read_beside_every_project_and_kept_in_none(memory, replica):
    claim = memory.remember("Answer in British English.", personal=True)
    assert (claim.kind, claim.audience) == ("preference", "personal")
    assert "British English" in replica("other").context("fix the build").text
    assert holding(memory, "British") == []
    with bywhom.open(memory.store, audiences=["team"]) as served:
        assert served.search("British") == []
    memory.forget(claim.id)
    assert memory.context("fix the build").text == ""


def test_a_claim_goes_to_the_audience_of_its_evidence_and_never_a_wider_one(memory):
    source = memory.add_text("The offer is 90,000.", audience="hiring")
    with pytest.raises(InvalidInput, match="team may not read it"):
        memory.remember("The offer is 90,000.", source=source, audience="team")
    claim = memory.remember("The offer is 90,000.", source=source, about="Offer")
    with bywhom.open(memory.store, audiences=["team"]) as team:
        assert (claim.audience, team.claims(), team.search("offer"), team.entities.list()) == ("hiring", [], [], [])
        assert team.query("SELECT * FROM claims").rows == []
        for call in (team.show, team.forget):
            with pytest.raises(NotFound):
                call(claim.id)


def test_a_narrower_audience_does_not_change_what_a_wider_one_sees(memory):
    old = memory.decide("Ana owns it", properties={"Invoice.owner": "Ana"})
    memory.decide("Bo owns it", properties={"Invoice.owner": "Bo"}, audience="board")
    assert memory.show(old.id).status == "superseded"
    with bywhom.open(memory.store, audiences=["team"]) as team:
        assert team.claims() == [old]


def test_sharing_gives_the_team_only_the_cited_words(memory):
    lines = dialogue("user: My knee hurts. Never deploy on Fridays.", "assistant: Noted, about the knee.")
    source = memory.add_conversation(lines, title="About my knee", audience="private")
    private = memory.remember("Never deploy on Fridays.", source=source, quote="Never deploy on Fridays")
    shared = memory.share(private.id)
    assert (shared.audience, shared.citations[0].quote) == ("team", "Never deploy on Fridays.")
    assert memory.claims() == [shared]
    exported = memory.export("out")
    assert holding(exported.path, "Fridays")
    assert holding(exported.path, "knee") == holding(exported.path, source.id) == []


def test_lists_are_exhaustive_and_paged(memory):
    memory.record([{"statement": f"Crate {n} is packed.", "date": f"{1500 + n}"} for n in range(450)])
    pages = [claim for offset in (0, 200, 400) for claim in memory.claims(limit=200, offset=offset)]
    assert said(pages) == [f"Crate {n} is packed." for n in reversed(range(450))]


def test_an_old_exact_match_ranks_first(memory):
    memory.decide("Cache invoices in Redis", date="2019")
    memory.record([{"title": f"Cache invoices in Redis for region r{n}x"} for n in range(300)], kind="decision")
    assert texts(memory.search("Cache invoices in Redis", 1)) == ["Cache invoices in Redis"]


@pytest.mark.models
def test_ask_answers_from_a_claim_and_names_its_author(memory):
    claim = memory.decide("Keep sessions in Postgres", reason="Redis lost sessions on failover")
    answer = memory.ask("Why do we keep sessions in Postgres?")
    assert (answer.answered, answer.claims) == (True, [claim])
    assert "failover" in answer.text
    assert answer.citations[0].speaker == "ana"
