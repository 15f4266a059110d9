"""How the upkeep commands' results look in a terminal."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bywhom.cli import views
from bywhom.cli.terminal import bold, clean, coloured, counted, dim, wrapped
from bywhom.records import Diagnosis, Export, ModelInfo, Setting, Status

if TYPE_CHECKING:
    from bywhom.demo import Demo
    from bywhom.evaluation import Evaluation


def status(given: Status) -> str:
    fields = {**vars(given), "audiences": ", ".join(given.audiences) or "none yet"}
    return "\n".join(f"{dim(f'{name:12}')}{clean(str(value))}" for name, value in fields.items())


def diagnosis(given: Diagnosis) -> str:
    lines = []
    for finding in given.findings:
        label = coloured(f"{finding.severity}:", "red" if finding.severity == "error" else "yellow")
        lines += [f"{label} {clean(f'{finding.where}: {finding.problem}')}", dim(f"  {finding.remedy}")]
    state = coloured("The store is sound.", "green") if given.healthy else coloured("The store is damaged.", "red")
    verified = f"Verified {counted(given.operations, 'operation')} and {counted(given.blobs, 'blob')}."
    return "\n".join([*lines, f"{state} {verified}"])


def export(given: Export) -> str:
    return clean(f"Wrote {counted(given.sources, 'source')} ({', '.join(given.audiences) or 'none'}) to {given.path}")


def settings(listed: list[Setting]) -> str:
    width = max(len(one.value or "(not set)") for one in listed)
    return "\n".join(f"{one.key:24}{clean(one.value) or '(not set)':{width}}  {dim(one.origin)}" for one in listed)


def models(listed: list[ModelInfo]) -> str:
    width = max(len(model.name) for model in listed)
    return "\n".join(f"{model.job:8}{clean(model.name):{width}}  {_readiness(model)}" for model in listed)


def evaluation(run: Evaluation) -> str:
    lines = [
        f"{coloured('fail', 'red')}  {clean(case.question)}\n{wrapped(f'{case.reason}: {case.answer}', '      ')}"
        for case in run.cases
        if not case.passed
    ]
    lines += [f"{coloured('worse', 'red')}   {clean(question)}" for question in run.regressed]
    lines += [f"{coloured('better', 'green')}  {clean(question)}" for question in run.improved]
    before = "" if run.baseline_score is None else f", was {run.baseline_score:.2f}"
    passed = f"{sum(case.passed for case in run.cases)} of {counted(len(run.cases), 'case')} right"
    outcome = coloured("Passed", "green") if run.passed else coloured("Failed", "red")
    return "\n".join([*lines, f"{outcome}: {passed} (score {run.score:.2f}{before}; needs {run.min_score:.2f})."])


def demo(given: Demo) -> str:
    parts = [f"A sample team, the Lantern bicycle-hire company: {counted(given.sources, 'source')}."]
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
