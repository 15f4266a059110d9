"""How the wiki's results look in a terminal."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING

from bywhom.base.text.counts import plural
from bywhom.cli.terminal import bold, clean, coloured, dim, line
from bywhom.cli.views import agents as agent_views
from bywhom.cli.views import claims as claim_views
from bywhom.cli.views import maintenance as maintenance_views

if TYPE_CHECKING:
    from bywhom.base.records import Claim
    from bywhom.base.records.browsing import Article
    from bywhom.base.records.llm import Trial, Usage
    from bywhom.base.records.overviews import Overview
    from bywhom.base.records.wiki import BuildReport, Folder, GardenReport, LintReport, Move, Page


def built(report: BuildReport) -> str:
    filed = f"{plural(report.sources, 'source')} as {plural(report.claims, 'claim')}" if report.sources else "nothing"
    where = f" in {clean(report.path)}" if report.path else ""
    lines = claim_views.new_conflicts(report.conflicts)
    lines.append(f"Filed {filed}; {plural(len(report.written), 'file')} changed{where}")
    if report.refused:
        lines.append(f"The check stopped {plural(len(report.refused), 'claim')}, which --json lists.")
    if report.failed:
        lines.append(coloured(f"{plural(len(report.failed), 'source')} left for the next build.", "yellow"))
    for reason, count in Counter(problem.reason for problem in report.unread).items():
        waiting = f"{plural(count, 'source')} left for a later build: {reason}."
        lines.append(coloured(waiting, "yellow"))
    if report.edited:
        lines.append(f"{plural(len(report.edited), 'sentence')} of yours recorded.")
    if report.removals:
        lines += [
            "",
            "You took these off a page. Each stays until `bywhom wiki remove PAGE ID`, `forget` or `restore`:",
        ]
    return "\n".join([*lines, *map(claim_views.row, report.removals)])


def tree(folders: list[Folder]) -> str:
    lines = []
    for one in folders:
        margin = "  " * one.path.count("/")
        if one.path:
            lines.append(margin + folder(one))
            margin += "  "
        lines += [f"{margin}{line(page.title)}  {dim(page.path.rpartition('/')[2])}" for page in one.pages]
    return "\n".join(lines) or "There are no pages yet. `bywhom wiki build` makes them."


def folder(one: Folder) -> str:
    notes = " · ".join(filter(None, (one.description, "closed" if one.closed else "")))
    return f"{bold(f'{one.path}/')}  {dim(line(notes))}".rstrip()


def page(one: Page) -> str:
    return f"{line(one.title)}  {dim(one.path)}"


def article(one: Article | Overview) -> str:
    return clean(one.text)


def placed(claim: Claim) -> str:
    return f"{claim_views.row(claim)}\nIt is on the page."


def removed(claim: Claim) -> str:
    return f"{claim_views.row(claim)}\nIt is off that page. `bywhom wiki place` puts it back."


def forgotten(claims: list[Claim]) -> str:
    kept = [claim for claim in claims if claim.relied_on]
    gone = [claim for claim in claims if claim not in kept]
    parts = [agent_views.reviewed(gone, "forgotten")] if gone or not kept else []
    return "\n".join(parts + ([agent_views.reviewed(kept, "taken off one page, and kept on others")] if kept else []))


def moves(listed: list[Move], made: bool) -> str:
    rows = (f"{dim(move.page.path)} → {move.folder}/" for move in listed)
    return "\n".join([*rows, f"{plural(len(listed), 'page')} {'moved' if made else 'would move'}."])


def lint(found: LintReport) -> str:
    state = coloured("The wiki is sound.", "green") if found.passed else coloured("The wiki has faults.", "red")
    return "\n".join([*maintenance_views.issues(found.issues), f"{state} Checked {plural(found.pages, 'page')}."])


def gardening(report: GardenReport) -> str:
    groups = {
        "Turned stale": report.stale,
        "Now supported": report.confirmed,
        "No longer supported": report.unconfirmed,
        "Expired": report.expired,
        "Merged into an earlier claim": report.merged,
        "Aliases": report.aliases,
    }
    parts = ["\n".join([bold(title), *map(claim_views.row, claims)]) for title, claims in groups.items() if claims]
    parts += claim_views.new_conflicts(report.conflicts)
    if report.written:
        parts.append(f"{plural(len(report.written), 'file')} of the wiki changed.")
    text = "\n\n".join(parts) or "There was nothing to do."
    return f"{text}\n\nNothing was recorded." if report.dry_run else text


def usage(listed: list[Usage]) -> str:
    rows = (f"{one.month}  {line(one.model)}  {one.task:8}{_spent(one)}" for one in listed)
    return "\n".join(rows) or "No language model has been used."


def trial(one: Trial) -> str:
    return f"{line(one.model)} answered in {one.seconds:g} s."


def estimate(one: Usage) -> str:
    return f"With {line(one.model)}, about {_spent(one)}; up to twice that with corrections. Nothing was sent."


def _spent(one: Usage) -> str:
    cost = "an unknown cost" if one.cost is None else f"${one.cost:.4f}"
    return f"{plural(one.requests, 'request')}, {one.tokens_in:,} tokens in and {one.tokens_out:,} out, {cost}"
