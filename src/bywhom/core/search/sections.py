"""What part a section plays in a decision record, going by its heading."""

import re

from bywhom.base.records import Passage

_FIELD = re.compile(r"\W*(?:(?:date|status|deciders?|authors?|title)[*_ ]*[:|=].{0,120})?", re.IGNORECASE)
_DECISION = re.compile(r"\b(?:decisions?|outcome|resolution|conclusion)\b(?! drivers)[^>]*$", re.IGNORECASE)
BACKGROUND = re.compile(r"\b(?:context|background|problem|history|alternatives?|options|rejected)\b[^>]*$", re.I)


def is_fields(passage: Passage) -> bool:
    """Whether the passage holds only what a document says of itself, such as its date and status."""
    only_fields = all(map(_FIELD.fullmatch, passage.text.split("\n")))
    return passage.source.kind == "document" and (only_fields or passage.heading in ("Status", "Date", "Front matter"))


def decides(passage: Passage) -> bool:
    return bool(_DECISION.search(passage.heading))


def is_background(passage: Passage) -> bool:
    """Whether the passage tells how things stood, or might have gone, before the decision."""
    return bool(BACKGROUND.search(passage.heading))
