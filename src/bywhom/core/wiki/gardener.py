"""Keeps the claims in order. All that it does is an ordinary event, which anyone can read and undo."""

import shutil
import tempfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from bywhom.base.errors import BywhomError, ClaimRefused, writing
from bywhom.base.records import Actor, Claim
from bywhom.base.records.claims import EXPIRED, SUPPORTED, UNCONFIRMED
from bywhom.base.records.wiki import GardenReport
from bywhom.core.claims.aliases import proposed_aliases
from bywhom.core.claims.comparing import Comparer
from bywhom.core.claims.drafts import Draft, cite
from bywhom.core.claims.entities import naming
from bywhom.core.claims.evidence import CitedEvidence, examine, own_words, stored_text
from bywhom.core.claims.rechecking import Rechecker
from bywhom.core.claims.writer import ClaimWriter
from bywhom.core.state import ClaimHistory, ClaimState, Weight
from bywhom.core.store.store import Store
from bywhom.core.wiki.building import audiences, refresh
from bywhom.core.wiki.filing.librarian import Librarian
from bywhom.core.wiki.filing.similarity import ALIKE, nearest, says_the_same
from bywhom.storage.backend import Storage
from bywhom.storage.copying import copy_store
from bywhom.storage.folder.storage import FolderStorage
from bywhom.storage.ledger.bodies import WRITTEN, ClaimBody

_EXPIRED = "local/expired"


def garden(store: Store, actor: Actor, dry_run: bool) -> GardenReport:
    """A dry run works on a copy, so that it shows exactly what a real one would do."""
    if not dry_run:
        return _Gardener(store, actor).run()
    with tempfile.TemporaryDirectory() as folder:
        copy = Store(FolderStorage(Path(folder, "store")), store.audiences, store.models, store.progress, store.tree)
        _copy(store, copy.storage)
        try:
            copy.current()
            return replace(_Gardener(copy, actor).run(), dry_run=True)
        finally:
            copy.close()


def _copy(store: Store, target: Storage) -> None:
    if store.storage.is_shared:
        target.create()
        copy_store(store.storage, target, store.progress, only_to_read=True)
        return
    # With its caches, which would take long to make again.
    with store.log.locked(), writing(target.path):
        store.close()
        shutil.copytree(store.path, target.path, ignore=shutil.ignore_patterns("originals", "remotes", "replies"))


class _Gardener:
    def __init__(self, store: Store, actor: Actor) -> None:
        self._store, self._actor = store, actor

    def run(self) -> GardenReport:
        store = self._store
        before = {dispute.id for dispute in store.book().disputes()}
        stale = Rechecker(store, self._actor).run(code=True)
        book = store.book()
        lives = [life for page in book.index.latest() for life in book.lives.of(page)][::-1]
        held = [life for life in lives if not book.statuses.ended(life)]
        confirmed = [claim for life in held if (claim := self._confirm(book, life))]
        expired = self._note_expired(book, lives)
        merged = [claim for life in held if (claim := self._merge(life.id))]
        aliases = [claim for audience in audiences(store) for claim in self._aliases(audience)]
        Comparer(store, self._actor).catch_up()
        written = refresh(Librarian(store, self._actor), everything=True) if store.has_wiki else []
        book = store.book()
        conflicts = [book.conflict(dispute) for dispute in book.disputes() if dispute.id not in before]
        return GardenReport(stale, confirmed, expired, merged, conflicts, aliases, written, dry_run=False)

    def _confirm(self, book: ClaimState, life: ClaimHistory) -> Claim | None:
        """One that was recorded with no model at hand, or that an older check could not confirm."""
        for exhibit in self._evidence(book, life, life.body.statement) if life.standing == UNCONFIRMED else ():
            # What an agent's claim changes was never checked, so it must not gain weight by its statement.
            if not (life.entry.agent and life.body.changes):
                self._store.append(life.entry.audience, self._actor, cite(self._store, exhibit, claim=[life.id]))
                return self._now(life.id)
        return None

    def _evidence(self, book: ClaimState, life: ClaimHistory, statement: str) -> list[CitedEvidence]:
        """Those of its citations that support a statement."""
        found = []
        for cited in (
            one for one in book.support.citations(life) if one.source and one.source.kind != "code" and not one.warning
        ):
            assert cited.source
            with suppress(BywhomError):
                exhibit = examine(statement, stored_text(self._store, cited.source), cited.quote, self._store.models)
                found += [exhibit] * (exhibit.citation.label == SUPPORTED)
        return found

    def _note_expired(self, book: ClaimState, lives: list[ClaimHistory]) -> list[Claim]:
        """Expiry takes effect by itself. Each is reported once, by this copy."""
        files, expired = self._store.storage.files, [life for life in lives if book.statuses.ended(life) == EXPIRED]
        told = set((files.get(_EXPIRED) or b"").decode(errors="replace").split())
        files.put(_EXPIRED, " ".join(told | {life.id for life in expired}).encode())
        return [book.claim(life) for life in expired if life.id not in told]

    def _merge(self, id: str) -> Claim | None:
        """The later gives way to the earlier wording, which gains its author, entities and evidence."""
        store = self._store
        book = store.book()
        life = next(iter(book.lives.named([id])), None)
        if not life or not store.models.enabled or not _is_plain(book, life):
            return None
        for likeness, other in nearest(store, book, life.body.statement):
            same = (other.entry.audience, other.body.kind, other.body.paths) == (
                life.entry.audience,
                life.body.kind,
                life.body.paths,
            )
            earlier = other.entry.order < life.entry.order and other.body.statement != life.body.statement
            if (
                likeness >= ALIKE
                and same
                and earlier
                and _is_plain(book, other)
                and _scope(book, life) == _scope(book, other)
            ):
                exhibits = self._evidence(book, life, other.body.statement)
                if len(exhibits) == len(life.citations) and says_the_same(
                    life.body.statement, other.body.statement, store.models
                ):
                    body = ClaimBody(life.body.kind, other.body.statement, date=life.body.date, said_by=life.author)
                    body.about, body.paths, body.repository, body.via = (
                        life.body.about,
                        life.body.paths,
                        life.body.repository,
                        life.body.via and WRITTEN,
                    )
                    with suppress(ClaimRefused):
                        ClaimWriter(store, self._actor).write(
                            [Draft(body, life.entry.audience, exhibits, refs={"supersedes": [life.id]})]
                        )
                        return self._now(life.id)
        return None

    def _aliases(self, audience: str) -> list[Claim]:
        """Those that a source of the audience gives to an entity, and that name no other."""
        store, claims = self._store, []
        book = store.book_for(audience)
        for group in filter(book.naming.is_live, book.naming.every()):
            for alias in proposed_aliases(store, book, group):
                cited = alias.citation
                if (
                    cited.source
                    and cited.source.audience == audience
                    and not store.book().naming.candidates(("", alias.name))
                ):
                    text = stored_text(store, cited.source)
                    message = next((n for n, one in enumerate(text.messages) if one.id == cited.locator), None)
                    body = naming("alias", (group.name[0], alias.name), group.name)
                    draft = Draft(body, audience, [own_words(text, message, (cited.start, cited.end))[1]])
                    claims += ClaimWriter(store, self._actor).write([draft])
        return claims

    def _now(self, id: str) -> Claim:
        book = self._store.book()
        return book.claim(book.lives.named([id])[0])


def _is_plain(book: ClaimState, life: ClaimHistory) -> bool:
    """It holds nothing that a merge would lose."""
    body = life.body
    extras = (
        body.reason
        or body.changes
        or body.references
        or body.expires
        or body.review_by
        or life.marks("claim", "decision")
    )
    firm = life.weight == Weight.FIRM and not book.statuses.ended(life) and not book.statuses.disputes(life)
    return (
        firm
        and not extras
        and not body.is_only_for_the_wiki
        and not life.entry.named("decision")
        and not life.is_resolution
    )


def _scope(book: ClaimState, life: ClaimHistory) -> set[tuple[str, str]]:
    return {pair for source in filter(None, map(book.support.source, life.citations)) for pair in source.fields.items()}
