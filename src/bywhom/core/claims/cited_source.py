"""The source that a claim names: one in the store, or a file that is added only if the claim is recorded."""

import os
from pathlib import Path

from bywhom.base.errors import Hint, InvalidInput, NotFound
from bywhom.base.records import PRIVATE, TEAM, Document, Limits, Source
from bywhom.base.text.strings import checked_text
from bywhom.core.claims.evidence import EvidenceText, stored_text
from bywhom.core.ingest.masking import masked, masked_document, masked_message
from bywhom.core.ingest.origins import Origins
from bywhom.core.state.ids import exactly_one, prefix_of
from bywhom.core.store.store import Store
from bywhom.readers import Notice, Readers


def cited_text(named: str, store: Store, limits: Limits, audience: str | None) -> EvidenceText:
    """`named` is an id or the start of one, a file, or a stored source's origin."""
    named = checked_text(named, "source")
    path = Path(os.path.expanduser(named))  # noqa: PTH111
    if not store.caller and os.path.lexists(path):
        return _read(path, store, limits, audience)
    found = store.index.with_id(prefix_of(named), store.audiences) if store.exists else []
    found = found or _current_versions(store, named)[-1:]
    if not found:
        what = "no source's id or origin" if store.caller else "neither a source's id nor a file"
        raise NotFound(f"{named!r} is {what}", Hint("list", "{} shows the sources"))
    return stored_text(store, exactly_one([(source.id, source) for source in found], named, "source", "list"))


def _current_versions(store: Store, origin: str) -> list[Source]:
    return [one for one in store.index.versions(origin, store.audiences) if one.current] if store.exists else []


def _read(path: Path, store: Store, limits: Limits, audience: str | None) -> EvidenceText:
    with Readers(limits) as readers:
        items = [item for item in readers.path(path)[0] if not isinstance(item, Notice)]
    if len(items) != 1 or items[0].part:
        raise InvalidInput(f"{path} does not hold exactly one source; add it, and cite one by its id")
    item, origin = items[0], Origins().of(Path(os.path.realpath(path.parent)) / path.name)
    private = not isinstance(item, Document) and item.private
    origin = masked(origin if isinstance(item, Document) else item.origin or origin)
    # A file that was added for few must not reach more by being cited.
    held = [source.audience for source in _current_versions(store, origin)]
    chosen = audience if audience in held else TEAM if TEAM in held else next(iter(held), None)
    audience = chosen or (PRIVATE if private else audience or TEAM)
    text = EvidenceText(masked(item.title) or path.name, item.date, audience, file=path, origin=origin)
    if isinstance(item, Document):
        document = masked_document(item)[0]
        text.text, text.sections = document.text, list(document.sections)
    else:
        text.messages = [masked_message(message)[0] for message in item.messages]
    return text
