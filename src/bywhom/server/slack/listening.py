"""Stores each event, then acknowledges it. The work is done from the queue."""

import logging
import threading
from contextlib import ExitStack

from slack_sdk.socket_mode import SocketModeClient
from slack_sdk.socket_mode.client import BaseSocketModeClient
from slack_sdk.socket_mode.request import SocketModeRequest
from slack_sdk.socket_mode.response import SocketModeResponse

from bywhom.base.errors import BywhomError
from bywhom.server.jobs.worker import JobHandler, Worker
from bywhom.server.session_pool import SessionPool
from bywhom.server.slack.bot import Bot, key_of
from bywhom.server.slack.workspace import Workspace, slack_errors
from bywhom.storage.backend import Storage

log = logging.getLogger("bywhom")

_SLACK = "slack"


def listen(store: Storage, app_token: str, bot_token: str) -> None:
    with ExitStack() as stack:
        stack.callback((pool := SessionPool(store)).close)
        workspace, queue = Workspace(bot_token, pool.settings["slack.url"]), pool.accounts.queue
        worker, reaction = (
            Worker(queue, JobHandler(_SLACK, Bot(pool, workspace).handle)),
            pool.settings["slack.reaction"],
        )

        def received(client: BaseSocketModeClient, request: SocketModeRequest) -> None:
            event = request.payload.get("event", {}) if request.type == "events_api" else {}
            try:
                if key := key_of(event, reaction.strip(":"), workspace.own_id):
                    queue.put(f"{_SLACK}:{key}", _SLACK, _SLACK, event)
            except BywhomError as error:
                log.warning("An event could not be stored, so Slack will send it again: %s.", error)
            else:
                client.send_socket_mode_response(SocketModeResponse(request.envelope_id))
                worker.wake()

        stack.callback((socket := SocketModeClient(app_token, web_client=workspace.client)).close)
        socket.socket_mode_request_listeners.append(received)
        with slack_errors():
            socket.connect()
        pool.models.warm()
        worker.start()
        stack.callback(worker.stop)
        log.info(
            "Connected to Slack, for %d channels. Press Ctrl-C to stop.", len(pool.accounts.directory.channels.all())
        )
        threading.Event().wait()
