"""Commands that run a team server or its bot, and that sign in to one."""

import sys
from contextlib import suppress

import click

from bywhom.base.errors import InvalidInput
from bywhom.base.paths import named_server
from bywhom.cli.common import command, emit, named_store
from bywhom.cli.views import admin as admin_views


@command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address. Any but loopback needs a token.")
@click.option("--port", type=click.IntRange(0, 65535), default=8484, show_default=True, help="0 takes a free one.")
@click.option("--certificate", metavar="FILE", help="Serve HTTPS with this PEM chain.")
@click.option("--key", metavar="FILE", help="Its private key, if that is in another file.")
@click.option("--open", "browse", is_flag=True, help="Open the web app in your browser.")
def serve(host: str, port: int, certificate: str | None, key: str | None, browse: bool) -> None:
    """Run the web app and the team server: a JSON API, and MCP over HTTP."""
    from bywhom.api.connect import storage_at
    from bywhom.server import web

    with suppress(KeyboardInterrupt):
        web.serve(storage_at(named_store()), host, port, certificate, key, browse)


@command()
@click.option("--jobs", type=click.IntRange(1, 64), default=2, show_default=True, metavar="N", help="How many at once.")
def worker(jobs: int) -> None:
    """Read uploads, embed, file and garden, for the servers of a PostgreSQL database."""
    from bywhom.server.jobs import work

    work(named_store(), jobs)


@command()
@click.option("--manifest", is_flag=True, help="Print the manifest from which to make the Slack app, and stop.")
def slack(manifest: bool) -> None:
    """Run the Slack bot. It needs SLACK_APP_TOKEN and SLACK_BOT_TOKEN."""
    from bywhom.api.connect import storage_at
    from bywhom.server import slack

    if manifest:
        click.echo(slack.manifest())
        return
    with suppress(KeyboardInterrupt):
        slack.run(storage_at(named_store()))


@command()
@click.argument("url")
@click.option("--remove", is_flag=True, help="Forget the token.")
def login(url: str, remove: bool) -> int:
    """Keep your token for a team server. It is asked for, or read from standard input."""
    from bywhom.api.client import log_in, log_out

    if not (server := named_server(url)):
        raise InvalidInput("give the server's URL, like https://memory.example.com")
    if remove:
        log_out(server)
        return emit(None, lambda _: "The token is forgotten here. It works until an admin revokes it.")
    token = click.prompt("Token", hide_input=True, err=True) if sys.stdin.isatty() else sys.stdin.readline()
    hint = f"Give --store {server}, or set BYWHOM_STORE to that."
    return emit(log_in(server, token.strip() or "none"), lambda caller: f"{admin_views.caller(caller)}\n{hint}")


COMMANDS = [serve, worker, slack, login]
