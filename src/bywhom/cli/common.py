"""What the commands share: their common options, the store, and printing a result."""

import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

import click

from bywhom.base.records import SOURCE_KINDS
from bywhom.base.records.claims import CLAIM_KINDS
from bywhom.cli.help import Command, Group, PathArgument, offer_files
from bywhom.cli.terminal import ProgressBars

if TYPE_CHECKING:
    from bywhom.api.memory import Memory

_F = TypeVar("_F", bound=Callable[..., Any])
_T = TypeVar("_T")
_KINDS = (*SOURCE_KINDS, "passage", "claim", *CLAIM_KINDS)


def command(name: str | None = None, any_words: bool = False) -> Callable[[Callable[..., Any]], click.Command]:
    """A subcommand, with --json and --store. With `any_words`, an argument may start with a dash."""
    settings = {"ignore_unknown_options": any_words}
    return lambda function: with_common_options(click.command(name, Command, context_settings=settings)(function))


def group(name: str, help: str, commands: Sequence[click.Command]) -> click.Command:
    """Given no subcommand, it runs the first."""

    def alone() -> Any:
        context = click.get_current_context()
        return None if context.invoked_subcommand else context.invoke(commands[0])

    made = Group(name, commands, invoke_without_command=True, callback=alone, help=help)
    return with_common_options(made)


def with_common_options(made: click.Command) -> click.Command:
    def keep(context: click.Context, option: click.Parameter, value: object) -> None:
        if value:
            context.meta[f"bywhom.{option.name}"] = value

    offer_files(made.params)
    made.params += [
        click.Option(["--json"], is_flag=True, expose_value=False, callback=keep, help="Print the result as JSON."),
        click.Option(["--store"], hidden=True, type=PathArgument(), expose_value=False, callback=keep),
    ]
    return made


def pairs(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    found = {key: value for key, _, value in (pair.partition("=") for pair in given)}
    if len(found) < len(given) or any("=" not in pair for pair in given):
        raise click.BadParameter("write each as KEY=VALUE, and give a key once.")
    return found


as_of_option = click.option("--as-of", metavar="DATE", help="As things stood at the end of this date.")


def filters(function: _F) -> _F:
    options = (
        click.option("--since", metavar="DATE", help="Only from this date on: 2026, 2026-03 or 2026-03-02."),
        click.option("--until", metavar="DATE", help="Only up to and including this date."),
        click.option("--origin", metavar="TEXT", help="Only where the origin holds this text or matches this glob."),
        click.option("--kind", type=click.Choice(_KINDS), metavar="KIND", help=f"Only this kind: {', '.join(_KINDS)}."),
        click.option("--where", multiple=True, callback=pairs, metavar="KEY=VALUE", help="Only with this field."),
        as_of_option,
    )
    return with_options(function, options)


def with_options(function: _F, options: Sequence[Callable[[_F], _F]]) -> _F:
    for option in reversed(options):
        function = option(function)
    return function


offset_option = click.option(
    "--offset", type=click.IntRange(0), default=0, metavar="N", help="How many to pass over first."
)


def paging(function: _F) -> _F:
    limit = click.option("--limit", type=click.IntRange(1), metavar="N", help="How many at most. By default, all.")
    return with_options(function, (limit, offset_option))


def claim_ids(function: _F) -> _F:
    every = click.option("--all", is_flag=True, help="Every one that waits.")
    return with_options(function, (click.argument("ids", nargs=-1, metavar="ID..."), every))


speaker_filter = click.option("--speaker", metavar="NAME", help="Only what this person said or recorded.")


def phrase(words: tuple[str, ...]) -> str:
    """Words need no quotes around them. One that looks like an option is a query only if it stands alone."""
    if len(words) > 1 and "--" not in sys.argv and (odd := next((w for w in words if w.startswith("--")), None)):
        raise click.NoSuchOption(odd, ctx=click.get_current_context())
    return " ".join(words)


def named_store() -> str | None:
    context = click.get_current_context()
    named: str | None = context.meta.get("bywhom.store") or context.find_root().params.get("store")
    return named


def progress() -> ProgressBars:
    bars = ProgressBars()
    click.get_current_context().call_on_close(bars.close)
    return bars


def memory() -> "Memory":
    """The store that the command means. Reading fails if it is not there, and the first write creates it."""
    from bywhom.api.connect import memory_at
    from bywhom.core.store.actors import running_agent

    opened = memory_at(named_store(), running_agent(), "cli", progress())
    return click.get_current_context().with_resource(opened)


def is_json() -> bool:
    context = click.get_current_context()
    return bool(context.meta.get("bywhom.json") or context.find_root().params.get("json"))


def emit(result: _T, render: Callable[[_T], str], failed: bool = False) -> int:
    """Prints a result as JSON or for a person, and gives the exit status."""
    if is_json():
        import msgspec

        click.echo(msgspec.json.format(msgspec.json.encode(result), indent=2))
    else:
        click.echo(render(result))
    return int(failed)
