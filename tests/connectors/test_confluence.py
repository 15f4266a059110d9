from datetime import timedelta

import pytest
from support.helpers import holding
from support.pulls import pull
from support.services.confluence import Service

import bywhom
from bywhom.connectors.confluence.storage import markdown_of

WEEK = timedelta(days=7)
MENTION = '<ac:link><ri:user ri:account-id="{}" /></ac:link>'


@pytest.fixture
def service():
    with Service() as running:
        yield running


def titles(memory):
    return sorted(source.title for source in memory.sources())


def macro(name, body="", **parameters):
    given = "".join(f'<ac:parameter ac:name="{key}">{value}</ac:parameter>' for key, value in parameters.items())
    return f'<ac:structured-macro ac:name="{name}">{given}{body}</ac:structured-macro>'


def task(status, body):
    parts = f"<ac:task-id>7</ac:task-id><ac:task-status>{status}</ac:task-status><ac:task-body>{body}</ac:task-body>"
    return f"<ac:task>\n{parts}</ac:task>"


def test_comments_are_a_thread_beside_their_page(memory, service):
    page = service.detail(service.post("Refunds close after 30 days.", age=WEEK), type="blogpost")
    service.page_size = 2
    service.connect(memory)
    pull(memory)
    first = service.comment(page, "Why so long?", marked="30 days")
    second = service.comment(page, "", None, storage=f"{MENTION.format('tom-okafor')}, {MENTION.format('left')}")
    reply = service.comment(page, "Banks are slow.", "Mira Holt", parent=first, marked="30 days")
    assert pull(memory).added == 1
    (thread,) = [one for one in memory.sources(where={"type": "blogpost"}) if one.kind == "conversation"]
    assert thread.origin == f"{service.link(page)}#comments"
    assert [message.spoken for message in memory.show(thread.id).messages] == [
        "Tom Okafor: > 30 days\n\nWhy so long?",
        "Mira Holt: Banks are slow.",
        "@Tom Okafor, @unknown",
    ]
    reply.deleted = True
    assert pull(memory, full=True).updated == 1
    first.deleted = second.deleted = True
    assert (pull(memory, full=True).removed, titles(memory)) == (1, ["Page 1"])


def test_a_restriction_is_inherited_and_is_found_though_no_version_changes(memory, service):
    top, middle, low = (service.post(f"Level {n}.", age=WEEK) for n in range(3))
    service.detail(middle, parent=top), service.detail(low, parent=middle), service.comment(low, "Agreed.")
    service.connect(memory)
    assert pull(memory).added == 4
    middle.restricted = True
    done = pull(memory, full=True)
    assert (done.restricted, titles(memory)) == (2, ["Page 1"])
    middle.restricted = False
    assert pull(memory, full=True).added == 3


def test_naming_a_page_takes_what_inherits_from_it_and_no_more(memory, service):
    top = service.post("Plans.", restricted=True)
    service.detail(service.post("Dates."), parent=top)
    service.detail(service.post("Heron", restricted=True), parent=top)
    service.detail(service.post("Heron"), parent=service.post("Unseen.", deleted=True))
    service.connect(memory, include=[str(top.number)])
    assert (pull(memory).restricted, titles(memory), holding(memory, "Heron")) == (2, ["Page 1", "Page 2"], [])


@pytest.mark.parametrize("is_cloud", [True, False])
def test_a_page_that_the_search_lacks_is_retired_only_if_it_has_left(memory, service, is_cloud):
    if not is_cloud:
        service.be_data_center()
    pages = [service.post(f"Depot {n}.") for n in range(4)]
    service.detail(pages[0], type="blogpost")
    service.connect(memory)
    pull(memory)
    fates = [{"unindexed": True}, {"status": "trashed"}, {"status": "archived"}, {"space": 8}]
    for page, fate in zip(pages, fates, strict=True):
        service.detail(page, **fate)
    done = pull(memory, full=True)
    assert (done.removed, done.failed, titles(memory)) == (3, 1, ["Page 1"])


def test_a_spaces_key_is_quoted_in_a_query(memory, service):
    service.key = '~o"hara\\'
    service.post("Notes.")
    service.connect(memory, place=f"{service.url}/wiki/spaces/~o%22hara%5C")
    assert pull(memory).added == 1


@pytest.mark.parametrize(
    ("storage", "text"),
    [
        ("", ""),
        (
            '<h2>Caf&eacute;</h2><p>By <time datetime="2026-03-02" />, <s>not</s> now</p>',
            "## Café\n\nBy 2026-03-02, now",
        ),
        (
            f"<ac:task-list>{task('complete', 'Ship')}{task('incomplete', '<p>Tell</p>')}</ac:task-list>",
            "- [x] Ship\n- [ ] Tell",
        ),
        (
            macro("code", "<ac:plain-text-body><![CDATA[a <b/>\n  & c]]></ac:plain-text-body>", language="xml"),
            "```\na <b/>\n  & c\n```",
        ),
        (macro("expand", "<ac:rich-text-body><p>Cost.</p></ac:rich-text-body>", title="Why"), "Why\n\nCost."),
        (macro("excerpt", "<ac:rich-text-body><p>Heron</p></ac:rich-text-body>", hidden="true"), ""),
        (macro("include", page='<ac:link><ri:page ri:content-title="Heron" /></ac:link>'), ""),
        (
            f"<p>See {macro('jira', server='Main', key='SHOP-2')}.<ac:placeholder>Type</ac:placeholder></p>",
            "See SHOP-2.",
        ),
        ('<p><ac:link><ri:page ri:content-title="Plan" /></ac:link> is done</p>', "Plan is done"),
        (
            '<ac:link><ri:page ri:content-title="Plan" /><ac:plain-text-link-body><![CDATA[this]]>'
            "</ac:plain-text-link-body></ac:link>",
            "this",
        ),
        (
            '<ac:adf-extension><ac:adf-node type="decision-item"><ac:adf-attribute key="state">DECIDED'
            "</ac:adf-attribute><ac:adf-content>Use queues</ac:adf-content></ac:adf-node>"
            "<ac:adf-fallback><ul><li>Use queues</li></ul></ac:adf-fallback></ac:adf-extension>",
            "Use queues",
        ),
    ],
)
def test_text_is_as_a_reader_sees_it(storage, text):
    assert markdown_of(storage, str) == text


def test_a_table_keeps_its_statuses_and_marks():
    cells = f'<td><p>{macro("status", colour="Red", title="Late")}</p></td><td><ac:emoticon ac:name="cross" /></td>'
    table = markdown_of(f"<table><tbody><tr><th>State</th><th>Signed</th></tr><tr>{cells}</tr></tbody></table>", str)
    assert table.splitlines()[-1] == "| Late | ❌ |"


def test_a_page_that_is_nested_too_deeply_is_refused():
    with pytest.raises(bywhom.InvalidInput, match="nested"):
        markdown_of("<div>" * 5000 + "Deep", str)
