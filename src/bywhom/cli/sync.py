"""Commands that share the memory."""

from typing import Any

import click

from bywhom.cli.common import command, emit, group, memory
from bywhom.cli.terminal import complain
from bywhom.cli.views import sync as sync_views


@command("list")
def list_remotes() -> int:
    """List them, with who can read each."""
    return emit(memory().remotes.list(), sync_views.remotes)


@command()
@click.argument("url")
@click.option("--audience", default="team", show_default=True, metavar="NAME", help="Whose remote it is.")
@click.option("--branch", metavar="NAME", help="For git: the memory's own branch. By default, bywhom.")
@click.option("--project", is_flag=True, help="Keep it in bywhom.toml, to be committed for your team.")
def add(url: str, **options: Any) -> int:
    """Say where an audience is shared. Nothing is sent until `sync`."""
    return emit(memory().remotes.add(url, **options), sync_views.added)


@command()
@click.argument("audience", default="team")
def remove(audience: str) -> int:
    """Stop syncing an audience. The remote keeps what it has."""
    return emit(memory().remotes.remove(audience), sync_views.removed)


@command()
@click.option("--audience", metavar="NAME", help="Only this one. By default, all that have a remote.")
@click.option("--full", is_flag=True, help="Compare every file again, and mend what either side has lost.")
def sync(**options: Any) -> int:
    """Receive what your team has recorded, and send what you have."""
    result = memory().sync(**options)
    status = emit(result, sync_views.synced, failed=result.failed)
    for exchange in result.remotes:
        for problem in exchange.set_aside:
            complain(f"{problem.path} was set aside: {problem.reason}")
        if exchange.error:
            complain(exchange.error)
    return status


@command()
@click.option("--dry-run", is_flag=True, help="Show them, and approve nothing.")
@click.option("--revoke", is_flag=True, help="Take back every approval for this store.")
def trust(**options: bool) -> int:
    """Approve the project's committed settings, as they now are.

    Until then, those that could send data elsewhere or choose a model do nothing.
    """
    return emit(memory().trust(**options), sync_views.trusted)


COMMANDS = [group("remote", "Say where the memory is shared.", [list_remotes, add, remove]), sync, trust]
