"""How the upkeep commands' results look in a terminal."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bywhom.base.records import DoctorReport, ExportReport, Issue, ModelInfo, Setting, StoreStatus, is_private
from bywhom.base.text.counts import plural
from bywhom.cli.terminal import bold, clean, coloured, columns, dim, line, wrapped
from bywhom.cli.views import claims as claim_views
from bywhom.cli.views import sources as views

if TYPE_CHECKING:
    from bywhom.api.evaluation import Evaluation
    from bywhom.base.records.reports import ConsolidateReport, ImportReport, Table
    from bywhom.cli.demo import Demo


def status(given: StoreStatus) -> str:
    fields = {**vars(given), "audiences": ", ".join(given.audiences) or "none yet"}
    return "\n".join(f"{dim(f'{name:12}')}{clean(str(value))}" for name, value in fields.items())


def issues(listed: list[Issue]) -> list[str]:
    lines = []
    for issue in listed:
        label = coloured(f"{issue.severity}:", "red" if issue.severity == "error" else "yellow")
        lines += [f"{label} {clean(f'{issue.where}: {issue.problem}')}", dim(f"  {issue.remedy}")]
    return lines


def diagnosis(given: DoctorReport) -> str:
    state = coloured("The store is sound.", "green") if given.healthy else coloured("The store is damaged.", "red")
    verified = f"Verified {plural(given.operations, 'operation')} and {plural(given.blobs, 'blob')}."
    return "\n".join([*issues(given.issues), f"{state} {verified}"])


def export(given: ExportReport) -> str:
    held = f"{plural(given.sources, 'source')} and {plural(given.claims, 'claim')}"
    return clean(f"Wrote {held} ({', '.join(given.audiences) or 'none'}) to {given.path}")


def consolidation(given: ConsolidateReport) -> str:
    parts = [
        "\n".join(
            f"{dim(f'{one.source[:8]} {line(one.locator)[:12]}')}  {line(one.text)}\n    {dim(line(one.reason))}"
            for one in given.skipped
        ),
        *map(claim_views.claim, given.claims),
        *map(claim_views.claim, given.stale),
        *map(claim_views.conflict, given.conflicts),
    ]
    counts = {"turned stale": len(given.stale), "new in conflict": len(given.conflicts)}
    found = f"{plural(len(given.claims), 'claim')}, {given.passed_over:,} passed over"
    summary = f"Read {plural(given.sources, 'source')}: {found}" if given.sources else "There is nothing new to read"
    notes = [f"{summary}{''.join(f'; {n} {what}' for what, n in counts.items() if n)}."]
    notes += ["Nothing was recorded."] * given.dry_run
    notes += ["`--explain` says why."] * bool(given.passed_over and not given.skipped)
    notes += ["`bywhom share ID` gives a private one to the team."] * any(is_private(c.audience) for c in given.claims)
    return "\n\n".join([*filter(None, parts), " ".join(notes)])


def imported(given: ImportReport) -> str:
    lines = [
        dim(f"skipped {line(problem.path).rpartition('/')[2]}: {line(problem.reason)}") for problem in given.skipped
    ]
    lines += map(claim_views.conflict, given.conflicts)
    unchanged = f"; {given.unchanged:,} unchanged" * bool(given.unchanged)
    return "\n".join(
        [*lines, f"Imported {plural(given.claims, 'claim')} and {plural(given.sources, 'source')}{unchanged}."]
    )


def table(given: Table) -> str:
    rows = [given.columns, *([line("" if value is None else str(value)) for value in row] for row in given.rows)]
    more = "; there are more, which --limit gives" * given.truncated
    return "\n".join([columns(rows), dim(plural(len(given.rows), "row") + more)])


def settings(listed: list[Setting]) -> str:
    width = max(len(one.value or "(not set)") for one in listed)
    lines = []
    for one in listed:
        lines.append(f"{one.key:23} {line(one.value) or '(not set)':{width}}  {dim(one.layer)}")
        if one.untrusted is not None:
            lines.append(coloured(f"{'':24}{line(one.untrusted)} is committed, and waits for `bywhom trust`", "yellow"))
    return "\n".join(lines)


def models(listed: list[ModelInfo]) -> str:
    width = max(len(model.name) for model in listed)
    return "\n".join(f"{model.job:8}{clean(model.name):{width}}  {_readiness(model)}" for model in listed)


def evaluation(run: Evaluation) -> str:
    lines = [
        f"{coloured('fail', 'red')}  {clean(case.question)}\n"
        + wrapped(": ".join(filter(None, (case.reason, case.answer))), "      ")
        for case in run.cases
        if not case.passed
    ]
    lines += [f"{coloured('worse', 'red')}   {clean(question)}" for question in run.regressed]
    lines += [f"{coloured('better', 'green')}  {clean(question)}" for question in run.improved]
    before = "" if run.baseline_score is None else f", was {run.baseline_score:.2f}"
    passed = f"{sum(case.passed for case in run.cases)} of {plural(len(run.cases), 'case')} right"
    outcome = coloured("Passed", "green") if run.passed else coloured("Failed", "red")
    return "\n".join([*lines, f"{outcome}: {passed} (score {run.score:.2f}{before}; needs {run.min_score:.2f})."])


def demo(given: Demo) -> str:
    parts = [f"A sample team, the Lantern bicycle-hire company: {plural(given.sources, 'source')}."]
    for asked in given.questions:
        parts += [bold(f'$ bywhom ask "{asked.question}"'), views.answer(asked.answer)]
    for claim in given.claims:
        parts += [bold(f'$ bywhom check "{claim.statement}" --against {claim.against}'), views.verdict(claim.verdict)]
    onward = f"bywhom --store {given.store} ask ..." if given.store else "bywhom add YOUR-DOCS"
    return "\n\n".join([*parts, dim(f"Next: {onward}")])


def _readiness(model: ModelInfo) -> str:
    if model.ready:
        return f"{coloured('ready', 'green')}, {model.disk_mb} MB"
    return dim("fetched when needed" + (f", {model.download_mb} MB" if model.download_mb else ""))
