import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

import pytest
from support import samples

import bywhom
from bywhom.base.records import Limits
from bywhom.core.ingest.urls import fetch, is_public

PAGES = {
    "/café": ("text/html; charset=koi8-r", "<title>Паром</title><p>Паром уходит на рассвете.".encode("koi8-r")),
    "/get": ("application/octet-stream", samples.pdf("The ferry leaves at dawn.")),
}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.seen.append(self.headers.get("Authorization"))
        path, _, target = unquote(self.path).partition("?")
        self.send_response(302 if path == "/to" else 404 if path == "/gone" else 200)
        kind, body = PAGES.get(path, ("text/plain", b""))
        self.send_header(*(("Location", target or "/to") if path == "/to" else ("Content-Type", kind)))
        self.end_headers()
        with suppress(OSError):
            self.wfile.write(body)
            while path in ("/endless", "/slow"):
                self.wfile.write(b"word " * (10_000 if path == "/endless" else 1))
                time.sleep(0.001)

    def log_message(self, *arguments):
        pass


@contextmanager
def serving(address):
    with ThreadingHTTPServer((address, 0), Handler) as server:
        server.seen, server.url = [], f"http://{address}:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def site(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    with serving("127.0.0.1") as server:
        yield server


def test_pages_and_files_are_fetched_through_redirects(memory, site):
    page, file = memory.add(f"{site.url}/café#top", f"{site.url}/to?/get").added
    assert (page.title, page.origin) == ("Паром", f"{site.url}/café")
    assert (memory.search("dawn")[0].source, memory.search("dawn")[0].locator) == (file, "page 1")
    assert memory.add(f"{site.url}/café").unchanged == 1


def test_credentials_go_to_the_first_server_alone_and_are_not_kept(memory, site):
    (source,) = memory.add(f"{site.url}/to?/get".replace("//", "//ana:pw@")).added
    assert (site.seen, "ana" in source.origin) == (["Basic YW5hOnB3", None], False)


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("/gone", "404"),
        ("/to", "302"),
        ("/endless", "limits.file_mb"),
        ("/slow", "limits.url_seconds"),
        ("/to?file:///a.md", "302"),
    ],
)
def test_a_fetch_that_goes_wrong_names_its_cause(memory, site, path, cause):
    memory.settings.set("limits.file_mb", "1"), memory.settings.set("limits.url_seconds", "2")
    with pytest.raises(bywhom.InvalidInput, match=cause):
        memory.add(site.url + path)


def test_on_a_servers_behalf_nothing_local_is_read(memory, site):
    for place in (f"{site.url}/get", f"http://localhost:{site.server_port}/get", __file__):
        with pytest.raises(bywhom.InvalidInput, match="server's behalf"):
            memory.add(place, public_only=True)
    assert site.seen == []


def test_the_guard_holds_after_a_redirect(site):
    with serving("127.0.0.2") as inner, pytest.raises(bywhom.InvalidInput, match="private or local"):
        fetch(f"{site.url}/to?{inner.url}/get", Limits(), lambda address: address == "127.0.0.1")
    assert (len(site.seen), inner.seen) == (1, [])


def test_which_addresses_are_public():
    """This only classifies them. No connection is opened."""
    local = (
        "10.0.0.1 172.16.0.1 192.168.1.1 127.0.0.1 169.254.1.1 100.64.0.1 0.0.0.0 224.0.0.1 ::1 :: fe80::1%eth0 fd00::1"
    )
    carried = "::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1:: fec0::1 ff0e::1"
    assert list(filter(is_public, f"{local} {carried}".split())) == []
    assert all(map(is_public, ["93.184.216.34", "2606:2800:220:1::1", "::ffff:93.184.216.34"]))
