"""Examples at the foot of a command's help, and what the Tab key offers for its arguments."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path

import click
from click.shell_completion import CompletionItem

_MOST_EXAMPLES = 5


def examples() -> list[str]:
    return Path(__file__).with_name("examples.txt").read_text(encoding="utf-8").splitlines()


class Command(click.Command):
    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        words = ctx.command_path.split()[1:]
        if found := [one for one in examples() if one.split()[: len(words)] == words][:_MOST_EXAMPLES]:
            with formatter.section("Examples"):
                formatter.write("".join(f"  bywhom {one}\n" for one in found))


class Group(Command, click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary(one)) for name, one in self.commands.items()])


def summary(command: click.Command) -> str:
    """Its first sentence, whole."""
    return command.get_short_help_str(limit=200)


class PathArgument(click.types.StringParamType):
    """It may also be a URL, an id or `-`, so the library checks it. The shell offers files for it."""

    name = "path"

    def shell_complete(self, ctx: click.Context, param: click.Parameter, incomplete: str) -> list[CompletionItem]:
        return [CompletionItem(incomplete, type="file")]


def offer_files(parameters: Iterable[click.Parameter]) -> None:
    """For each whose help names a file, a folder or a path."""
    for one in parameters:
        if one.type is click.STRING and re.search(r"\b(?:PATH|FILE|DIR|CASES)\b", one.metavar or str(one.name).upper()):
            one.type = PathArgument()


def offering(names: Iterable[str]) -> Callable[[click.Context, click.Parameter, str], list[str]]:
    return lambda context, parameter, typed: [name for name in names if name.startswith(typed)]
