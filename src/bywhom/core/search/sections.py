"""What part a section plays in a decision record, going by its heading."""

from bywhom.base.records import Passage
from bywhom.nlp.english.headings import BACKGROUND, FIELD, OF_A_DECISION


def is_fields(passage: Passage) -> bool:
    """Whether the passage holds only what a document says of itself, such as its date and status."""
    only_fields = is_metadata(passage.text)
    return passage.source.kind == "document" and (only_fields or passage.heading in ("Status", "Date", "Front matter"))


def is_metadata(text: str) -> bool:
    """Whether every line with words in it gives a field, such as a date, a status or an author."""
    return all(FIELD.fullmatch(line) for line in text.split("\n") if any(map(str.isalnum, line)))


def decides(passage: Passage) -> bool:
    return is_deciding(passage.heading)


def is_deciding(heading: str) -> bool:
    return bool(OF_A_DECISION.search(heading))


def is_background(passage: Passage) -> bool:
    """Whether the passage tells how things stood, or might have gone, before the decision."""
    return bool(BACKGROUND.search(passage.heading))
