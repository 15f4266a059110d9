"""`memory.remotes`, and the calls that share a store."""

import builtins
import os

from bywhom.api.memory.session import log
from bywhom.api.operations import Access, Operations, operation
from bywhom.base.errors import Hint, NotFound
from bywhom.base.records import TEAM, Actor, Location, Setting
from bywhom.base.records.reports import Remote, SyncReport
from bywhom.base.settings import REMOTE
from bywhom.base.text.strings import checked_text


class SyncOperations(Operations):
    @operation(Access.ADMIN)
    def sync(self, *, audience: str | None = None, full: bool = False) -> SyncReport:
        """Receives and sends what is new, for each audience that has a remote. With `full`, it compares everything."""
        from bywhom.core.sync.remotes import sync, visible_report

        session = self._session.as_owner("sync")

        def prepare(audience: str) -> Actor:
            session.prepare(session.project, audience)
            session.store()
            return session.actor

        done = sync(session.project, session.settings, prepare, audience, full)
        return done if (seen := self._session.audiences) is None else visible_report(done, seen)

    @operation(Access.LOCAL, guarded=False)
    def trust(self, *, revoke: bool = False, dry_run: bool = False) -> builtins.list[Setting]:
        """Approves the project's committed settings as they now are, and gives those that needed it."""
        self._session.require_owner("trust the settings of")
        return self._session.change_settings(lambda: self._session.settings.trust(revoke, dry_run))


class Remotes(Operations, part="remotes"):
    @operation(Access.LOCAL)
    def add(self, url: Location, *, audience: str = TEAM, branch: str | None = None, project: bool = False) -> Remote:
        """Sets an audience's one remote, and sends nothing. With `project`, it is kept in the file to be committed."""
        from bywhom.core.sync.remotes import checked_address, describe_remote

        session = self._session
        session.require_owner("add a remote to")
        given = os.path.abspath(url) if isinstance(url, os.PathLike) else checked_text(url, "the remote")  # noqa: PTH100
        address = checked_address(session.project, session.settings, audience, given, branch)
        session.prepare(session.project, audience)
        value, earlier = address.setting, session.settings.get(REMOTE + audience).value
        if project and address.kind == "folder" and given.startswith("."):
            value = f"./{os.path.relpath(address.url, session.project.tree)}"
        if earlier not in ("", value):
            log.warning("The former remote, %s, keeps what it has, and later erasures will not reach it.", earlier)
        if project:
            session.settings.set(REMOTE + audience, None, "store")
        setting = session.settings.set(REMOTE + audience, value, "project" if project else "store")
        return describe_remote(session.project, setting)

    @operation(Access.ADMIN)
    def list(self) -> builtins.list[Remote]:
        """The remotes, including those that are committed and not yet trusted."""
        from bywhom.core.sync.remotes import describe_remote

        session = self._session.as_owner("list the remotes of")
        named = [setting for setting in session.settings.remotes() if setting.value or setting.untrusted]
        return [describe_remote(session.project, setting) for setting in named]

    @operation(Access.LOCAL)
    def remove(self, audience: str = TEAM) -> Remote:
        """Stops syncing an audience, whichever layer names its remote. The remote keeps what it has."""
        session = self._session
        if not (found := [remote for remote in self.list() if remote.audience == audience]):
            raise NotFound(f"{audience} has no remote", Hint("remote"))
        left = session.settings.set(REMOTE + audience, None, "store") if session.project.exists else None
        if not left or left.value or left.untrusted:
            session.prepare(session.project, audience)
            session.settings.set(REMOTE + audience, "", "store")
        return found[0]
