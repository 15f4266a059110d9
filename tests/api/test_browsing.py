"""The library's calls for looking around, which the web app is made of."""

import random
from itertools import product

import pytest
from support.helpers import meet, said, write

import bywhom
from bywhom.base.records.claims import ENDED, IN_FORCE

pytestmark = pytest.mark.contract

NAMES = ["".join(letters) for letters in product("bdgkm", "aeiou", ["lt", "rn", "sp"])]


@pytest.mark.parametrize("window", [3, 400])
def test_each_filter_gives_what_reading_every_claim_would(replica, monkeypatch, window):
    monkeypatch.setattr("bywhom.storage.index.lists._WINDOW", window)
    ana, bo, dice = replica("Ana Berg"), replica("Bo"), random.Random(1)
    dates = ["2025", "2025-03", "2025-03-10", "2025-03-20", "2025-03-20T10:00:00", "2025-07-01", "2026-01-01", None]
    for n in range(70):
        memory, details = (
            dice.choice([ana, bo]),
            {"date": dice.choice(dates), "kind": dice.choice(["fact", "decision"])},
        )
        extras = [{"review_by": "2026-02"}, {"expires": "2026-02"}, {"properties": {f"E{n % 5}.x": n}}, {}, {}]
        claim = memory.remember(f"{NAMES[n % 60]} matters", **details, **dice.choice(extras))
        if n % 7 == 0 and claim.status == "current":
            memory.forget(claim.id) if n % 2 else memory.correct(claim.id, f"Mended {NAMES[n]}")
    meet(ana, bo)
    every = ana.claims(status="all")
    assert {one.status for one in every} == {*IN_FORCE, *ENDED}
    for status in (*IN_FORCE, *ENDED):
        assert ana.claims(status=status) == [one for one in every if one.status == status], status
    single = [one for one in every if said(every).count(one.statement) == 1 and len(one.authors) == 1]
    single = [one for one in single if one.statement.split()[0] in NAMES[10:60]]

    def listed(**filters):
        found = [one for one in ana.claims(status="all", **filters) if one in single]
        assert found
        return found

    assert listed(author="ana", kind="fact") == [
        one for one in single if (one.author, one.kind) == ("Ana Berg", "fact")
    ]
    assert listed(since="2025-03-15", until="2025-06") == [
        one for one in single if one.date in (*dates[:2], *dates[3:5])
    ]
    assert (ana.authors(), ana.claims(status="all", limit=5, offset=45)) == (["Ana Berg", "Bo"], every[45:50])


def test_a_conflict_is_found_for_a_reader_who_cannot_see_the_claim_between_its_sides(replica):
    ana, bo = replica("Ana"), replica("Bo")
    ana.decide("Use Redis", properties={"Queue.store": "Redis"})
    ana.decide("Use Kafka", properties={"Queue.store": "Kafka"}, audience="board")
    assert ana.conflicts() == []
    bo.decide("Use Postgres", properties={"Queue.store": "Postgres"})
    meet(ana, bo)
    with bywhom.open(ana.path, audiences=["team"]) as team:
        assert [sorted(said(one.claims)) for one in team.conflicts()] == [["Use Postgres", "Use Redis"]]
        assert (team.conflicts(offset=1), team.audiences(), ana.audiences()) == (
            [],
            ["team"],
            ["team", "board", "private"],
        )


def test_recent_changes_tell_each_act_once_and_nothing_that_was_erased(memory):
    memory.add_text("# Depots\n\nThe Oslo depot opens at six every morning.", origin="wiki:depots")
    memory.add_text("# Depots\n\nThe Oslo depot opens at seven every morning.", origin="wiki:depots")
    memory.wiki.build()
    memory.forget(memory.decide("Close Oslo", rejected="Selling it").id)
    memory.erase(memory.add_text("Zebrafish").id, yes=True)
    told = [
        (one.action, one.claim.statement if one.claim else getattr(one.source or one.page, "title", ""))
        for one in memory.recent()
    ]
    expected = [("erased", ""), ("forgotten", "Close Oslo"), ("recorded", "Close Oslo"), ("created", "Depots")]
    assert told == [*expected, ("updated", "Depots"), ("added", "Depots")]
    assert memory.recent(limit=2, offset=3) == memory.recent()[3:5]


@pytest.mark.models
def test_confirming_or_rewording_keeps_a_quote_only_while_it_supports_the_claim(memory, agent):
    source = memory.add_text("# Refunds\n\nCustomers have 30 days to ask for a refund.")
    due = memory.remember(
        "Customers have 30 days to ask for a refund.", source=source, review_by="2020", about="Refunds"
    )
    assert memory.review.doubted() == [due]
    with pytest.raises(bywhom.ClaimRefused, match="only a person"):
        agent.review.confirm(due.id)
    confirmed = memory.review.confirm(due.id)
    assert (confirmed.standing, confirmed.status, memory.review.doubted()) == ("supported", "current", [])
    with pytest.raises(bywhom.OutOfDate, match="superseded"):
        memory.review.confirm(due.id)
    memory.wiki.build()
    page = next(
        one
        for folder in memory.wiki.tree()
        for one in folder.pages
        if confirmed.id[:8] in memory.wiki.show(one.id).text
    )
    reworded = memory.wiki.write(page.id, "A customer has 30 days to request a refund.", replaces=confirmed.id)
    changed = memory.wiki.write(page.id, "Customers have 60 days to ask for a refund.", replaces=reworded.id)
    assert (reworded.standing, changed.standing, changed.citations) == ("supported", "stated", [])
    assert changed.id in [block.claim for block in memory.wiki.show(page.id).blocks]


def test_a_new_page_is_written_in_its_audience_and_pages_know_their_backlinks(memory, agent):
    memory.remember("The queue is in Postgres.", about=["Queue", "Postgres"])
    memory.entities.describe("Postgres", "Our database")
    memory.wiki.build()
    assert [one.title for one in memory.wiki.show("Queue").backlinks] == ["Postgres"]
    claim = memory.wiki.write("Deal", "We buy Zebrafish.", folder="Plans", audience="board")
    assert (claim.audience, memory.wiki.show("plans/deal", audience="board").notes[0].claim) == ("board", claim)
    assert [len(one.pages) for one in memory.wiki.tree(folder="entities", limit=1)] == [0, 1]
    with pytest.raises(bywhom.NotFound):
        memory.wiki.write("Deal", "It is off.")
    with pytest.raises(bywhom.ClaimRefused):
        agent.wiki.write("Queue", "It is fast.")


def test_twins_are_proposed_until_they_are_merged_or_kept_apart(memory):
    names = "Unlock,Keymaster,Billing,billing service,C,C++,v1.1,v11,team:Ops,service:Ops".split(",")
    memory.remember("These exist.", about=names)
    memory.add_text("The Unlock service, also known as Keymaster, opens locks.")
    assert [(one.names, bool(one.citation)) for one in memory.entities.twins()] == [
        (["Unlock", "Keymaster"], True),
        (["Billing", "billing service"], False),
    ]
    memory.entities.merge("Keymaster", "Unlock")
    memory.entities.keep_apart("billing service", "Billing")
    assert memory.entities.twins() == []
    assert [one.name for one in memory.entities.list(containing="MASTER")] == ["Unlock"]


def test_neighbours_are_those_linked_and_then_those_named_together(memory):
    memory.decide("Bill by queue", links=["Billing", "uses", "Queue"])
    for n, other in enumerate(["Ana", "Postgres", "Postgres"]):
        memory.remember(f"Fact {n}", about=["Queue", other])
    found = [(one.entity, one.relation, one.outward, len(one.claims)) for one in memory.entities.neighbours("Queue")]
    assert found == [("Billing", "uses", False, 1), ("Postgres", None, False, 2), ("Ana", None, False, 1)]


def test_a_hit_says_where_it_is_and_a_documents_text_comes_before_its_front_matter(memory):
    memory.add(
        write(
            "a.md",
            text := "---\ntitle: Refund policy\n---\n\nCustomers have thirty days in which to ask for a refund.\n",
        )
    )
    first, second = memory.search("refund policy")
    assert (text[first.start :].strip(), second.start, first.score >= second.score) == (first.text, 0, True)
    assert first.text.startswith("Customers")
