"""Results and failures as JSON, in the same shape as `--json` prints."""

import json
from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import quote

import msgspec
from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from bywhom.api.http_errors import failure_of
from bywhom.base.errors import BywhomError
from bywhom.base.failures import Failure
from bywhom.base.records.browsing import Original

_MOST_WARNINGS, _LONGEST_WARNING = 5, 200
_MEANINGS = {
    400: "A field is wrong",
    401: "There is no valid token",
    403: "The caller may not do this",
    404: "There is no such record, or it is hidden",
    409: "The record has changed since it was read",
    413: "The request is too large",
    422: "A claim did not pass the check",
    429: "There were too many requests; see Retry-After",
    502: "A remote failed",
    503: "The store or a model cannot be used now",
}
# FastAPI builds a model again for each status of each route, which would slow the start. So all but one refer to it.
_FAILURE_REF = {"content": {"application/json": {"schema": {"$ref": "#/components/schemas/Failure"}}}}
DESCRIBED: dict[int | str, dict[str, Any]] = {
    status: {"description": meaning, **({"model": Failure} if status == 400 else _FAILURE_REF)}
    for status, meaning in _MEANINGS.items()
}


def reply(result: object, status: int = 200, warnings: Sequence[str] = (), **headers: str) -> Response:
    if shown := [one[:_LONGEST_WARNING] for one in warnings[:_MOST_WARNINGS]]:
        headers["Bywhom-Warnings"] = json.dumps(shown)
    return Response(msgspec.json.encode(result), status, headers, "application/json")


def download(file: Original) -> Response:
    """Sends a file as an attachment. A browser must never show it, since it may be a page with scripts."""
    headers = {
        "Content-Disposition": f"attachment; filename*=UTF-8''{quote(file.name, safe='')}",
        "Content-Security-Policy": "default-src 'none'; sandbox",
    }
    return Response(file.content, 200, headers, "application/octet-stream")


def refusal(status: int, error: str, message: str, field: str | None = None, **headers: str) -> Response:
    return reply(Failure(error, _encodable(message), field=field and _encodable(field)), status, (), **headers)


def failed(error: BywhomError, given: Mapping[str, object]) -> Response:
    error.args = (_encodable(str(error)),)
    status, failure = failure_of(error, given)
    return reply(failure, status)


def _on_invalid_request(request: Request, error: RequestValidationError) -> Response:
    # Of a field that may be one of several types, the deepest fault says the most.
    first = error.errors()[0]
    fault = max((one for one in error.errors() if one["loc"][:2] == first["loc"][:2]), key=lambda one: len(one["loc"]))
    name = fault["loc"][1] if len(fault["loc"]) > 1 and isinstance(fault["loc"][1], str) else "body"
    problem = {"extra_forbidden": "there is no such field", "missing": "it is needed"}.get(fault["type"], fault["msg"])
    if name == "body":
        problem = "send a JSON object, with the Content-Type application/json"
    return refusal(400, "InvalidInput", f"{name}: {problem[0].lower()}{problem[1:]}", name)


def _on_http_error(request: Request, error: HTTPException) -> Response:
    if error.status_code in (404, 405):
        message = f"there is no route for {request.method} here; /openapi.json lists them"
        return refusal(error.status_code, "NotFound", message, None, **(error.headers or {}))
    return refusal(error.status_code, "InvalidInput", f"body: {error.detail}", "body")


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()


HANDLERS: dict[Any, Any] = {
    RequestValidationError: _on_invalid_request,
    HTTPException: _on_http_error,
    BywhomError: lambda request, error: failed(error, {**request.path_params, **request.query_params}),
}
