"""What filing would make of one source. It is filed alone in a temporary store, so earlier filings hide nothing."""

import tempfile
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

from bywhom.base.errors import Hint, InvalidInput, ModelUnavailable, NotFound
from bywhom.base.records import Actor, Filter, Source, no_progress
from bywhom.base.records.browsing import Article
from bywhom.base.text.terms import fold
from bywhom.core.store.store import Store
from bywhom.core.wiki.articles import article
from bywhom.core.wiki.contents import has_content
from bywhom.core.wiki.filing.corpus import Corpus
from bywhom.core.wiki.filing.librarian import Librarian
from bywhom.core.wiki.filing.placing import Placer
from bywhom.core.wiki.page_claims import PageClaims
from bywhom.nlp.llm import LanguageModel
from bywhom.storage.folder.storage import FolderStorage
from bywhom.storage.ledger import DamagedLine
from bywhom.storage.ledger.receiving import Line

_SHORTEST_ID, _MOST_NAMED = 6, 3


def preview(store: Store, actor: Actor, model: LanguageModel | None, name: str) -> list[Article]:
    """The pages that a source would get. The model is the store's own, so what it costs counts towards the cap."""
    source = _source_named(store, name)
    audience = source.audience
    with tempfile.TemporaryDirectory(prefix="bywhom-") as folder:
        storage = FolderStorage(Path(folder, "store"))
        storage.create()
        storage.settings = store.storage.settings
        with closing(Store(storage, None, store.models, no_progress, None)) as scratch:
            _copy(source, store, scratch, actor)
            # What only the other sources show, such as a template's leftovers, is still read from the real store.
            corpus = Corpus(store, audience)
            librarian = Librarian(scratch, actor, model, corpora={audience: corpus})
            librarian.file_all(again=False)
            if problems := librarian.failed + librarian.unread:
                raise ModelUnavailable(problems[0].reason)
            Placer(scratch, actor, audience, librarian.steps_for(audience), corpus).place_all()
            page_claims = PageClaims(scratch, audience)
            pages = sorted(page_claims.pages.values(), key=lambda page: page.path)
            return [article(page_claims, page) for page in pages if has_content(page_claims, page)]


def _source_named(store: Store, name: str) -> Source:
    """A current source, by its origin or the end of it, or else by its title, or else by the start of its id."""
    sources = [one for one in store.index.sources(Filter(store.audiences)) if one.kind in ("document", "conversation")]
    path = name.replace("\\", "/").removeprefix("./")
    found = [one for one in sources if path in (one.origin, one.origin.partition(":")[2])]
    found = found or [one for one in sources if one.origin.endswith(f"/{path}")]
    found = found or [one for one in sources if fold(one.title) == fold(name)]
    found = found or [one for one in sources if len(name) >= _SHORTEST_ID and one.id.startswith(name)]
    if not found:
        raise NotFound(f"there is no document or conversation named {name!r}", Hint("add", "{} takes one in"))
    if len(found) > 1:
        choices = " or ".join(f"{one.origin} ({one.id[:8]})" for one in found[:_MOST_NAMED])
        raise InvalidInput(f"{name!r} could be {choices}; give more of its path, or its id")
    return found[0]


def _copy(source: Source, store: Store, scratch: Store, actor: Actor) -> None:
    """Copies the source's own events and its text, and nothing that was made of it."""
    events = []
    for line in _lines_naming(source, store):
        for blob in (blob for id, blob in line.blobs if id == source.id and blob.shelf == "texts"):
            if (text := store.blobs.get(*blob)) is not None:
                scratch.blobs.put(blob.shelf, blob.audience, text)
        for event in line.operation.events:
            is_its_message = event.kind == "message" and source.id in event.refs.get("source", ())
            if event.body and (event.id == source.id or is_its_message):
                events.append(event)
    scratch.current()
    scratch.append(source.audience, Actor(source.added_by or actor.person, None, actor.door), events)


def _lines_naming(source: Source, store: Store) -> Iterator[Line]:
    for segment in (one for one in store.log.segments() if one.name.startswith(f"{source.audience}/")):
        for raw in store.log.read(segment).splitlines():
            if source.id.encode() in raw:
                with suppress(DamagedLine):
                    yield Line(segment.operation(raw), raw)
