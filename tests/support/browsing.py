"""The web app as people reach it: in the real Chromium, or by its forms alone."""

import html
import os
import re
import shutil
from contextlib import contextmanager

import httpx2
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-sync"]


@contextmanager
def chromium():
    if not (program := next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH")
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=_QUIET)


@contextmanager
def tab(browser, server, token=None, **options):
    """It fails on anything in the console, on a script's alert, and on a request to another host."""
    options = {"base_url": server.url, "viewport": {"width": 1360, "height": 860}, **options}
    with browser.new_context(**options) as context:
        page = context.new_page()
        page.faults = faults = []
        page.set_default_timeout(60_000)
        page.on("console", lambda said: said.type in ("error", "warning") and faults.append(said.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("dialog", lambda box: (box.type == "alert" and faults.append("an alert"), box.accept()))
        page.on("request", lambda request: request.url.startswith(server.url) or faults.append(request.url))
        if token:
            page.goto(f"/sign-in#{token}")
            press(page, "Sign in")
            expect(page.get_by_role("button", name="Sign out")).to_be_attached()
        yield page
        assert faults == []


def press(within, name):
    within.get_by_role("button", name=name, exact=True).first.click()


def follow(within, name, exact=True):
    """Clicks a link, and waits until its page is whole: not every read of a page waits by itself."""
    link = within.get_by_role("link", name=name, exact=exact).first
    with link.page.expect_navigation():
        link.click()


def submit(page, name):
    """Presses a form's button, and waits for the next page."""
    with page.expect_navigation():
        press(page, name)


def saved(page, name, news):
    submit(page, name)
    expect(page.locator(".news")).to_contain_text(news)


def refused(page, status):
    """Chromium itself notes each refusal in the console."""
    [noted] = page.faults
    assert f"status of {status}" in noted
    page.faults.clear()


def barriers(page):
    page.wait_for_load_state()
    found = Axe().run(page).response["violations"]
    serious = [one for one in found if one["impact"] in ("serious", "critical")]
    wide = ["it scrolls sideways"] if page.evaluate("document.documentElement.scrollWidth > innerWidth") else []
    return [(one["id"], one["nodes"][0]["html"][:200]) for one in serious] + wide


class Visitor:
    """A browser with no scripts."""

    def __init__(self, server, token=None):
        self.http = httpx2.Client(base_url=server.url, trust_env=False, timeout=120, follow_redirects=True)
        if token:
            assert self.post("/sign-in", token=token).status_code == 200

    def get(self, address, **query):
        return self.http.get(address, params=query or None, headers={"Accept": "text/html"})

    @property
    def proof(self):
        return re.search(r'name="proof" content="(\w+)"', self.get("/nowhere").text)[1]

    def post(self, address, /, **fields):
        return self.http.post(address, data={"proof": self.proof, **fields})


def words(reply):
    main = re.search(r"<main.*</main>", reply.text, re.DOTALL)[0]
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", main)).split())
