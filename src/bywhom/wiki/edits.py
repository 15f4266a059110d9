"""A person's edits to the rendered files. They are first set aside whole, and only then is a file written again."""

import logging
import re
from contextlib import suppress
from pathlib import Path

import msgspec

from bywhom.errors import InvalidInput, writing
from bywhom.knowledge.claims.changing import forget
from bywhom.knowledge.claims.drafts import Draft
from bywhom.knowledge.claims.proposals import LONGEST_STATEMENT
from bywhom.knowledge.claims.recording import Recorder
from bywhom.knowledge.claims.writer import Writer
from bywhom.language.secrets import mask
from bywhom.language.sentences import plain
from bywhom.ledger.bodies import ClaimBody, PageBody, PlacementBody, event_of
from bywhom.ledger.disk import write_whole
from bywhom.ledger.layout import AUDIENCE
from bywhom.records import Actor, Claim
from bywhom.records.claims import FACT
from bywhom.records.wiki import TOPIC
from bywhom.state import Life
from bywhom.state.finding import claim_named
from bywhom.store import Store
from bywhom.wiki.bundle import Bundle, is_listing
from bywhom.wiki.markdown import blocks
from bywhom.wiki.sentences import sentences_of
from bywhom.wiki.shelves import Shelves

log = logging.getLogger("bywhom")


class _Addition(msgspec.Struct):
    audience: str
    page: str
    path: str
    title: str
    sentences: list[tuple[str, str]]
    """Each with its section."""


class _Pending(msgspec.Struct):
    additions: list[_Addition] = []
    removals: dict[str, list[str]] = {}
    """For each claim that has lost a sentence, the keys of those that are left."""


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
        """Keeps what is new in each edited file, and which claims it has lost. Then the file goes."""
        for audience in audiences_rendered(self._store.path):
            bundle = Bundle(self._store.path, audience)
            for path, text in list(bundle.edited()):
                self._harvest(bundle, audience, path, text)
                self._save()
                with writing(bundle.root):
                    (bundle.root / path).unlink()

    def absorb(self, actor: Actor) -> list[Claim]:
        """New sentences become this person's stated claims, on the page and in the section where they were written."""
        store, claims = self._store, []
        while self._pending.additions:
            new = self._pending.additions[0]
            drafts = [Draft(ClaimBody(FACT, text[:LONGEST_STATEMENT]), new.audience) for text, _ in new.sentences]
            written = Writer(store, actor).write(drafts)
            shelves = Shelves(store, new.audience)
            page = shelves.page(new.page) or shelves.titled(new.title, {})
            made = (
                []
                if page
                else [event_of(PageBody(new.title, new.path.rpartition("/")[0], TOPIC), claim=[written[0].id])]
            )
            id, sections = page.id if page else made[0].id, (section for _, section in new.sentences)
            placed = [
                event_of(PlacementBody(one), claim=[claim.id], page=[id])
                for claim, one in zip(written, sections, strict=True)
            ]
            store.append(new.audience, actor, made + placed)
            claims += written
            del self._pending.additions[0]
            self._save()
        return claims

    def removals(self) -> list[Life]:
        book = self._store.book()
        return [life for life in book.lives.named(self._pending.removals) if not book.statuses.ended(life)]

    def settle(self, recorder: Recorder, ids: list[str] | None, retract: bool) -> list[Claim]:
        """Where only some of a claim's sentences were taken off, the rest stay as the person's own."""
        book, waiting, done = self._store.book(), self.removals(), []
        lives = waiting if ids is None else [claim_named(book, id) for id in ids]
        if stray := next((life for life in lives if life.id not in self._pending.removals), None):
            raise InvalidInput(f"{stray.id[:8]} was not taken off a page; `bywhom wiki build` lists those that were")
        for life in lives:
            kept = self._pending.removals.pop(life.id)
            left = [
                one.text
                for one in sentences_of(blocks(life.body.statement, ""))
                if one.key in kept and one.section is not None
            ]
            if retract and left:
                body = ClaimBody(life.body.kind, " ".join(left), about=life.body.about, paths=life.body.paths)
                recorder.write([Draft(body, life.entry.audience, refs={"supersedes": [life.id]})])
            elif retract:
                forget(recorder, life.id, "taken off its page")
            self._save()
            after = self._store.book()
            done.append(after.claim(claim_named(after, life.id)))
        return done

    def _harvest(self, bundle: Bundle, audience: str, path: str, text: str) -> None:
        named = re.search(r'(?m)^page: "?(\w+)', text)
        files = bundle.record.files
        known = files.get(path) or next((file for file in files.values() if named and file.page == named[1]), None)
        was, now = known.sentences if known else {}, list(sentences_of(text))
        new, keys = [one for one in now if one.key not in was], {one.key for one in now}
        # With no record of a page that we wrote, our sentences cannot be told from the person's.
        is_prose = not is_listing(path) and bool(was or not named)
        said = [(mask(one.text), one.section) for one in new if is_prose and one.section is not None]
        title = next((plain(one.text) for one in now if one.text.startswith("# ")), Path(path).stem)
        if said:
            self._pending.additions.append(_Addition(audience, known.page if known else "", path, mask(title), said))
        for id in {id for key, id in was.items() if id and key not in keys}:
            self._pending.removals[id] = [key for key, told in was.items() if told == id and key in keys]
        used = {section for _, section in said} | ({title} if said and not known else set())
        rest = [
            one.text
            for one in new
            if (not is_prose or one.section is None)
            and plain(one.text) not in used
            and not one.text.startswith("digest:")
        ]
        if rest:
            with writing(self.leftovers), self.leftovers.open("a", encoding="utf-8") as file:
                file.write(mask("\n".join([f"# From {audience}/{path}", "", *rest, "", ""])))
            log.warning("Edits to %s that are not sentences are kept in %s.", path, self.leftovers)

    def _save(self) -> None:
        with writing(self._path):
            write_whole(self._path, msgspec.json.encode(self._pending))


def clear(store: Store) -> None:
    """For an erasure: all that was rendered goes, but for a person's own new words."""
    Edits(store).harvest()
    for audience in audiences_rendered(store.path):
        bundle = Bundle(store.path, audience)
        for path in {*bundle.paths(), *bundle.record.files}:
            bundle.remove(path)
        bundle.save()
