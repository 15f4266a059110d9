"""`memory.tasks`."""

import builtins

from bywhom.api.operations import Access, Operations, operation
from bywhom.base.arguments import Date, page_bounds
from bywhom.base.records import Task


class Tasks(Operations, part="tasks"):
    @operation(Access.WRITE)
    def add(
        self,
        title: str,
        *,
        state: str | None = None,
        assignee: str | None = None,
        due: Date | None = None,
        notes: str | None = None,
        audience: str | None = None,
    ) -> Task:
        from bywhom.core.claims.tasks import add_task, task_body

        session = self._session
        body = task_body({"title": title or "", "state": state, "assignee": assignee, "due": due, "notes": notes})
        session.prepare(session.project, audience := session.project.audience(audience))
        return add_task(session.project, session.actor, audience, body)

    @operation(Access.WRITE)
    def update(
        self,
        id: str,
        *,
        version: int | None = None,
        title: str | None = None,
        state: str | None = None,
        assignee: str | None = None,
        due: Date | None = None,
        notes: str | None = None,
    ) -> Task:
        """Changes a task; "" clears a field. It raises `OutOfDate` if the task has changed since `version`."""
        from bywhom.core.claims.tasks import task_body, update_task

        body = task_body({"title": title, "state": state, "assignee": assignee, "due": due, "notes": notes})
        return update_task(self._session.store(), self._session.actor, id, version, body)

    @operation(Access.READ)
    def list(
        self, *, state: str | None = None, assignee: str | None = None, limit: int | None = None, offset: int = 0
    ) -> builtins.list[Task]:
        """Tasks that are not done or dropped, or those in one `state`, or with "all" every task. The oldest first."""
        from bywhom.core.claims.tasks import listed_tasks

        return listed_tasks(self._session.store(), state, assignee)[slice(*page_bounds(limit, offset))]
