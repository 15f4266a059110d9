"""PostgreSQL against SQLite, on the same ledger: `postgres.py DATA URL [recall|search|pages...]`.

It makes workspaces named bench-... in the database at the URL, and erases them afterwards.
"""

import os
import statistics
import sys
import tempfile
from contextlib import ExitStack, contextmanager
from itertools import islice
from pathlib import Path

import pages
import scale
import workload

import bywhom

PASSAGES, CLAIMS, QUERIES, FEW = 30_000, 100_000, 60, 50


@contextmanager
def workspace(url, name, copy_of=None):
    workspaces = bywhom.Workspaces(url)
    if f"bench-{name}" not in [one.name for one in workspaces.list()]:
        workspaces.create(f"bench-{name}", copy_of=copy_of)
    try:
        yield f"{url}{'&' if '?' in url else '?'}workspace=bench-{name}"
    finally:
        if "STORES" not in os.environ:
            workspaces.erase(f"bench-{name}", yes=True)


def recall(data, url, scratch):
    """Each engine takes the conversations in for itself."""
    found = [], []
    for n, case in enumerate(workload.lines(Path(data, "search/locomo.jsonl"))):
        with workspace(url, f"recall-{n}") as shared:
            for store, shares in zip((scratch / f"recall-{n}", shared), found, strict=True):
                with bywhom.open(store, create=True) as memory:
                    for chat in case["conversations"]:
                        memory.add_conversation(chat["messages"], title=chat["title"], date=chat["date"])
                    for item in case["questions"]:
                        hits = {hit.locator for hit in memory.search(item["question"], limit=10)}
                        shares.append(statistics.mean(message in hits for message in item["evidence"]))
    ours, theirs = map(statistics.mean, found)
    print(f"recall@10 of {len(found[0])} questions: SQLite {ours:.4f}, PostgreSQL {theirs:.4f}", flush=True)


def search(data, url, scratch):
    """One conversation in FEW is in an audience of its own, whose reader has most of the nearest vectors hidden."""
    supply, questions = scale.sayings(data), workload.questions(data)[:QUERIES]
    chats = [list(islice(supply, 100)) for _ in range(PASSAGES // 100)]
    with workspace(url, "search") as shared:
        stores, took = (scratch / "search", shared), [0, 0]
        with bywhom.open(stores[0], create=True) as local, bywhom.open(shared) as other:
            for n, chat in enumerate(chats):
                for side, memory in enumerate((local, other)):
                    audience = "team" if n % FEW else "few"
                    took[side] += workload.seconds(lambda: memory.add_conversation(chat, audience=audience))  # noqa: B023
            row(f"adding and embedding one of {PASSAGES:,} messages", [[one / PASSAGES for one in took]])
            claims = [f"Shelf s{n} holds crate c{n}." for n in range(QUERIES)]
            row("remember", [[workload.seconds(lambda: m.remember(one)) for m in (local, other)] for one in claims])  # noqa: B023
        for audiences in (["team"], ["few"]):
            with ExitStack() as stack:
                sides = [stack.enter_context(bywhom.open(store, audiences=audiences)) for store in stores]
                times, shares = [], []
                for question in questions:
                    hits = []
                    times.append([workload.seconds(lambda: hits.append(m.search(question))) for m in sides])  # noqa: B023
                    exact, near = ({hit.text for hit in side} for side in hits)
                    shares.append(len(exact & near) / len(exact))
                row(f"search in {audiences[0]}", times)
                print(f"  of SQLite's first ten, PostgreSQL has {statistics.mean(shares):.3f}")


def web_pages(data, url, scratch):
    os.environ.update(BYWHOM_MODELS="off", BYWHOM_SERVER_FILING="off", BYWHOM_SERVER_GARDEN_HOURS="0")
    pages.prepared(local := scratch / "pages", CLAIMS)
    with ExitStack() as stack:
        with bywhom.open(local) as memory:
            indexed = workload.seconds(memory.rebuild)
        made = []
        copied = workload.seconds(lambda: made.append(stack.enter_context(workspace(url, "pages", local))))
        row(f"indexing one of {CLAIMS:,} claims", [[indexed / CLAIMS, copied / CLAIMS]])
        clients = [pages.signed_in(stack, store, CLAIMS) for store in (local, *made)]
        for address in pages.LISTS:
            row(address, [[pages.timed(client, address) / 1000 for client in clients] for _ in range(11)])


def row(name, times):
    """The two take turns, so that a slow spell falls on both."""
    ours, theirs = (1000 * statistics.median(side) for side in zip(*times, strict=True))
    print(f"{name:48} {ours:7.2f} ms {theirs:7.2f} ms  {theirs / ours:.2f}", flush=True)


if __name__ == "__main__":
    parts = {"recall": recall, "search": search, "pages": web_pages}
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(os.environ.get("STORES", name))
        os.environ.update(BYWHOM_HOME=f"{scratch}/home", BYWHOM_ACTOR="Owner")
        for part in sys.argv[3:] or parts:
            parts[part](sys.argv[1], sys.argv[2], scratch)
