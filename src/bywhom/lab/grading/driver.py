"""Ray's driver for one run: `driver.py ADDRESS SCRATCH`. It sends each grading with all its files."""

import json
import os
import shutil
import socket
import sys
import threading
import time
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import ray
from ray import cloudpickle, exceptions

from bywhom.lab.grading import running
from bywhom.lab.grading.cluster import LOCAL

# A worker or a machine that is lost is no fault of the attempt's.
_RETRIES, _LARGEST_MB, _POLL_SECONDS = 2, 1000, 1
_CLIENT_PORT, _CONNECT_SECONDS = 10001, 10
_LOST = exceptions.WorkerCrashedError, exceptions.NodeDiedError, exceptions.OutOfMemoryError, exceptions.ObjectLostError


def main(address: str, scratch: str) -> None:
    # Ray prints, and so do the processes that it starts.
    replies, lock = os.fdopen(os.dup(1), "w"), threading.Lock()
    os.dup2(2, 1)

    def answer(request: dict[str, Any], fault: str | None) -> None:
        outcome: dict[str, Any] | None
        try:
            outcome = {"fault": fault} if fault else _outcome(request, address)
        except exceptions.LocalRayletDiedError:
            # No driver outlives that. All its gradings are lost, and are sent to the next.
            os._exit(1)
        except _LOST:
            outcome = None
        except Exception as error:
            outcome = {"fault": f"Ray could not grade it: {_cause(error)}."}
        with lock:
            print(json.dumps({"id": request["id"], "outcome": outcome}), file=replies, flush=True)

    # So that a cluster's machines need no bywhom.
    cloudpickle.register_pickle_by_value(running)  # type: ignore[no-untyped-call]
    for line in sys.stdin:
        fault = None if ray.is_initialized() else _connect(address)
        threading.Thread(target=answer, args=[json.loads(line), fault], daemon=True).start()
    ray.shutdown()
    shutil.rmtree(scratch, ignore_errors=True)


def _connect(address: str) -> str | None:
    """Connects to Ray. Returns the failure's message, if it fails."""
    try:
        if address not in (LOCAL, "auto"):
            # Ray itself would go on trying for minutes.
            place = urlsplit(address if "://" in address else f"//{address}")
            socket.create_connection((place.hostname, place.port or _CLIENT_PORT), _CONNECT_SECONDS).close()
        own: dict[str, Any] = {"include_dashboard": False} if address == LOCAL else {}
        ray.init(address, log_to_driver=False, **own)
    except Exception as error:
        return f"Ray at {address} cannot be used: {_cause(error)}. Check ray.address."
    return None


def _outcome(request: dict[str, Any], address: str) -> dict[str, Any]:
    wanted = {"CPU": request["cpus"], "GPU": request["gpus"]}
    runner = Path(__file__).with_name("runner.py").read_bytes()
    task = _task().options(num_cpus=wanted["CPU"], num_gpus=wanted["GPU"], max_retries=_RETRIES, name="bywhom grading")
    pending = task.remote(request["spec"], _packed(request["checkout"]), _private(request["private"]), runner)
    # A cluster that is not ours may add such a machine, once it is asked for.
    timeout, last_fit = 0 if address == LOCAL else request["wait"], time.monotonic()
    while not ray.wait([pending], timeout=_POLL_SECONDS)[0]:
        machines = [node["Resources"] for node in ray.nodes() if node["Alive"]]  # type: ignore[no-untyped-call]
        if any(all(has.get(name, 0) >= amount for name, amount in wanted.items()) for has in machines):
            last_fit = time.monotonic()
        elif time.monotonic() - last_fit > timeout:
            ray.cancel(pending)
            sizes = f"ray.cpus={request['cpus']:g} and ray.gpus={request['gpus']:g}"
            return {"fault": f"No machine of the cluster is large enough for {sizes}."}
    outcome: dict[str, Any] = ray.get(pending)
    return outcome


@cache
def _task() -> Any:
    return ray.remote(running.run_packed)


@cache
def _private(folder: str) -> Any:
    """A run's private files never change, so each machine fetches them once."""
    return ray.put(_packed(folder))


def _packed(folder: str) -> bytes:
    if sum(path.lstat().st_size for path in Path(folder).rglob("*")) > _LARGEST_MB * 1_000_000:
        raise ValueError(f"its files are over {_LARGEST_MB:,} MB; let the grader fetch large data itself")
    return running.pack(folder)


def _cause(error: Exception) -> str:
    return " ".join(str(error).split())[-300:].rstrip(".") or type(error).__name__


if __name__ == "__main__":
    main(*sys.argv[1:])
