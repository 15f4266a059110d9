"""Texts that come from a caller rather than from a file."""

import datetime
import os
from collections.abc import Iterable
from dataclasses import astuple, dataclass, replace
from pathlib import Path
from typing import Self

from bywhom.base.errors import InvalidInput, NotFound
from bywhom.base.records import Conversation, Document, Limits
from bywhom.base.text.captions import opening
from bywhom.base.text.dates import parse_date
from bywhom.base.text.strings import checked_text
from bywhom.core.ingest.masking import masked, masked_message
from bywhom.core.ingest.origins import from_content
from bywhom.readers import Item, Notice, Readers


@dataclass(frozen=True)
class Description:
    """What the caller says about a text. It overrides what the text says about itself."""

    title: str | None
    origin: str | None
    date: str | None
    author: str | None

    @classmethod
    def given(cls, title: object, origin: object, date: str | datetime.date | None, author: object = None) -> Self:
        named = {"title": title, "origin": origin, "author": author}
        checked = {name: checked_text(value, name) if value else None for name, value in named.items()}
        return cls(date=parse_date(date) if date else None, **checked)

    def of(self, read: Document) -> tuple[Document, str]:
        """The document as described, with its origin. That is made after masking, so that it reveals no secret."""
        title, date = self.title or read.title or opening(read.text), self.date or read.date
        document = replace(read, title=title, date=date, author=self.author or read.author)
        return document, self.origin or from_content("text", *map(masked, (title, date, document.author, read.text)))

    def of_conversation(self, read: Conversation) -> tuple[Conversation, str]:
        conversation = replace(read, title=self.title or read.title, date=self.date or read.date)
        messages = [] if self.origin or read.origin else [astuple(masked_message(one)[0]) for one in read.messages]
        return conversation, self.origin or from_content("conversation", masked(conversation.title), messages)


def evidence_text(evidence: str | bytes | os.PathLike[str], limits: Limits) -> str:
    """A string is the evidence itself. Bytes and files are read as they would be if added."""
    if not isinstance(evidence, bytes | os.PathLike):
        return checked_text(evidence, "the evidence")
    try:
        with Readers(limits) as readers:
            if isinstance(evidence, bytes):
                items: Iterable[Item] = readers.content(evidence, "")
            else:
                items = readers.path(Path(evidence).expanduser())[0]
            return "\n\n".join(_text(item) for item in items if not isinstance(item, Notice))
    except (InvalidInput, NotFound) as error:
        raise error.about("the evidence" if isinstance(evidence, bytes) else str(evidence)) from None


def _text(item: Document | Conversation) -> str:
    return item.text if isinstance(item, Document) else "\n\n".join(message.spoken for message in item.messages)
