"""What a task's agents know in common: findings, research notes and skills. They carry over to later runs."""

import os
import re
from pathlib import Path

from bywhom.api.memory import Memory
from bywhom.base.errors import Hint, InvalidInput, NotFound
from bywhom.base.network import is_url
from bywhom.base.records import TEAM, Claim, Source, SourceText
from bywhom.base.records.team import Caller
from bywhom.lab.findings.notebook import Notebook
from bywhom.lab.run_folder import RunFolder

_MOST_CLAIMS = 60


class SharedKnowledge:
    def __init__(self, run: RunFolder, notebook: Notebook, agent: str | None) -> None:
        self._run, self._task, self._notebook, self._agent = run, run.task, notebook, agent
        self._skill_prefix = f"skill:{run.task.name}/"
        # As for a server's caller, the manager reads no file for an agent except those that it is handed.
        audience = run.task.audience
        caller = Caller(notebook.actor(agent).person, agent, False, sorted({TEAM, audience}), audience)
        self._memory = Memory(notebook.session.for_caller(caller, "lab"))

    def findings(self) -> list[Claim]:
        """Claims that may be relied on come first, then the latest. An agent sees only its own island's."""
        database, session = self._run.database, self._notebook.session
        hidden = database.claims_hidden_from(database.agent(self._agent)) if self._agent else set()
        with session.lock:
            self._notebook.catch_up()
            store = session.store()
            state = store.state()
            visible = []
            for history in self._notebook.histories(store):
                if any(equal.id not in hidden for equal in state.statuses.with_equals(history)):
                    visible.append(history.id)
            claims = [state.claim(history) for history in state.histories.named(visible)]
        return sorted(claims, key=lambda claim: (claim.relied_on, claim.recorded), reverse=True)[:_MOST_CLAIMS]

    def note(self, statement: str, source: str, quote: str | None) -> Claim:
        """`source` is a stored source's id, or a URL or a file, which is saved first."""
        if is_url(source) or os.path.isabs(source):  # noqa: PTH117
            source = self._save_source(source)
        return self._memory.remember(statement, source=source, quote=quote, about=":".join(self._notebook.entity))

    def publish(self, name: str, text: str) -> Source:
        if not re.fullmatch(r"[a-z0-9]+(?:-[a-z0-9]+)*", name) or len(name) > 64:
            raise InvalidInput("name: give up to 64 lower-case letters, digits and hyphens")
        origin = self._skill_prefix + name
        return self._memory.add_text(text, origin=origin, author=self._agent, fields={"lab": self._task.name})

    def skills(self) -> list[Source]:
        sources = self._memory.sources(origin=self._skill_prefix)
        return [source for source in sources if source.origin.startswith(self._skill_prefix)]

    def skill(self, name: str) -> SourceText:
        found = (self._memory.show(one.id) for one in self.skills() if one.origin == self._skill_prefix + name)
        if not isinstance(shown := next(found, None), SourceText):
            raise NotFound(f"there is no skill named {name!r}", Hint("lab skill"))
        return shown

    def _save_source(self, location: str) -> str:
        if "://" in location:
            from bywhom.core.ingest.urls import origin_of

            self._memory.add(location)
            return origin_of(location)
        path = Path(location).resolve()
        if not path.is_file() or (self._agent and not path.is_relative_to(self._run.tree(self._agent).resolve())):
            raise InvalidInput(f"source: {location} is not a file in your work tree")
        with path.open("rb") as file:
            origin = f"research:{self._task.name}/{self._agent or 'person'}/{path.name}"
            self._memory.add_stream(file, name=path.name, origin=origin)
        return origin
