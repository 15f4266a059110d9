"""What the commands share: their common options, the store, and printing a result."""

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

import click

from bywhom.cli.terminal import Bars

if TYPE_CHECKING:
    from bywhom.memory import Memory

_F = TypeVar("_F", bound=Callable[..., Any])
_T = TypeVar("_T")


def command(name: str | None = None, any_words: bool = False) -> Callable[[Callable[..., Any]], click.Command]:
    """A subcommand, with --json and --store. With `any_words`, an argument may start with a dash."""
    settings = {"ignore_unknown_options": any_words}
    return lambda function: with_common_options(click.command(name, context_settings=settings)(function))


def with_common_options(made: click.Command) -> click.Command:
    def keep(context: click.Context, option: click.Parameter, value: object) -> None:
        if value:
            context.meta[f"bywhom.{option.name}"] = value

    made.params += [
        click.Option(["--json"], is_flag=True, expose_value=False, callback=keep, help="Print the result as JSON."),
        click.Option(["--store"], hidden=True, expose_value=False, callback=keep),
    ]
    return made


def pairs(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    found = {key: value for key, _, value in (pair.partition("=") for pair in given)}
    if len(found) < len(given) or any("=" not in pair for pair in given):
        raise click.BadParameter("write each as KEY=VALUE, and give a key once.")
    return found


def filters(function: _F) -> _F:
    options = (
        click.option("--since", metavar="DATE", help="Only from this date on: 2026, 2026-03 or 2026-03-02."),
        click.option("--until", metavar="DATE", help="Only up to and including this date."),
        click.option("--origin", metavar="TEXT", help="Only where the origin holds this text or matches this glob."),
        click.option(
            "--kind", type=click.Choice(["document", "conversation", "commit"]), help="Only this kind of source."
        ),
        click.option("--where", multiple=True, callback=pairs, metavar="KEY=VALUE", help="Only with this field."),
        click.option("--as-of", metavar="DATE", help="The versions that held on this date, not the current ones."),
    )
    for option in reversed(options):
        function = option(function)
    return function


speaker_filter = click.option("--speaker", metavar="NAME", help="Only what this person said.")


def phrase(words: tuple[str, ...]) -> str:
    """Words need no quotes around them. One that looks like an option is a query only if it stands alone."""
    if len(words) > 1 and "--" not in sys.argv and (odd := next((w for w in words if w.startswith("--")), None)):
        raise click.NoSuchOption(odd, ctx=click.get_current_context())
    return " ".join(words)


def named_store() -> str | None:
    context = click.get_current_context()
    named: str | None = context.meta.get("bywhom.store") or context.find_root().params.get("store")
    return named


def progress() -> Bars:
    bars = Bars()
    click.get_current_context().call_on_close(bars.close)
    return bars


def memory() -> "Memory":
    """The store that the command means. Reading fails if it is not there, and the first write creates it."""
    from bywhom.memory import Memory
    from bywhom.places import find_store

    return click.get_current_context().with_resource(Memory(find_store(named_store()), None, progress(), "cli"))


def emit(result: _T, render: Callable[[_T], str], failed: bool = False) -> int:
    """Prints a result as JSON or for a person, and gives the exit status."""
    context = click.get_current_context()
    if context.meta.get("bywhom.json") or context.find_root().params.get("json"):
        import msgspec

        click.echo(msgspec.json.format(msgspec.json.encode(result), indent=2))
    else:
        click.echo(render(result))
    return int(failed)
