"""A person's edits to the rendered files. They are first set aside whole, and only then is a file written again."""

import logging
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

import msgspec
from msgspec.structs import replace

from bywhom.base.disk import write_whole
from bywhom.base.errors import Hint, InvalidInput, writing
from bywhom.base.records import Actor, Claim
from bywhom.base.records.wiki import Page
from bywhom.base.text.markup import BULLET
from bywhom.base.text.secrets import mask
from bywhom.core.claims.changes import correct, forget
from bywhom.core.claims.recording import Recorder
from bywhom.core.state import ClaimHistory
from bywhom.core.state.ids import claim_named
from bywhom.core.store.store import Store
from bywhom.core.wiki.editing.absorbing import Absorber
from bywhom.core.wiki.editing.differences import Addition, difference
from bywhom.core.wiki.editing.sentences import key_of_sentence, pieces_by_block, sentences_of
from bywhom.core.wiki.page_claims import PageClaims
from bywhom.core.wiki.placements import places_of, take_off
from bywhom.core.wiki.rendering.bundle import Bundle
from bywhom.core.wiki.rendering.markdown import blocks, inline
from bywhom.core.wiki.rendering.page import claim_markdown
from bywhom.storage.ledger.audiences import AUDIENCE

log = logging.getLogger("bywhom")


class _Pending(msgspec.Struct):
    additions: list[Addition] = []
    removals: dict[str, list[str]] = {}
    pages: dict[str, str] = {}
    """For each of the removals, the page."""


def audiences_rendered(store: Path) -> list[str]:
    return sorted(path.name for path in (store / "wiki").glob("*") if path.is_dir() and AUDIENCE.fullmatch(path.name))


class Edits:
    """The caller holds the store's lock."""

    def __init__(self, store: Store) -> None:
        self._store, self._path, self._pending = store, store.path / "local" / "wiki-edits.json", _Pending()
        self.leftovers = store.path / "local" / "wiki-edits.md"
        with suppress(FileNotFoundError):
            self._pending = msgspec.json.decode(self._path.read_bytes(), type=_Pending)

    def harvest(self) -> None:
        """Saves what is new in each edited file and which claims it has lost, and then deletes the file."""
        for bundle in (Bundle(self._store.path, audience) for audience in audiences_rendered(self._store.path)):
            state = self._store.state()
            pages = [path for path, file in bundle.manifest.files.items() if file.page]
            if gone := [path for path in pages if not (bundle.root / path).exists()]:
                log.warning("%s is written again; `bywhom wiki move`, `rename` and `forget` change a page.", gone[0])
            for path, found in [(path, difference(bundle, state, path, text)) for path, text in bundle.edited()]:
                if found.addition.sentences:
                    self._pending.additions.append(found.addition)
                self._pending.removals |= found.removals
                self._pending.pages |= dict.fromkeys(found.removals, found.addition.page)
                if found.rest:
                    place = f"the page {found.addition.page[:8]}" if found.addition.page else path
                    with writing(self.leftovers), self.leftovers.open("a", encoding="utf-8") as file:
                        file.write(mask("\n".join([f"# From {place} of {bundle.root.name}", "", *found.rest, "", ""])))
                    log.warning("Edits to %s that cannot be claims are kept in %s.", path, self.leftovers)
                self._save()
                with writing(bundle.root):
                    (bundle.root / path).unlink()
                if path in bundle.manifest.files:
                    del bundle.manifest.files[path]
                    bundle.manifest.identity = ""
                    bundle.save()

    def absorb(self, actor: Actor) -> list[Claim]:
        """New sentences become this person's stated claims, on the page and in the section where they were written."""
        claims = []
        while self._pending.additions:
            claims += self._absorb(self._pending.additions[0], actor)
            del self._pending.additions[0]
            self._save()
        waiting = {history.id: self._pending.removals[history.id] for history in self.removals()}
        if waiting != self._pending.removals:
            self._pending.removals = waiting
            self._save()
        return claims

    def drop_additions(self, is_erased: Callable[[str], bool]) -> int:
        """Keeps such sentences from becoming claims. Returns how many there were."""
        before = sum(len(one.sentences) for one in self._pending.additions)
        for one in self._pending.additions:
            one.title = "" if is_erased(one.title) else one.title
            kept = (said for said in one.sentences if not is_erased(said.text))
            one.sentences = [replace(said, section="") if is_erased(said.section) else said for said in kept]
        if before:
            self._save()
        return before - sum(len(one.sentences) for one in self._pending.additions)

    def removals(self) -> list[ClaimHistory]:
        """The claims that were removed from a file, and are still on its page."""
        state, waiting = self._store.state(), []
        page_claims = cache(partial(PageClaims, self._store))
        for history in filter(state.statuses.is_on_file, state.histories.named(self._pending.removals)):
            its = page_claims(history.audience)
            if self._page_left(its, history) in its.placements(history):
                waiting.append(history)
        return waiting

    def settle(self, recorder: Recorder, ids: list[str] | None, retract: bool) -> list[Claim]:
        """Where only some of a claim's sentences were taken off, the rest stay as the person's own.

        A whole claim that other pages have too only leaves the one page.
        """
        state, waiting, done = self._store.state(), self.removals(), []
        histories = waiting if ids is None else [claim_named(state, id) for id in ids]
        if stray := next((history for history in histories if history.id not in self._pending.removals), None):
            raise InvalidInput(
                f"{stray.id[:8]} was not taken off a page", Hint("wiki build", "{} lists those that were")
            )
        for history in histories:
            left = _left_of(history, self._pending.removals.pop(history.id))
            if retract and left != history.statement and re.search(r"\w", left):
                correct(recorder, history.id, {"statement": left}, None, False)
            elif retract and self._is_elsewhere(history):
                self._take_off(history, recorder.actor)
            elif retract:
                forget(recorder, history.id, "taken off its page")
            self._save()
            done += self._store.state().claims([history.id])
        return done

    def _absorb(self, new: Addition, actor: Actor) -> list[Claim]:
        """A claim that was taken whole off another page has only moved."""
        sentences, cut = list(new.sentences), []
        for history in (history for history in self.removals() if history.audience == new.audience):
            own = {one.key for one in sentences_of(claim_markdown(history))}
            keys = {n: {one.key for one in sentences_of(said.text)} for n, said in enumerate(sentences) if said.text}
            if (parts := [n for n in keys if keys[n] <= own]) and own == set().union(*(keys[n] for n in parts)):
                sentences[parts[0]] = replace(sentences[parts[0]], text="", claim=history.id)
                sentences = [one for n, one in enumerate(sentences) if n not in parts[1:]]
            if any(one.claim == history.id for one in sentences) and self._pending.pages.get(history.id) != new.page:
                cut.append(history)
        for history in cut:
            self._take_off(history, actor)
        written = Absorber(self._store, actor, replace(new, sentences=sentences)).run()
        for history in cut:
            del self._pending.removals[history.id]
        return written

    def _page_left(self, page_claims: PageClaims, history: ClaimHistory) -> Page | None:
        """The page from whose file a claim was removed."""
        return page_claims.page(self._pending.pages.get(history.id, "")) or page_claims.page_of(history)

    def _is_elsewhere(self, history: ClaimHistory) -> bool:
        page_claims = PageClaims(self._store, history.audience)
        pages = places_of(page_claims, page_claims.state.statuses.with_equals(history))
        return any(page is not self._page_left(page_claims, history) for page in pages)

    def _take_off(self, history: ClaimHistory, actor: Actor) -> None:
        page_claims = PageClaims(self._store, history.audience)
        if (page := self._page_left(page_claims, history)) and (events := take_off(page_claims, history, page)):
            self._store.append(history.audience, actor, events)

    def _save(self) -> None:
        self._pending.pages = {id: page for id, page in self._pending.pages.items() if id in self._pending.removals}
        with writing(self._path):
            write_whole(self._path, msgspec.json.encode(self._pending))


def _left_of(history: ClaimHistory, keys: list[str]) -> str:
    """A claim's text without some sentences. If they are not found in its statement, the page's form of it is used."""
    left = _without(history.statement, keys)
    still = {one.key for quoted in (True, False) for one in sentences_of(blocks(left, "", quoted))}
    return _without(claim_markdown(history), keys) if still.intersection(keys) else left


def _without(statement: str, keys: list[str]) -> str:
    """The statement without the sentences that have these keys. Its lists and tables keep their form."""
    for piece in reversed(list(pieces_by_block(statement))):
        raw = statement[piece.start : piece.end]
        if {key_of_sentence(raw), key_of_sentence(inline(raw))}.intersection(keys):
            after = statement[piece.end :]
            bullet = BULLET.match(raw) if after.startswith(" ") else None
            after = after.lstrip(" ").removeprefix("\n" if piece.kind == "item" else "")
            statement = statement[: piece.start] + (bullet[0] if bullet else "") + after
    return statement.strip()
