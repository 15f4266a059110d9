"""The web app in the real Chromium."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect
from support import labs, scripted
from support.browsing import barriers, chromium, follow, press, refused, saved, submit, tab
from support.helpers import dialogue, holding, said, write
from support.serving import Server, token

import bywhom

HOSTILE = '<img src=x onerror=alert(1)><script>alert(2)</script>"><b id=planted> [go](javascript:alert(3)) {{7*7}}'


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


@pytest.fixture
def server(memory):
    with Server(memory.store) as running:
        yield running


@pytest.fixture
def page(browser, server):
    with tab(browser, server) as opened:
        yield opened


def disagree(memory, one="Deploy on Tuesdays", other="Deploy on Thursdays"):
    """Two people each set one property, unknown to the other."""
    with bywhom.open("elsewhere", create=True) as theirs:
        theirs.decide(other, properties={"Deploys.day": other})
        memory.decide(one, properties={"Deploys.day": one})
        memory.import_folder(theirs.path)
    return memory.conflicts()[0]


@pytest.mark.models
def test_from_an_empty_store_to_an_answer_and_the_words_in_their_source(page, memory):
    page.goto("/")
    expect(page.get_by_role("heading", level=1)).to_have_text("Your team’s memory starts here")
    assert barriers(page) == []
    follow(page, "Add files")
    filler = "".join(f"## Depot {n}\n\nIt has {n} racks 🚲.\n\n" for n in range(40))
    policy = write(
        "policy.md", f"# Policy\n\n{filler}## Refunds\n\n- Customers have **30 days** to ask for a refund.\n"
    )
    page.locator("[type=file]").set_input_files(policy)
    expect(page.locator(".uploads")).to_contain_text("Added Policy")

    page.locator("h1").click()
    page.keyboard.press("/")
    expect(page.get_by_placeholder("Ask a question")).to_be_focused()
    page.keyboard.type("How long do customers have to ask for a refund?\n")
    expect(page.locator(".answer .text")).to_contain_text("30 days")
    expect(page.locator("#peek #quote")).to_be_in_viewport()
    page.keyboard.press("Escape")
    expect(page.locator("#peek")).to_be_hidden()
    page.keyboard.press("Enter")
    expect(page.locator("#peek li mark")).to_have_text(["Customers have ", "30 days", " to ask for a refund."])
    assert barriers(page) == []

    page.set_viewport_size({"width": 390, "height": 800})
    page.locator("a.quote").first.click()
    expect(page.locator("main #quote")).to_be_in_viewport()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download", exact=True).click()
    assert (download.value.suggested_filename, download.value.path().read_bytes()) == ("policy.md", policy.read_bytes())
    page.goto("/ask?q=Who is the mayor?")
    expect(page.locator(".answer")).to_contain_text("can’t answer that")


@pytest.mark.models
def test_a_follow_up_is_asked_from_the_box_under_an_answer(page, memory):
    memory.add_text("# Laptops\n\nLaptops are replaced every three years.\n\n## Orders\n\nIT orders laptops.")
    memory.add_text("# Phones\n\nWork phones are replaced every two years.\n\n## Orders\n\nFinance orders phones.")
    for thing, years in (("laptops", "three years"), ("phones", "two years")):
        page.goto(f"/ask?q=Who orders {thing}?")
        page.get_by_label("A follow-up").fill("How often are they replaced?")
        page.keyboard.press("Enter")
        expect(page.locator(".answer")).to_contain_text(f"Following “Who orders {thing}?”")
        expect(page.locator(".answer .text mark")).to_contain_text(years)


def test_a_failed_upload_says_why_and_can_be_tried_again_and_a_form_keeps_what_was_typed(page, memory):
    page.goto("/add")
    page.locator("[type=file]").set_input_files(write("broken.pdf", b"%PDF-1.7\n\x00\x01"))
    expect(page.locator(".uploads .problem")).to_contain_text("broken.pdf: it is cut short or damaged")

    page.route("**/add/file*", lambda route: route.fulfill(status=503), times=1)
    page.evaluate("""() => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File(["# Racks\\n\\nThere are nine."], "racks.md"));
        dispatchEvent(new DragEvent("drop", {dataTransfer}));
    }""")
    expect(row := page.locator(".uploads li").last).to_contain_text("Nothing is lost")
    refused(page, 503)
    press(row, "Try again")
    expect(row).to_contain_text("Added Racks")

    page.get_by_label("Its public address").fill(page.url)
    press(page, "Add the page")
    expect(page.get_by_role("alert")).to_contain_text("private or local address")
    expect(page.get_by_label("Its public address")).to_have_value(page.url)
    refused(page, 400)
    page.get_by_label("Paste it here").fill("The depot opens at six.")
    saved(page, "Add the text", "It is added")
    assert [one.title for one in memory.sources()] == ["The depot opens at six.", "Racks"]


def test_a_conflict_is_resolved_and_doubts_and_twins_are_settled(page, memory, agent):
    disagree(memory)
    agent.decide("Retry three times", about=["Mobile app", "Mobile apps"])
    memory.remember("Oslo has nine racks.", review_by="2020")
    page.goto("/")
    follow(page, "1 conflict", exact=False)
    left, right = (side.bounding_box() for side in page.locator(".sides .claim").all())
    assert left["y"] == right["y"] and left["x"] < right["x"]
    page.locator(".claim", has_text="Thursdays").get_by_role("radio").check()
    page.get_by_label("Why").fill("Tuesday is for planning")
    saved(page, "Resolve", "resolved")
    assert (memory.conflicts(), memory.entities.show("Deploys").properties[0].value) == ([], "Deploy on Thursdays")

    follow(page, "Stale or unconfirmed", exact=False)
    saved(page, "Forget", "retracted")
    saved(page, "Confirm", "in your name")
    [kept] = memory.claims(about="Mobile app")
    assert (kept.agent, kept.warning, said(memory.claims(status="retracted"))) == (None, None, ["Oslo has nine racks."])
    follow(page, "Merges")
    saved(page, "Merge as Mobile app", "merged")
    page.goto("/entity?name=Mobile apps")
    saved(page, "Undo this merge", "undone")
    assert len(memory.entities.list(containing="mobile")) == 2


def test_one_key_accepts_what_an_agent_left_for_review(page, memory, agent):
    agent.remember("The tests hang unless TZ is set.")
    page.goto("/review/waiting")
    assert barriers(page) == []
    page.keyboard.press("a")
    expect(page.get_by_text("Nothing to review here")).to_be_visible()
    assert [(claim.agent, claim.relied_on) for claim in memory.claims()] == [(None, True)]


def test_a_decision_replaces_a_near_one_and_conflicts_are_flagged_and_dismissed(page, memory):
    old = memory.decide("Keep sessions in Redis")
    page.goto("/decisions/new")
    page.get_by_label("What was decided").fill("Store login sessions in Postgres")
    saved(page, "Record it", "recorded")
    saved(page, "It replaces this", "superseded")
    assert memory.show(old.id).status == "superseded"

    ids = [memory.remember(f"Crate c{n} is here.").id for n in range(4)]
    memory.flag(*ids[:2])
    page.goto(f"/claims/{ids[2]}")
    page.get_by_text("It is at odds with another claim").click()
    page.get_by_label("The other claim’s id").fill(ids[3][:8])
    saved(page, "Flag a conflict", "disputed")
    page.goto("/review")
    assert page.locator(".conflict").count() == 2
    saved(page, "Dismiss all on this page", "dismissed")
    assert memory.conflicts() == []


def test_a_page_is_read_edited_and_moved(page, memory):
    memory.add_text(
        "# Depots\n\nThe Oslo depot opens at six every morning.\n\n## Staff\n\nNine people work at the depot."
    )
    memory.wiki.build()
    page.goto("/wiki")
    follow(page, "Depots")
    page.get_by_role("link", name="Note 2, supported").click()
    expect(page.locator("#peek mark")).to_have_text("Nine people work at the depot.")
    follow(page, "Edit")
    page.get_by_text("Change this").last.click()
    page.get_by_label("Its words").last.fill("Ten people work at the depot.")
    saved(page, "Save", "saved")
    page.get_by_label("A paragraph or a list").fill("It is closed on Sundays.")
    saved(page, "Add it", "saved")
    page.get_by_text("Change this").first.click()
    saved(page, "Take it off the page", "taken off")
    page.get_by_role("combobox", name="Folder").fill("Places/North")
    saved(page, "Move", "moved")
    expect(page.get_by_role("navigation", name="Folders").get_by_role("link")).to_contain_text(
        ["Places", "North", "Depots"]
    )
    text = (memory.path / "wiki/team/places/north/depots.md").read_text(encoding="utf-8").partition("# Depots")[2]
    assert re.findall(r"(?m)^(\w.*)\[\^", text) == ["Ten people work at the depot.", "It is closed on Sundays."]


def test_a_timeline_shows_the_past_and_the_graph_opens_a_neighbourhood_at_a_time(page, memory):
    memory.decide("Use Redis", properties={"Queue.store": "Redis"}, date="2025-06-03")
    memory.decide("Bill by the minute", links=[["Billing", "uses", "Queue"], ["Billing", "calls", "Bank"]], date="2025")
    page.goto("/decisions/new")
    page.get_by_label("What was decided").fill("Keep the queue small")
    page.get_by_label("What was turned down").fill("Kafka: too much to run")
    page.get_by_label("What it is about").fill("Queue")
    saved(page, "Record it", "recorded")
    memory.decide("Use Postgres", properties={"Queue.store": "Postgres"}, date="2026-02-11")
    follow(page, "Queue")
    expect(page.locator(".timeline")).to_contain_text("Dead end: Kafka — too much to run")
    expect(page.locator(".timeline li", has_text="Use Redis").first).to_contain_text("Superseded")
    page.get_by_label("Show it as of").fill("2025-12-31")
    page.keyboard.press("Enter")
    expect(page.locator(".facts dd").first).to_have_text("Redis")
    expect(page.locator(".timeline .statement")).to_have_text(["Use Redis", "Bill by the minute"])

    follow(page.locator("main"), "Graph")
    expect(page.locator("#canvas")).to_have_attribute("data-entities", "2")
    page.get_by_role("link", name="Billing", exact=True).first.click()
    expect(page.locator("#canvas")).to_have_attribute("data-entities", "3")
    page.goto("/decisions")
    page.get_by_label("Status").select_option("superseded")
    press(page, "Filter")
    expect(page.locator(".statement")).to_have_text(["Use Redis"])


def test_a_lab_run_is_watched_and_steered(page, memory):
    with labs.running(memory.path) as lab:
        own = labs.as_agent(lab)
        page.goto("/lab")
        follow(page, "task")
        expect(page.locator("#best")).to_have_text("10")
        own.attempt(12, "Add two")
        best = own.attempt("result = {'score': 15, 'feedback': 'Nearly there'}\n", "Add three more")
        own.finding("Adding three more improves the score to 15.", best.id)
        write(Path(lab.status().folder, "logs", f"{best.agent}.log"), "Thinking with password=hunter2hunter2\n")
        expect(page.locator("#best")).to_have_text("15")
        expect(page.locator("#findings")).to_contain_text("Supported")
        expect(page.locator(".log")).to_have_text("Thinking with password=[masked]")
        expect(page.locator("#chart canvas")).to_be_visible()
        assert barriers(page) == []

        page.get_by_label("An instruction").fill("Try doubling")
        saved(page, "Send", "1 agent")
        assert "Try doubling" in " ".join(own.attempt(3).notes)
        page.locator("#leaders a").first.click()
        expect(page.locator("main")).to_contain_text("Nearly there")
        expect(page.locator(".diff .out")).to_have_text("-result = 12")
        expect(page.get_by_role("group", name="Ancestry").get_by_role("link")).to_contain_text(["#1 Add two", "#0"])
        assert barriers(page) == []


def test_an_admin_turns_on_sign_in_and_two_people_see_different_things(page, browser, server, memory):
    memory.decide("Paint the bikes green")
    secret = memory.decide("Buy the firm Zebrafish", audience="board")
    page.goto("/admin")
    submit(page, "Make my token, as an admin")
    follow(page, "People")
    page.get_by_label("A new person’s name").fill("Bo")
    saved(page, "Add the person", "saved")
    follow(page, "Tokens")
    page.get_by_role("combobox", name="For").select_option("Bo")
    submit(page, "Make the token")
    link = page.get_by_label("A link that fills it in").input_value()
    page.goto("/decisions")
    expect(page.locator(".statement")).to_have_count(2)

    with tab(browser, server) as bo:
        bo.goto("/decisions")
        expect(bo.get_by_role("heading")).to_have_text("Sign in")
        assert barriers(bo) == []
        bo.goto(link)
        press(bo, "Sign in")
        follow(bo, "Decisions")
        expect(bo.locator(".statement")).to_have_text(["Paint the bikes green"])
        expect(bo.get_by_role("link", name="Admin")).to_have_count(0)
        assert bo.goto(f"/claims/{secret.id}").status == 404
        refused(bo, 404)
        assert bo.evaluate("document.cookie") == ""

        page.goto("/admin/audiences")
        submit(page, "Add to board")
        assert bo.reload().status == 200
        page.goto("/admin/tokens")
        with page.expect_navigation():
            page.get_by_role("button", name="Revoke").click()
        bo.reload()
        expect(bo.get_by_role("heading")).to_have_text("Sign in")


def test_an_admin_tests_the_model_and_erases_after_a_preview(page, memory):
    with scripted.Server() as model:
        model.script += [401, "Hello"]
        page.goto("/admin/model")
        page.locator("[name='llm.model']").fill("compatible:small")
        page.locator("[name='llm.url']").fill(model.url)
        press(page, "Save and test the connection")
        expect(page.get_by_role("alert")).to_contain_text("refused the key")
        refused(page, 503)
        saved(page, "Save and test the connection", "the model answered")
        expect(page.get_by_role("row").last).to_contain_text("1,000")
        page.locator("[name='llm.model']").fill("")
        saved(page, "Save", "saved")

    source = memory.add_text("Zebrafish owes us money.")
    memory.remember("Zebrafish owes us money.", source=source)
    page.goto(f"/sources/{source.id}")
    follow(page, "Erase…")
    expect(page.locator(".statement")).to_have_count(2)
    assert holding(memory.path, "zebrafish")
    page.get_by_label("I know that this cannot be undone").check()
    press(page, "Erase it")
    expect(page.get_by_role("heading", level=1)).to_have_text("It is erased")
    assert holding(memory.path, "zebrafish") == []
    page.goto("/admin/health")
    press(page, "Verify")
    expect(page.get_by_role("status")).to_contain_text("Healthy")


def test_on_every_page_stored_text_stays_text_and_nothing_bars_a_reader(browser, memory, agent):
    name, long = "<i onclick=alert(4)>x", "W" * 150
    text = f"# {HOSTILE}\n\nWe must always {HOSTILE}.\n\n![](http://localhost:9/a.png) <javascript:alert(5)> {long}\n"
    source = memory.add_text(f"{text}\n| a | b |\n| :-: | --: |\n| 1 | 2 |\n", title=HOSTILE, origin="javascript:a.md")
    chat = memory.add_conversation(dialogue(f"{name}: {HOSTILE}"), title=HOSTILE)
    details = {"about": [name, long], "references": "javascript:alert(6)", "links": [name, "uses", "Deploys"]}
    claim = memory.decide(HOSTILE, reason=HOSTILE, rejected=HOSTILE, source=source, review_by="2020", **details)
    agent.decide(f"{long} {HOSTILE}", about=f"{name}s")
    conflict = disagree(memory, f"Tuesdays {HOSTILE}", f"Thursdays {HOSTILE}")
    memory.wiki.build()
    secret = token(memory, name, "board", admin=True)
    memory.admin.add_agent("<u>bot", name)
    memory.admin.add_channel("C1")
    addresses = [
        *"/ /ask?q=always /search?q=always /recent /sources /decisions?kind=all /decisions/new /people".split(),
        *"/entities /wiki /wiki/new /review /review/waiting /review/doubted /review/twins /add /lab /erase".split(),
        *(f"/admin{one}" for one in ",/tokens,/audiences,/slack,/model,/health,/audit".split(",")),
        *(f"/claims/{one.id}" for one in (source, chat, claim, conflict)),
        *(f"/entity?name={name}", f"/graph?name={name}", f"/erase?id={source.id}", f"/search?q={HOSTILE}"),
        *(f"/wiki/team/{one.path[:-3]}{how}" for f in memory.wiki.tree() for one in f.pages for how in ("", "?edit=1")),
    ]
    planted = "main :is(script, img, i, u, #planted, [onclick], [onerror], [href^=javascript i])"
    views = [({"width": 1360, "height": 860}, "light"), ({"width": 360, "height": 740}, "dark")]
    with Server(memory.store) as server, tab(browser, server, secret) as page:
        found, shown = [], 0
        for address in addresses:
            assert page.goto(address).status == 200, address
            assert page.locator(planted).count() == 0, address
            shown += "<script>alert(2)</script>" in page.locator("main").inner_text()
            for size, theme in views:
                page.set_viewport_size(size)
                page.emulate_media(color_scheme=theme)
                found += [(address, theme, one) for one in barriers(page)]
        assert (found, shown > 15) == ([], True)

        press(page, "Menu")
        press(page, "Switch between light and dark")
        page.reload()
        expect(page.locator("html")).to_have_attribute("data-theme", "light")
