"""Entities: a list, one's timeline, and the graph around one."""

from bywhom.server.web.pages.links import entity_url
from bywhom.server.web.pages.visit import Pages, Redirect, View, Visit
from bywhom.server.web.pages.wording import label

pages = Pages()

_NEIGHBOURS = 24


@pages.get("/entities")
def listed(visit: Visit) -> View:
    return View("entities", entities=visit.paged(visit.memory.entities.list, containing=visit["q"]))


@pages.get("/entity")
def entity(visit: Visit) -> View:
    history = visit.memory.history(visit["name"], as_of=visit.maybe("as_of"))
    steps = visit.sliced(history.steps[::-1])
    return View("entity", entity=history.entity, name=label(history.entity), steps=steps)


@pages.post("/entity/unmerge")
def unmerge(visit: Visit) -> Redirect:
    visit.memory.entities.unmerge(visit["name"])
    return Redirect(entity_url(visit["name"]), "The merge is undone.")


@pages.get("/graph")
def graph(visit: Visit) -> View:
    """With no name, it starts from what a search finds, or from a recent claim: one that names two things, if any."""
    memory, name = visit.memory, visit["name"]
    if not name and not visit["q"]:
        recent = sorted(memory.claims(limit=25), key=lambda claim: len(claim.about) < 2)
        name = next((one for claim in recent for one in claim.about), "")
    for found in () if name else memory.entities.list(containing=visit["q"], limit=1):
        name = label(found)
    if not name:
        return View("graph", name=None)
    own = memory.history(name).entity
    name = label(own)
    near = visit.paged(memory.entities.neighbours, _NEIGHBOURS, name=name)
    return View(
        "graph", name=name, entity=own, near=near, edges=[vars(one) | {"claims": len(one.claims)} for one in near.items]
    )
