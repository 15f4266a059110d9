"""An error as data, so that another process can raise it again."""

from dataclasses import dataclass, field
from typing import Self

from bywhom.base import errors

# Those that a caller may catch by name, each before its base.
_PUBLIC = (
    errors.MissingExtra,
    errors.InvalidInput,
    errors.NotAllowed,
    errors.NotFound,
    errors.OutOfDate,
    errors.ClaimRefused,
    errors.RemoteError,
    errors.ModelUnavailable,
    errors.StoreTooNew,
    errors.Suspended,
    errors.StoreError,
)


@dataclass(frozen=True)
class Failure:
    error: str
    """The name of the library's error."""
    message: str
    quotes: list[str] = field(default_factory=list)
    """For a refused claim, the words that tell against it."""
    field: str | None = None
    """The argument at fault."""
    hint: dict[str, str] | None = None
    """The way out that ends the message, as a `command`, its `arguments`, and the `text` around them."""

    @classmethod
    def of(cls, error: errors.BywhomError, argument: str | None = None) -> Self:
        kind = next((one for one in _PUBLIC if isinstance(error, one)), errors.StoreError)
        hint = error.hint._asdict() if error.hint else None
        return cls(kind.__name__, str(error), getattr(error, "quotes", []), argument, hint)

    def raised(self) -> errors.BywhomError:
        kind = next((one for one in _PUBLIC if one.__name__ == self.error), errors.RemoteError)
        error = errors.ClaimRefused(self.message, self.quotes) if kind is errors.ClaimRefused else kind(self.message)
        if self.hint:
            error.hint = errors.Hint(*(self.hint.get(name, "") for name in errors.Hint._fields))
        return error
