"""How the wiki's results look in a terminal."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bywhom.base.text.counts import plural
from bywhom.cli.terminal import bold, clean, coloured, dim, line
from bywhom.cli.views import claims as claim_views
from bywhom.cli.views import maintenance as reports

if TYPE_CHECKING:
    from bywhom.base.records.browsing import Article
    from bywhom.base.records.llm import Trial, Usage
    from bywhom.base.records.wiki import BuildReport, Folder, GardenReport, LintReport, Move, Page


def built(done: BuildReport) -> str:
    filed = (
        f"Filed {plural(done.sources, 'source')} as {plural(done.claims, 'claim')}" if done.sources else "Filed nothing"
    )
    lines = [
        *claim_views.new_conflicts(done.conflicts),
        f"{filed}; {plural(len(done.written), 'file')} changed" + f" in {clean(done.path)}" * bool(done.path),
    ]
    lines += [f"The check stopped {plural(len(done.refused), 'claim')}, which --json lists."] * bool(done.refused)
    lines += [coloured(f"{plural(len(done.failed), 'source')} left for the next build.", "yellow")] * bool(done.failed)
    lines += [f"{plural(len(done.edited), 'sentence')} of yours recorded."] * bool(done.edited)
    if done.removals:
        lines += ["", "You took these off a page. They stay until `bywhom wiki forget ID`, or `restore`:"]
    return "\n".join([*lines, *map(claim_views.row, done.removals)])


def tree(folders: list[Folder]) -> str:
    lines = []
    for one in folders:
        margin = "  " * one.path.count("/")
        lines += [margin + folder(one)] * bool(one.path)
        lines += [
            f"{margin}{'  ' * bool(one.path)}{line(held.title)}  {dim(held.path.rpartition('/')[2])}"
            for held in one.pages
        ]
    return "\n".join(lines) or "There are no pages yet. `bywhom wiki build` makes them."


def folder(one: Folder) -> str:
    notes = " · ".join(filter(None, (one.description, "closed" * one.closed)))
    return f"{bold(f'{one.path}/')}  {dim(line(notes))}".rstrip()


def page(one: Page) -> str:
    return f"{line(one.title)}  {dim(one.path)}"


def article(one: Article) -> str:
    return clean(one.text)


def moves(listed: list[Move], made: bool) -> str:
    rows = (f"{dim(move.page.path)} → {move.folder}/" for move in listed)
    return "\n".join([*rows, f"{plural(len(listed), 'page')} {'moved' if made else 'would move'}."])


def lint(found: LintReport) -> str:
    state = coloured("The wiki is sound.", "green") if found.passed else coloured("The wiki has faults.", "red")
    return "\n".join([*reports.issues(found.issues), f"{state} Checked {plural(found.pages, 'page')}."])


def gardening(done: GardenReport) -> str:
    groups = {
        "Turned stale": done.stale,
        "Now supported": done.confirmed,
        "Expired": done.expired,
        "Merged into an earlier claim": done.merged,
        "Aliases": done.aliases,
    }
    parts = ["\n".join([bold(title), *map(claim_views.row, claims)]) for title, claims in groups.items() if claims]
    parts += claim_views.new_conflicts(done.conflicts)
    parts += [f"{plural(len(done.written), 'file')} of the wiki changed."] * bool(done.written)
    return "\n\n".join([*(parts or ["There was nothing to do."]), *["Nothing was recorded."] * done.dry_run])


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
