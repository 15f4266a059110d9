"""What needs a person: conflicts, claims that wait or are in doubt, and entities that may be one."""

from collections.abc import Callable, Sized

from bywhom.base.errors import InvalidInput
from bywhom.server.web.pages.visit import Paged, Pages, Redirect, View, Visit

pages = Pages()


@pages.get("/review")
def conflicts(visit: Visit) -> View:
    return _tab(visit, "conflicts", visit.paginate(visit.memory.conflicts, 10))


@pages.get("/review/waiting")
def waiting(visit: Visit) -> View:
    return _tab(visit, "waiting", visit.paginate_list(visit.memory.review.list()))


@pages.get("/review/doubted")
def doubts(visit: Visit) -> View:
    return _tab(visit, "doubts", visit.paginate(visit.memory.review.doubted))


@pages.get("/review/twins")
def merges(visit: Visit) -> View:
    return _tab(visit, "merges", visit.paginate_list(visit.memory.entities.twins()))


@pages.post("/review/conflicts/{id}")
def resolve(visit: Visit, id: str) -> Redirect:
    choice = visit["choice"]
    decision = visit.memory.resolve(
        id,
        visit["statement"] if choice == "new" else None,
        keep=None if choice in ("new", "both") else choice,
        both=choice == "both",
        reason=visit.get("reason"),
    )
    visit.audit(decision)
    return Redirect("/review", "The conflict is resolved.")


@pages.post("/review/dismiss")
def dismiss(visit: Visit) -> Redirect:
    visit.audit(*visit.memory.dismiss(*visit.get_list("ids")))
    return Redirect("/review", "They are dismissed.")


@pages.post("/review/waiting/{id}")
def settle(visit: Visit, id: str) -> Redirect:
    review = visit.memory.review
    outcomes = {
        "accept": (review.accept, "The team now has it."),
        "keep": (review.keep, "It stays private."),
        "reject": (review.reject, "It is retracted."),
    }
    if visit["outcome"] not in outcomes:
        raise InvalidInput(f"outcome: give one of {', '.join(outcomes)}")
    action, message = outcomes[visit["outcome"]]
    visit.audit(*action(id))
    return Redirect(visit.next_url("/review/waiting"), message)


@pages.post("/review/doubted/{id}")
def confirm(visit: Visit, id: str) -> Redirect:
    visit.audit(claim := visit.memory.review.confirm(id))
    return Redirect(visit.next_url(f"/claims/{claim.id}"), "It is confirmed, in your name.")


@pages.post("/review/twins")
def merge(visit: Visit) -> Redirect:
    entities, names = visit.memory.entities, (visit["name"], visit["other"])
    if visit["outcome"] == "apart":
        entities.keep_apart(*names)
        return Redirect("/review/twins", "They are kept apart.")
    entities.merge(*(names[::-1] if visit["outcome"] == "first" else names))
    return Redirect("/review/twins", "They are merged. The entity’s timeline can undo that.")


def _tab(visit: Visit, tab: str, found: Paged) -> View:
    memory, most = visit.memory, 10
    lists: dict[str, Callable[..., Sized]] = {
        "conflicts": memory.conflicts,
        "waiting": lambda limit: memory.review.list(),
        "doubts": memory.review.doubted,
    }
    counts = {}
    for name, fetch in lists.items():
        count = len(found.items if name == tab and not found.before else fetch(limit=most))
        counts[name] = "9+" if count >= most else count
    return View("review", tab=tab, found=found, counts=counts)
