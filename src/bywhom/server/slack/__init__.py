"""The Slack bot, in Socket Mode, so that it needs no public address."""

import os
from pathlib import Path

from bywhom.base.errors import Hint, InvalidInput, MissingExtra
from bywhom.storage.backend import Storage

__all__ = ["manifest", "run"]


def manifest() -> str:
    return Path(__file__).with_name("manifest.json").read_text(encoding="utf-8").strip()


def run(store: Storage) -> None:
    """Runs the bot until it is interrupted."""
    try:
        from bywhom.server.slack.listening import listen
    except ImportError as error:
        raise MissingExtra('the Slack bot needs an extra: pip install "bywhom[slack]"') from error
    for variable, prefix in (("SLACK_APP_TOKEN", "xapp-"), ("SLACK_BOT_TOKEN", "xoxb-")):
        if not os.environ.get(variable, "").startswith(prefix):
            raise InvalidInput(
                f"set {variable} to the app's {prefix} token", Hint("slack", "{} describes the app", "--manifest")
            )
    store.require()
    listen(store, os.environ["SLACK_APP_TOKEN"], os.environ["SLACK_BOT_TOKEN"])
