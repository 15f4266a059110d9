"""Writes a small store that has every kind of event, and beside it what the library then says of that store.

    python tests/data/make_store.py tests/data/format-N

It is run once for each format, and its output is never made again: later versions must open what this one wrote.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))
from support.stored import account_of

import bywhom

REFUNDS = """---
title: Refund policy
date: 2026-03-02
author: Ana
---

## Window

Customers have {} days to ask for a refund. Refunds go back to the card that paid for the ride.

## Approval

Support approves each refund of over 200 euros by hand. Smaller refunds are paid on the same day.
"""
SUPPORT = """# Support hours

Support answers from 8:00 to 18:00 on weekdays. Support approves refunds in the order in which they came.

Riders reach support through the app. The night shift handles only accidents and stolen bikes.
"""
STANDUP = [
    {"id": "m1", "speaker": "Ana", "text": "Always squash commits before merging."},
    {"id": "m2", "speaker": "Bo", "text": "The door code is 4711."},
    {"id": "m3", "speaker": "Bo", "text": "Die Straßenbahn fährt ab Montag. 東京の倉庫は閉まる。"},
]


def git(*arguments):
    subprocess.run(["git", "-c", "user.name=Ana", "-c", "user.email=ana@example.com", *arguments], check=True)


def take_in(memory):
    Path("docs").mkdir()
    Path("docs/refunds.md").write_text(REFUNDS.format(14))
    Path("docs/support.md").write_text(SUPPORT)
    Path("docs/fleet.csv").write_bytes(b"city,bikes\r\nGhent,120\r\nLille,80\r\n")
    Path("docs/draft.md").write_text("A draft that is soon deleted.")
    Path("retry.py").write_text("# Payments are retried three times.\nRETRIES = 3\n")
    git("add", ".")
    git("commit", "-qm", "Retry payments three times\n\nThe bank drops one call in a hundred.")
    memory.add("docs", fields={"team": "support"})
    memory.add_commits()
    memory.remember("Customers have 14 days to ask for a refund.", source="docs/refunds.md", about=["Refunds"])
    Path("docs/refunds.md").write_text(REFUNDS.format(30))
    Path("docs/draft.md").unlink()
    git("commit", "-qam", "Lengthen the refund window")
    memory.add("docs", fields={"team": "support"})
    standup = memory.add_conversation(STANDUP, title="Standup", origin="chat:standup", date="2026-03-03")
    memory.erase(standup.id, message="m2", reason="A secret", yes=True)
    memory.add_text("The offer to Cy is 90,000 euros.", title="Offer", origin="hr:offer", audience="hiring")
    memory.consolidate()


def record(memory):
    memory.decide("Keep sessions in Redis", properties={"service:Sessions.store": "Redis"}, date="2025-04")
    memory.decide(
        "Keep sessions in Postgres",
        reason="One store less to run",
        rejected=["Memcached: it forgets on restart"],
        properties={"service:Sessions.store": "Postgres"},
        links=[("service:Sessions", "uses", "Postgres")],
        paths=["src/sessions"],
        references=["PR-12"],
        date="2026-02-01",
        review_by="2999",
        request_id="sessions",
    )
    memory.remember("Payments are retried three times.", code=["retry.py:1-2"], expires="2999")
    memory.correct(memory.remember("The depot opens at 7:00.", about=["Depot"]).id, "The depot opens at 6:00.")
    memory.forget(memory.remember("Helmets are blue.", about=["Helmets"]).id, reason="A joke")
    memory.erase(memory.remember("Bo lives at 4 Canal Street.").id, yes=True)
    memory.remember("Ana owns billing.")
    memory.remember("Ana does not own billing.")
    kept = memory.remember("Invoices are sent monthly.")
    memory.resolve(memory.remember("Invoices are not sent monthly.").conflicts[0], keep=kept.id)
    memory.entities.alias("Sessions", "Logins")
    memory.entities.delete("Depot", reason="It has closed")
    memory.tasks.update(memory.tasks.add("Tell support", assignee="Bo", due="2026-04-01").id, state="doing")
    memory.settings.set("review", "agents")
    with bywhom.open(agent="codex") as agent:
        offered = [agent.decide(title) for title in ("Pin the linter", "Cache the map tiles", "Log in JSON")]
    memory.review.keep(offered[0].id)
    memory.review.accept(offered[1].id)


def arrange(memory):
    memory.wiki.build(link=lambda page, nearest: nearest)
    memory.wiki.describe("policies", "Rules for customers")
    memory.wiki.move("Refund policy", "policies")
    memory.wiki.write("Refund policy", "Ask Ana when in doubt.", section="Approval")


def administer(memory):
    memory.admin.add_person("Ana", admin=True)
    memory.admin.add_person("Bo", slack="U0BO")
    memory.admin.add_agent("codex", "Bo")
    memory.admin.add_to_group("people", ["Ana"])
    memory.admin.grant("hiring", ["people"])
    memory.admin.add_channel("C0TEAM")
    memory.admin.create_token("Bo", agent="codex")


def main(target):
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        os.environ.update(BYWHOM_ACTOR="Ana", BYWHOM_HOME=f"{folder}/.git/home")
        git("init", "-qb", "main")
        git("remote", "add", "origin", "https://example.com/acme/shop.git")
        with bywhom.open(create=True) as memory:
            for step in (take_in, record, arrange, administer):
                step(memory)
        left_out = shutil.ignore_patterns("cache", "local", ".gitignore", "*.lock")
        shutil.copytree(".bywhom", target / "store", ignore=left_out)
        shutil.copytree(target / "store", copy := Path(folder, ".git", "copy"))
        with bywhom.open(copy) as memory:
            account = json.dumps(account_of(memory), ensure_ascii=False, separators=(",", ":"))
        (target / "account.json").write_text(f"{account}\n", encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
