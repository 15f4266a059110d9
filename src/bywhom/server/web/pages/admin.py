"""Who may use the server: people, tokens, audiences and Slack's channels."""

from bywhom.base.errors import InvalidInput
from bywhom.server.session_pool import make_first_admin
from bywhom.server.web.pages.visit import Pages, Redirect, View, Visit
from bywhom.storage.accounts.tokens import is_live

pages = Pages("admins")


@pages.get("/admin")
def people(visit: Visit) -> View:
    admin = visit.memory.admin
    return View("admin/people", people=admin.people(), agents=admin.agents(), audiences=admin.audiences())


@pages.post("/admin/people")
def add_person(visit: Visit) -> Redirect:
    details = {"default_audience": visit.get("default"), "slack": visit.fields.get("slack")}
    visit.memory.admin.add_person(visit["name"], admin=bool(visit["admin"]), **details)
    return Redirect("/admin", "It is saved.")


@pages.post("/admin/people/remove")
def remove_person(visit: Visit) -> Redirect:
    visit.memory.admin.remove_person(visit["name"])
    return Redirect("/admin", "They are removed, with their tokens. What they recorded stays.")


@pages.post("/admin/agents")
def add_agent(visit: Visit) -> Redirect:
    visit.memory.admin.add_agent(visit["name"], visit["person"], audiences=visit.get_list("audiences") or None)
    return Redirect("/admin", "The agent is added. It needs a token.")


@pages.post("/admin/agents/remove")
def remove_agent(visit: Visit) -> Redirect:
    visit.memory.admin.remove_agent(visit["name"])
    return Redirect("/admin", "The agent is removed, with its tokens.")


@pages.get("/admin/tokens")
def tokens(visit: Visit) -> View:
    admin = visit.memory.admin
    listed = visit.paginate_list(admin.tokens()[::-1])
    return View("admin/tokens", tokens=listed, people=admin.people(), agents=admin.agents(), is_live=is_live)


@pages.post("/admin/tokens")
def create_token(visit: Visit) -> View:
    """Once a token exists the server requires one, so the owner of the first token is signed in with it."""
    admin, is_first = visit.memory.admin, not visit.caller.token
    if is_first:
        make_first_admin(visit.memory, visit["person"])
    agent = next((one for one in admin.agents() if one.name == visit["agent"]), None)
    if visit["agent"] and (is_first or not agent):
        raise InvalidInput("agent: there is no such agent")
    person = agent.person if agent else visit["person"]
    token = admin.create_token(person, agent=visit.get("agent"), days=visit.number("days", 90))
    view = View("admin/token", token=token, is_first=is_first)
    if is_first:
        visit.request.state.caller, view.key = visit.pool.accounts.sessions.begin(token.secret or "")
    return view


@pages.post("/admin/tokens/{id}/revoke")
def revoke_token(visit: Visit, id: str) -> Redirect:
    visit.memory.admin.revoke_token(id)
    return Redirect("/admin/tokens", "The token is revoked, and whoever used it is signed out.")


@pages.get("/admin/audiences")
def audiences(visit: Visit) -> View:
    admin = visit.memory.admin
    return View("admin/audiences", audiences=admin.audiences(), groups=admin.groups(), people=admin.people())


@pages.post("/admin/audiences")
def grant(visit: Visit) -> Redirect:
    change = visit.memory.admin.revoke if visit["remove"] else visit.memory.admin.grant
    change(visit["name"], [visit["remove"] or visit["add"]])
    return Redirect("/admin/audiences", "It is saved, and holds from their next request.")


@pages.post("/admin/groups")
def group(visit: Visit) -> Redirect:
    change = visit.memory.admin.remove_from_group if visit["remove"] else visit.memory.admin.add_to_group
    change(visit["name"], [visit["remove"] or visit["add"]])
    return Redirect("/admin/audiences", "It is saved, and holds from their next request.")


@pages.get("/admin/slack")
def slack(visit: Visit) -> View:
    return View("admin/slack", channels=visit.memory.admin.channels(), audiences=visit.memory.admin.audiences())


@pages.post("/admin/slack")
def add_channel(visit: Visit) -> Redirect:
    visit.memory.admin.add_channel(visit["id"], audience=visit.get("audience"))
    return Redirect("/admin/slack", "The channel is saved.")


@pages.post("/admin/slack/remove")
def remove_channel(visit: Visit) -> Redirect:
    visit.memory.admin.remove_channel(visit["id"])
    return Redirect("/admin/slack", "The bot no longer answers there.")


@pages.get("/admin/audit")
def audit(visit: Visit) -> View:
    return View("admin/audit", requests=visit.paginate(visit.memory.admin.audit, 50, person=visit.get("person")))
