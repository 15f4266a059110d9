"""How the maintenance commands' results look in a terminal."""

from __future__ import annotations

from datetime import datetime
from typing import TYPE_CHECKING

from bywhom.base.records import (
    DoctorReport,
    ExportReport,
    HostStatus,
    Issue,
    ModelInfo,
    Setting,
    StoreStatus,
    is_private,
)
from bywhom.base.text.counts import plural
from bywhom.cli.terminal import bold, clean, coloured, columns, dim, line, wrapped
from bywhom.cli.views import claims as claim_views
from bywhom.cli.views import sources as views

if TYPE_CHECKING:
    from bywhom.api.evaluation import Comparison, Evaluation
    from bywhom.base.records.reports import ConsolidateReport, ImportReport, Table
    from bywhom.cli.demo import Demo


def status(result: StoreStatus) -> str:
    fields = {**vars(result), "audiences": ", ".join(result.audiences) or "none yet"}
    return "\n".join(f"{dim(f'{name:12}')}{clean(str(value))}" for name, value in fields.items() if value is not None)


def issues(listed: list[Issue]) -> list[str]:
    lines = []
    for issue in listed:
        label = coloured(f"{issue.severity}:", "red" if issue.severity == "error" else "yellow")
        lines += [f"{label} {clean(f'{issue.where}: {issue.problem}')}", dim(f"  {issue.remedy}")]
    return lines


def diagnosis(result: DoctorReport) -> str:
    state = coloured("The store is sound.", "green") if result.healthy else coloured("The store is damaged.", "red")
    verified = f"Verified {plural(result.operations, 'operation')} and {plural(result.blobs, 'blob')}."
    return "\n".join([*hosts(result.hosts), *issues(result.issues), f"{state} {verified}"])


def hosts(listed: list[HostStatus]) -> list[str]:
    scopes = {"project": "for this project", "user": "for all projects", None: "no"}
    rows = ([host.name, scopes[host.scope], _last_run(host)] for host in listed)
    notes = (f"{coloured('note:', 'yellow')} {clean(f'{one.name}: {one.problem}')}" for one in listed if one.problem)
    return [columns([["host", "set up", "hooks last ran"], *rows]), *notes, ""] if listed else []


def _last_run(host: HostStatus) -> str:
    if host.hooks_last_ran:
        return f"{datetime.fromisoformat(host.hooks_last_ran).astimezone():%Y-%m-%d %H:%M}"
    return "never" if host.has_hooks else "it has none"


def export(result: ExportReport) -> str:
    held = f"{plural(result.sources, 'source')} and {plural(result.claims, 'claim')}"
    return clean(f"Wrote {held} ({', '.join(result.audiences) or 'none'}) to {result.path}")


def consolidation(result: ConsolidateReport) -> str:
    skipped = "\n".join(
        f"{dim(f'{one.source[:8]} {line(one.locator)[:12]}')}  {line(one.text)}\n    {dim(line(one.reason))}"
        for one in result.skipped
    )
    parts = [skipped, *map(claim_views.claim, [*result.claims, *result.stale])]
    parts += map(claim_views.conflict, result.conflicts)
    counts = {"turned stale": len(result.stale), "new in conflict": len(result.conflicts)}
    found = f"{plural(len(result.claims), 'claim')}, {result.passed_over:,} passed over"
    summary = f"Read {plural(result.sources, 'source')}: {found}" if result.sources else "There is nothing new to read"
    notes = [f"{summary}{''.join(f'; {n} {what}' for what, n in counts.items() if n)}."]
    if result.dry_run:
        notes.append("Nothing was recorded.")
    if result.passed_over and not result.skipped:
        notes.append("`--explain` says why.")
    if any(is_private(claim.audience) for claim in result.claims):
        notes.append("`bywhom share ID` gives a private one to the team.")
    return "\n\n".join([*filter(None, parts), " ".join(notes)])


def imported(result: ImportReport) -> str:
    lines = [dim(f"skipped {line(one.path).rpartition('/')[2]}: {line(one.reason)}") for one in result.skipped]
    lines += map(claim_views.conflict, result.conflicts)
    unchanged = f"; {result.unchanged:,} unchanged" if result.unchanged else ""
    summary = f"Imported {plural(result.claims, 'claim')} and {plural(result.sources, 'source')}{unchanged}."
    return "\n".join([*lines, summary])


def table(result: Table) -> str:
    rows = [result.columns, *([line("" if value is None else str(value)) for value in row] for row in result.rows)]
    more = "; there are more, which --limit gives" if result.truncated else ""
    return "\n".join([columns(rows), dim(plural(len(result.rows), "row") + more)])


def settings(listed: list[Setting]) -> str:
    width = max(len(one.value or "(not set)") for one in listed)
    lines = []
    for one in listed:
        lines.append(f"{one.key:23} {line(one.value) or '(not set)':{width}}  {dim(one.layer)}")
        if one.untrusted is not None:
            lines.append(coloured(f"{'':24}{line(one.untrusted)} is committed, and waits for `bywhom trust`", "yellow"))
    return "\n".join(lines)


def models(listed: list[ModelInfo]) -> str:
    width = max((len(model.name) for model in listed), default=0)
    lines = [f"{model.job:8}{clean(model.name):{width}}  {_readiness(model)}" for model in listed]
    lines += [f"Passages are embedded for search by {clean(model.server)}." for model in listed if model.server]
    return "\n".join(lines) or "No model is chosen for that."


def evaluation(run: Evaluation) -> str:
    lines = []
    for case in run.cases:
        if not case.passed:
            lines.append(f"{coloured('fail', 'red')}  {clean(case.question)}")
            said = "" if case.source else case.answer
            lines.append(wrapped(": ".join(filter(None, (case.reason, said))), "      "))
    lines += [f"{coloured('worse', 'red')}   {clean(question)}" for question in run.regressed]
    lines += [f"{coloured('better', 'green')}  {clean(question)}" for question in run.improved]
    before = "" if run.baseline_score is None else f", was {run.baseline_score:.2f}"
    passed = f"{sum(case.passed for case in run.cases)} of {plural(len(run.cases), 'case')} right"
    outcome = coloured("Passed", "green") if run.passed else coloured("Failed", "red")
    return "\n".join([*lines, f"{outcome}: {passed} (score {run.score:.2f}{before}; needs {run.min_score:.2f})."])


def comparison(made: Comparison) -> str:
    same = f"; {made.same} came out the same" if made.same else ""
    return f"Open {clean(made.path)} in a browser. It has {plural(made.pairs, 'pair')} to choose between{same}."


def demo(result: Demo) -> str:
    parts = [f"A sample team, the Lantern bicycle-hire company: {plural(result.sources, 'source')}."]
    for asked in result.questions:
        parts += [bold(f'$ bywhom ask "{asked.question}"'), views.answer(asked.answer)]
    for claim in result.claims:
        parts += [bold(f'$ bywhom check "{claim.statement}" --against {claim.against}'), views.verdict(claim.verdict)]
    onward = f"bywhom --store {result.store} ask ..." if result.store else "bywhom add YOUR-DOCS"
    return "\n\n".join([*parts, dim(f"Next: {onward}")])


def _readiness(model: ModelInfo) -> str:
    if model.ready:
        return f"{coloured('ready', 'green')}, {model.disk_mb} MB"
    return dim("fetched when needed" + (f", {model.download_mb} MB" if model.download_mb else ""))
