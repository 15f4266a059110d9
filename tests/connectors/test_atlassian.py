"""What Confluence and Jira share, on Cloud and on Data Center."""

from datetime import timedelta
from importlib import import_module

import pytest
from support.pulls import pull
from support.services import TOKEN, Reply

import bywhom
from bywhom.connectors.confluence import Confluence
from bywhom.connectors.jira import Jira

MINUTE, DAY = timedelta(minutes=1), timedelta(days=1)


@pytest.fixture
def is_cloud():
    return True


@pytest.fixture(params=["confluence", "jira"])
def service(request, is_cloud):
    with import_module(f"support.services.{request.param}").Service() as running:
        if not is_cloud:
            running.be_data_center()
        yield running


@pytest.fixture
def records(service, memory):
    service.page_size = 2
    posted = [service.post(f"Depot {n} opens at nine.", age=(9 - n) * DAY) for n in range(3)]
    service.connect(memory)
    assert pull(memory).added == 3
    return posted


def at_second_page(service, act):
    def before_reply(request):
        if {"cursor", "start", "nextPageToken", "startAt"} & set(request.query) and "search" in request.path:
            service.before_reply = lambda request: None
            act()

    service.before_reply = before_reply


def edit_all(service, records):
    for record in records:
        service.change(record, text=f"Depot {record.number} opens at ten.")


@pytest.mark.parametrize(
    ("kind", "place", "site", "key"),
    [
        (Jira, "/browse/shop", "", "SHOP"),
        (Jira, "/browse/SHOP-12?filter=1", "", "SHOP"),
        (Jira, "/jira/software/c/projects/SHOP/boards/3", "", "SHOP"),
        (Jira, "/jira/servicedesk/projects/SHOP/queues/custom/1", "", "SHOP"),
        (Jira, "/jira/projects/SHOP/summary", "/jira", "SHOP"),
        (Jira, "/secure/RapidBoard.jspa?rapidView=4&projectKey=SHOP", "", "SHOP"),
        (Confluence, "/wiki/spaces/Eng/overview?homepageId=1", "/wiki", "Eng"),
        (Confluence, "/wiki/spaces/%7E557058%3Aab/pages/4/Notes", "/wiki", "~557058:ab"),
        (Confluence, "/docs/display/ENG/Home", "/docs", "ENG"),
        (Confluence, "/spaces/viewspace.action?key=ENG", "", "ENG"),
    ],
)
def test_a_place_is_read_from_the_urls_that_people_copy(kind, place, site, key):
    connector = kind(f"https://acme.example{place}", TOKEN, None, [])
    assert (connector.site, connector.key) == (f"https://acme.example{site}", key)


@pytest.mark.parametrize("kind", [Confluence, Jira])
def test_what_is_typed_wrongly_is_refused_before_any_request(kind):
    with pytest.raises(bywhom.InvalidInput, match="give the URL"):
        kind("SHOP", TOKEN, None, [])
    with pytest.raises(bywhom.NotAllowed, match="EMAIL:API_TOKEN"):
        kind(kind.example, TOKEN, None, [])
    with pytest.raises(bywhom.InvalidInput, match="cannot include 'Pay'"):
        kind(kind.example, f"mira@acme.example:{TOKEN}", None, ["Pay"])


@pytest.mark.parametrize("is_cloud", [True, False])
def test_a_lost_place_retires_nothing(memory, service, records):
    service.has_place = False
    assert "that the token can read" in pull(memory, full=True).error
    assert len(memory.sources()) == 3


@pytest.mark.parametrize("loss", [{"revoked": True}, {"has_place": False}], ids=["token", "place"])
def test_a_loss_in_the_middle_retires_nothing_and_skips_no_edit(memory, service, records, loss):
    edit_all(service, records)
    at_second_page(service, lambda: vars(service).update(loss))
    first = pull(memory)
    assert ("token" in first.error, first.updated, first.removed) == (True, 2, 0)
    service.revoked, service.has_place = False, True
    assert pull(memory).updated == 1


def test_an_item_is_not_taken_for_gone_when_the_token_has_just_failed(memory, service, records):
    records[0].deleted = True
    asked = (f"/issue/SHOP-{records[0].number}", f"/pages/{records[0].number}")

    def revoke(request):
        service.revoked |= request.path.endswith(asked)

    service.before_reply = revoke
    assert "token" in pull(memory, full=True).error
    assert len(memory.sources()) == 3


def test_an_edit_that_is_indexed_late_is_found_whatever_the_services_clock(memory, service):
    service.clock_ahead = -3 * DAY
    service.connect(memory)
    pull(memory)
    service.post("Lunch is at noon.", age=9 * MINUTE)
    service.clock_ahead += 120 * MINUTE
    assert pull(memory).added == 1


def test_edits_that_leave_the_window_of_a_slow_listing_are_listed_again(memory, service, records):
    edit_all(service, records)
    at_second_page(service, lambda: setattr(service, "clock_ahead", 60 * MINUTE))
    assert [pull(memory).updated for _ in range(2)] == [2, 1]


@pytest.mark.parametrize("is_cloud", [False])
def test_an_edit_that_paging_by_offset_skips_is_listed_again(memory, service, records):
    edit_all(service, records)
    service.clock_ahead = 60 * MINUTE
    at_second_page(service, lambda: setattr(records[2], "deleted", True))
    assert [pull(memory).updated for _ in range(2)] == [2, 1]
    assert pull(memory, full=True).removed == 1


def test_an_expired_cursor_starts_over(memory, service, records):
    edit_all(service, records)
    at_second_page(service, service.cursors.clear)
    done = pull(memory)
    assert (done.error, done.updated) == (None, 3)


def test_a_redirect_is_not_followed(memory, service):
    service.before_reply = lambda request: Reply(b"", 302, {"Location": f"{service.url}/login"})
    with pytest.raises(bywhom.NotAllowed, match="redirects"):
        service.connect(memory)
    assert len(service.requests) == 1
