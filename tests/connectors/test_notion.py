"""What is particular to Notion: blocks, properties, comments, its rounded times, and a search that misses pages."""

from datetime import timedelta
from email.utils import formatdate
from itertools import count
from uuid import UUID

import pytest
from support.helpers import holding
from support.pulls import pulled
from support.services import Reply
from support.services.notion import WORKSPACE, Refused, Service, run, stamp, typed, under

import bywhom

DAY = timedelta(days=1)


@pytest.fixture
def notion(memory):
    with Service() as running:
        running.connect(memory)
        yield running


@pytest.fixture
def page(notion):
    page = notion.page("Refunds", under(notion.handbook), age=DAY)
    notion.block(page, "paragraph", "Refunds close after 30 days.")
    return page


def text(memory):
    (source,) = memory.sources()
    return memory.show(source.id).text


def titles(memory):
    return sorted(source.title for source in memory.sources())


def test_nested_blocks_come_out_as_a_reader_sees_them(memory, notion, page):
    notion.page_size, add = 3, notion.block
    add(add(page, "heading_1", "Steps"), "paragraph", [run("Ask "), run("Tom ", strikethrough=True), run("Ana <b>.")])
    add(add(page, "numbered_list_item", "Check it.", list_start_index=4), "bulleted_list_item", "Twice.")
    add(page, "numbered_list_item", "Pay it.")
    add(page, "divider")
    add(page, "to_do", "Tell the bank.", checked=True)
    add(page, "to_do", "Tell the buyer.", checked=False)
    table = add(add(add(page, "column_list"), "column"), "table", table_width=2, has_column_header=True)
    for cells in (("Land", "Days"), ("Spain", "14")):
        add(table, "table_row", cells=[[run(cell)] for cell in cells])
    add(page, "code", "if a < b:\n    pay()", caption=[], language="python")
    add(page, "file", name="terms.pdf", caption=[run("The terms")], **typed("file", {"url": "https://a.test/?sig=1"}))
    add(page, "child_page", title="Salaries")
    add(page, "unsupported", block_type="form")
    pulled(memory)
    assert text(memory).split("\n\n") == [
        "# Refunds",
        "Refunds close after 30 days.",
        "## Steps",
        "Ask Ana <b>.",
        "4. Check it.\n   - Twice.\n5. Pay it.\n- [x] Tell the bank.\n- [ ] Tell the buyer.",
        "| Land | Days |\n| --- | --- |\n| Spain | 14 |",
        "```\nif a < b:\n    pay()\n```",
        "terms.pdf The terms\n",
    ]


def test_a_row_has_its_properties_in_its_text_and_its_choices_as_fields(memory, notion):
    properties = {
        "Work stage": typed("status", {"name": "Done"}),
        "Owner": typed("people", [notion.user("Tom Okafor")]),
        "Due": typed("date", {"start": "2026-03-02", "end": "2026-03-04"}),
        "Paid": typed("checkbox", False),
        "Cost": typed("formula", typed("number", 0)),
        "Tags": typed("rollup", typed("array", [typed("multi_select", [{"name": "tax"}, {"name": "EU"}])])),
        "Key": typed("unique_id", {"prefix": "OPS", "number": 7}),
        "Team": typed("select", None),
    }
    notion.page("Move the depot", under(notion.source), **properties)
    pulled(memory)
    assert text(memory).splitlines()[2:] == [
        "- Cost: 0",
        "- Due: 2026-03-02 to 2026-03-04",
        "- Key: OPS-7",
        "- Owner: Tom Okafor",
        "- Paid: no",
        "- Tags: tax, EU",
        "- Work stage: Done",
    ]
    assert len(memory.sources(where={"work-stage": "Done"})) == 1


def test_comments_keep_their_own_writers_and_are_found_by_the_full_listing(memory, notion, page, monkeypatch):
    pulled(memory)
    notion.comment(page, "Is that working days?", "Tom Okafor")
    notion.comment(page, "Spain differs.", "Ana Ruiz", discussion="second")
    notion.comment(page, "Calendar days.", "Mira Holt")
    later = (notion.now() + DAY).timestamp()
    monkeypatch.setattr(notion.RequestHandlerClass, "date_time_string", lambda self: formatdate(later, usegmt=True))
    assert pulled(memory, full=True) == {"added": 1}
    (thread,) = (source for source in memory.sources() if source.kind == "conversation")
    assert [one.speaker for one in memory.show(thread.id).messages] == ["Tom Okafor", "Mira Holt", "Ana Ruiz"]


def test_reading_content_is_the_only_capability_that_is_needed(memory, notion, page):
    notion.capabilities.clear()
    assert pulled(memory) == {"added": 1}
    assert memory.sources()[0].author is None


def test_two_edits_within_one_minute_are_both_seen(memory, notion):
    minute = notion.now()
    notion.now = lambda: minute
    record = notion.post("Lunch is at noon.")
    pulled(memory)
    notion.change(record, text="Lunch is at one.")
    assert pulled(memory) == {"updated": 1}


def test_a_page_that_the_search_shows_late_is_not_missed(memory, notion, page):
    page["last_edited_time"] = stamp(notion.now() - timedelta(minutes=30))
    notion.unindexed.add(page["id"])
    assert pulled(memory) == {}
    notion.unindexed.clear()
    assert pulled(memory) == {"added": 1}


def test_rows_are_listed_beyond_the_search_and_beyond_the_limit_of_a_query(memory, notion):
    notion.page_size, notion.most_results = 2, 4
    notion.unindexed.update(notion.page(f"Row {n}", under(notion.source), age=n * DAY)["id"] for n in range(1, 10))
    assert pulled(memory) == {"added": 9}


def test_a_search_that_stops_at_its_limit_says_so(memory, notion, page, caplog):
    notion.most_results = 1
    pulled(memory)
    assert "search stopped at its limit" in caplog.text


def test_only_what_is_under_the_place_is_taken_and_a_page_that_moves_out_is_retired(memory, notion, page):
    inner = notion.page("Spain", under(notion.block(page, "toggle", "Lands")))
    notion.page("Row", under(notion.database("Cases", under(inner))))
    notion.block(diary := notion.page("Diary", WORKSPACE), "paragraph", "The codename is Heron.")
    notion.page("Heron", under(notion.database("Secrets", under(diary))))
    pulled(memory)
    assert (titles(memory), holding(memory, "Heron")) == (["Refunds", "Row"], [])
    page.update(parent=under(diary), last_edited_time=stamp(notion.now()))
    assert pulled(memory) == {"removed": 1}
    assert pulled(memory, full=True) == {"removed": 1}


def test_with_no_place_all_that_is_shared_is_taken(memory, notion, page):
    notion.block(notion.page("Diary", WORKSPACE), "paragraph", "Lunch is at noon.")
    memory.connections.remove("Handbook")
    added = memory.connections.add("notion", audience="team", url=notion.url, token=notion.token)
    assert added.title == "All in Acme that is shared with bywhom"
    assert pulled(memory) == {"added": 2}
    notion.unshared.add(page["id"])
    assert pulled(memory, full=True) == {"removed": 1}
    notion.unshared.update(notion.things)
    assert "share it" in memory.pull(full=True).pulls[0].error
    assert titles(memory) == ["Diary"]


def test_a_place_that_is_no_longer_shared_retires_nothing(memory, notion, page):
    pulled(memory)
    notion.unshared.update(notion.things)
    assert "share it" in memory.pull(full=True).pulls[0].error
    assert titles(memory) == ["Refunds"]


def test_a_synced_block_is_taken_once_and_one_that_cannot_be_opened_is_counted(memory, notion, page):
    shown, closed = (notion.block(one, "synced_block", synced_from=None) for one in (page, notion.page("A", WORKSPACE)))
    notion.block(shown, "paragraph", "Lunch is at noon.")
    notion.unshared.add(closed["id"])
    for original in (shown, closed):
        notion.sync(original, page)
    assert pulled(memory) == {"added": 1, "restricted": 1}
    assert text(memory).count("Lunch") == 1


def test_a_rate_limit_does_not_make_a_long_page_begin_again(memory, notion, page):
    for n in range(12):
        notion.block(notion.block(page, "toggle", f"Depot {n}"), "paragraph", "It opens at nine.")
    turns = count(1)
    notion.before_reply = lambda request: notion.rate_limited(0) if next(turns) % 5 == 0 else None
    assert pulled(memory) == {"added": 1}
    assert text(memory).count("nine") == 12


def test_an_expired_cursor_starts_the_listing_again(memory, notion, page):
    notion.page_size, refusals = 1, [Refused(400, "validation_error").reply]
    notion.before_reply = lambda request: refusals.pop() if refusals and "start_cursor" in request.json else None
    assert (pulled(memory), refusals) == ({"added": 1}, [])


def test_a_database_is_one_place_however_it_is_typed(memory, notion, page):
    id = UUID(notion.source["parent"]["database_id"])
    notion.page("Row", under(notion.source))
    memory.connections.remove("Handbook")
    views = (f"https://www.notion.so/acme/{id.hex}?v={'1' * 32}", f"https://www.notion.so/{'2' * 32}?v=1&p={id.hex}")
    for place in (str(id), f"https://acme.notion.site/Cafe-2026-{id.hex}#{'3' * 32}", *views):
        notion.connect(memory, place=place)
    assert [(one.name, one.title) for one in memory.connections.list()] == [(f"notion:{id.hex}", "Tasks")]
    pulled(memory)
    assert titles(memory) == ["Row"]
    with pytest.raises(bywhom.InvalidInput, match="copy the link"):
        notion.connect(memory, place="Tasks")


def test_a_redirect_is_not_followed(memory, notion):
    with Service() as other:
        notion.before_reply = lambda request: Reply(b"", 307, {"Location": f"{other.url}{request.path}"})
        assert "307" in memory.pull().pulls[0].error
        assert other.requests == []
