"""`bywhom task`."""

from typing import Any

import click

from bywhom.base.records.claims import DONE, TASK_STATES
from bywhom.cli.common import command, emit, group, memory, option_group, paging, phrase
from bywhom.cli.views import claims as claim_views

_version = click.option("--version", type=int, metavar="N", help="Refuse unless the task is still at this version.")
_details = option_group(
    click.option("--assignee", metavar="NAME", help="Who is to do it."),
    click.option("--due", metavar="DATE", help="By when."),
    click.option("--notes", metavar="TEXT", help="Anything else."),
)


@command("list")
@click.option("--state", type=click.Choice([*TASK_STATES, "all"]), help="By default, those not done or dropped.")
@click.option("--assignee", metavar="NAME", help="Only this person's.")
@paging
def list_tasks(**options: Any) -> int:
    """List the tasks, the oldest first."""
    return emit(memory().tasks.list(**options), claim_views.tasks)


@command()
@click.argument("words", nargs=-1, required=True, metavar="TITLE")
@click.option("--state", type=click.Choice(TASK_STATES), help="By default, open.")
@_details
@click.option("--audience", metavar="NAME", help="Who may read it. By default, team.")
def add(words: tuple[str, ...], **options: Any) -> int:
    """Add a task."""
    return emit(memory().tasks.add(phrase(words), **options), claim_views.task)


@command()
@click.argument("id")
@click.option("--title", metavar="TEXT", help="Its new title.")
@click.option("--state", type=click.Choice(TASK_STATES), help="Its new state.")
@_details
@_version
def update(id: str, **options: Any) -> int:
    """Change a task. An empty value clears a field."""
    return emit(memory().tasks.update(id, **options), claim_views.task)


@command()
@click.argument("id")
@_version
def done(id: str, version: int | None) -> int:
    """Mark a task as done."""
    return emit(memory().tasks.update(id, version=version, state=DONE), claim_views.task)


COMMANDS = [group("task", "Keep a small list of what is to be done.", [list_tasks, add, update, done])]
