"""The lab's pages. An agent has a shell on the server, so only an admin may see its output or steer it."""

from datetime import datetime

from bywhom.base.records.lab import ATTEMPT, SEED, Attempt, Run
from bywhom.base.text.counts import plural
from bywhom.lab import Lab
from bywhom.server.web.pages.links import url
from bywhom.server.web.pages.visit import Pages, Redirect, View, Visit

pages = Pages()

_CHARTED, _LONGEST_DIFF = 2000, 3000


@pages.get("/lab")
def runs(visit: Visit) -> View:
    return View("runs", runs=visit.paginate_list(_lab(visit).runs()))


@pages.get("/lab/{run}")
def run(visit: Visit, run: str) -> View:
    status = (lab := _lab(visit, run)).status()
    return View(
        "run",
        run=status,
        chart=_chart(status, lab.log(limit=_CHARTED)[::-1]),
        leaders=lab.log(best=True, limit=5),
        attempts=visit.paginate(lambda limit, offset: lab.log(limit=limit + offset)[offset:], 15),
        findings=lab.findings(),
        output={agent.name: lab.output(agent.name) for agent in status.agents if visit.caller.admin},
    )


@pages.get("/lab/{run}/{attempt}")
def attempt(visit: Visit, run: str, attempt: str) -> View:
    found = (lab := _lab(visit, run)).show(attempt)
    lines = lab.diff(found.id).splitlines() if found.parent else []
    diff = {"diff": lines[:_LONGEST_DIFF], "cut": max(0, len(lines) - _LONGEST_DIFF)}
    return View("attempt", run=lab.status(), attempt=found, ancestry=lab.ancestry(found.id), **diff)


@pages.post("/lab/{run}/steer", "admins")
def steer(visit: Visit, run: str) -> Redirect:
    agents = _lab(visit, run).steer(visit["instruction"], agent=visit.get("agent"))
    return Redirect(url(f"/lab/{run}"), f"{plural(len(agents), 'agent')} will hear it with the next result.")


def _lab(visit: Visit, run: str | None = None) -> Lab:
    return Lab(visit.pool.storage.path, run, audiences=visit.caller.audiences)


def _chart(run: Run, attempts: list[Attempt]) -> dict[str, object]:
    scored = [one for one in attempts if one.score is not None and one.counted_as in (ATTEMPT, SEED)]
    began = datetime.fromisoformat(run.seed.created)
    return {
        "seconds": [max(0.0, (datetime.fromisoformat(one.created) - began).total_seconds()) for one in scored],
        "scores": [one.score for one in scored],
        "direction": run.direction,
    }
