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


def settle(site: RunFolder, attempt: Attempt, grade: Grade) -> Attempt:
    """In one transaction, so that results which arrive together are each counted, and set off their own heartbeats."""
    book = site.logbook
    with book.transaction():
        rivals = {SEED: book.named(SEED), "agent": book.best(attempt.agent), "team": book.best(None, attempt.island)}
        against = {
            name: compared(grade, rival.grade if rival else None, site.maximize, site.task.noise)
            for name, rival in rivals.items()
            if not grade.failure
        }
        is_ours = grade.failure == GRADER_ERROR
        status, counted = (
            CRASHED if is_ours else grade.failure or against["agent"],
            GRADER_ERROR if is_ours else attempt.counted_as,
        )
        attempt = book.put(replace(attempt, status=status, counted_as=counted, against=against, grade=grade))
        book.note_fact("grader errors", (book.fact("grader errors", 0) + 1) * is_ours)
        if counted == ATTEMPT:
            _count(site, attempt)
    return attempt


def send_heartbeat(site: RunFolder, heartbeat: Heartbeat, agents: list[str]) -> None:
    for agent in agents:
        site.logbook.tell(agent, heartbeat.prompt or prompt(heartbeat.name))


def limit_reached(site: RunFolder) -> str | None:
    book, limits = site.logbook, site.task.limits
    best = book.best() if limits.score is not None else None
    score, sign = best.score if best else None, 1 if site.maximize else -1
    if score is not None and limits.score is not None and sign * score >= sign * limits.score:
        return f"it reached its limit of score ({limits.score:g})"
    used = {"attempts": book.fact("attempts", 0), "minutes": book.fact("seconds", 0) / 60}
    for name, spent in {**used, "cost": sum(agent.cost for agent in book.agents())}.items():
        if (most := getattr(limits, name)) and spent >= most:
            return f"it reached its limit of {name} ({most:g})"
    return None


def fault(site: RunFolder) -> str | None:
    if site.logbook.fact("grader errors", 0) >= _MOST_GRADER_ERRORS:
        return f"its grader failed {_MOST_GRADER_ERRORS} times in a row"
    return "all its agents are broken" if all(one.state == "broken" for one in site.logbook.agents()) else None


def _count(site: RunFolder, attempt: Attempt) -> None:
    book, key = site.logbook, f"island {attempt.island}"
    with book.changing(attempt.agent) as agent:
        agent.attempts, agent.plateau = agent.attempts + 1, (agent.plateau + 1) * (attempt.status != IMPROVED)
    made, plateau = book.fact(key, (0, 0))
    book.note_fact(key, shared := (made + 1, (plateau + 1) * (attempt.against.get("team") != IMPROVED)))
    book.note_fact("attempts", total := book.fact("attempts", 0) + 1)
    for heartbeat in site.task.heartbeats:
        made, plateau = shared if heartbeat.team else (agent.attempts, agent.plateau)
        count, period = (made, heartbeat.every) if heartbeat.every else (plateau, heartbeat.plateau)
        if period and count and count % period == 0:
            fellows = [one.name for one in book.agents() if one.island == attempt.island]
            send_heartbeat(site, heartbeat, fellows if heartbeat.team else [agent.name])
    if site.task.islands > 1 and total % site.task.migrate == 0:
        _migrate(site)


def _migrate(site: RunFolder) -> None:
    """Each island's best agent moves to the next, with its code and findings, so the islands keep their sizes."""
    book, agents = site.logbook, site.logbook.agents()

    def merit(name: str) -> float:
        best = book.best(name)
        return (best.score if site.maximize else -best.score) if best and best.score is not None else float("-inf")

    for island in range(1, site.task.islands + 1):
        with book.changing(max((one.name for one in agents if one.island == island), key=merit)) as agent:
            agent.island = island % site.task.islands + 1
        book.tell(agent.name, prompt("migrated"))
