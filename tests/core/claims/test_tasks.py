import pytest
from support.helpers import meet

from bywhom import InvalidInput, OutOfDate

pytestmark = pytest.mark.contract


def test_an_update_is_refused_if_the_task_has_changed_since_it_was_read(memory):
    task = memory.tasks.add("Move the sessions", assignee="Bo", due="2031-01-05")
    assert memory.tasks.update(task.id, version=task.version, state="doing").version == 2
    with pytest.raises(OutOfDate, match="version 2"):
        memory.tasks.update(task.id, version=task.version, state="dropped")
    assert memory.tasks.update(task.id, assignee="").assignee is None


def test_finished_tasks_are_listed_only_when_asked_for(memory):
    done, left = memory.tasks.add("One"), memory.tasks.add("Two", assignee="Bo Li")
    done = memory.tasks.update(done.id, state="done")
    assert memory.tasks.list() == memory.tasks.list(assignee="bo") == [left]
    assert memory.tasks.list(state="all") == [done, left]
    with pytest.raises(InvalidInput, match="state"):
        memory.tasks.update(left.id, state="finished")


def test_updates_made_apart_merge_field_by_field(replica):
    ana, bo = replica("ana"), replica("bo")
    task = ana.tasks.add("Move the sessions")
    meet(ana, bo)
    ana.tasks.update(task.id, state="doing")
    bo.tasks.update(task.id, assignee="Cy")
    meet(ana, bo)
    [task] = ana.tasks.list()
    assert (task.state, task.assignee, bo.tasks.list()) == ("doing", "Cy", [task])
