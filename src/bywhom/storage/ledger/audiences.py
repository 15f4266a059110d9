"""The names that an audience may have."""

import re

from bywhom.base.errors import InvalidInput

AUDIENCE = re.compile(r"(?!(con|prn|aux|nul|com\d|lpt\d)$)[a-z0-9][a-z0-9_-]{0,63}")


def check_audience(name: str) -> str:
    """An audience names a folder, so it must be a name that every file system keeps as it is."""
    if not AUDIENCE.fullmatch(name):
        raise InvalidInput(f"{name!r} cannot name an audience; use lower-case letters, digits, - and _")
    return name
