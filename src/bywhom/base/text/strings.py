"""A caller's strings, made safe to store."""

from bywhom.base.errors import InvalidInput


def checked_text(value: object, name: str) -> str:
    """As valid Unicode."""
    if not isinstance(value, str):
        raise InvalidInput(f"{name} must be a string, not {type(value).__name__}")
    return value.encode(errors="replace").decode().replace("\x00", "\ufffd")
