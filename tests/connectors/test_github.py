"""What is particular to GitHub: its three kinds of thread, its lists, and its refusals."""

from datetime import timedelta
from email.utils import format_datetime

import pytest
from support.helpers import holding
from support.pulls import pull
from support.services import TOKEN, Handler, Reply
from support.services.github import Service, stamp

import bywhom
from bywhom.connectors import Change, StartOver, TryLater
from bywhom.connectors.github import GitHub, connector

DAY = timedelta(days=1)


@pytest.fixture
def service(memory):
    with Service() as running:
        running.connect(memory)
        yield running


@pytest.fixture
def github(service):
    made = GitHub(service.place, TOKEN, service.url, ())
    yield made
    made.close()


def said(github, service, record):
    return [(message.speaker, message.text) for message in github.fetch(Change(service.link(record))).messages]


def test_an_issue_is_its_thread_as_a_reader_sees_it(memory, service):
    body = "<!-- Describe the bug -->\r\n\r\nRefunds take ~~30~~ 14 days.\r\n\r\n- [ ] Tested\r\n\r\n`<!-- kept -->`"
    issue = service.thread("Issue", "Slow refunds", body, {"closed": True}, age=DAY)
    service.say(issue, "Buy pills.", isMinimized=True)
    service.say(issue, "Seen here too.", None)
    service.say(issue, "Labelled.", {"__typename": "Bot", "login": "triage"})
    service.say(issue, "<!-- marker -->")
    service.say(issue, "Mended.", {"__typename": "User", "login": "kai", "name": None})
    pull(memory)
    shown = memory.show(memory.sources(where={"type": "issue", "state": "closed"})[0].id)
    assert (shown.source.title, shown.source.author) == ("Slow refunds", "Mira Holt")
    assert [(one.id, one.speaker, " ".join(one.text.split())) for one in shown.messages] == [
        ("top", "Mira Holt", "Slow refunds Refunds take 14 days. - [ ] Tested `<!-- kept -->`"),
        ("issuecomment-2", "ghost", "Seen here too."),
        ("issuecomment-3", "triage[bot]", "Labelled."),
        ("issuecomment-5", "kai", "Mended."),
    ]


def test_a_reply_on_the_code_follows_what_it_answers(github, service):
    change = service.thread("PullRequest", "Batch refunds", "", age=DAY)
    review = service.say(change, "Nearly.", name="reviews", state="CHANGES_REQUESTED")
    asked = service.say(change, "Why 50?", within=review, path="refunds.py", originalLine=7)
    service.say(change, "Is this used?", within=review, path="old.py")
    service.say(change, "Rebased.", "Mira Holt")
    later = service.say(change, "", "Mira Holt", name="reviews")
    service.say(change, "The bank takes no more.", "Mira Holt", later, path="refunds.py", replyTo=asked)
    hidden = service.say(change, "Spam.", name="reviews", isMinimized=True)
    service.say(change, "More spam.", within=hidden, path="a.py")
    service.say(change, "", name="reviews", state="APPROVED")
    assert said(github, service, change) == [
        ("Mira Holt", "Batch refunds"),
        ("Tom Okafor", "Requested changes.\n\nNearly."),
        ("Tom Okafor", "On `refunds.py`, line 7:\n\nWhy 50?"),
        ("Mira Holt", "The bank takes no more."),
        ("Tom Okafor", "On `old.py`:\n\nIs this used?"),
        ("Mira Holt", "Rebased."),
        ("Tom Okafor", "Approved these changes."),
    ]


def test_a_pending_review_is_left_out_and_counted(memory, service):
    change = service.thread("PullRequest", "Batch refunds", "", age=DAY)
    review = service.say(change, "Heron is wrong.", name="reviews", state="PENDING")
    service.say(change, "Heron again.", within=review, path="a.py")
    one = pull(memory)
    assert (one.added, one.restricted, holding(memory, "Heron")) == (1, 1, [])
    with pytest.raises(bywhom.InvalidInput, match="none to include"):
        service.connect(memory, include=["1"])


def test_a_discussion_has_every_page_of_its_comments_and_replies(github, service):
    service.page_size, talk = 2, service.thread("Discussion", "Which queue?", "", age=DAY)
    comments = [service.say(talk, f"Comment {n}.") for n in range(3)]
    comments[0].update(deletedAt=stamp(talk.created), body="This comment was deleted.")
    service.say(talk, "Still here.", within=comments[0])
    for n in range(3):
        service.say(talk, f"Reply {n}.", within=comments[2], isAnswer=n == 2)
    assert [text for _, text in said(github, service, talk)] == [
        *("Which queue?", "Still here.", "Comment 1.", "Comment 2."),
        *("Reply 0.", "Reply 1.", "Marked as the answer.\n\nReply 2."),
    ]


def test_each_kind_is_listed_and_an_idle_pull_is_three_requests(memory, service):
    service.page_size = 2
    threads = [service.thread(type, "Plans", "", age=DAY) for type in ("Issue", "PullRequest", "Discussion") * 3]
    assert pull(memory).added == 9
    service.requests = []
    assert (pull(memory).unchanged, len(service.requests)) == (0, 3)
    for thread in threads:
        service.change(thread, text="Changed.")
    assert pull(memory).updated == 9


def test_a_change_that_leaves_the_threads_time_is_found_by_a_full_listing(memory, service):
    change, talk = (service.thread(type, "Plans", "", age=DAY) for type in ("PullRequest", "Discussion"))
    remark = service.say(change, "Use 50.", within=service.say(change, "", name="reviews"), path="a.py")
    reply = service.say(talk, "Buy pills.", within=service.say(talk, "Hello."))
    pull(memory)
    remark.update(body="Use 60.", updatedAt=stamp(service.now()))
    reply.update(isMinimized=True)
    assert pull(memory, full=True).updated == 2
    assert memory.search("pills") == []


def test_a_thread_too_long_for_the_listing_is_fetched_each_day(github, service, monkeypatch):
    service.thread("Discussion", "Short", "", age=DAY)
    long, now = service.thread("Discussion", "Long", "", age=DAY), service.now()
    for n in range(21):
        service.say(long, f"Comment {n}.")

    def versions(day):
        monkeypatch.setattr(Handler, "date_time_string", lambda _: format_datetime(now + day * DAY, usegmt=True))
        return {one.origin: one.version for one in github.changes({"list": "discussions"}).changes}

    assert {link for link, version in versions(0).items() - versions(1).items()} == {service.link(long)}


def test_two_edits_within_a_second_are_both_taken(memory, service, monkeypatch):
    monkeypatch.setattr(connector, "_UNSETTLED", timedelta(minutes=4))
    issue = service.post("Lunch is at noon.")
    pull(memory)
    issue.text = "Lunch is at one."
    assert pull(memory).updated == 1


def test_what_shows_late_or_changes_during_a_listing_is_not_missed(memory, service):
    service.page_size = 2
    oldest, *_ = [service.post(f"Depot {n}.", age=(9 - n) * DAY) for n in range(4)]
    service.requests = []
    service.before_reply = lambda request: service.change(oldest) if len(service.requests) == 2 else None
    assert pull(memory).added == 3
    service.post("It was slow to be listed.", age=timedelta(minutes=1))
    assert pull(memory).added == 2


def test_a_renamed_repository_has_each_thread_once(memory, service):
    issue = service.post("Lunch is at noon.", age=DAY)
    pull(memory)
    service.name = "acme/store"
    pull(memory)
    assert [source.origin for source in memory.sources()] == [service.link(issue)]


def test_a_repository_that_the_token_has_lost_retires_nothing(memory, service, github):
    issue = service.post("Lunch is at noon.", age=DAY)
    pull(memory)
    link, service.place, service.name = service.link(issue), "other/one", "other/one"
    assert "acme/shop that the token can read" in pull(memory, full=True).error
    assert len(memory.sources()) == 1
    with pytest.raises(bywhom.NotFound):
        github.fetch(Change(link))


@pytest.mark.parametrize("field", ["discussions", "defaultBranchRef"])
def test_a_missing_permission_shows_when_connecting(memory, service, field):
    service.refused[field] = "FORBIDDEN"
    with pytest.raises(bywhom.NotAllowed, match=r"token .* contents, issues, pull requests and discussions"):
        service.connect(memory)


def test_a_cursor_that_is_refused_starts_over(github):
    with pytest.raises(StartOver):
        github.changes({"list": "issues", "after": "stale"})


def test_a_rate_limit_may_come_with_the_status_200(github, service):
    def seconds(error, headers):
        service.before_reply = lambda request: Reply({"errors": [error]}, 200, headers)
        with pytest.raises(TryLater) as caught:
            github.test()
        return caught.value.seconds

    spent = {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": int(service.now().timestamp()) + 1800}
    assert 1500 < seconds({"type": "RATE_LIMITED", "message": "API rate limit exceeded"}, spent) <= 1800
    assert seconds({"message": "You have exceeded a secondary rate limit."}, {}) == 60


@pytest.mark.parametrize("status", [301, 302, 307])
def test_the_token_follows_no_redirect_to_another_server(memory, service, status):
    with Service() as other:
        service.before_reply = lambda request: Reply(b"", status, {"Location": f"{other.url}/graphql"})
        assert pull(memory).error
        assert other.requests == []


@pytest.mark.parametrize("api", ["/api/v3", "/api/graphql/"])
def test_an_enterprise_server_is_named_by_its_host(memory, service, api):
    service.site, service.path = "https://git.example.com", "/api/graphql"
    made = service.connect(memory, place="https://git.example.com/Acme/Shop/pull/3", url=service.url + api)
    assert made.name == "github:git.example.com/acme/shop"


@pytest.mark.parametrize(
    ("place", "api"),
    [
        ("acme/shop.js", "https://api.github.com"),
        ("github.com/acme/shop.js", "https://api.github.com"),
        ("https://www.github.com/acme/shop.js/issues?q=is%3Aopen", "https://api.github.com"),
        ("git@github.com:acme/shop.js.git", "https://api.github.com"),
        ("https://acme.ghe.com/acme/shop.js/", "https://api.acme.ghe.com"),
        ("https://git.example.com:8443/acme/shop.js#readme", "https://git.example.com:8443/api/v3"),
        ("ssh://git@git.example.com:2222/acme/shop.js.git", "https://git.example.com/api/v3"),
    ],
)
def test_a_place_is_a_name_a_link_or_a_remote(place, api):
    host, *name = connector.parse_place(place)
    assert (connector.api_of(host), name) == (api, ["acme", "shop.js"])


@pytest.mark.parametrize("place", ["shop", "https://github.com/acme", "acme shop/x"])
def test_any_other_place_is_refused(place):
    with pytest.raises(bywhom.InvalidInput, match="OWNER/NAME"):
        connector.parse_place(place)


def test_only_a_merged_pull_request_that_is_no_sweep_has_paths(github, service):
    def paths(count, **fields):
        files = [{"path": f"{n}.py"} for n in range(count)]
        change = service.thread("PullRequest", "Tidy", "", {"files": files, **fields})
        return github.fetch(Change(service.link(change))).paths

    merged = stamp(service.now())
    assert paths(1, closed=True) is None
    assert len(paths(150, mergedAt=merged)) == 150
    assert paths(201, mergedAt=merged) == {}
    service.refused["files"] = "UNPROCESSABLE"
    assert paths(1, mergedAt=merged) == {}
