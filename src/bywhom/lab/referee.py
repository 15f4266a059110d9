"""What follows from a grade: its status, the heartbeats that it sets off, migration, and the run's end."""

from dataclasses import replace
from pathlib import Path

from bywhom.base.records.lab import ATTEMPT, CRASHED, GRADER_ERROR, IMPROVED, SEED, Attempt, Grade
from bywhom.lab.run_folder import RunFolder
from bywhom.lab.scores import compared
from bywhom.lab.task import Heartbeat

_MOST_GRADER_ERRORS = 10


def prompt(name: str) -> str:
    return (Path(__file__).with_name("prompts") / f"{name}.md").read_text(encoding="utf-8").strip()


def settle(run_folder: RunFolder, attempt: Attempt, grade: Grade) -> Attempt:
    """In one transaction, so that results which arrive together are each counted, and set off their own heartbeats."""
    database = run_folder.database
    with database.transaction():
        rivals = {
            SEED: database.named(SEED),
            "agent": database.best(attempt.agent),
            "team": database.best(None, attempt.island),
        }
        against = {
            name: compared(grade, rival.grade if rival else None, run_folder.maximize, run_folder.task.noise)
            for name, rival in rivals.items()
            if not grade.failure
        }
        is_ours = grade.failure == GRADER_ERROR
        status, counted = (
            CRASHED if is_ours else grade.failure or against["agent"],
            GRADER_ERROR if is_ours else attempt.counted_as,
        )
        attempt = database.put(replace(attempt, status=status, counted_as=counted, against=against, grade=grade))
        database.note_fact("grader errors", (database.fact("grader errors", 0) + 1) * is_ours)
        if counted == ATTEMPT:
            _count(run_folder, attempt)
    return attempt


def send_heartbeat(run_folder: RunFolder, heartbeat: Heartbeat, agents: list[str]) -> None:
    for agent in agents:
        run_folder.database.tell(agent, heartbeat.prompt or prompt(heartbeat.name))


def limit_reached(run_folder: RunFolder) -> str | None:
    database, limits = run_folder.database, run_folder.task.limits
    best = database.best() if limits.score is not None else None
    score, sign = best.score if best else None, 1 if run_folder.maximize else -1
    if score is not None and limits.score is not None and sign * score >= sign * limits.score:
        return f"it reached its limit of score ({limits.score:g})"
    used = {"attempts": database.fact("attempts", 0), "minutes": database.fact("seconds", 0) / 60}
    for name, spent in {**used, "cost": sum(agent.cost for agent in database.agents())}.items():
        if (most := getattr(limits, name)) and spent >= most:
            return f"it reached its limit of {name} ({most:g})"
    return None


def fault(run_folder: RunFolder) -> str | None:
    if run_folder.database.fact("grader errors", 0) >= _MOST_GRADER_ERRORS:
        return f"its grader failed {_MOST_GRADER_ERRORS} times in a row"
    return "all its agents are broken" if all(one.state == "broken" for one in run_folder.database.agents()) else None


def _count(run_folder: RunFolder, attempt: Attempt) -> None:
    database, key = run_folder.database, f"island {attempt.island}"
    with database.changing(attempt.agent) as agent:
        agent.attempts, agent.plateau = agent.attempts + 1, (agent.plateau + 1) * (attempt.status != IMPROVED)
    made, plateau = database.fact(key, (0, 0))
    database.note_fact(key, shared := (made + 1, (plateau + 1) * (attempt.against.get("team") != IMPROVED)))
    database.note_fact("attempts", total := database.fact("attempts", 0) + 1)
    for heartbeat in run_folder.task.heartbeats:
        made, plateau = shared if heartbeat.team else (agent.attempts, agent.plateau)
        count, period = (made, heartbeat.every) if heartbeat.every else (plateau, heartbeat.plateau)
        if period and count and count % period == 0:
            fellows = [one.name for one in database.agents() if one.island == attempt.island]
            send_heartbeat(run_folder, heartbeat, fellows if heartbeat.team else [agent.name])
    if run_folder.task.islands > 1 and total % run_folder.task.migrate == 0:
        _migrate(run_folder)


def _migrate(run_folder: RunFolder) -> None:
    """Each island's best agent moves to the next, with its code and findings, so the islands keep their sizes."""
    database, agents = run_folder.database, run_folder.database.agents()

    def merit(name: str) -> float:
        best = database.best(name)
        return (
            (best.score if run_folder.maximize else -best.score) if best and best.score is not None else float("-inf")
        )

    for island in range(1, run_folder.task.islands + 1):
        with database.changing(max((one.name for one in agents if one.island == island), key=merit)) as agent:
            agent.island = island % run_folder.task.islands + 1
        database.tell(agent.name, prompt("migrated"))
