"""Signing in with a token, and out."""

import secrets

from bywhom.server.web.browser import Cookies
from bywhom.server.web.pages.visit import Pages, Redirect, View, Visit

pages = Pages("anyone")


@pages.get("/sign-in")
def form(visit: Visit) -> View | Redirect:
    return Redirect(visit.next_url("/")) if visit.caller and not visit.caller.token else View("sign_in")


@pages.post("/sign-in")
def sign_in(visit: Visit) -> Redirect:
    sessions = visit.pool.accounts.sessions
    visit.request.state.caller, key = sessions.begin(visit["token"])
    sessions.end(Cookies(visit.request).get("key"))
    return Redirect(visit.next_url("/"), key=key)


@pages.post("/sign-out")
def sign_out(visit: Visit) -> Redirect:
    visit.pool.accounts.sessions.end(Cookies(visit.request).get("key"))
    return Redirect("/sign-in", "You are signed out.", secrets.token_urlsafe(32))
