"""Stores each event, then acknowledges it. The work is done from the queue."""

import logging
import threading
from contextlib import ExitStack, closing

from slack_sdk.socket_mode import SocketModeClient
from slack_sdk.socket_mode.client import BaseSocketModeClient
from slack_sdk.socket_mode.request import SocketModeRequest
from slack_sdk.socket_mode.response import SocketModeResponse

from bywhom.base.errors import BywhomError
from bywhom.server.jobs.worker import JobHandler, Worker
from bywhom.server.session_pool import SessionPool
from bywhom.server.slack.bot import Bot, event_key
from bywhom.server.slack.workspace import Workspace, slack_errors
from bywhom.storage.backend import Storage

log = logging.getLogger("bywhom")

_SLACK = "slack"


def listen(store: Storage, app_token: str, bot_token: str) -> None:
    with ExitStack() as stack:
        pool = stack.enter_context(closing(SessionPool(store)))
        workspace, queue = Workspace(bot_token, pool.settings["slack.url"]), pool.accounts.queue
        worker = Worker(queue, JobHandler(_SLACK, Bot(pool, workspace).handle))
        reaction = pool.settings["slack.reaction"]

        def on_request(client: BaseSocketModeClient, request: SocketModeRequest) -> None:
            event = request.payload.get("event", {}) if request.type == "events_api" else {}
            try:
                if key := event_key(event, reaction.strip(":"), workspace.own_id):
                    queue.put(f"{_SLACK}:{key}", _SLACK, _SLACK, event)
            except BywhomError as error:
                log.warning("An event could not be stored, so Slack will send it again: %s.", error)
            else:
                client.send_socket_mode_response(SocketModeResponse(request.envelope_id))
                worker.wake()

        socket = stack.enter_context(closing(SocketModeClient(app_token, web_client=workspace.client)))
        socket.socket_mode_request_listeners.append(on_request)
        with slack_errors():
            socket.connect()
        pool.models.warm()
        worker.start()
        stack.callback(worker.stop)
        channels = pool.accounts.directory.channels.all()
        log.info("Connected to Slack, for %d channels. Press Ctrl-C to stop.", len(channels))
        threading.Event().wait()
