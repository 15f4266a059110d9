"""A stand-in for Slack on loopback: the Web API methods that the bot uses, and a Socket Mode connection."""

import json
import queue
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from urllib.parse import parse_qsl

from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

BOT = "UBOT"


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        slack, (path, _, query) = self.server, self.path.partition("?")
        body, method = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode(), path.rpartition("/")[2]
        given = json.loads(body) if body.startswith("{") else dict(parse_qsl(body or query))
        limited = method in slack.limited
        slack.limited.discard(method)
        reply = {"ok": False, "error": "ratelimited"} if limited else {"ok": True, **slack.answer(method, given)}
        self.send_response(429 if limited else 200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Retry-After", "0")
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    do_GET = do_POST

    def log_message(self, *arguments):
        pass


class Slack(ThreadingHTTPServer):
    """`thread` is the one that it has. A method in `limited` is refused once, for its rate."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.posts, self.acks, self.sockets = queue.Queue(), queue.Queue(), queue.Queue()
        self.thread, self.limited, self._numbers, self._socket = [], set(), count(1), None
        self.url, self._server = f"http://127.0.0.1:{self.server_port}/api/", serve(self._connected, "127.0.0.1", 0)
        for server in (self, self._server):
            threading.Thread(target=server.serve_forever, daemon=True).start()

    def __exit__(self, *exception):
        self._server.shutdown()
        self.shutdown()
        super().__exit__(*exception)

    def send(self, **event):
        """It returns once the event is acknowledged."""
        if not self._socket or not self.sockets.empty():
            self._socket = self.sockets.get(timeout=60)
        id = str(next(self._numbers))
        payload = {"event_id": f"Ev{id}", "event": event}
        self._socket.send(json.dumps({"envelope_id": id, "type": "events_api", "payload": payload}))
        assert self.acks.get(timeout=60)["envelope_id"] == id

    def posted(self):
        return self.posts.get(timeout=120)

    def answer(self, method, given):
        if method.startswith("chat.post"):
            self.posts.put({"method": method, **given})
        if method == "conversations.replies":
            whole = given["ts"] == self.thread[0]["ts"]
            found, at = [one for one in self.thread if whole or one["ts"] == given["ts"]], int(given.get("cursor", 0))
            more = str(at + 2) if at + 2 < len(found) else ""
            return {"messages": found[at : at + 2], "response_metadata": {"next_cursor": more}}
        return {
            "auth.test": {"user_id": BOT},
            "apps.connections.open": {"url": f"ws://127.0.0.1:{self._server.socket.getsockname()[1]}/link?ticket=1"},
            "users.info": {"user": {"id": given.get("user"), "real_name": given.get("user", "")[1:].title()}},
            "conversations.info": {"channel": {"name": "general"}},
            "chat.getPermalink": {"permalink": f"https://acme.example/archives/p{given.get('message_ts')}"},
        }.get(method, {})

    def _connected(self, socket):
        socket.send(json.dumps({"type": "hello"}))
        self.sockets.put(socket)
        try:
            for message in socket:
                self.acks.put(json.loads(message))
        except ConnectionClosed:
            pass
