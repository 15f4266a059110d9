from pathlib import Path

import pytest
from support.helpers import dialogue, logs, write

from bywhom import InvalidInput

pytestmark = pytest.mark.contract


def nygard(number, title, date, status, decision):
    parts = f"Date: {date}\n\n## Status\n\n{status}\n\n## Context\n\nSessions get lost.\n\n## Decision\n\n{decision}\n"
    return write(f"adr/{number:04}-{title.lower().replace(' ', '-')}.md", f"# {number}. {title}\n\n{parts}")


MADR = """---
status: accepted
date: 2024-05-06
---
# Choose a queue

## Context and Problem Statement

Jobs are dropped at restarts.

## Considered Options

* Postgres
* Kafka
* Kafka Streams

## Decision Outcome

Chosen option: "Postgres", because we run it already.

## Pros and Cons of the Options

### Kafka

* Good, because it is fast
* Bad, because nobody here has run it
"""


def summary(memory):
    return [(c.statement.partition(":")[0], c.kind, c.date, c.status) for c in memory.claims(status="all")]


def test_records_keep_their_dates_status_and_supersession(memory):
    nygard(1, "Use Redis", "2021-01-02", "Superseded by [2. Use Postgres](0002-use-postgres.md)", "We use Redis.")
    nygard(2, "Use Postgres", "2022-03-04", "Accepted", "We use Postgres.")
    nygard(3, "Use files", "2023-01-01", "Rejected", "We use files.")
    nygard(4, "Use cookies", "2023-02-01", "Proposed", "We use cookies.")
    nygard(5, "Use SOAP", "2020-02-01", "Deprecated", "We use SOAP.")
    write("adr/README.md", "# Records\n\nThis folder has them.")
    report = memory.import_folder("adr")
    assert (report.sources, report.claims, len(report.skipped)) == (6, 4, 2)
    assert summary(memory) == [
        ("Use files", "dead-end", "2023-01-01", "current"),
        ("Use Postgres", "decision", "2022-03-04", "current"),
        ("Use Redis", "decision", "2021-01-02", "superseded"),
        ("Use SOAP", "decision", "2020-02-01", "retracted"),
    ]
    assert "Redis" in memory.claims(as_of="2021-12")[0].statement
    before = memory.status().digest
    assert (memory.import_folder("adr").claims, memory.status().digest) == (0, before)


def test_a_madr_records_other_options_are_dead_ends(memory):
    memory.import_folder(write("adr/0001-queue.md", MADR).parent)
    [decision] = memory.claims(kind="decision")
    assert (decision.date, decision.standing) == ("2024-05-06", "supported")
    assert "we run it already" in decision.statement
    assert "dropped at restarts" in decision.reason
    assert [(one.option, one.reason) for one in decision.rejected] == [
        ("Kafka", "nobody here has run it"),
        ("Kafka Streams", None),
    ]


def test_importing_again_follows_edits_and_does_not_undo_what_was_done_since(memory):
    nygard(1, "Use Redis", "2021-01-02", "Accepted", "We use Redis 5.")
    memory.import_folder("adr")
    nygard(1, "Use Redis", "2021-01-02", "Accepted", "We use Redis 6.")
    memory.import_folder("adr")
    [claim] = memory.claims()
    assert "Redis 6" in claim.statement
    today = memory.correct(claim.id, "Use Valkey")
    memory.import_folder("adr")
    assert memory.claims() == [today]


def test_a_status_that_is_changed_back_is_followed(memory):
    for status, in_force in (("Accepted", 1), ("Deprecated", 0), ("Accepted", 1)):
        nygard(1, "Use Redis", "2021-01-02", status, "We use Redis.")
        assert (memory.import_folder("adr").claims, len(memory.claims())) == (1, in_force)


def test_an_export_is_imported_with_its_ids_authors_and_history(replica):
    ana, bo = replica("ana"), replica("bo")
    ana.remember("Bo approves.", source=ana.add_conversation(dialogue("Cy: Bo approves.")), about="Refunds")
    ana.correct(ana.decide("Use Redis", reason="Fast", source=write("a.md", "Use Redis.")).id, "Use Postgres")
    ana.tasks.add("Move the sessions")
    exported = ana.export("out")
    assert len(Path("out/claims.jsonl").read_text().splitlines()) == exported.claims == 3
    report = bo.import_folder("out")
    assert (report.sources, report.claims, bo.import_folder("out").claims) == (2, 3, 0)
    assert (bo.claims(status="all"), bo.tasks.list()) == (ana.claims(status="all"), ana.tasks.list())
    assert (bo.status().digest, bo.doctor().issues) == (ana.status().digest, [])


def test_an_altered_export_is_named_and_not_taken(replica):
    ana, bo = replica("ana"), replica("bo")
    ana.remember("The port is 80.")
    [log] = logs(Path(ana.export("out").path) / "store")
    log.write_bytes(log.read_bytes().replace(b"is 80", b"is 81"))
    assert "damaged" in bo.import_folder("out").failed[0].reason
    assert bo.claims() == []


def test_a_folder_with_no_records_is_refused(memory):
    Path("empty").mkdir()
    with pytest.raises(InvalidInput, match="no decision records"):
        memory.import_folder("empty")
