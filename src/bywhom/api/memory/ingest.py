"""The calls that take in sources."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, BinaryIO

from bywhom.api.memory.session import Operations, entrance
from bywhom.base.arguments import Date, Fields
from bywhom.base.records import AddReport, BackfillReport, Conversation, Location, Message, Source
from bywhom.base.text.strings import checked_text

if TYPE_CHECKING:
    from bywhom.core.ingest.texts import Description


class IngestOperations(Operations):
    @entrance
    def add(
        self,
        path: Location,
        *more: Location,
        audience: str | None = None,
        fields: Fields = None,
        public_only: bool = False,
    ) -> AddReport:
        """Takes in files, folders and URLs, and notes what has changed, moved or gone in the folders.

        With no audience, transcripts and private chats go to `private`, and the rest to `team`. A server that adds
        for someone else passes `public_only`, which allows only URLs, and only at public addresses.
        """
        return self._session.ingestor(audience, fields).places((path, *more), public_only)

    def watch(
        self, path: Location, *more: Location, audience: str | None = None, fields: Fields = None, interval: float = 1.0
    ) -> Iterator[AddReport]:
        """Adds these again and again, for ever. It gives the first report, and then each that has news."""
        from bywhom.core.ingest.watching import watching

        return watching(
            functools.partial(self._add_again, (path, *more), audience, fields, {}), (path, *more), interval
        )

    @entrance
    def add_text(
        self,
        text: str,
        *,
        title: str | None = None,
        origin: str | None = None,
        date: Date | None = None,
        author: str | None = None,
        audience: str | None = None,
        fields: Fields = None,
    ) -> Source:
        """Takes in a text. Another text at the same origin becomes its new version."""
        return self._session.ingestor(audience, fields).text(
            checked_text(text, "the text"), _described(title, origin, date, author)
        )

    def add_stream(
        self,
        stream: BinaryIO,
        *,
        name: str | None = None,
        title: str | None = None,
        origin: str | None = None,
        date: Date | None = None,
        audience: str | None = None,
        fields: Fields = None,
    ) -> AddReport:
        """Takes in an open binary file, such as standard input, whose kind its content or its file `name` tells."""
        content = stream.read(self._session.settings.limits().file_mb * 1_000_000 + 1)
        return self._add_content(content, name, _described(title, origin, date), audience, fields)

    def add_conversation(
        self,
        messages: Iterable[Mapping[str, Any] | Message],
        *,
        title: str | None = None,
        origin: str | None = None,
        date: Date | None = None,
        audience: str | None = None,
        fields: Fields = None,
    ) -> Source:
        """Takes in messages, each with a `text` and optionally an `id`, a `speaker` and a `date`.

        Given again with more messages, the conversation gains only the new ones.
        """
        from bywhom.core.ingest.messages import checked_messages

        checked, given = checked_messages(messages), _described(title, origin, date)
        talk = Conversation(checked, given.title, given.origin, given.date or checked[0].date)
        return self._add_conversation(talk, audience, fields)

    @entrance
    def add_commits(self, folder: Location = ".", *, audience: str | None = None, fields: Fields = None) -> AddReport:
        """Takes in the messages of the commits that lead to a repository's HEAD, if they are new."""
        return self._session.ingestor(audience, fields).commits(folder)

    @entrance
    def backfill(self, folder: Location = ".", *, all: bool = False, dry_run: bool = False) -> BackfillReport:
        """Takes in, as `private`, the transcripts that coding agents have left of a project, or of all projects."""
        return self._session.ingestor(None, None).backfill(None if all else folder, dry_run)

    @entrance
    def _add_again(
        self, paths: Sequence[Location], audience: str | None, fields: Fields, refused: dict[str, str]
    ) -> AddReport:
        return self._session.ingestor(audience, fields).places(paths, refused=refused)

    @entrance
    def _add_content(
        self, content: bytes, name: str | None, described: Description, audience: str | None, fields: Fields
    ) -> AddReport:
        ingestor = self._session.ingestor(audience, fields)
        return (
            ingestor.file(content, checked_text(name, "name"), described)
            if name
            else ingestor.content(content, described)
        )

    @entrance
    def _add_conversation(self, talk: Conversation, audience: str | None, fields: Fields) -> Source:
        return self._session.ingestor(audience, fields).conversation(talk)


def _described(title: str | None, origin: str | None, date: Date | None, author: str | None = None) -> Description:
    from bywhom.core.ingest.texts import Description

    return Description.given(title, origin, date, author)
