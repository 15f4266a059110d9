"""Whether the web app's lists keep up as claims grow: `pages.py [SMALL BIG]`."""

import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from datetime import date, timedelta
from pathlib import Path

import httpx2
from processes import BYWHOM

import bywhom
from bywhom.base.files import FolderFiles
from bywhom.base.records import Actor
from bywhom.storage.folder.layout import create_store
from bywhom.storage.folder.log import FolderLog
from bywhom.storage.ledger import Blobs, bodies
from bywhom.storage.ledger.bodies import event_of

ROUNDS, CONFLICTS, PEOPLE = 21, 20, 30
WORDS = "cost latency audit vendor outage review budget traffic pilot contract load risk support migration".split()
# Each list, with what shows that it is not empty.
LISTS = {
    "/": "Latest decisions",
    "/decisions": "Set the",
    "/decisions?kind=all": "Module",
    "/decisions?kind=all&page=3": "Module",
    "/decisions?author=Rare": "Set the",
    "/decisions?since=2021-01-01&until=2021-12-31": "2021",
    "/decisions?status=superseded": "Superseded by|Set the",
    "/decisions?status=disputed&kind=all": "Module",
    "/decisions?status=stale&kind=all": "Module",
    "/decisions?status=retracted&kind=all": "Module",
    "/people": "Set the",
    "/entities": "m0",
    "/entity?name=m7": "Set the",
    "/graph?name=m7": "m8",
    "/sources": "Notes on",
    "/recent": "recorded by",
    "/wiki": "m0",
    "/wiki?folder=modules": "m0",
    "/wiki/team/modules/m7": "Set the",
    "/review": "Keep the first",
    "/review/doubted": "Confirm",
    "/review/twins": "Nothing to review",
}


def entity_events(store, n, entities, dice):
    """A source and ten claims, which are on the entity's own page."""
    name, day = ("module", f"m{n}"), date(2020, 1, 1) + timedelta(n * 2000 // entities)
    text = f"Module m{n} passed its {dice.choice(WORDS)} review."
    held = Blobs(FolderFiles(store)).put("texts", "team", text.encode())
    source = bodies.SourceBody("document", f"wiki:m{n}", f"Notes on m{n}", text=held, sections=[(0, len(text), "", "")])
    said = {"date": str(day), "about": [name], "reason": " ".join(dice.choices(WORDS, k=14))}

    def decision(value, **refs):
        change = bodies.ChangeBody("set", name, "owner", value)
        return event_of(
            bodies.ClaimBody("decision", f"Set the owner of m{n} to {value}", changes=[change], **said), **refs
        )

    def fact(k, **details):
        return event_of(
            bodies.ClaimBody("fact", f"Module m{n} has {k} {dice.choice(WORDS)} checks.", **said, **details)
        )

    link = bodies.ChangeBody("link", name, "calls", target=("module", f"m{(n + 1) % entities}"))
    claims = [first := decision("a"), decision("b", saw=[first.id]), fact(0, review_by="2020" if n % 3 == 0 else None)]
    claims += [event_of(bodies.ClaimBody("decision", f"Have m{n} call the next", changes=[link], **said))]
    claims += [fact(k) for k in range(1, 7)]
    events = [event_of(source), page := event_of(bodies.PageBody(f"m{n}", "modules", "Entity")), *claims]
    for k, claim in enumerate(claims[4:8]):
        cited = bodies.CitationBody(
            "unconfirmed" if not k and n % 5 == 0 else "supported", text, 0, len(text), "", "none"
        )
        events.append(event_of(cited, claim=[claim.id], source=[events[0].id]))
    events += [event_of(bodies.PlacementBody("Notes"), claim=[claim.id], page=[page.id]) for claim in claims]
    if n % 3 == 0:
        events.append(event_of(bodies.RetractionBody(), retracts=[claims[7].id]))
    if n % (entities // CONFLICTS) == 0:
        events.append(event_of(bodies.ConflictBody("they differ", "none"), disputes=[one.id for one in claims[8:]]))
    return events


def prepared(store, count):
    """With a token for a person who is no admin."""
    if isinstance(store, Path) and not store.exists():
        create_store(store)
        log, dice, entities = FolderLog(store), random.Random(0), count // 10
        for n in range(entities):
            person = "Rare" if n < 15 else f"Person {n % PEOPLE}"
            log.append("team", Actor(person, None, "cli"), entity_events(store, n, entities, dice), n)
    with bywhom.open(store) as memory:
        assert (memory.status().claims, len(memory.conflicts())) == (count, CONFLICTS)
        return memory.admin.create_token(memory.admin.add_person("Reader").name).secret


def signed_in(stack, store, count):
    token = prepared(store, count)
    command = [BYWHOM, "--store", store, "serve", "--port", "0"]
    server = stack.enter_context(subprocess.Popen(command, stderr=subprocess.PIPE, text=True))
    stack.callback(server.kill)
    url = next(filter(None, (re.search(r"http://\S+", line) for line in server.stderr)))[0]
    client = stack.enter_context(httpx2.Client(base_url=url, trust_env=False, timeout=120))
    proof = re.search(r'name="proof" content="(\w+)"', client.get("/sign-in").text)[1]
    client.post("/sign-in", data={"token": token, "proof": proof})
    return client


def timed(client, address):
    began = time.perf_counter()
    reply = client.get(address)
    took = time.perf_counter() - began
    assert reply.status_code == 200 and re.search(LISTS[address], reply.text), address
    return took * 1000


def compare(clients, stores):
    """The two servers take turns, so that a slow spell falls on both."""

    def row(name, times):
        small, large = (statistics.median(side) for side in zip(*times, strict=True))
        print(f"{name:48} {small:5.0f} ms {large:5.0f} ms  {large / small:.2f}", flush=True)

    def after_a_rename(client, store, n):
        with bywhom.open(store) as memory:
            page = memory.wiki.show("m9").page
        FolderLog(store).append(
            "team", Actor("Rare", None, "cli"), [event_of(bodies.PageBody(f"m9 {n}"), page=[page.id])], 10**6
        )
        took = timed(client, "/wiki")
        FolderLog(store).append(
            "team", Actor("Rare", None, "cli"), [event_of(bodies.PageBody("m9"), page=[page.id])], 10**6
        )
        return took

    for address in LISTS:
        row(address, [[timed(client, address) for client in clients] for _ in range(ROUNDS)])
    row("/wiki, just after a page is renamed", [list(map(after_a_rename, clients, stores, [n] * 2)) for n in range(5)])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name, ExitStack() as stack:
        name = os.environ.get("STORES", name)
        os.environ.update(BYWHOM_MODELS="off", BYWHOM_HOME=f"{name}/home", BYWHOM_ACTOR="Owner")
        os.environ.update(BYWHOM_SERVER_FILING="off", BYWHOM_SERVER_GARDEN_HOURS="0")
        counts = [int(count) for count in sys.argv[1:] or (1000, 100_000)]
        stores = [Path(name, str(count)) for count in counts]
        compare([signed_in(stack, store, count) for store, count in zip(stores, counts, strict=True)], stores)
