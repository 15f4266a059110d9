"""Finding sources by id or by filter, rather than by what they say."""

import datetime
from collections.abc import Mapping

from bywhom.errors import InvalidInput, NotFound, StoreError
from bywhom.index import Index
from bywhom.language.dates import parse_date
from bywhom.language.terms import fold, unaccented
from bywhom.ledger import Blobs
from bywhom.records import Content, Filter, Source

KINDS = ("document", "conversation", "commit")


def filter_of(
    index: Index,
    audiences: tuple[str, ...] | None,
    since: str | datetime.date | None,
    until: str | datetime.date | None,
    origin: str | None,
    speaker: str | None,
    kind: str | None,
    fields: Mapping[str, str],
    as_of: str | datetime.date | None,
) -> Filter:
    """A speaker is matched by whole or first name, in any letter case and with or without accents."""
    if kind not in (None, "passage", *KINDS):
        raise InvalidInput(f"there is no kind named {kind!r}; the kinds are {', '.join(KINDS)}")
    names = None
    if speaker:
        wanted = fold(unaccented(speaker)).split()
        names = tuple(n for n in index.speakers(audiences) if fold(unaccented(n)).split()[: len(wanted)] == wanted)
    since, until, as_of = (parse_date(date) if date else None for date in (since, until, as_of))
    if since and until and since > until + "~":
        raise InvalidInput(f"since ({since}) is later than until ({until}); swap them")
    origin = origin.encode(errors="replace").decode() if origin else None
    return Filter(audiences, since, until, origin, names, kind if kind in KINDS else None, tuple(fields.items()), as_of)


def source_named(index: Index, id: str, audiences: tuple[str, ...] | None) -> Source:
    found = index.with_id(id.strip().lower(), audiences) if id.strip() else []
    if not found:
        raise NotFound(f"no source has the id {id!r}; `bywhom list` shows them")
    if len(found) > 1:
        some = ", ".join(source.id[: len(id) + 6] for source in found[:4])
        raise InvalidInput(f"{len(found)} ids begin with {id!r}, such as {some}; give more of it")
    return found[0]


def content_of(source: Source, index: Index, blobs: Blobs) -> Content:
    name, messages = index.blobs_of(source)[0], index.messages(source)
    if name is None:
        text = "\n".join(message.spoken for message in messages)
    elif (stored := blobs.get("texts", source.audience, name)) is not None:
        text = stored.decode(errors="replace")
    else:
        raise StoreError(f"the text of {source.origin} is missing or altered; `bywhom doctor` gives the way out")
    return Content(source, text, messages, index.versions(source.origin, (source.audience,)))
