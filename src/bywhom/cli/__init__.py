"""The `bywhom` command. Each subcommand parses, calls the library and prints."""

import io
import os
import sys
from typing import NoReturn

import click

from bywhom.cli import admin, agents, entities, recall, record, serving, take_in, tasks, team, upkeep, wiki
from bywhom.cli.terminal import complain, show_notices
from bywhom.errors import BywhomError, explain

_GROUPS = {
    "Take in": take_in.COMMANDS,
    "Recall": recall.COMMANDS,
    "Record": [*record.COMMANDS, agents.review, entities.entity, tasks.task],
    "Wiki": wiki.COMMANDS,
    "Agents": agents.COMMANDS,
    "Team": [*team.COMMANDS, *serving.COMMANDS, admin.admin],
    "Upkeep": upkeep.COMMANDS,
}


class _Grouped(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, commands in _GROUPS.items():
            with formatter.section(title):
                formatter.write_dl([(f"{c.name:11}", c.get_short_help_str(formatter.width - 17)) for c in commands])


@click.group(cls=_Grouped, commands=[command for commands in _GROUPS.values() for command in commands])
@click.option(
    "--store", metavar="DIR|URL", help="The store, or a team server. By default BYWHOM_STORE, or the nearest."
)
@click.version_option(package_name="bywhom", message="bywhom %(version)s")
@click.option("--json", is_flag=True, hidden=True)
def cli(store: str | None, json: bool) -> None:
    """One memory for a team and its coding agents. It answers with checked quotes, or says that it can't.

    \b
      bywhom add docs/
      bywhom decide "Keep sessions in Postgres" --reason "One store less to run"
      bywhom ask "Why did we leave Redis?"
    """


def main() -> NoReturn:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    show_notices()
    sys.exit(_run())


def _run() -> int:
    try:
        return cli.main(prog_name="bywhom", standalone_mode=False) or 0
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
        return 0
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "bywhom"
        return _fail(f"{error.format_message()} See `{command} --help`.", 2)
    except click.Abort:
        return _fail("interrupted; nothing is lost, and the command can be run again", 130)
    except BywhomError as error:
        return _fail(str(error), 1)
    except OSError as error:
        # If it is the output that failed, Python would fail again in flushing it at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _fail(f"{error.filename or 'output'}: {explain(error)}", 1)


def _fail(message: str, status: int) -> int:
    complain(message)
    return status
