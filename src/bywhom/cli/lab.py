"""`bywhom lab`."""

import json
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from bywhom.base.errors import NotFound
from bywhom.base.records.lab import Run
from bywhom.cli.common import command, emit, group, is_json, named_store, offset_option, option_group, pairs, phrase
from bywhom.cli.help import PathArgument, offering
from bywhom.cli.views import lab as views
from bywhom.lab import Lab


def _complete_runtimes(context: click.Context, option: click.Parameter, typed: str) -> list[str]:
    from bywhom.lab.agents.runtimes import RUNTIMES

    return offering(RUNTIMES)(context, option, typed)


def _read_executor(context: click.Context, option: click.Parameter, name: str | None) -> None:
    """--executor is short for --set executor=..., so it is read first."""
    context.meta["bywhom.executor"] = {"executor": name} if name else {}


def _read_overrides(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> dict[str, Any]:
    """Each value is JSON, or else a string."""
    overrides = {**context.meta["bywhom.executor"], **pairs(context, option, values)}
    for key, text in overrides.items():
        with suppress(ValueError):
            overrides[key] = json.loads(text)
    return overrides


_run = click.option("--run", metavar="ID", help="Which run. By default, the latest.")
_attempt, _task = click.argument("attempt"), click.argument("task", default=".", type=PathArgument())
_READ_FIRST: dict[str, Any] = {"is_eager": True, "expose_value": False, "callback": _read_executor}
_overrides = option_group(
    click.option(
        "--set", "overrides", multiple=True, callback=_read_overrides, metavar="KEY=VALUE", help="Override a key."
    ),
    click.option("--executor", type=click.Choice(["local", "ray"]), help="Where attempts are graded.", **_READ_FIRST),
)
_start_options = option_group(
    _overrides,
    click.option("--bypass-permissions", is_flag=True, help="Let the agents do anything without asking."),
    click.option("--wait", is_flag=True, help="Show each attempt until the run ends. Ctrl-C stops it."),
)


@command()
@click.argument("folder", type=PathArgument())
@click.option(
    "--example",
    default="blank",
    show_default=True,
    metavar="NAME",
    shell_complete=offering(("blank", "circles", "speed")),
    help="blank, circles or speed.",
)
def init(folder: str, example: str) -> int:
    """Write a task, with a seed and a grader."""
    return emit(Lab().init(folder, example=example), views.scaffolded)


@command()
@_task
@_overrides
def validate(task: str, overrides: dict[str, Any]) -> int:
    """Grade the seed, to see that the task works."""
    grade = Lab(named_store()).validate(task, overrides=overrides)
    return emit(grade, views.validated, failed=bool(grade.failure))


@command()
@_task
@click.option(
    "--agent",
    "agents",
    multiple=True,
    metavar="RUNTIME",
    shell_complete=_complete_runtimes,
    help="In place of the task's agents; repeatable.",
)
@_start_options
def start(task: str, agents: tuple[str, ...], overrides: dict[str, Any], wait: bool, bypass_permissions: bool) -> int:
    """Start a run in the background."""
    if agents:
        overrides = {"agents": [{"runtime": runtime} for runtime in agents], **overrides}
    lab = Lab(named_store())
    return _emit_started(lab, lab.start(task, overrides=overrides, bypass_permissions=bypass_permissions), wait)


@command()
@click.option("--instruction", metavar="TEXT", help="Tell every agent this.")
@click.option("--from", "attempt", metavar="ATTEMPT", help="Set every agent's code to this attempt's.")
@_start_options
@_run
def resume(run: str | None, wait: bool, **options: Any) -> int:
    """Go on with a run that has stopped."""
    lab = Lab(named_store(), run)
    return _emit_started(lab, lab.resume(**options), wait)


@command()
@_run
def stop(run: str | None) -> int:
    """Stop a run, and all its processes."""
    return emit(Lab(named_store(), run).stop(), views.status)


@command()
@_run
def status(run: str | None) -> int:
    """Show the best score, and how each agent is doing."""
    return emit(Lab(named_store(), run).status(), views.status)


@command()
def runs() -> int:
    """List the runs, the latest first."""
    return emit(Lab(named_store()).runs(), views.runs)


@command()
@click.option("--agent", metavar="NAME", help="Only this agent's.")
@click.option("--best", is_flag=True, help="The best first, and not the latest.")
@click.option("--limit", type=click.IntRange(1), default=20, show_default=True, metavar="N", help="How many.")
@offset_option
@_run
def log(run: str | None, **options: Any) -> int:
    """List attempts."""
    return emit(Lab(named_store(), run).log(**options), views.log)


@command()
@_attempt
@_run
def show(attempt: str, run: str | None) -> int:
    """Show an attempt: by its id, its number, best or seed."""
    return emit(Lab(named_store(), run).show(attempt), views.attempt)


@command()
@_attempt
@click.option("--against", metavar="ATTEMPT", help="By default, what it started from.")
@_run
def diff(attempt: str, against: str | None, run: str | None) -> int:
    """Show what an attempt changed."""
    return emit(Lab(named_store(), run).diff(attempt, against=against), views.diff)


@command()
@_attempt
@click.option("--to", metavar="DIR", help="Outside a work tree: the new folder for it.")
@_run
def checkout(attempt: str, to: str | None, run: str | None) -> int:
    """Put an attempt's code in this work tree, or in a folder."""
    return emit(Lab(named_store(), run).checkout(attempt, to=to), views.checked_out)


@command()
def revert() -> int:
    """Go back to what your last attempt started from."""
    return emit(Lab(named_store()).revert(), views.checked_out)


@command()
@click.argument("attempt", default="best")
@click.option("--branch", metavar="NAME", help="By default, lab/TASK-ID.")
@_run
def export(attempt: str, branch: str | None, run: str | None) -> int:
    """Put an attempt, by default the best, on a new branch."""
    return emit(Lab(named_store(), run).export(attempt, branch=branch), views.branch)


@command()
@click.argument("words", nargs=-1, required=True, metavar="INSTRUCTION")
@click.option("--agent", metavar="NAME", help="Only this one.")
@_run
def steer(words: tuple[str, ...], agent: str | None, run: str | None) -> int:
    """Tell the agents something, with their next results."""
    return emit(Lab(named_store(), run).steer(phrase(words), agent=agent), views.steered)


@command("eval")
@click.option("-m", "--message", required=True, metavar="TEXT", help="What you changed.")
@click.option("--tuning", is_flag=True, help="A trial that does not count.")
@click.option("--tests", multiple=True, metavar="FINDING", help="It tries this finding's change again; repeatable.")
@click.option("--no-wait", is_flag=True, help="Only queue it.")
def evaluate(no_wait: bool, **options: Any) -> int:
    """Commit this work tree, and have it graded."""
    return emit(Lab(named_store()).eval(wait=not no_wait, **options), views.attempt)


@command()
@click.argument("words", nargs=-1, required=True, metavar="STATEMENT")
@click.option("--attempt", "attempts", multiple=True, metavar="ATTEMPT", help="One that made the change; repeatable.")
@click.option("--against", metavar="ATTEMPT", help="Compare with this, and not with what each started from.")
@click.option("--dead-end", is_flag=True, help="It is something that does not work.")
@_run
def finding(words: tuple[str, ...], run: str | None, **options: Any) -> int:
    """Record what attempts show. It is held to their scores."""
    return emit(Lab(named_store(), run).finding(phrase(words), **options), views.claim)


@command()
@_run
def findings(run: str | None) -> int:
    """List the task's findings, dead ends and research notes."""
    return emit(Lab(named_store(), run).findings(), views.findings)


@command()
@click.argument("words", nargs=-1, required=True, metavar="STATEMENT")
@click.option("--source", required=True, metavar="FILE|URL|ID", help="Where it is from. It is saved.")
@click.option("--quote", metavar="TEXT", help="The words that show it.")
@_run
def note(words: tuple[str, ...], run: str | None, **options: Any) -> int:
    """Record a fact from research. It is checked against its source."""
    return emit(Lab(named_store(), run).note(phrase(words), **options), views.claim)


@command("list")
@_run
def list_skills(run: str | None) -> int:
    """List them."""
    return emit(Lab(named_store(), run).skills.list(), views.skills)


@command("show")
@click.argument("name")
@_run
def show_skill(name: str, run: str | None) -> int:
    """Print one."""
    return emit(Lab(named_store(), run).skills.show(name), views.skill)


@command()
@click.argument("name")
@click.argument("file")
@_run
def publish(name: str, file: str, run: str | None) -> int:
    """Publish a text file as a skill, or as its next version."""
    from bywhom.readers import decode

    if file != "-" and not Path(file).is_file():
        raise NotFound(f"{file}: there is no such file")
    text = decode(sys.stdin.buffer.read() if file == "-" else Path(file).read_bytes())
    return emit(Lab(named_store(), run).skills.publish(name, text), lambda source: views.skills([source]))


def _emit_started(lab: Lab, run: Run, wait: bool) -> int:
    if not wait:
        return emit(run, views.started)
    try:
        for attempt in lab.follow():
            click.echo(views.row(attempt), err=is_json())
    except KeyboardInterrupt:
        lab.stop()
    run = lab.status()
    return emit(run, lambda ended: f"\n{views.status(ended)}", run.failed)


_FOR_PEOPLE = [status, init, validate, start, stop, resume, steer, runs, log, show, diff, export]
_SKILLS = group("skill", "Methods that agents publish for each other.", [list_skills, show_skill, publish])
_FOR_AGENTS = [evaluate, checkout, revert, finding, findings, note, _SKILLS]
COMMANDS = [group("lab", "Have agents improve code against a grader.", [*_FOR_PEOPLE, *_FOR_AGENTS])]
