"""Two servers and two workers under load, while each kind of part is killed."""

import signal
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from itertools import count
from pathlib import Path

import httpx2
from support import remotes
from support.databases import Cluster
from support.helpers import said
from support.serving import Running, Server, token, until

import bywhom

CLIENTS = 4


class Load:
    """Each client sends a write to one server after the other until it is acknowledged, as behind a balancer."""

    def __init__(self, servers, secret):
        self.servers, self.secret, self.stopped = servers, secret, threading.Event()
        self.claims, self.uploads, self.statuses = [], {}, Counter()

    def client(self, who):
        for n in count():
            if self.stopped.is_set():
                return
            statement, name = f"Shelf s{who}x{n} holds crate c{who}x{n}.", f"{who}-{n}.md"
            self.send(n, "/v1/remember", json={"statement": statement, "request_id": name})
            self.claims.append(statement)
            if n % 3 == 0:
                reply = self.send(n, f"/v1/uploads?name={name}", content=f"Hall h{who}x{n} is lit.".encode())
                self.uploads[name] = reply.json()["id"]
            time.sleep(0.05)

    def send(self, first, route, **request):
        for turn in range(first, first + 2000):
            with suppress(httpx2.TransportError):
                reply = self.servers[turn % 2].send("POST", route, self.secret, **request)
                self.statuses[reply.status_code] += 1
                if reply.status_code != 503:
                    return reply.raise_for_status()
            time.sleep(0.05)
        raise AssertionError("no server came back")

    def goes_on(self):
        before = len(self.claims)
        until(lambda: len(self.claims) > before + 3 * CLIENTS)


def test_every_acknowledged_write_is_there_once(s3_endpoint, monkeypatch):
    monkeypatch.setenv("BYWHOM_SERVER_REQUESTS_PER_MINUTE", "1000000")
    with ExitStack() as stack:
        cluster = stack.enter_context(Cluster(flushed=True))
        bywhom.Workspaces(store := cluster.database()).create("default", blobs=remotes.Bucket(s3_endpoint).url)
        memory = stack.enter_context(bywhom.open(store))
        servers = [stack.enter_context(Server(store, with_worker=False)) for _ in range(2)]
        doomed = stack.enter_context(Running("--store", store, "worker"))
        load, pool = Load(servers, token(memory, "Ana")), stack.enter_context(ThreadPoolExecutor(CLIENTS))
        stack.callback(load.stopped.set)
        clients = [pool.submit(load.client, who) for who in range(CLIENTS)]
        load.goes_on()

        # It is frozen first, so that it is sure to die with an upload half done.
        until(lambda: frozen_at_work(doomed, cluster, store))
        stack.enter_context(Running("--store", store, "worker"))
        doomed.kill()
        stack.enter_context(Running("--store", store, "worker"))
        load.goes_on()
        servers[0].kill()
        load.goes_on()
        cluster.stop()
        down = servers[1].call("status", load.secret)
        assert (down.status_code, servers[1].send("GET", "/health").status_code) == (503, 503)
        assert "cannot reach" in down.json()["message"]
        # Longer than a worker waits for a connection.
        time.sleep(4)
        cluster.start()
        load.goes_on()
        load.stopped.set()
        assert [client.result() for client in clients] == [None] * CLIENTS

        for id in load.uploads.values():
            until(lambda id=id: servers[1].send("GET", f"/v1/uploads/{id}", load.secret).json()["state"] == "done")
        stated = [claim for claim in memory.claims(status="all") if claim.statement.startswith("Shelf")]
        assert sorted(said(stated)) == sorted(load.claims)
        # Equal records are shown as one, so they are counted in the ledger's own lines.
        ledger = b"".join(path.read_bytes() for path in Path(memory.export("out").path).glob("store/ledger/*/*/*"))
        assert {ledger.count(f'"statement":"{statement}"'.encode()) for statement in load.claims} == {1}
        assert {ledger.count(f'/{name}"'.encode()) for name in load.uploads} == {1}
        assert memory.doctor().healthy and set(load.statuses) == {200, 202, 503}
        print(f"{len(load.claims)} claims and {len(load.uploads)} uploads; replies: {dict(load.statuses)}")


def frozen_at_work(worker, cluster, store):
    worker.process.send_signal(signal.SIGSTOP)
    if cluster.sql("SELECT 1 FROM bywhom_ledger_default.jobs WHERE kind = 'upload' AND state = 'running'", store):
        return True
    worker.process.send_signal(signal.SIGCONT)
    return False
