import pytest
from support.helpers import said

import bywhom

pytestmark = pytest.mark.models


def test_it_confirms_merges_expires_and_finds_and_a_dry_run_only_says_so(memory, monkeypatch, run):
    source = memory.add_text("Customers have 30 days to ask for a refund. Billing, also known as Moneybox, pays them.")
    with monkeypatch.context() as patched:
        patched.setenv("BYWHOM_MODELS", "off")
        with bywhom.open(memory.store) as offline:
            offline.remember("Refunds can be asked for within 30 days.", source=source, about="Billing")
            offline.record(
                [{"statement": f"The ledger's primary datastore is {one}."} for one in ("Postgres", "DynamoDB")]
            )
            offline.record([{"statement": one} for one in ("Backups run every night.", "Backups are run each night.")])
            offline.remember("The freeze is on.", expires="2020")
    before = memory.status().digest
    assert "Now supported" in run("--store", memory.store, "garden", "--dry-run").out
    assert memory.status().digest == before
    done = memory.garden()
    assert [said(claims) for claims in (done.confirmed, done.merged, done.expired, done.aliases)] == [
        ["Refunds can be asked for within 30 days."],
        ["Backups are run each night."],
        ["The freeze is on."],
        ["Moneybox is another name for Billing."],
    ]
    assert (done.confirmed[0].standing, len(memory.conflicts())) == ("supported", 1)
    assert "nothing to do" in run("--store", memory.store, "garden").out


@pytest.mark.parametrize(
    "other",
    [
        {"statement": "Backups do not run every night."},
        {"statement": "Backups run every night in staging."},
        {"statement": "Backups are run each night.", "reason": "The insurer asks for it"},
        {"statement": "Backups are run each night.", "audience": "board"},
    ],
)
def test_only_true_duplicates_are_merged(memory, other):
    memory.remember("Backups run every night.")
    memory.remember(**other)
    assert (memory.garden().merged, len(memory.claims())) == ([], 2)
