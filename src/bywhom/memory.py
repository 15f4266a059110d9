"""The library's front door."""

import datetime
import functools
import logging
import os
import sqlite3
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, BinaryIO, Concatenate, ParamSpec, Self, TypeVar

from bywhom import upkeep
from bywhom.errors import InvalidInput, NotFound, StoreError
from bywhom.index import Database, Index, Vectors, is_damage
from bywhom.knowledge import Adding, Intake, current_actor
from bywhom.knowledge.messages import checked_fields, checked_messages, words
from bywhom.knowledge.texts import Description, evidence_text
from bywhom.knowledge.watching import watching
from bywhom.ledger import FORMAT, Blobs, Log, check_audience, create_store, require_store
from bywhom.models import Models
from bywhom.places import find_store
from bywhom.recall.browse import content_of, filter_of, source_named
from bywhom.recall.meaning import Meaning
from bywhom.recall.search import Searcher
from bywhom.records import (
    PRIVATE,
    Actor,
    AddReport,
    Answer,
    Backfill,
    Content,
    Conversation,
    Diagnosis,
    Export,
    Filter,
    Finding,
    Hit,
    Message,
    Progress,
    Setting,
    Source,
    Status,
    Verdict,
)
from bywhom.settings import Settings

log = logging.getLogger("bywhom")

Date = str | datetime.date
Location = str | os.PathLike[str]
Fields = Mapping[str, str] | None
_P = ParamSpec("_P")
_R = TypeVar("_R")


def _entrance(method: Callable[Concatenate["Memory", _P], _R]) -> Callable[Concatenate["Memory", _P], _R]:
    """Lets one thread in at a time. If a cache turns out to be damaged, it is rebuilt and the call made again,
    which is safe because adding something twice changes nothing."""

    @functools.wraps(method)
    def entered(memory: "Memory", /, *args: _P.args, **kwargs: _P.kwargs) -> _R:
        with memory._lock:
            try:
                try:
                    return method(memory, *args, **kwargs)
                except sqlite3.Error as error:
                    if not is_damage(error):
                        raise
                    log.warning("The cache was damaged, so it is being rebuilt from the ledger.")
                    memory._discard_damaged()
                    return method(memory, *args, **kwargs)
            except sqlite3.Error as error:
                raise StoreError(f"cannot use {memory.path / 'cache'}: {error}; it is safe to delete") from error

    return entered


class Memory:
    """One store, as one reader sees it. Get one from `bywhom.open`."""

    def __init__(self, path: Path, audiences: Sequence[str] | None, progress: Progress | None, door: str) -> None:
        self.path = path
        self._audiences = None if audiences is None else tuple(map(check_audience, _several(audiences)))
        self._progress: Progress = progress or (lambda step, done, total: None)
        self._door, self._lock, self._warned = door, threading.RLock(), False
        self.settings = Settings(path)
        self.models = Models(self.settings)
        self._log, self._blobs = Log(path), Blobs(path)
        self._index = Index(path, self._log, self._blobs)
        self._meaning = Meaning(path, self._index, self.models)
        self._searcher = Searcher(self._index, self._meaning, self.models, self._progress)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        with self._lock:
            self._index.database.close()
            self._meaning.vectors.close()

    @_entrance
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
        return self._adding(audience, fields).places((path, *more), public_only)

    def watch(
        self, path: Location, *more: Location, audience: str | None = None, fields: Fields = None, interval: float = 1.0
    ) -> Iterator[AddReport]:
        """Adds these again and again, for ever. It gives the first report, and then each that has news."""
        return watching(
            functools.partial(self._add_again, (path, *more), audience, fields, {}), (path, *more), interval
        )

    @_entrance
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
        return self._adding(audience, fields).text(
            words(text, "the text"), Description.given(title, origin, date, author)
        )

    def add_stream(
        self,
        stream: BinaryIO,
        *,
        title: str | None = None,
        origin: str | None = None,
        date: Date | None = None,
        audience: str | None = None,
        fields: Fields = None,
    ) -> AddReport:
        """Takes in an open binary file, such as standard input, of any kind that can be told by its content."""
        content = stream.read(self.settings.limits().file_mb * 1_000_000 + 1)
        return self._add_content(content, Description.given(title, origin, date), audience, fields)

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
        checked, given = checked_messages(messages), Description.given(title, origin, date)
        talk = Conversation(checked, given.title, given.origin, given.date or checked[0].date)
        return self._add_conversation(talk, audience, fields)

    @_entrance
    def add_commits(self, folder: Location = ".", *, audience: str | None = None, fields: Fields = None) -> AddReport:
        """Takes in the messages of the commits that lead to a repository's HEAD, if they are new."""
        return self._adding(audience, fields).commits(folder)

    @_entrance
    def backfill(self, project: Location = ".", *, all: bool = False, dry_run: bool = False) -> Backfill:
        """Takes in, as `private`, the transcripts that coding agents have left of a project, or of all projects."""
        return self._adding(None, None).backfill(None if all else project, dry_run)

    @_entrance
    def search(
        self,
        query: str,
        limit: int = 10,
        *,
        since: Date | None = None,
        until: Date | None = None,
        origin: str | None = None,
        speaker: str | None = None,
        kind: str | None = None,
        where: Fields = None,
        as_of: Date | None = None,
    ) -> list[Hit]:
        """The passages that best match any string, the best first."""
        seen = filter_of(
            self._current(), self._audiences, since, until, origin, speaker, kind, checked_fields(where, "where"), as_of
        )
        return [found.hit() for found in self._searcher.search(words(query, "query"), seen, _count(limit, "limit"))]

    @_entrance
    def ask(
        self,
        question: str,
        *,
        since: Date | None = None,
        until: Date | None = None,
        origin: str | None = None,
        speaker: str | None = None,
        kind: str | None = None,
        where: Fields = None,
        as_of: Date | None = None,
    ) -> Answer:
        """A short answer with up to three quotes, or the reason why there is none."""
        from bywhom.recall.ask import Asker

        seen = filter_of(
            self._current(), self._audiences, since, until, origin, speaker, kind, checked_fields(where, "where"), as_of
        )
        return Asker(self._index, self._blobs, self._searcher, self.models).ask(words(question, "question"), seen)

    def check(self, statement: str, evidence: str | bytes | os.PathLike[str], *, quote: str | None = None) -> Verdict:
        """As `bywhom.check`, with the models that this store's settings name."""
        return _check(statement, evidence_text(evidence, self.settings.limits()), quote, self.models)

    @_entrance
    def show(self, id: str) -> Content:
        """A source and its text, by its id or a unique prefix of that."""
        source = source_named(self._current(), words(id, "id"), self._audiences)
        return content_of(source, self._index, self._blobs)

    @_entrance
    def status(self) -> Status:
        index, seen = self._current(), Filter(self._audiences)
        operations = index.count_operations(self._audiences)
        return Status(
            store=str(self.path),
            format=FORMAT,
            sources=index.count_sources(seen),
            claims=index.count_events("claim", self._audiences),
            passages=index.count_passages(seen),
            operations=sum(operations.values()),
            audiences=sorted(operations),
            digest=index.digest(self._audiences),
        )

    @_entrance
    def doctor(self) -> Diagnosis:
        """Verifies every chain and hash in the store, and rebuilds the cache if that is damaged."""
        self._require_owner("verify")
        require_store(self.path)
        diagnosis = upkeep.examine(self._log, self._blobs, self._progress)
        if self._discard_unsound():
            diagnosis.findings.append(Finding("note", "cache", "it was damaged", "nothing to do; it has been rebuilt"))
        self._index.catch_up(self._progress)
        return diagnosis

    @_entrance
    def rebuild(self) -> Status:
        """Makes the index again from the ledger. Vectors are kept, and any that are missing are made."""
        require_store(self.path)
        self._index.rebuild(self._progress)
        self._meaning.embed_new(self._progress)
        return self.status()

    @_entrance
    def export(self, folder: Location, *, audiences: Sequence[str] | None = None) -> Export:
        """Writes every version of every source to a new folder. `private` is left out unless it is named."""
        held = self._current().count_operations(self._audiences)
        wanted = _several(audiences) if audiences else [name for name in held if name != PRIVATE]
        if unknown := set(wanted) - set(held):
            raise NotFound(f"there is no audience named {min(unknown)!r}; `bywhom status` lists them")
        target = Path(folder).expanduser().resolve()
        return upkeep.export(target, tuple(sorted(set(wanted))), self._log, self._blobs, self._index)

    def configure(self, key: str, value: str | None, *, user: bool = False) -> Setting:
        """Changes a setting of this store, or of all the user's. None removes it. Models change at the next open."""
        if not user and not (self.path / "ledger").is_dir():
            raise NotFound(
                f"there is no store at {self.path} to keep this setting; add --user to set it for all stores"
            )
        return self.settings.set(key, value, "user" if user else "store")

    @_entrance
    def _add_again(
        self, paths: Sequence[Location], audience: str | None, fields: Fields, refused: dict[str, str]
    ) -> AddReport:
        return self._adding(audience, fields).places(paths, refused=refused)

    @_entrance
    def _add_content(self, content: bytes, described: Description, audience: str | None, fields: Fields) -> AddReport:
        return self._adding(audience, fields).content(content, described)

    @_entrance
    def _add_conversation(self, talk: Conversation, audience: str | None, fields: Fields) -> Source:
        return self._adding(audience, fields).conversation(talk)

    def _adding(self, audience: str | None, fields: Fields) -> Adding:
        return Adding(
            intake=self._intake,
            index=lambda: self._current() if (self.path / "ledger").is_dir() else None,
            person=lambda: self._actor.person,
            embed=lambda: self._meaning.embed_new(self._progress),
            limits=self.settings.limits(),
            progress=self._progress,
            audience=audience,
            fields=fields,
        )

    def _intake(self, audience: str) -> Intake:
        if check_audience(audience) not in (self._audiences or (audience,)) or self._audiences == ():
            raise InvalidInput(f"this memory was not opened for the audience {audience!r}")
        actor = self._actor
        if create_store(self.path):
            log.info("Created a store at %s", self.path)
        require_store(self.path)
        return Intake(self._log, self._blobs, self._index, actor, audience, self._meaning.alongside)

    def _current(self) -> Index:
        require_store(self.path)
        self._index.catch_up(self._progress)
        if not self._warned and self._index.count_damage():
            self._warned = True
            log.warning("Part of the store is damaged or missing, and is left out; `bywhom doctor` says which.")
        return self._index

    def _discard_unsound(self) -> bool:
        caches: tuple[Database | Vectors, ...] = (self._index.database, self._meaning.vectors)
        unsound = [cache for cache in caches[: 1 + self.models.enabled] if not cache.sound()]
        for cache in unsound:
            cache.discard()
        return bool(unsound)

    def _discard_damaged(self) -> None:
        """Vectors take long to make again, so they are kept if they are sound."""
        self._index.database.discard()
        self._discard_unsound()

    def _require_owner(self, action: str) -> None:
        if self._audiences is not None:
            raise InvalidInput(f"to {action} a store, open it without naming audiences")

    @functools.cached_property
    def _actor(self) -> Actor:
        return current_actor(self.settings["actor"], self._door)

    # Last, because from here on its name hides the built-in type.
    @_entrance
    def list(
        self,
        *,
        since: Date | None = None,
        until: Date | None = None,
        origin: str | None = None,
        kind: str | None = None,
        where: Fields = None,
        as_of: Date | None = None,
        limit: int | None = None,
        offset: int = 0,
    ) -> list[Source]:
        """The current version of every source, the latest added first."""
        seen = filter_of(
            self._current(), self._audiences, since, until, origin, None, kind, checked_fields(where, "where"), as_of
        )
        return self._index.sources(seen, None if limit is None else _count(limit, "limit"), _count(offset, "offset", 0))


def open(
    path: Location | None = None,
    *,
    create: bool = False,
    audiences: Sequence[str] | None = None,
    progress: Progress | None = None,
) -> Memory:
    """Opens the store at `path`, else at BYWHOM_STORE, else the nearest `.bywhom` folder.

    With `audiences`, only those are read or written. `progress` is called with a step's name, done and total.
    """
    root = find_store(path)
    if create:
        create_store(root)
    require_store(root)
    return Memory(root, audiences, progress, "library")


def check(statement: str, evidence: str | bytes | os.PathLike[str], *, quote: str | None = None) -> Verdict:
    """Whether the evidence supports the statement. With a quote, whether that part of it does, read in context."""
    settings = Settings()
    return _check(statement, evidence_text(evidence, settings.limits()), quote, Models(settings))


def _check(statement: str, evidence: str, quote: str | None, models: Models) -> Verdict:
    from bywhom.checking import judge

    quote = None if quote is None else words(quote, "quote")
    return judge(words(statement, "statement"), evidence, models, quote)


def _several(names: Sequence[str]) -> Sequence[str]:
    return [names] if isinstance(names, str) else names


def _count(value: int, name: str, least: int = 1) -> int:
    if not isinstance(value, int) or value < least:
        raise InvalidInput(f"{name} must be a whole number, at least {least}")
    return min(value, 2**31)
