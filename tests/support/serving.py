"""The real `bywhom serve`, in a process of its own, on loopback."""

import json
import re
import subprocess
import sys
import tempfile
import time
from contextlib import nullcontext

import httpx2


class Running:
    """A command that runs until it is stopped, once it has printed its first line."""

    def __init__(self, *arguments):
        self._log = tempfile.NamedTemporaryFile()  # noqa: SIM115
        self.process = subprocess.Popen([sys.executable, "-m", "bywhom", *map(str, arguments)], stderr=self._log)
        until(lambda: "Ctrl-C" in self.log or self.process.poll() is not None)
        assert self.process.poll() is None, self.log

    @property
    def log(self):
        with open(self._log.name, encoding="utf-8") as file:  # noqa: PTH123
            return file.read()

    def kill(self):
        self.process.kill()
        self.process.wait()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.kill()
        log = self.log
        self._log.close()
        assert "Traceback" not in log, log[-3000:]


class Server(Running):
    def __init__(self, store, with_worker=True, port=0):
        super().__init__("--store", store, "serve", "--port", port)
        self.worker = Running("--store", store, "worker") if with_worker and "://" in str(store) else None
        self.url = re.search(r"http://\S+", self.log)[0]
        self.http = httpx2.Client(base_url=self.url, trust_env=False, timeout=120)

    def __exit__(self, *exception):
        with self.worker or nullcontext():
            super().__exit__()

    def send(self, method, route, token=None, headers=(), **request):
        signed = {"Authorization": f"Bearer {token}"} if token else {}
        return self.http.request(method, route, headers={**signed, **dict(headers)}, **request)

    def call(self, name, token=None, /, **given):
        headers = {"Content-Type": "application/json"}
        return self.send("POST", f"/v1/{name.replace('.', '/')}", token, headers, content=json.dumps(given))

    def tool(self, name, token, /, **given):
        asked = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": name, "arguments": given}}
        return self.send("POST", "/mcp", token, {"Accept": "application/json, text/event-stream"}, json=asked)


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return found


def token(memory, name, *audiences, agent=None, **person):
    memory.admin.add_person(name)
    for audience in audiences:
        memory.admin.grant(audience, name)
    memory.admin.add_person(name, **person)
    if agent:
        memory.admin.add_agent(agent, name)
    return memory.admin.create_token(name, agent=agent).secret
