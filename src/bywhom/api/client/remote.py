"""A team server, behind the same methods as a store on this machine."""

import dataclasses

from bywhom.api.client.connection import Connection
from bywhom.api.client.logins import token_for
from bywhom.api.client.session import RemoteSession
from bywhom.api.memory import Memory
from bywhom.base.paths import STORE_NAME
from bywhom.base.records import DoctorReport, Progress, StoreStatus, no_progress
from bywhom.base.settings import Settings


class RemoteMemory(Memory):
    """Its `path` is where this project's own store would be."""

    def __init__(self, url: str, token: str | None, agent: str | None, progress: Progress | None) -> None:
        self._connection = Connection(url, token or token_for(url), agent)
        session = RemoteSession(self._connection, progress or no_progress)
        self._tree = session.tree
        self._assemble(session, session.tree / STORE_NAME, Settings())

    def status(self) -> StoreStatus:
        return dataclasses.replace(super().status(), store=self._connection.url)

    def doctor(self) -> DoctorReport:
        from bywhom.core.hosts.status import host_statuses
        from bywhom.core.maintenance.doctor import remote_hook_issues

        report = super().doctor()
        report.issues.extend(remote_hook_issues(self._tree))
        report.hosts.extend(host_statuses(self._tree))
        return report

    def close(self) -> None:
        self._connection.close()
