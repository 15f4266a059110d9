"""The first page: asking, searching, and what is new."""

from bywhom.server.web.pages.visit import Pages, Redirect, View, Visit

pages = Pages()


@pages.get("/")
def home(visit: Visit) -> View:
    memory = visit.memory
    if not (news := memory.recent(limit=7)):
        return View("welcome")
    conflicts, waiting = memory.conflicts(limit=10), memory.review.list()
    return View(
        "home", recent=news, decisions=memory.claims(kind="decision", limit=4), conflicts=conflicts, waiting=waiting
    )


@pages.get("/ask")
def ask(visit: Visit) -> View | Redirect:
    return (
        View("answer", answer=visit.memory.ask(visit["q"], as_of=visit.maybe("as_of"))) if visit["q"] else Redirect("/")
    )


@pages.get("/search")
def search(visit: Visit) -> View | Redirect:
    if not visit["q"]:
        return Redirect("/")
    return View(
        "search", hits=visit.memory.search(visit["q"], 30, kind=visit.maybe("kind"), as_of=visit.maybe("as_of"))
    )


@pages.get("/recent")
def changes(visit: Visit) -> View:
    return View("changes", recent=visit.paged(visit.memory.recent))
