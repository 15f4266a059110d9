"""What part a section plays in a decision record, going by its heading."""

import re

from bywhom.base.records import Passage

_FIELDS = "date|status|deciders?|authors?|title|tags|owner|attendees|present|participants|absent|apologies"
_FIELD = re.compile(rf"\W*(?:{_FIELDS})[*_ ]*[:|=].{{0,120}}", re.IGNORECASE)
_DECISION = re.compile(r"\b(?:decisions?|outcome|resolution|conclusion)\b(?! drivers)[^>]*$", re.IGNORECASE)
BACKGROUND = re.compile(r"\b(?:context|background|problem|history|alternatives?|options|rejected)\b[^>]*$", re.I)


def is_fields(passage: Passage) -> bool:
    """Whether the passage holds only what a document says of itself, such as its date and status."""
    only_fields = is_metadata(passage.text)
    return passage.source.kind == "document" and (only_fields or passage.heading in ("Status", "Date", "Front matter"))


def is_metadata(text: str) -> bool:
    """Whether every line with words in it gives a field, such as a date, a status or an author."""
    return all(_FIELD.fullmatch(line) for line in text.split("\n") if any(map(str.isalnum, line)))


def decides(passage: Passage) -> bool:
    return is_deciding(passage.heading)


def is_deciding(heading: str) -> bool:
    return bool(_DECISION.search(heading))


def is_background(passage: Passage) -> bool:
    """Whether the passage tells how things stood, or might have gone, before the decision."""
    return bool(BACKGROUND.search(passage.heading))
