import pytest
from support.helpers import holding
from support.pulls import pull
from support.services.jira import Service

from bywhom.connectors.jira.rendered import markdown_of


@pytest.fixture
def service():
    with Service() as running:
        yield running


def said(memory):
    (source,) = memory.sources()
    return [message.spoken for message in memory.show(source.id).messages]


def test_an_issue_is_a_thread_with_its_status_and_type(memory, service):
    service.page_size = 2
    issue = service.detail(service.post("Cards fail at night."), summary="Payments time out")
    for n, author in enumerate(["Tom Okafor", None, "Automation for Jira"]):
        service.comment(issue, f"<p>Note {n}.</p>", author)
    service.connect(memory)
    pull(memory)
    opening = "Mira Holt: Payments time out\n\nCards fail at night."
    assert said(memory) == [opening, "Tom Okafor: Note 0.", "Note 1.", "Automation for Jira: Note 2."]
    service.detail(issue, status="Done")
    pull(memory)
    (source,) = memory.sources(where={"status": "Done", "type": "Task"})
    assert source.title == "SHOP-1: Payments time out"


@pytest.mark.parametrize("is_cloud", [True, False])
def test_restricted_comments_need_each_of_their_limits_named(memory, service, is_cloud):
    if not is_cloud:
        service.be_data_center()
    issue, role = service.post("Cards fail."), {"type": "role", "value": "Site Admins"}
    service.comment(issue, "Heron", visibility=role)
    service.comment(issue, "Egret", internal=True)
    service.comment(issue, "Stork", internal=True, visibility={"type": "group", "value": "legal"})
    service.connect(memory, include=["SHOP-1"])
    assert (pull(memory).restricted, said(memory)[1:]) == (3, [])
    service.connect(memory, include=["role:site admins", "internal"])
    assert (pull(memory).restricted, said(memory)[1:]) == (1, ["Tom Okafor: Heron", "Tom Okafor: Egret"])
    assert holding(memory, "Stork") == []


def test_a_comment_that_is_made_internal_is_taken_out(memory, service):
    comment = service.comment(service.post("Cards fail."), "Heron")
    service.connect(memory)
    pull(memory)
    comment["internal"] = True
    assert (pull(memory).updated, said(memory)[1:]) == (1, [])


def test_a_new_security_level_retires_an_issue_unless_it_is_named(memory, service):
    issue = service.post("Cards fail.")
    service.detail(service.post("Heron"), fields={"issuerestriction": {"issuerestrictions": {"projectrole": [{}]}}})
    service.connect(memory)
    assert pull(memory).added == 1
    service.change(issue, restricted=True)
    assert pull(memory).removed == 1
    service.connect(memory, include=["level:Managers"])
    assert (pull(memory).added, holding(memory, "Heron")) == (1, [])


def test_an_issue_that_moves_to_another_project_is_retired(memory, service):
    issue = service.post("Cards fail.")
    service.connect(memory)
    pull(memory)
    service.change(service.detail(issue, moved_to="HR-4"), text="Heron")
    assert (pull(memory, full=True).removed, holding(memory, "Heron")) == (1, [])


@pytest.mark.parametrize(
    ("rendered", "text"),
    [
        (None, ""),
        ('<p>Ask <a class="user-hover">Tom</a> by <del>May</del> June</p>', "Ask Tom by June"),
        ('See <a class="issue-link" data-issue-key="SHOP-2"><del>SHOP-2</del></a>.', "See SHOP-2."),
        ('See <span data-jira-key="HR-2"><a>HR-2 Layoffs</a><span>Done</span></span>.', "See HR-2."),
        ('<img class="emoticon" src="/images/icons/emoticons/error.png" alt=""> Signed', "❌ Signed"),
    ],
)
def test_text_is_as_a_reader_sees_it(rendered, text):
    assert markdown_of(rendered, "wiki markup") == text


def test_action_items_keep_their_state():
    tasks = [
        {"type": "taskItem", "attrs": {"state": state}, "content": [{"type": "text", "text": text}]}
        for state, text in [("DONE", "Rotate keys"), ("TODO", "Tell legal")]
    ]
    rendered = "<ul><li><del>Rotate keys</del></li><li>Tell legal</li><li>Other</li></ul>"
    document = {"type": "doc", "content": [{"type": "taskList", "content": tasks}]}
    assert markdown_of(rendered, document) == "- [x] Rotate keys\n- [ ] Tell legal\n- Other"
