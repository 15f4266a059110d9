"""How set-ups, write-backs and the review queue look in a terminal."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from bywhom.base.records import Claim
from bywhom.base.text.counts import plural
from bywhom.cli.terminal import coloured, dim, join_lines, line, wrapped
from bywhom.cli.views import claims as claim_views

if TYPE_CHECKING:
    from bywhom.base.records.reports import FileEdit, SetupReport, WritebackReport


def setup(report: SetupReport) -> str:
    edits = "\n".join(_edit(edit, report.dry_run) for edit in report.edits) or "There is nothing of bywhom's to remove."
    notes = ["Nothing was changed."] if report.dry_run else report.notes
    return "\n\n".join(filter(None, (edits, "\n".join(map(wrapped, notes)))))


def writeback(report: WritebackReport) -> str:
    left = f"; {report.omitted:,} more did not fit the budget" if report.omitted else ""
    held = f"It holds {plural(len(report.claims), 'claim')}{left}." if report.claims or report.omitted else ""
    return join_lines(_edit(report.edit, report.dry_run), held, "Nothing was changed." if report.dry_run else "")


def waiting(claims: list[Claim]) -> str:
    how = "`bywhom review accept ID` gives one to the team, `keep` leaves it private, and `reject` forgets it."
    return "\n\n".join([*map(claim_views.claim, claims), dim(how)]) if claims else "Nothing waits for review."


def reviewed(claims: list[Claim], outcome: str) -> str:
    return "\n".join([*map(claim_views.row, claims), f"{plural(len(claims), 'claim')} {outcome}."])


def _edit(edit: FileEdit, with_lines: bool) -> str:
    path = Path(edit.path)
    shown = path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
    label = dim(f"{edit.action:10}") if edit.action == "unchanged" else coloured(f"{edit.action:10}", "green")
    # A file that is wholly ours is long, and holds nothing of the user's.
    lines = edit.diff.splitlines() if with_lines and edit.what not in ("the skill", "the plugin") else []
    diff = (coloured(f"  {one}", "green" if one.startswith("+") else "red") for one in lines)
    return "\n".join([f"{label}{line(str(shown))}  {dim(edit.what)}", *diff])
