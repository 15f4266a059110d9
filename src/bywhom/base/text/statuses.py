"""A document's status, as its fields give it."""

import re

_NO_SUCCESSOR = re.compile(r"(?:^|; )Superseded by\W*(?:n/?a|none|nothing|not applicable|tbd)?\W*$", re.IGNORECASE)


def without_blank_successor(status: str) -> str:
    """Templates have the field "Superseded by", and a record that is in force fills it with "N/A" or a dash."""
    return _NO_SUCCESSOR.sub("", status)
