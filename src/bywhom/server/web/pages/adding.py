"""Taking in files, text and URLs."""

from starlette.responses import Response

from bywhom.server.jobs.uploads import Upload
from bywhom.server.web.browser import FILE_DROP
from bywhom.server.web.files import received
from bywhom.server.web.pages.visit import Pages, Redirect, View, Visit
from bywhom.server.web.replies import reply

pages = Pages()


@pages.get("/add")
def form(visit: Visit) -> View:
    return View("add", audiences=visit.memory.audiences(), most_mb=visit.pool.settings.limits().file_mb)


@pages.post(FILE_DROP)
async def file(visit: Visit) -> Response:
    """A file with the same name from the same person becomes a new version."""
    name = visit["name"] or "file"
    origin = f"upload:{visit.caller.person}/{name}"
    upload = Upload(name.rpartition("/")[2], origin=origin, audience=visit.get("audience"))
    receipt = await received(visit.request, visit.uploads, upload)
    return reply({"next": f"/add/receipts/{receipt.id}"}, 202)


@pages.get("/add/receipts/{id}")
def receipt(visit: Visit, id: str) -> View:
    return View("receipt", receipt=visit.uploads.receipt(visit.caller, id))


@pages.post("/add/text")
def text(visit: Visit) -> Redirect:
    described = {name: visit.get(name) for name in ("title", "date", "audience")}
    visit.audit(source := visit.memory.add_text(visit["text"], fields=None, **described))
    return Redirect(f"/sources/{source.id}", "It is added, and can be asked about.")


@pages.post("/add/url")
def url(visit: Visit) -> Redirect:
    report = visit.memory.add(visit["url"], audience=visit.get("audience"), public_only=True)
    visit.audit(*report.changed)
    if not report.changed:
        return Redirect("/sources", "It is here already, and has not changed.")
    return Redirect(f"/sources/{report.changed[0].id}", "It is added, and can be asked about.")
