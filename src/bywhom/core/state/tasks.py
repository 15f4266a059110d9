"""The task list. Each update is an event that holds only what changed, so replicas' updates merge field by field."""

from bywhom.base.records import Task
from bywhom.base.records.claims import OPEN
from bywhom.storage.index import ClaimIndex, Entry

_FIELDS = ("title", "state", "assignee", "due", "notes")


def tasks(index: ClaimIndex) -> list[Task]:
    """Every task, the oldest first."""
    versions: dict[str, list[Entry]] = {}
    for entry in index.of_kind("task"):
        versions.setdefault(next(iter(entry.named("task")), entry.id), []).append(entry)
    return [_task(events) for id, events in versions.items() if events[0].id == id and events[0].body]


def _task(events: list[Entry]) -> Task:
    given = ((name, getattr(event.body, name, None)) for event in events for name in _FIELDS)
    latest = {name: value for name, value in given if value is not None}
    first, last = events[0], events[-1]
    return Task(
        first.id,
        latest.get("title", ""),
        latest.get("state", OPEN),
        len(events),
        latest.get("assignee") or None,
        latest.get("due") or None,
        latest.get("notes") or None,
        first.person or "unknown",
        last.recorded,
        last.person or "unknown",
        first.audience,
    )
