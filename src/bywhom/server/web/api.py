"""A route for each of the library's calls."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any

import pydantic
from fastapi import APIRouter, Body, Request, Response

from bywhom.api.operations import CALLS, REQUIRED, Call
from bywhom.base.errors import BywhomError, NotAllowed
from bywhom.base.records import AddReport
from bywhom.server.session_pool import SessionPool, collect_warnings
from bywhom.server.web.replies import failed, reply


def add_routes(router: APIRouter, pool: SessionPool) -> None:
    for call in CALLS.values():
        described = " ".join((inspect.getdoc(call.function) or "").split())
        router.add_api_route(
            call.route,
            _endpoint(call, pool),
            methods=["POST"],
            operation_id=call.name,
            summary=call.name,
            description=f"{described}{' For admins.' * call.for_admins}".strip(),
            tags=[call.name.rpartition(".")[0] or "memory"],
            responses={200: {"model": call.gives, "description": "The library's result"}},
        )


def _endpoint(call: Call, pool: SessionPool) -> Callable[..., Response]:
    def endpoint(request: Request, body: Any = None) -> Response:
        caller, given = request.state.caller, body.model_dump(exclude_unset=True) if body else {}
        try:
            if call.for_admins and not caller.admin:
                raise NotAllowed("an agent cannot administer" if caller.agent else "only an admin may do this; ask one")
            with collect_warnings() as warnings, pool.lend(caller, "http") as memory:
                result = call.run(memory, given)
        except BywhomError as error:
            return failed(error, given)
        request.state.subject = " ".join(_ids(result)) if call.writes else ""
        return reply(result, warnings=warnings)

    fields: dict[str, Any] = {
        name: (kind, ... if default is REQUIRED else default) for name, (kind, default) in call.fields.items()
    }
    title = f"{call.name.title().replace('.', '').replace('_', '')}Arguments"
    shape = pydantic.create_model(title, __config__=pydantic.ConfigDict(extra="forbid", strict=True), **fields)
    endpoint.__annotations__["body"] = Annotated[shape, Body()]
    if any(default is REQUIRED for _, default in call.fields.values()):
        endpoint.__defaults__ = None
    return endpoint


def _ids(result: object) -> list[str]:
    records = result.changed if isinstance(result, AddReport) else result if isinstance(result, list) else [result]
    return [id[:8] for one in records if (id := getattr(one, "id", None))]
