"""The library's errors as HTTP has them, and back again."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from bywhom import errors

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


@dataclass(frozen=True)
class Failure:
    error: str
    """The name of the library's error."""
    message: str
    quotes: list[str] = field(default_factory=list)
    """For a refused claim, the words that tell against it."""
    field: str | None = None

    def raised(self) -> errors.BywhomError:
        kind = next((one for one in list(_STATUSES)[1:] if one.__name__ == self.error), errors.RemoteError)
        return errors.ClaimRefused(self.message, self.quotes) if kind is errors.ClaimRefused else kind(self.message)


def failure_of(error: errors.BywhomError, given: Mapping[str, object]) -> tuple[int, Failure]:
    """With its status. `given` are the request's fields."""
    kind = next((one for one in _STATUSES if isinstance(error, one)), errors.StoreError)
    name, status = "InvalidInput" if kind is errors.OverLimit else kind.__name__, _STATUSES[kind]
    return status, Failure(name, str(error), getattr(error, "quotes", []), _field(str(error), given, status))


def _field(message: str, given: Mapping[str, object], status: int) -> str | None:
    """The one that the message starts with, or whose value or name it has; or else the first."""
    ways = (
        (name for name in given if message.startswith((f"{name}:", f"{name} "))),
        (name for name, value in given.items() if isinstance(value, str) and repr(value) in message),
        (name for name in given if re.search(rf"\b{name}\b", message)),
        iter(given if status != 403 else ()),
    )
    return next((name for names in ways for name in names), None) if status < 500 else None
