"""What follows from a grade: its status, the heartbeats that it sets off, migration, and the run's end."""

from dataclasses import replace
from pathlib import Path

from bywhom.base.records.lab import ATTEMPT, CRASHED, GRADER_ERROR, IMPROVED, SEED, Attempt, Grade
from bywhom.lab.run_folder import RunFolder
from bywhom.lab.scores import compare
from bywhom.lab.task import Heartbeat

_MOST_GRADER_ERRORS = 10


def prompt(name: str) -> str:
    return (Path(__file__).with_name("prompts") / f"{name}.md").read_text(encoding="utf-8").strip()


def settle(run: RunFolder, attempt: Attempt, grade: Grade) -> Attempt:
    """Records a grade in one transaction, so that simultaneous results each count and trigger their heartbeats."""
    database = run.database
    with database.transaction():
        rivals = {
            SEED: database.find_attempt(SEED),
            "agent": database.best(attempt.agent),
            "team": database.best(None, attempt.island),
        }
        against = {
            name: compare(grade, rival.grade if rival else None, run.maximize, run.task.noise)
            for name, rival in rivals.items()
            if not grade.failure
        }
        if grade.failure == GRADER_ERROR:
            status, counted = CRASHED, GRADER_ERROR
            database.set_fact("grader errors", database.get_fact("grader errors", 0) + 1)
        else:
            status, counted = grade.failure or against["agent"], attempt.counted_as
            database.set_fact("grader errors", 0)
        attempt = replace(attempt, status=status, counted_as=counted, against=against, grade=grade)
        database.put_attempt(attempt)
        if counted == ATTEMPT:
            _count_attempt(run, attempt)
    return attempt


def send_heartbeat(run: RunFolder, heartbeat: Heartbeat, agents: list[str]) -> None:
    for agent in agents:
        run.database.add_note(agent, heartbeat.prompt or prompt(heartbeat.name))


def limit_reached(run: RunFolder) -> str | None:
    database, limits = run.database, run.task.limits
    best = database.best() if limits.score is not None else None
    if (
        best
        and best.score is not None
        and limits.score is not None
        and run.sign * best.score >= run.sign * limits.score
    ):
        return f"it reached its limit of score ({limits.score:g})"
    used = {"attempts": database.get_fact("attempts", 0), "minutes": database.get_fact("seconds", 0) / 60}
    for name, spent in {**used, "cost": sum(agent.cost for agent in database.agents())}.items():
        if (limit := getattr(limits, name)) and spent >= limit:
            return f"it reached its limit of {name} ({limit:g})"
    return None


def fault(run: RunFolder) -> str | None:
    if run.database.get_fact("grader errors", 0) >= _MOST_GRADER_ERRORS:
        return f"its grader failed {_MOST_GRADER_ERRORS} times in a row"
    return "all its agents are broken" if all(one.state == "broken" for one in run.database.agents()) else None


def _count_attempt(run: RunFolder, attempt: Attempt) -> None:
    database, key = run.database, f"island {attempt.island}"
    with database.edit_agent(attempt.agent) as agent:
        agent.attempts += 1
        agent.plateau = 0 if attempt.status == IMPROVED else agent.plateau + 1
    made, plateau = database.get_fact(key, (0, 0))
    shared = made + 1, 0 if attempt.against.get("team") == IMPROVED else plateau + 1
    database.set_fact(key, shared)
    total = database.get_fact("attempts", 0) + 1
    database.set_fact("attempts", total)
    for heartbeat in run.task.heartbeats:
        made, plateau = shared if heartbeat.team else (agent.attempts, agent.plateau)
        count, period = (made, heartbeat.every) if heartbeat.every else (plateau, heartbeat.plateau)
        if period and count and count % period == 0:
            islanders = [one.name for one in database.agents() if one.island == attempt.island]
            send_heartbeat(run, heartbeat, islanders if heartbeat.team else [agent.name])
    if run.task.islands > 1 and total % run.task.migrate == 0:
        _migrate(run)


def _migrate(run: RunFolder) -> None:
    """Each island's best agent moves to the next, with its code and findings, so the islands keep their sizes."""
    database, agents = run.database, run.database.agents()

    def merit(name: str) -> float:
        best = database.best(name)
        return run.sign * best.score if best and best.score is not None else float("-inf")

    for island in range(1, run.task.islands + 1):
        with database.edit_agent(max((one.name for one in agents if one.island == island), key=merit)) as agent:
            agent.island = island % run.task.islands + 1
        database.add_note(agent.name, prompt("migrated"))
