"""Entities: a list, one's timeline, and the graph around one."""

from bywhom.server.web.pages.links import entity_url
from bywhom.server.web.pages.visit import Pages, Redirect, View, Visit
from bywhom.server.web.pages.wording import label

pages = Pages()

_NEIGHBOURS = 24


@pages.get("/entities")
def listed(visit: Visit) -> View:
    return View("entities", entities=visit.paginate(visit.memory.entities.list, containing=visit["q"]))


@pages.get("/entity")
def entity(visit: Visit) -> View:
    history = visit.memory.history(visit["name"], as_of=visit.get("as_of"))
    steps = visit.paginate_list(history.steps[::-1])
    return View("entity", entity=history.entity, name=label(history.entity), steps=steps)


@pages.post("/entity/unmerge")
def unmerge(visit: Visit) -> Redirect:
    visit.memory.entities.unmerge(visit["name"])
    return Redirect(entity_url(visit["name"]), "The merge is undone.")


@pages.get("/graph")
def graph(visit: Visit) -> View:
    """With no name, it centres on a search's first result, or on an entity of a recent claim."""
    memory, name = visit.memory, visit["name"]
    if not name and not visit["q"]:
        recent = sorted(memory.claims(limit=25), key=lambda claim: len(claim.about) < 2)
        name = next((one for claim in recent for one in claim.about), "")
    if not name and (found := memory.entities.list(containing=visit["q"], limit=1)):
        name = label(found[0])
    if not name:
        return View("graph", name=None)
    centre = memory.history(name).entity
    name = label(centre)
    near = visit.paginate(memory.entities.neighbours, _NEIGHBOURS, name=name)
    edges = [vars(edge) | {"claims": len(edge.claims)} for edge in near.items]
    return View("graph", name=name, entity=centre, near=near, edges=edges)
