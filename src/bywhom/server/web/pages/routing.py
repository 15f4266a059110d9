"""From a request to a page's function, and from its result or its failure to a reply."""

import inspect
import secrets
from collections.abc import Awaitable, Callable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, quote, unquote

from fastapi import FastAPI, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.staticfiles import StaticFiles

from bywhom.api.http_errors import failure_of
from bywhom.base.errors import BywhomError, InvalidInput, NotAllowed, NotFound
from bywhom.server.jobs.uploads import Uploads
from bywhom.server.session_pool import SessionPool, collect_warnings
from bywhom.server.web.browser import FILE_DROP, STATIC, Cookies, is_page, proof_of, proves
from bywhom.server.web.pages.links import url
from bywhom.server.web.pages.templating import render
from bywhom.server.web.pages.visit import Redirect, Route, View, Visit
from bywhom.server.web.pages.wording import sentence
from bywhom.server.web.replies import HANDLERS, reply
from bywhom.storage.accounts.sessions import DAYS

_MOST_FIELDS = 100


class _Files(StaticFiles):
    def file_response(self, *arguments: Any, **keywords: Any) -> Response:
        """A browser keeps each, and asks whether it has changed."""
        response = super().file_response(*arguments, **keywords)
        response.headers["Cache-Control"] = "no-cache"
        return response


class PageRouter:
    def __init__(self, pool: SessionPool, uploads: Uploads) -> None:
        self._pool, self._uploads = pool, uploads

    def add_to(self, app: FastAPI, routes: Sequence[Route]) -> None:
        for route in routes:
            how: dict[str, Any] = {"methods": [route.method], "operation_id": route.name, "include_in_schema": False}
            app.add_api_route(route.path, self._endpoint(route), **how)
        app.mount(STATIC, _Files(directory=Path(__file__).parent / "static"))
        app.add_exception_handler(HTTPException, self._unrouted)

    def _endpoint(self, route: Route) -> Callable[[Request], Awaitable[Response]]:
        async def endpoint(request: Request) -> Response:
            visit = self._visit(request)
            # A page that refreshes itself would fill the audit trail.
            request.state.is_routine = route.method == "GET" and "bywhom-refresh" in request.headers
            try:
                if route.method == "POST" and route.path != FILE_DROP:
                    visit.given = {**visit.given, **_fields(await request.body())}
                if detour := _admit(route, visit):
                    return _reply(visit, detour)
                if inspect.iscoroutinefunction(route.function):
                    return _reply(visit, await route.function(visit))
                return await run_in_threadpool(_run, route, visit)
            except BywhomError as error:
                return _failed(visit, error)

        return endpoint

    def _visit(self, request: Request) -> Visit:
        return Visit(request, dict(request.query_params), self._pool, self._uploads, ExitStack())

    def _unrouted(self, request: Request, error: Exception) -> Response:
        is_for_a_person = is_page(request.scope["path"]) and "text/html" in request.headers.get("accept", "")
        if is_for_a_person and isinstance(error, HTTPException) and error.status_code in (404, 405):
            return _failed(self._visit(request), NotFound("there is no page at this address"))
        response: Response = HANDLERS[HTTPException](request, error)
        return response


def _fields(body: bytes) -> dict[str, str]:
    try:
        pairs = parse_qsl(body.decode(errors="replace"), keep_blank_values=True, max_num_fields=_MOST_FIELDS)
    except ValueError as error:
        raise InvalidInput("the form has too many fields") from error
    return {name: value.replace("\r\n", "\n") for name, value in pairs}


def _admit(route: Route, visit: Visit) -> Redirect | None:
    request = visit.request
    if route.who != "anyone" and not visit.caller:
        if route.method == "POST":
            raise NotAllowed("you are signed out; sign in again in another tab, then reload this page")
        return Redirect(url("/sign-in", next=visit.here() if request.scope["path"] != "/" else None))
    proof = request.headers.get("bywhom-proof") or visit["proof"]
    if route.method == "POST" and not proves(proof, Cookies(request).get("key")):
        raise NotAllowed("this form is out of date; reload the page, and send it again")
    if route.who == "admins" and not visit.caller.admin:
        raise NotAllowed("only an admin may do this")
    return None


def _run(route: Route, visit: Visit) -> Response:
    with collect_warnings() as warnings, visit.stack:
        result = route.function(visit, **visit.request.path_params)
    return _reply(visit, result, warnings)


def _failed(visit: Visit, error: BywhomError) -> Response:
    status, failure = failure_of(error, {})
    if _is_scripted(visit):
        return reply({"message": sentence(failure.message), "quotes": failure.quotes}, status)
    return _reply(visit, View("error", failure=failure, status=status), status=status)


def _is_scripted(visit: Visit) -> bool:
    """The page's script sent the form, and will show a failure beside it, so that nothing typed is lost."""
    return "bywhom-proof" in visit.request.headers


def _reply(
    visit: Visit, result: View | Redirect | Response, warnings: Sequence[str] = (), status: int = 200
) -> Response:
    if isinstance(result, Response):
        return result
    cookies = Cookies(visit.request)
    key = result.key or cookies.get("key") or secrets.token_urlsafe(32)
    if isinstance(result, Redirect):
        response = reply({"next": result.to}) if _is_scripted(visit) else RedirectResponse(result.to, 303)
        if result.news:
            cookies.set(response, "news", quote(result.news), 30)
    else:
        news = "" if "bywhom-refresh" in visit.request.headers else unquote(cookies.get("news"))
        me = getattr(visit.request.state, "caller", None)
        shared = {
            "visit": visit,
            "me": me,
            "proof": proof_of(key),
            "news": news,
            "warnings": [*dict.fromkeys(warnings)],
        }
        response = HTMLResponse(render(result.template, shared | result.values), status)
        if news:
            cookies.set(response, "news", "", 0)
    if key != cookies.get("key"):
        cookies.set(response, "key", key, DAYS * 86400)
    return response
