"""How runs and attempts look in a terminal. Agents read these too."""

from __future__ import annotations

import os
import sys
from typing import TYPE_CHECKING

from bywhom.base.records.lab import ATTEMPT, IMPROVED, PENDING, SAME, SEED, Attempt, Branch, Grade, LabAgent, Run
from bywhom.base.text.counts import plural
from bywhom.cli.terminal import bold, clean, coloured, columns, dim, join_lines, line

if TYPE_CHECKING:
    from bywhom.base.records import Claim, Source, SourceText


def scaffolded(folder: str) -> str:
    return f"Wrote a task in {line(folder)}. There, run `bywhom lab validate`, then `bywhom lab start --wait`."


def validated(grade: Grade) -> str:
    if grade.failure:
        return join_lines(coloured(f"The seed has no score: {grade.failure}.", "red"), *_details(grade))
    return join_lines(f"The seed scores {_score(grade)}.", *_details(grade))


def started(run: Run) -> str:
    hint = "`bywhom lab status` and `bywhom lab log` follow it, and `bywhom lab stop` stops it."
    return f"{status(run)}\n\n{dim(hint)}"


def status(run: Run) -> str:
    best = f"{_score(run.best.grade)} (attempt {run.best.number}, {run.best.agent})" if run.best else "none"
    uncounted = [f"{count} {name}" for name, count in run.counts.items() if count and name != ATTEMPT]
    used = [plural(run.counts[ATTEMPT], "attempt"), *uncounted, f"{run.minutes:.1f} minutes"]
    if run.cost:
        used.append(f"${run.cost:.2f}")
    rows = [["agent", "state", "island", "attempts", "work tree, or problem"]]
    for agent in run.agents:
        where = line(agent.problem or agent.folder)
        rows.append([agent.name, agent.state, str(agent.island), str(agent.attempts), where])
    return (
        f"{bold(run.id)} {'is going' if run.running else f'has ended: {run.ended}'}.\n"
        f"Best {best}; the seed {_score(run.seed.grade)}.\n"
        f"{', '.join(used)}.\n\n{columns(rows)}"
    )


def runs(listed: list[Run]) -> str:
    rows = [["run", "best", "attempts", "state"]]
    for run in listed:
        rows.append([run.id, _score((run.best or run.seed).grade), str(run.counts[ATTEMPT]), run.ended or "going"])
    return columns(rows) if listed else "There is no run yet."


def log(listed: list[Attempt]) -> str:
    head = dim(f"{'#':>4}  {'id':8}  {'score':>10}  {'result':12}  agent, and what it changed")
    return "\n".join([head, *map(row, listed)]) if listed else "There is no attempt yet."


def row(one: Attempt) -> str:
    state = one.status if one.counted_as == ATTEMPT else one.counted_as
    shown = f"{state:12}"
    if state == IMPROVED:
        shown = coloured(shown, "green")
    elif state not in (SAME, PENDING, SEED):
        shown = dim(shown)
    return f"{one.number:4}  {dim(one.id[:8])}  {_score(one.grade):>10}  {shown}  {one.agent}  {line(one.message)[:70]}"


def attempt(one: Attempt) -> str:
    names = {"seed": "the seed", "agent": "its agent's best", "team": "the team's best"}
    against = "; ".join(f"{state} against {names[name]}" for name, state in one.against.items())
    details = _details(one.grade) if one.grade else []
    return join_lines(row(one), f"{against.capitalize()}." if against else "", *details, *_notes(one))


def checked_out(one: Attempt) -> str:
    return "\n".join([f"The code is now that of attempt {one.number}, which scored {_score(one.grade)}.", *_notes(one)])


def diff(text: str) -> str:
    colours = {"+": "green", "-": "red"}
    lines = (coloured(one, colours[one[0]]) if one[:1] in colours else one for one in clean(text).split("\n"))
    return "\n".join(lines) or "There is no difference."


def branch(result: Branch) -> str:
    warning = coloured(f"Take care: {result.warning}.", "yellow") if result.warning else ""
    return join_lines(f"Attempt {result.attempt.number} is on the branch {line(result.name)}.", warning)


def claim(one: Claim) -> str:
    from bywhom.core.context.briefs import brief

    return clean(brief(one).replace("- ", f"- {one.kind}: ", 1).rpartition("\n  About: ")[0])


def findings(listed: list[Claim]) -> str:
    return _framed_for_agents("\n".join(map(claim, listed))) if listed else "Nothing has been found yet."


def skills(listed: list[Source]) -> str:
    rows = ([one.origin.rpartition("/")[2], one.author or "", one.added[:10], line(one.title)] for one in listed)
    return columns([["skill", "by", "date", "title"], *rows]) if listed else "No skill has been published yet."


def skill(content: SourceText) -> str:
    return clean(_framed_for_agents(content.text))


def _framed_for_agents(text: str) -> str:
    """Other agents' words are framed as data, unless a person is plainly reading."""
    from bywhom.base.text.framing import framed
    from bywhom.core.store.actors import running_agent

    is_a_person = sys.stdout.isatty() and not running_agent() and "BYWHOM_LAB_AGENT" not in os.environ
    return text if is_a_person else framed(text)


def _score(grade: Grade | None) -> str:
    return "-" if not grade or grade.score is None else f"{grade.score:.7g}"


def _details(grade: Grade) -> list[str]:
    figures = [f"{name} {value:.7g}" for name, value in grade.scores.items()]
    figures += [f"standard error {noise:.2g}" for name, noise in grade.noise.items() if name == "score"]
    return [clean(part) for part in (", ".join(figures), grade.feedback.strip(), grade.log.strip()) if part]


def _notes(one: Attempt) -> list[str]:
    return [f"\n{bold('Note:')} {clean(note)}" for note in dict.fromkeys(one.notes)]


def steered(agents: list[LabAgent]) -> str:
    return f"Told {', '.join(one.name for one in agents)}."
