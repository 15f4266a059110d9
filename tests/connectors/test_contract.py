"""What every connector does, with its real client, against a stand-in for its service."""

import subprocess
import sys
import threading
from datetime import timedelta
from importlib import import_module

import pytest
from support.helpers import holding
from support.pulls import pull
from support.services import TOKEN, Reply

import bywhom
from bywhom.connectors.kinds import kinds

DAY = timedelta(days=1)


@pytest.fixture(params=kinds())
def service(request):
    with import_module(f"support.services.{request.param}").Service() as running:
        yield running


@pytest.fixture
def records(service, memory):
    said = {"Refunds close after 30 days.": "Mira Holt", "Invoices go out on Mondays.": "Tom Okafor"}
    posted = [service.post(*pair, age=(9 - n) * DAY) for n, pair in enumerate(said.items())]
    service.connect(memory)
    return posted


def counts(one):
    assert one.error is None
    return {name: count for name in ("added", "updated", "removed", "failed") if (count := getattr(one, name))}


def found(memory, word):
    return [hit for hit in memory.search(word) if word in hit.text]


def origins(memory):
    return sorted(source.origin for source in memory.sources())


def post_many(service, count):
    return [service.post(f"Depot {n} opens at nine.", age=8 * DAY - timedelta(hours=n)) for n in range(count)]


def test_a_first_pull_keeps_authors_dates_and_links(memory, service, records):
    assert memory.sources() == []
    assert counts(pull(memory)) == {"added": 2}
    for record in records:
        (hit,) = found(memory, record.text)
        assert hit.source.origin == service.link(record)
        assert (hit.speaker or hit.source.author, hit.date[:10]) == (record.author, str(record.created.date()))
    (connection,) = memory.connections.list()
    assert (connection.sources, connection.error) == (2, None)
    assert len(memory.sources(where={"connector": connection.name})) == 2


def test_with_nothing_new_the_requests_do_not_grow_with_the_items(memory, service, records):
    def requests_of_an_idle_pull():
        pull(memory, full=True)
        digest, service.requests = memory.status().digest, []
        assert counts(pull(memory)) == {}
        assert memory.status().digest == digest
        return len(service.requests)

    service.page_size = 4
    few = requests_of_an_idle_pull()
    for n in range(12):
        service.post(f"Depot {n} has closed.", age=(100 - n) * DAY)
    assert requests_of_an_idle_pull() == few
    assert len(memory.sources()) == 14


def test_a_later_item_is_added(memory, service, records):
    pull(memory)
    service.post("Lunch is at noon.")
    assert counts(pull(memory)) == {"added": 1}
    assert found(memory, "Lunch")


def test_an_edit_is_a_new_version(memory, service, records):
    pull(memory)
    (before,) = found(memory, "30 days")
    service.change(records[0], text="Refunds close after 14 days.")
    assert counts(pull(memory)) == {"updated": 1}
    (after,) = found(memory, "Refunds")
    assert "14 days" in after.text
    assert (after.source.origin, memory.show(before.source.id).source.current) == (before.source.origin, False)


def test_a_deletion_retires_it(memory, service, records):
    pull(memory)
    service.change(records[0], deleted=True)
    assert counts(pull(memory, full=not service.tells_of_deletions)) == {"removed": 1}
    assert origins(memory) == [service.link(records[1])]


def test_three_pages_are_all_read(memory, service, records):
    service.page_size, more = 3, post_many(service, 6)
    assert counts(pull(memory)) == {"added": 8}
    assert origins(memory) == sorted(map(service.link, records + more))
    for record in more:
        service.change(record, text=f"Depot {record.number} opens at ten.")
    assert counts(pull(memory)) == {"updated": 6}


def test_a_rate_limit_is_waited_out_at_any_request(memory, service, records):
    service.before_reply = lambda request: service.rate_limited(0) if next(turns) % 7 == 0 else None
    turns = iter(range(10_000))
    post_many(service, 6)
    assert counts(pull(memory)) == {"added": 8}


def test_a_long_rate_limit_stops_the_pull_and_says_for_how_long(memory, service, records):
    service.before_reply = lambda request: service.rate_limited(1770)
    assert "30 min" in pull(memory).error
    service.before_reply = lambda request: None
    assert counts(pull(memory)) == {"added": 2}


def test_a_kill_in_the_middle_loses_and_doubles_nothing(memory, service, records, unmeasured):
    service.page_size, more = 3, post_many(service, 7)
    reached, killed = threading.Event(), threading.Event()

    def hold(request):
        if not killed.is_set() and len(memory.sources()) >= 4:
            reached.set()
            killed.wait(120)

    service.before_reply = hold
    with subprocess.Popen([sys.executable, "-m", "bywhom", "--store", memory.store, "pull"]) as process:
        try:
            assert reached.wait(120)
        finally:
            process.kill()
            killed.set()
    stored = len(memory.sources())
    assert stored < 9
    assert counts(pull(memory)) == {"added": 9 - stored}
    assert origins(memory) == sorted(map(service.link, records + more))
    assert len(found(memory, "Depot")) == 7


def test_one_bad_item_does_not_stop_the_rest_and_is_tried_again(memory, service, records):
    records[0].broken = True
    first = pull(memory)
    assert counts(first) == {"added": 1, "failed": 1}
    assert [problem.path for problem in first.problems] == [service.link(records[0])]
    records[0].broken = False
    assert counts(pull(memory)) == {"added": 1}


def test_a_service_that_is_down_retires_nothing(memory, service, records):
    pull(memory)
    service.before_reply = lambda request: Reply(b"<h1>Bad gateway</h1>", 502, {"Content-Type": "text/html"})
    assert pull(memory, full=True).error
    assert len(memory.sources()) == 2


def test_a_revoked_token_stops_the_pull_and_retires_nothing(memory, service, records):
    pull(memory)
    service.revoked = True
    assert "token" in pull(memory, full=True).error
    assert "token" in memory.connections.list()[0].error
    assert len(memory.sources()) == 2
    service.revoked = False
    assert counts(pull(memory)) == {}
    assert memory.connections.list()[0].error is None
    assert holding(memory, TOKEN) == []


def test_a_wrong_token_or_place_is_refused_when_connecting(memory, service):
    with pytest.raises(bywhom.NotAllowed, match="token"):
        service.connect(memory, token=service.token.replace(TOKEN, "made-up-other"))
    with pytest.raises(bywhom.NotFound):
        service.connect(memory, place=service.missing_place)
    assert memory.connections.list() == []


def test_what_is_restricted_is_skipped_and_counted_unless_it_is_named(memory, service, records):
    if not service.restricts_items:
        pytest.skip("the service tells of no item with fewer readers than its place")
    secret = service.post("The codename is Heron.", age=DAY, restricted=True)
    assert pull(memory).restricted == 1
    assert holding(memory, "Heron") == []
    service.connect(memory, include=[service.name_of(secret)])
    assert counts(pull(memory)) == {"added": 1}
    assert found(memory, "Heron")
    service.connect(memory)
    assert counts(pull(memory)) == {"removed": 1}


def test_an_erased_item_is_not_fetched_again(memory, service, records):
    pull(memory)
    memory.erase(found(memory, "Refunds")[0].source.id, yes=True)
    # Asking for it would now fail.
    service.change(records[0], text="Refunds close after 14 days.", broken=True)
    again = pull(memory, full=True)
    assert (counts(again), again.erased) == ({}, 1)
    assert holding(memory, "Refunds") == []
