"""What the overviews know of one filed document. A build keeps each card until the document's page changes."""

import msgspec


class Card(msgspec.Struct, omit_defaults=True):
    page: str
    said: str
    opening: str
    """The whole of the claim that `said` is taken from."""
    usage: dict[str, float]
    """For each stem in the document's title and path, the share of its claims that have it."""
    decides: bool = False
    why: str = ""
    dead_ends: list[str] = []
    alternatives: list[str] = []
    """The options that the document weighs, if it does not say which it rejects."""
    paths: list[str] = []
    is_in_doubt: bool = False
    """It is not in English, and the model did not find that it stands behind its opening or, as a record, decides."""
