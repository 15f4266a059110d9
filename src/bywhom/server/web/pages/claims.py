"""Decisions and other claims: lists, one with its evidence, and recording or changing one."""

from contextlib import suppress

from bywhom.base.errors import NotFound
from bywhom.base.records import Claim, Conflict, SourceText
from bywhom.base.records.claims import DECISION
from bywhom.base.records.reports import Erasure
from bywhom.server.web.pages.visit import PAGE_SIZE, Pages, Redirect, View, Visit

pages = Pages()


@pages.get("/decisions")
def listed(visit: Visit) -> View:
    memory, kind = visit.memory, visit["kind"] or DECISION
    filters = {name: visit.maybe(name) for name in ("status", "author", "since", "until")}
    claims = visit.paged(memory.claims, PAGE_SIZE, kind=None if kind == "all" else kind, **filters)
    return View("decisions", claims=claims, authors=memory.authors(), kind=kind, is_filtered=any(filters.values()))


@pages.get("/people")
def people(visit: Visit) -> View:
    memory = visit.memory
    names = visit.sliced(memory.authors(), 12)
    decided = {name: memory.claims(kind=DECISION, author=name, limit=4) for name in names.items}
    return View("people", names=names, decided=decided)


@pages.get("/decisions/new")
def form(visit: Visit) -> View:
    return View("decide", audiences=visit.memory.audiences())


@pages.post("/decisions/new")
def decide(visit: Visit) -> Redirect:
    claim = visit.memory.decide(
        visit["title"],
        reason=visit.maybe("reason"),
        rejected=visit.several("rejected", "\n"),
        about=visit.several("about"),
        paths=visit.several("paths"),
        date=visit.maybe("date"),
        audience=visit.maybe("audience"),
    )
    visit.wrote(claim)
    return Redirect(f"/claims/{claim.id}", "The decision is recorded.")


@pages.get("/claims/{id}")
def claim(visit: Visit, id: str) -> View | Redirect:
    """Text that names a record does not say of what kind it is, so this takes any."""
    memory = visit.memory
    match memory.show(id):
        case Claim() as found:
            earlier, later = (_held(visit, ids) for ids in (found.supersedes, found.superseded_by))
            return View("claim", claim=found, earlier=earlier, later=later)
        case SourceText(source=source):
            return Redirect(f"/sources/{source.id}")
        case Conflict() as conflict:
            return View("conflict", conflict=conflict)
        case Erasure() as erasure:
            return View("erased", erasure=erasure)
    raise NotFound("there is no such claim")


@pages.post("/claims/{id}/correct")
def correct(visit: Visit, id: str) -> Redirect:
    visit.wrote(claim := visit.memory.correct(id, visit["statement"], reason=visit.maybe("reason")))
    return Redirect(f"/claims/{claim.id}", "It is corrected. The earlier wording stays in its history.")


@pages.post("/claims/{id}/forget")
def forget(visit: Visit, id: str) -> Redirect:
    visit.wrote(visit.memory.forget(id, reason=visit.maybe("reason")))
    return Redirect(visit.back(f"/claims/{id}"), "It is retracted, and stays in the history.")


def _held(visit: Visit, ids: list[str]) -> list[object]:
    """Some may have been erased."""
    found: list[object] = []
    for id in dict.fromkeys(ids[:20]):
        with suppress(NotFound):
            found.append(visit.memory.show(id))
    return found
