"""Looking after the store: its language model, its health, and erasing from it."""

from bywhom.base.text.counts import plural
from bywhom.server.web.pages.visit import Pages, Redirect, View, Visit

pages = Pages("admins")

_MODEL = ("llm.model", "llm.url", "llm.key_variable", "llm.audiences", "llm.monthly_usd", "llm.price")


@pages.get("/admin/model")
def model(visit: Visit) -> View:
    memory = visit.memory
    return View("admin/model", settings={key: memory.settings.get(key) for key in _MODEL}, usage=memory.llm.usage())


@pages.post("/admin/model")
def set_model(visit: Visit) -> Redirect:
    memory = visit.memory
    memory.settings.update({key: visit.get(key) for key in _MODEL if visit[key] != memory.settings.get(key).value})
    if visit["test"]:
        return Redirect("/admin/model", f"It is saved, and the model answered in {memory.llm.test().seconds:g} s.")
    return Redirect("/admin/model", "It is saved.")


@pages.get("/admin/health")
def health(visit: Visit) -> View:
    return _health(visit, None)


@pages.post("/admin/health/verify")
def verify(visit: Visit) -> View:
    return _health(visit, visit.memory.doctor())


@pages.post("/admin/health/rebuild")
def rebuild(visit: Visit) -> Redirect:
    visit.memory.rebuild()
    return Redirect("/admin/health", "The index is made again.")


@pages.post("/admin/health/garden")
def garden(visit: Visit) -> Redirect:
    done = visit.memory.garden()
    found = f"{plural(len(done.conflicts), 'new conflict')} and {plural(len(done.stale), 'stale claim')}"
    return Redirect("/admin/health", f"The gardener found {found}, and merged {plural(len(done.merged), 'duplicate')}.")


@pages.get("/erase", "people")
def preview(visit: Visit) -> View:
    """Not only for admins, since people may erase from their own private audience. The library checks that."""
    if not (id := visit["id"].partition("?")[0].partition("#")[0].rpartition("/")[2]):
        return View("admin/erase", erasure=None)
    return View("admin/erase", erasure=visit.memory.erase(id, message=visit.get("message")), id=id)


@pages.post("/erase", "people")
def erase(visit: Visit) -> View:
    done = visit.memory.erase(visit["id"], message=visit.get("message"), reason=visit.get("reason"), yes=True)
    visit.audit(done)
    return View("erased", erasure=done)


def _health(visit: Visit, diagnosis: object) -> View:
    memory = visit.memory
    jobs = {job.id: job for job in memory.admin.jobs()}
    return View("admin/health", status=memory.status(), jobs=jobs, models=memory.models.list(), diagnosis=diagnosis)
