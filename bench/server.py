"""Whether a team server loses or refuses anything under many clients at once: `server.py [CLIENTS SECONDS]`."""

import io
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

from processes import BYWHOM

import bywhom


def client(url, token, n, until, times):
    """It never pauses. It gives the ids that were acknowledged, and the errors."""
    kept, errors = [], []
    with bywhom.open(url, token=token) as memory:
        for turn in count(n):
            name, text = f"c{n}t{turn}", f"Depot c{n}t{turn} keeps {turn} spare wheels in hall h{n}."
            acts = {
                "remember": lambda text=text: kept.append(memory.remember(text).id),
                "search": lambda name=name: memory.search(f"spare wheels {name}"),
                "upload": lambda text=text, name=name: kept.append(
                    memory.add_stream(io.BytesIO(text.encode()), name=f"{name}.md").added[0].id
                ),
                "context": lambda: memory.context(f"count the wheels in hall h{n}"),
                "task": lambda name=name: kept.append(memory.tasks.add(f"Visit {name}").id),
            }
            if (began := time.monotonic()) > until:
                return kept, errors
            act = list(acts)[turn % len(acts)]
            try:
                acts[act]()
                times[act].append(time.monotonic() - began)
            except bywhom.BywhomError as error:
                errors.append(f"{act}: {error}")
    return kept, errors


def load(store, clients, seconds):
    with bywhom.open(store, create=True) as memory:
        people = [memory.admin.add_person(f"person {n}").name for n in range(clients)]
        tokens = [memory.admin.create_token(name).secret for name in people]
    command, times = [BYWHOM, "--store", store, "serve", "--port", "0"], defaultdict(list)
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server, ThreadPoolExecutor(clients) as pool:
        try:
            url, until = re.search(r"http://\S+", server.stderr.readline())[0], time.monotonic() + seconds
            results = list(pool.map(lambda n: client(url, tokens[n], n, until, times), range(clients)))
        finally:
            server.kill()
        logged = server.stderr.read().splitlines()
    kept, errors = ([one for result in results for one in result[side]] for side in (0, 1))
    with bywhom.open(store) as memory:
        held = {one.id for one in (*memory.claims(status="all"), *memory.sources(), *memory.tasks.list())}
        healthy = memory.doctor().healthy
    print(", ".join(f"{act}: median {statistics.median(took):.2f} s" for act, took in times.items()))
    print(f"{clients} clients for {seconds} s: {sum(map(len, times.values()))} calls, {len(errors)} errors")
    print(f"after a kill, {len(set(kept) - held)} of {len(kept)} acknowledged writes are lost; healthy: {healthy}")
    print(*errors[:5], *logged[:20], sep="\n")
    return bool(errors or set(kept) - held or not healthy)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        os.environ.update(BYWHOM_HOME=f"{name}/home")
        sys.exit(load(Path(name, "store"), *map(int, sys.argv[1:] or (32, 60))))
