"""A stand-in for a server that speaks OpenAI's embeddings protocol. A text's vector counts its words."""

import json
import re
import threading
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

_SAME = {"automobile": "car", "bicycle": "bike"}


class EmbeddingServer(ThreadingHTTPServer):
    """`script` holds replies to give before the usual ones: each a status, a body and headers."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests, self.script, self.width, self.longest = [], [], 256, 10**6
        self.before_replying = lambda texts: None
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()

    @property
    def texts(self):
        return [text for request in self.requests for text in request["input"]]

    def serve(self, memory, **more):
        """Has a store use this server, and no other model but the local embedder."""
        chosen = {"embed.url": self.url, "models.embed": "compatible:words"} | more
        memory.settings.update(chosen | {f"models.{job}": "off" for job in ("rerank", "entail", "read", "confirm")})

    def reply(self, texts):
        self.before_replying(texts)
        if self.script:
            return self.script.pop(0)
        if max(map(len, texts)) > self.longest:
            return 400, {"error": {"message": "too long"}}, {}
        data = [{"object": "embedding", "index": n, "embedding": self._vector(text)} for n, text in enumerate(texts)]
        # The protocol promises neither the order nor unit length.
        return 200, {"object": "list", "data": data[::-1]}, {}

    def _vector(self, text):
        vector = [0.01] * self.width
        for word in re.findall(r"\w+", text.lower()):
            vector[zlib.crc32(_SAME.get(word, word).encode()) % self.width] += 7
        return vector


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        asked = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.requests.append(asked | {"path": self.path, "key": self.headers["authorization"]})
        status, body, headers = self.server.reply(asked["input"])
        content = json.dumps(body).encode()
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(content)}).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *arguments):
        pass
