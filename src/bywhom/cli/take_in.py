"""Commands that add to the memory."""

import sys

import click

from bywhom.cli import views
from bywhom.cli.common import command, emit, memory
from bywhom.cli.terminal import clean


@command()
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@click.option("--audience", default="team", show_default=True, metavar="NAME", help="Who may read it.")
@click.option("--title", metavar="TEXT", help="For standard input: its title.")
@click.option("--origin", metavar="TEXT", help="For standard input: where it is from. A later text there replaces it.")
@click.option("--date", metavar="DATE", help="For standard input: its date.")
def add(paths: tuple[str, ...], audience: str, title: str | None, origin: str | None, date: str | None) -> int:
    """Take in Markdown and text files, or folders of them.

    Give - to read standard input. Adding a file again changes nothing, or makes a new version if it has changed.
    """
    if paths == ("-",):
        report = memory().add_stream(sys.stdin.buffer, title=title, origin=origin, date=date, audience=audience)
    elif "-" in paths or title or origin or date:
        raise click.UsageError("Give - alone to read standard input; --title, --origin and --date are only for that.")
    else:
        report = memory().add(*paths, audience=audience)
    for problem in report.failed:
        click.echo(
            f"{click.style('error:', fg='red', bold=True)} {clean(f'{problem.path}: {problem.reason}')}", err=True
        )
    return emit(report, views.added, failed=bool(report.failed))


COMMANDS = [add]
