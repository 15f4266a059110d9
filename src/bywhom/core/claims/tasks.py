"""Adds and updates tasks."""

from collections.abc import Mapping

from bywhom.base.errors import InvalidInput, OutOfDate, errors_about
from bywhom.base.records import Actor, Task
from bywhom.base.records.claims import BLOCKED, DOING, OPEN, TASK_STATES
from bywhom.core.claims.proposals import LONGEST_REASON, day_of, text_of
from bywhom.core.search.browse import is_named
from bywhom.core.state.ids import exactly_one, prefix_of
from bywhom.core.state.tasks import tasks
from bywhom.core.store.store import Store
from bywhom.storage.ledger.bodies import TaskBody, event_of

_LONGEST = {"title": 500, "assignee": 200, "notes": LONGEST_REASON}


def task_body(given: Mapping[str, object]) -> TaskBody:
    body = TaskBody()
    for name, value in ((name, value) for name, value in given.items() if value is not None):
        with errors_about(name):
            if name == "state" and value not in TASK_STATES:
                raise InvalidInput(f"{value!r} is not one of {', '.join(TASK_STATES)}")
            if name != "state" and (value != "" or name == "title"):
                value = day_of(value) if name == "due" else text_of(value, _LONGEST[name])
            setattr(body, name, value)
    return body


def listed_tasks(store: Store, state: str | None, assignee: str | None) -> list[Task]:
    if state not in (None, "all", *TASK_STATES):
        raise InvalidInput(f"there is no state named {state!r}; use one of {', '.join(TASK_STATES)}, all")
    states = TASK_STATES if state == "all" else (state,) if state else (OPEN, DOING, BLOCKED)
    found = (task for task in tasks(store.state().index) if task.state in states)
    return [task for task in found if not assignee or is_named(task.assignee or "", assignee)]


def task_named(store: Store, id: str) -> Task:
    prefix = prefix_of(id)
    found = [(task.id, task) for task in tasks(store.state().index) if task.id.startswith(prefix)]
    return exactly_one(found, id, "task", "task list")


def add_task(store: Store, actor: Actor, audience: str, body: TaskBody) -> Task:
    with store.log.locked():
        store.current()
        store.append(audience, actor, [event := event_of(body)])
    return task_named(store, event.id)


def update_task(store: Store, actor: Actor, id: str, version: int | None, body: TaskBody) -> Task:
    if body == TaskBody():
        raise InvalidInput("say what to change: its title, state, assignee, due date or notes")
    with store.log.locked():
        store.current()
        task = task_named(store, id)
        if version not in (None, task.version):
            raise OutOfDate(
                f"the task is at version {task.version}, not {version}: {task.updated_by} changed it; read it again"
            )
        store.append(task.audience, actor, [event_of(body, task=[task.id])])
    return task_named(store, task.id)
