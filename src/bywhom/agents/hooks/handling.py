"""What is done at each event."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from bywhom.agents.hooks import queue
from bywhom.agents.hooks.conversation import Conversation
from bywhom.base import error_log
from bywhom.base.errors import InvalidInput
from bywhom.base.paths import find_store, home, main_tree, project_of, work_tree
from bywhom.base.text.framing import OURS, framed
from bywhom.core.hosts.protocol import HookCall
from bywhom.storage.index.tables import CacheError

if TYPE_CHECKING:
    from bywhom.core.context.briefing import Briefing

_PROSE = (".md", ".mdx", ".txt", ".rst", ".adoc")
_MOST_PATHS = 20


def handle(arguments: list[str], payload: bytes) -> dict[str, object]:
    try:
        call = HookCall(arguments, payload)
        if call.is_run_by_cursor:
            return {}
        if call.folder:
            os.chdir(call.folder)
        return call.reply(getattr(_Handler(call), call.event)() or "")
    except CacheError as error:
        _log_failure(f"the index could not be read ({error}); any other bywhom command makes it again")
    except Exception as error:
        _log_failure(f"{' '.join(arguments[:2])} failed: {error}")
    return {}


class _Handler:
    """A method for each event. Where a project has no store, only personal claims are given, and nothing is taken."""

    def __init__(self, call: HookCall) -> None:
        self._call, self._edited = call, [Path(path).absolute() for path in call.edited[:_MOST_PATHS]]
        # An agent that has wandered into another repository must not leave its conversation there.
        here = Path.cwd()
        os.chdir(call.project or here)
        self._store = find_store()
        os.chdir(here)
        if find_store().resolve() != self._store.resolve():
            os.chdir(call.project)
        self._has_store = (self._store / "ledger").is_dir()
        if not self._has_store:
            _log_failure("there was no store")
        folder = self._store if self._has_store else home()
        self._conversation = Conversation(folder, call.host, call.conversation, call.text("agent_id"))
        self._has_memory = self._has_store or (home() / "personal").is_dir()
        if self._has_memory and call.loses_context:
            self._conversation.note("forgot")

    def start(self) -> str | None:
        """Also wakes the worker, to fetch teammates' news and the transcripts of conversations that never ended."""
        if self._has_store and (queue.jobs(self._store) or (self._store / "cache" / "remotes").is_dir()):
            queue.wake(self._store)
        return self._brief(lambda briefing: briefing.at_the_start())

    def prompt(self) -> str | None:
        """Some hosts send our own nudge back as a prompt, which begins no turn."""
        if not self._has_memory or not (prompt := OURS.sub("", self._call.text("prompt")).strip()):
            return None
        self._conversation.note("turn")
        return self._brief(lambda briefing: briefing.for_a_prompt(prompt))

    def edit(self) -> str | None:
        from bywhom.core.state.paths import project_path

        paths, project = [], project_of(self._store)
        for path in self._edited if self._has_memory and project else ():
            tree = work_tree(path.parent)
            # It may be in another work tree of the same repository.
            root = tree if tree and project and main_tree(tree).resolve() == main_tree(project).resolve() else project
            with suppress(InvalidInput):
                paths.append(project_path(root, str(path)))
        if any(not path.lower().endswith(_PROSE) for path in paths):
            self._conversation.note("edited")
        return self._brief(lambda briefing: briefing.for_paths(paths)) if paths else None

    def stop(self) -> str | None:
        self._queue_transcript(wake=False)
        if not self._has_store or not self._call.may_continue or not (since := self._conversation.edited_since()):
            return None
        from bywhom.base.settings import Settings
        from bywhom.core.context.briefing import Briefing

        if Settings(self._store)["hooks.nudge"] == "off" or Briefing(self._store, ()).has_recorded_since(since):
            return None
        nudge = Path(__file__).with_name("nudge.md").read_text(encoding="utf-8").strip()
        return framed(nudge, opening="") if self._conversation.nudge() else None

    def compact(self) -> None:
        self._queue_transcript(wake=True)

    end = compact

    def _brief(self, ask: Callable[[Briefing], str]) -> str | None:
        if not self._has_memory:
            return None
        from bywhom.core.context.briefing import Briefing

        before = self._conversation.told()
        text = ask(briefing := Briefing(self._store, before))
        return text if text and self._conversation.tell(briefing.told - before) else None

    def _queue_transcript(self, wake: bool) -> None:
        if self._has_store:
            queue.add(self._store, self._call.host, self._call.conversation, self._call.text("transcript_path"))
            if wake:
                queue.wake(self._store)


def _log_failure(problem: str) -> None:

    error_log.log_failure(find_store(), problem)
