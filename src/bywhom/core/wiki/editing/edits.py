"""A person's edits to the rendered files. They are first set aside whole, and only then is a file written again."""

import logging
import re
from contextlib import suppress
from pathlib import Path

import msgspec

from bywhom.base.disk import write_whole
from bywhom.base.errors import Hint, InvalidInput, writing
from bywhom.base.records import Actor, Claim
from bywhom.base.records.claims import FACT
from bywhom.base.records.wiki import TOPIC
from bywhom.base.text.markup import BULLET
from bywhom.base.text.secrets import mask
from bywhom.base.text.sentences import chunks, pieces
from bywhom.core.claims.changes import correct, forget
from bywhom.core.claims.drafts import Draft
from bywhom.core.claims.proposals import LONGEST_STATEMENT
from bywhom.core.claims.recording import Recorder
from bywhom.core.claims.writer import ClaimWriter
from bywhom.core.state import ClaimHistory
from bywhom.core.state.ids import claim_named
from bywhom.core.store.store import Store
from bywhom.core.wiki.editing.differences import Addition, difference
from bywhom.core.wiki.editing.sentences import NOTES, key_of_sentence, sentences_of
from bywhom.core.wiki.page_claims import PageClaims
from bywhom.core.wiki.rendering.bundle import Bundle
from bywhom.core.wiki.rendering.markdown import inline, with_addresses
from bywhom.core.wiki.rendering.page import claim_markdown
from bywhom.storage.ledger.audiences import AUDIENCE
from bywhom.storage.ledger.bodies import ClaimBody, PageBody, PlacementBody, event_of

log = logging.getLogger("bywhom")


class _Pending(msgspec.Struct):
    additions: list[Addition] = []
    removals: dict[str, list[str]] = {}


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
        return claims

    def removals(self) -> list[ClaimHistory]:
        state = self._store.state()
        return [one for one in state.histories.named(self._pending.removals) if not state.statuses.ended(one)]

    def settle(self, recorder: Recorder, ids: list[str] | None, retract: bool) -> list[Claim]:
        """Where only some of a claim's sentences were taken off, the rest stay as the person's own."""
        state, waiting, done = self._store.state(), self.removals(), []
        histories = waiting if ids is None else [claim_named(state, id) for id in ids]
        if stray := next((history for history in histories if history.id not in self._pending.removals), None):
            raise InvalidInput(
                f"{stray.id[:8]} was not taken off a page", Hint("wiki build", "{} lists those that were")
            )
        for history in histories:
            left = _without(history.statement, self._pending.removals.pop(history.id))
            if retract and left != history.statement and re.search(r"\w", left):
                correct(recorder, history.id, {"statement": left}, None, False)
            elif retract:
                forget(recorder, history.id, "taken off its page")
            self._save()
            done += self._store.state().claims([history.id])
        return done

    def _absorb(self, new: Addition, actor: Actor) -> list[Claim]:
        """A claim that was taken whole off another page has only moved."""
        store, keys = self._store, [{one.key for one in sentences_of(said.text)} for said in new.sentences]
        placed, fresh = list[tuple[str, str]](), dict(enumerate(new.sentences))
        for history in (history for history in self.removals() if history.audience == new.audience):
            own = {one.key for one in sentences_of(claim_markdown(history))}
            if (parts := [n for n in fresh if keys[n] <= own]) and own == set().union(*(keys[n] for n in parts)):
                placed.append((history.id, fresh[parts[0]].section))
                fresh = {n: one for n, one in fresh.items() if n not in parts}
                del self._pending.removals[history.id]
        said = [(one.text[a:b], one.section) for one in fresh.values() for a, b in chunks(one.text, LONGEST_STATEMENT)]
        written = ClaimWriter(store, actor).write([Draft(ClaimBody(FACT, text), new.audience) for text, _ in said])
        placed += [(claim.id, section) for claim, (_, section) in zip(written, said, strict=True)]
        page_claims, title = PageClaims(store, new.audience), new.title or NOTES
        page = page_claims.page(new.page) or page_claims.titled(title, {})
        events = [] if page else [event_of(PageBody(title, new.folder, TOPIC), claim=[placed[0][0]])]
        placements = filter(None, map(page_claims.placement, page_claims.claims(page) if page else []))
        known = {
            key_of_sentence(one): one for one in ("", NOTES, *(placement.body.section for placement in placements))
        }
        for id, section in placed:
            # A key that names no section any more is of one that was erased.
            body = PlacementBody(known.get(section, "" if re.fullmatch("[0-9a-f]{12}", section) else section))
            events.append(event_of(body, claim=[id], page=[page.id if page else events[0].id]))
        store.append(new.audience, actor, events)
        return written

    def _save(self) -> None:
        with writing(self._path):
            write_whole(self._path, msgspec.json.encode(self._pending))


def _without(statement: str, keys: list[str]) -> str:
    """The statement without the sentences that have these keys. Its lists and tables keep their form."""
    for piece in reversed(pieces(statement)):
        raw = statement[piece.start : piece.end]
        if {key_of_sentence(raw), key_of_sentence(inline(with_addresses(raw)))}.intersection(keys):
            after = statement[piece.end :]
            bullet = BULLET.match(raw) if after.startswith(" ") else None
            after = after.lstrip(" ").removeprefix("\n" if piece.kind == "item" else "")
            statement = statement[: piece.start] + (bullet[0] if bullet else "") + after
    return statement.strip()


def clear(store: Store) -> None:
    """Removes every rendered file for an erasure, after setting aside a person's own new words."""
    Edits(store).harvest()
    for audience in audiences_rendered(store.path):
        bundle = Bundle(store.path, audience)
        for path in {*bundle.paths(), *bundle.manifest.files}:
            bundle.remove(path)
        bundle.save()


def user_files(store: Store) -> list[str]:
    """Files that an erasure leaves, since they are a person's own, and that may hold its words."""
    others = (path for path in (store.path / "wiki").glob("*/**/*") if path.is_file() and path.suffix != ".md")
    found = [path.relative_to(store.path) for path in (Edits(store).leftovers, *others) if path.exists()]
    return [path.as_posix() for path in found if ".obsidian" not in path.parts]
