"""A caller's strings, made safe to store."""

from bywhom.base.errors import InvalidInput


def checked_text(value: object, name: str) -> str:
    """Returns the value as valid Unicode with no NUL. Raises if it is not a string."""
    if not isinstance(value, str):
        raise InvalidInput(f"{name} must be a string, not {type(value).__name__}")
    return value.encode(errors="replace").decode().replace("\x00", "\ufffd")
