"""How the first day looks in a terminal."""

import shlex

from bywhom.base.records import AddReport
from bywhom.base.records.repository import InitReport
from bywhom.base.text.counts import plural
from bywhom.cli.terminal import bold, dim, line, wrapped
from bywhom.cli.views import claims as claim_views


def taken_in(report: InitReport) -> str:
    records = report.records
    counts = {"imported": records.claims, "unchanged": records.unchanged, "kept only as sources": len(records.skipped)}
    rows = {"Files": _counted(report.files), "Decision records": _worded(counts), "Commits": _counted(report.commits)}
    lines = [bold(line(report.folder)), *(f"  {dim(f'{name:18}')}{said}" for name, said in rows.items())]
    stale = [f"\n{plural(len(report.files.stale), 'claim')} turned stale:"] if report.files.stale else []
    return "\n".join([*lines, *map(wrapped, report.notes), *stale, *map(claim_views.claim, report.files.stale)])


def questions(report: InitReport) -> str:
    asked = "".join(f"  bywhom ask {line(shlex.quote(one))}\n" for one in report.questions)
    return f"\nTry:\n{asked}" if asked else ""


def _counted(report: AddReport) -> str:
    counts = {name: len(getattr(report, name)) for name in ("added", "updated", "moved", "removed", "skipped")}
    return _worded({**counts, "unchanged": report.unchanged})


def _worded(counts: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {what}" for what, count in counts.items() if count) or "none found"
