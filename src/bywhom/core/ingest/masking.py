"""Masks the secrets in whatever is about to be stored, and counts them."""

from bisect import bisect_right
from dataclasses import replace
from typing import TypeVar

from bywhom.base.records import Document, Message, Section
from bywhom.base.text.secrets import MASK, find_secrets, mask

_Text = TypeVar("_Text", str, None, str | None)


def masked(text: _Text) -> _Text:
    return mask(text) if text else text


def masked_document(document: Document) -> tuple[Document, int]:
    """The whole text is scanned, since a secret may span passages. Spans then move to where their words went."""
    spans = find_secrets(document.text)
    starts, saved = [start for start, _ in spans], [0]
    for start, end in spans:
        saved.append(saved[-1] + end - start - len(MASK))

    def moved(offset: int) -> int:
        n = bisect_right(starts, offset - 1)
        return (max(offset, spans[n - 1][1]) if n else offset) - saved[n]

    labels = {label: mask(label) for label in {one for s in document.sections for one in (s.heading, s.locator)}}
    sections = (Section(moved(s.start), moved(s.end), labels[s.locator], labels[s.heading]) for s in document.sections)
    # The least or greatest of a column of numeric passwords would give one away.
    columns = (
        replace(
            c, sheet=mask(c.sheet), name=mask(c.name), locator=mask(c.locator), start=moved(c.start), end=moved(c.end)
        )
        for c in document.columns
        if not find_secrets(f"{c.name}: {c.minimum or '-'}")
    )
    described = {name: masked(getattr(document, name)) for name in ("title", "author", "status")}
    kept = tuple(section for section in sections if section.start < section.end)
    count = len(spans) or sum(value != getattr(document, name) for name, value in described.items())
    return replace(document, text=mask(document.text, spans), sections=kept, columns=tuple(columns), **described), count


def masked_message(message: Message) -> tuple[Message, int]:
    spans = find_secrets(message.text)
    return Message(mask(message.id), masked(message.speaker), mask(message.text, spans), message.date), len(spans)


def holds_secret(original: bytes) -> bool:
    """Scans a file's bytes, since its markup, scripts or headers may have a secret that its text does not."""
    return bool(find_secrets(original.replace(b"\x00", b"").decode("latin-1")))
