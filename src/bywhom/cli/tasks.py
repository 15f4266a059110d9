"""`bywhom task`."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from bywhom.base.records.claims import DONE, TASK_STATES
from bywhom.cli.common import command, emit, group, memory, paging, phrase, with_options
from bywhom.cli.views import claims as claim_views

_F = TypeVar("_F", bound=Callable[..., Any])

_version = click.option("--version", type=int, metavar="N", help="Refuse unless the task is still at this version.")


def _details(function: _F) -> _F:
    options = (
        click.option("--assignee", metavar="NAME", help="Who is to do it."),
        click.option("--due", metavar="DATE", help="By when."),
        click.option("--notes", metavar="TEXT", help="Anything else."),
    )
    return with_options(function, options)


@command("list")
@click.option("--state", type=click.Choice([*TASK_STATES, "all"]), help="By default, those not done or dropped.")
@click.option("--assignee", metavar="NAME", help="Only this person's.")
@paging
def list_tasks(**only: Any) -> int:
    """List the tasks, the oldest first."""
    return emit(memory().tasks.list(**only), claim_views.tasks)


@command()
@click.argument("words", nargs=-1, required=True, metavar="TITLE")
@click.option("--state", type=click.Choice(TASK_STATES), help="By default, open.")
@_details
@click.option("--audience", metavar="NAME", help="Who may read it. By default, team.")
def add(words: tuple[str, ...], **given: Any) -> int:
    """Add a task."""
    return emit(memory().tasks.add(phrase(words), **given), claim_views.task)


@command()
@click.argument("id")
@click.option("--title", metavar="TEXT", help="Its new title.")
@click.option("--state", type=click.Choice(TASK_STATES), help="Its new state.")
@_details
@_version
def update(id: str, **given: Any) -> int:
    """Change a task. An empty value clears a field."""
    return emit(memory().tasks.update(id, **given), claim_views.task)


@command()
@click.argument("id")
@_version
def done(id: str, version: int | None) -> int:
    """Mark a task as done."""
    return emit(memory().tasks.update(id, version=version, state=DONE), claim_views.task)


task = group("task", "Keep a small list of what is to be done.", [list_tasks, add, update, done])
COMMANDS = [task]
