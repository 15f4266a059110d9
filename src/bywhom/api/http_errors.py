"""Maps the library's errors to HTTP responses."""

import re
from collections.abc import Mapping

from bywhom.base import errors
from bywhom.base.failures import Failure

_STATUSES = {
    errors.OverLimit: 413,
    errors.InvalidInput: 400,
    errors.NotAllowed: 403,
    errors.NotFound: 404,
    errors.OutOfDate: 409,
    errors.ClaimRefused: 422,
    errors.RemoteError: 502,
    errors.ModelUnavailable: 503,
    errors.StoreError: 503,
}


def failure_of(error: errors.BywhomError, given: Mapping[str, object]) -> tuple[int, Failure]:
    """The HTTP status and the body for an error. `given` holds the request's fields."""
    status = next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 503)
    return status, Failure.of(error, _field_at_fault(str(error), given, status))


def _field_at_fault(message: str, given: Mapping[str, object], status: int) -> str | None:
    """The field to blame: one that the message starts with, quotes or names; or else the first."""
    guesses = (
        (name for name in given if message.startswith((f"{name}:", f"{name} "))),
        (name for name, value in given.items() if isinstance(value, str) and repr(value) in message),
        (name for name in given if re.search(rf"\b{name}\b", message)),
        iter(given if status != 403 else ()),
    )
    return next((name for names in guesses for name in names), None) if status < 500 else None
