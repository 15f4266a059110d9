"""Runs a command as a user would, in a process of its own."""

import compileall
import importlib.util
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

BYWHOM = Path(sys.executable).with_name("bywhom")

# Installing a package compiles it. An editable one is compiled only as it runs, and not at all if that is turned off.
compileall.compile_dir(Path(importlib.util.find_spec("bywhom").origin).parent, quiet=1)


def run(*command, stdin="", **variables):
    """What a new process printed, how long it took from start to exit, and its peak memory in MB."""
    with tempfile.TemporaryFile("w+") as errors:
        began = time.perf_counter()
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": errors}
        process = subprocess.Popen(command, env=os.environ | variables, text=True, **pipes)
        with process.stdin:
            process.stdin.write(stdin)
        printed = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        took = time.perf_counter() - began
        if status:
            errors.seek(0)
            sys.exit(f"{command} failed:\n{errors.read()}")
    return printed, took, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
