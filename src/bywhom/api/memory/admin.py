"""`memory.admin`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from bywhom.api.operations import Access, Operations, operation
from bywhom.base.arguments import as_list, checked_count
from bywhom.base.errors import NotAllowed
from bywhom.base.records import TEAM
from bywhom.base.records.team import Agent, Audience, AuditEntry, Caller, Channel, Group, Person, Receipt, Token
from bywhom.base.text.strings import checked_text

if TYPE_CHECKING:
    from bywhom.storage.accounts import Accounts


class Admin(Operations, part="admin"):
    """Who may use the team server and the Slack bot. A change holds from their next request."""

    @operation(Access.ADMIN)
    def people(self) -> list[Person]:
        with self._accounts() as accounts:
            return accounts.directory.people.all()

    @operation(Access.ADMIN)
    def add_person(
        self, name: str, *, admin: bool | None = None, default_audience: str | None = None, slack: str | None = None
    ) -> Person:
        """Adds a person, or changes the given fields of an existing one."""
        details = f"admin={admin}, default={default_audience}, slack={slack}"
        with self._accounts("add_person", name, details) as accounts:
            return accounts.directory.set_person(name, admin, default_audience, slack)

    @operation(Access.ADMIN)
    def remove_person(self, name: str) -> Person:
        """Removes a person, with their agents and tokens. What they recorded stays."""
        with self._accounts("remove_person", name) as accounts:
            person = accounts.directory.remove_person(name)
            accounts.tokens.revoke_orphans()
            return person

    @operation(Access.ADMIN)
    def agents(self) -> list[Agent]:
        with self._accounts() as accounts:
            return accounts.directory.agents.all()

    @operation(Access.ADMIN)
    def add_agent(self, name: str, person: str, *, audiences: Sequence[str] | None = None) -> Agent:
        """Adds an agent with all its person's audiences, or only `audiences`, `team` and the person's private one.
        An agent that is added again without `audiences` keeps those that it had."""
        with self._accounts("add_agent", name, person, *as_list(audiences or ())) as accounts:
            return accounts.directory.set_agent(name, person, None if audiences is None else as_list(audiences))

    @operation(Access.ADMIN)
    def remove_agent(self, name: str) -> Agent:
        with self._accounts("remove_agent", name) as accounts:
            agent = accounts.directory.agents.remove(name)
            accounts.tokens.revoke_orphans()
            return agent

    @operation(Access.ADMIN)
    def groups(self) -> list[Group]:
        with self._accounts() as accounts:
            return accounts.directory.groups.all()

    @operation(Access.ADMIN)
    def add_to_group(self, name: str, people: Sequence[str] = ()) -> Group:
        """Adds people to a group. A missing group is created."""
        with self._accounts("add_to_group", name, *as_list(people)) as accounts:
            return accounts.directory.join(name, as_list(people))

    @operation(Access.ADMIN)
    def remove_from_group(self, name: str, people: Sequence[str] = ()) -> Group:
        """Removes people from a group. With no people, it removes the group."""
        with self._accounts("remove_from_group", name, *as_list(people)) as accounts:
            return accounts.directory.leave(name, as_list(people))

    @operation(Access.ADMIN)
    def audiences(self) -> list[Audience]:
        with self._accounts() as accounts:
            return accounts.directory.audiences.all()

    @operation(Access.ADMIN)
    def grant(self, audience: str, readers: Sequence[str] = ()) -> Audience:
        """Lets people and groups read and write an audience."""
        with self._accounts("grant", audience, *as_list(readers)) as accounts:
            return accounts.directory.grant(audience, as_list(readers))

    @operation(Access.ADMIN)
    def revoke(self, audience: str, readers: Sequence[str]) -> Audience:
        with self._accounts("revoke", audience, *as_list(readers)) as accounts:
            return accounts.directory.revoke(audience, as_list(readers))

    @operation(Access.ADMIN)
    def tokens(self) -> list[Token]:
        with self._accounts() as accounts:
            return accounts.tokens.all()

    @operation(Access.ADMIN)
    def create_token(self, person: str, *, agent: str | None = None, days: float = 90) -> Token:
        """Creates a token. Only this result holds its `secret`."""
        with self._accounts("create_token", person, *filter(None, [agent])) as accounts:
            return accounts.tokens.create(person, agent, days)

    @operation(Access.ADMIN)
    def revoke_token(self, id: str) -> Token:
        with self._accounts("revoke_token", id[:8]) as accounts:
            return accounts.tokens.revoke(id)

    @operation(Access.ADMIN)
    def channels(self) -> list[Channel]:
        with self._accounts() as accounts:
            return accounts.directory.channels.all()

    @operation(Access.ADMIN)
    def add_channel(self, id: str, *, audience: str | None = None) -> Channel:
        """A Slack channel is answered from this audience and `team`, and what is captured there goes to this one."""
        with self._accounts("add_channel", id, audience or "") as accounts:
            return accounts.directory.set_channel(id, audience)

    @operation(Access.ADMIN)
    def remove_channel(self, id: str) -> Channel:
        with self._accounts("remove_channel", id) as accounts:
            return accounts.directory.channels.remove(id)

    @operation(Access.ADMIN)
    def audit(self, *, person: str | None = None, limit: int = 100, offset: int = 0) -> list[AuditEntry]:
        """The audit trail, the latest first."""
        with self._accounts() as accounts:
            name = checked_text(person, "person") if person else None
            return accounts.audit.latest(name, checked_count(limit, "limit"), checked_count(offset, "offset", 0))

    @operation(Access.ADMIN)
    def jobs(self) -> list[Receipt]:
        """How filing and gardening last went."""
        with self._accounts() as accounts:
            return accounts.queue.receipts("")

    @contextmanager
    def _accounts(self, change: str = "", *subjects: str) -> Iterator[Accounts]:
        """Lends the accounts in a transaction. A `change` is committed together with its line in the audit trail."""
        if (actor := self._session.actor).agent:
            raise NotAllowed("an agent cannot administer; ask a person")
        session = self._session.as_owner("administer")
        if change:
            session.prepare(session.project, TEAM)
        session.project.storage.require()
        with (accounts := session.project.storage.accounts).directory.transaction():
            subject = ", ".join(checked_text(one, "a name") for one in subjects)
            yield accounts
            if change:
                caller = self._session.project.caller or Caller(actor.person)
                accounts.audit.note(caller, actor.door, change, 200, subject)
