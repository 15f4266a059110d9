import json
import os
import subprocess
import sys
from contextlib import ExitStack

import pytest
from hypothesis import settings

import bywhom
from bywhom.knowledge.actors import AGENTS

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch, request):
    """A home and a working folder of its own for every test. Models are off unless it is marked."""
    for name in list(os.environ):
        if name in AGENTS or (name.startswith("BYWHOM_") and name != "BYWHOM_MODEL_DIR"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("BYWHOM_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("BYWHOM_ACTOR", "ana")
    monkeypatch.setenv("BYWHOM_MODELS", "on" if request.node.get_closest_marker("models") else "off")
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")


@pytest.fixture
def memory(tmp_path):
    with bywhom.open(tmp_path / "store", create=True) as opened:
        yield opened


@pytest.fixture
def agent(memory):
    """The same store, as a coding agent has it."""
    with bywhom.open(memory.path, agent="codex") as opened:
        yield opened


@pytest.fixture
def replica(tmp_path, monkeypatch):
    """Makes a teammate's own store."""

    def make(person):
        monkeypatch.delenv("BYWHOM_ACTOR", raising=False)
        opened = stack.enter_context(bywhom.open(tmp_path / person, create=True))
        opened.configure("actor", person)
        return opened

    with ExitStack() as stack:
        yield make


@pytest.fixture
def run():
    """Runs the real command in a process of its own."""

    def command(*arguments, status=0, stdin=b"", env=None, **options):
        done = subprocess.run(
            [sys.executable, "-m", "bywhom", *map(str, arguments)],
            input=stdin.encode() if isinstance(stdin, str) else stdin,
            capture_output=True,
            env={**os.environ, **(env or {})},
            timeout=300,
            **options,
        )
        done.out, done.err = done.stdout.decode(), done.stderr.decode()
        assert done.returncode == status, done.err
        assert "Traceback" not in done.err
        done.json = json.loads(done.out) if "--json" in arguments and done.out else None
        return done

    return command
