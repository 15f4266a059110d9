"""`bywhom admin workspace`."""

from typing import TYPE_CHECKING

import click

from bywhom.cli.common import command, emit, group, named_store, progress
from bywhom.cli.views import admin as views

if TYPE_CHECKING:
    from bywhom.api.workspaces import Workspaces

_name = click.argument("name")


def _workspaces() -> "Workspaces":
    from bywhom.api.workspaces import Workspaces

    return Workspaces(named_store(), progress=progress())


@command("list")
def listed() -> int:
    """List them."""
    return emit(_workspaces().list(), views.listed)


@command()
@_name
@click.option("--blobs", metavar="s3://BUCKET/PREFIX", help="Keep its texts and files there, and not in the database.")
@click.option("--copy-of", metavar="STORE", help="Start it with all of this store: a folder, or another workspace.")
def create(name: str, blobs: str | None, copy_of: str | None) -> int:
    """Make a workspace."""
    return emit(_workspaces().create(name, blobs=blobs, copy_of=copy_of), views.new_workspace)


@command()
@_name
def suspend(name: str) -> int:
    """Stop all reading and writing of it. Nothing is lost."""
    return emit(_workspaces().suspend(name), views.one)


@command()
@_name
def resume(name: str) -> int:
    """End its suspension."""
    return emit(_workspaces().resume(name), views.one)


@command()
@_name
@click.argument("folder")
def export(name: str, folder: str) -> int:
    """Write all of it, with its people and tokens, as a store in a new folder."""
    return emit(_workspaces().export(name, folder), lambda workspace: views.exported(workspace, folder))


@command()
@_name
@click.option("--yes", is_flag=True, help="Do it. Without this, it only shows what would go.")
def erase(name: str, yes: bool) -> int:
    """Remove it for good, with its files in S3."""
    return emit(_workspaces().erase(name, yes=yes), views.erased)


workspace = group(
    "workspace", "The tenants of a PostgreSQL database.", [listed, create, suspend, resume, export, erase]
)
