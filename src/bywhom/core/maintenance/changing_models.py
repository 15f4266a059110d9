"""What follows a change of the models: the user is told what they need, and the store is embedded again."""

import logging
from collections.abc import Iterator
from contextlib import closing

from bywhom.base.errors import ModelUnavailable
from bywhom.base.records import Filter, Issue
from bywhom.base.text.counts import plural
from bywhom.base.text.language import ENGLISH
from bywhom.core.store.store import Store
from bywhom.nlp.models import Models

log = logging.getLogger("bywhom")

_SAMPLE = 200


def announce(before: Models, models: Models) -> None:
    from bywhom.nlp.locales import NEEDS_THE_EXTRA, has_the_extra

    had = {one.name for one in before.describe()}
    if models.enabled and (
        mb := sum(m.download_mb or 0 for m in models.describe() if not m.ready and m.name not in had)
    ):
        log.warning("These models take %s MB to download. Each is fetched when it is first needed.", f"{mb:,}")
    if models.is_multilingual and not before.is_multilingual and not has_the_extra():
        log.warning("Search and answers work as they are, but for the check, %s", NEEDS_THE_EXTRA)


def embed_again(store: Store) -> None:
    """It has connections of its own and takes no lock, so the store can be searched meanwhile."""
    if not store.exists or not store.models.enabled:
        return
    with closing(Store(store.storage.reopen(), None, store.models, store.progress, None)) as own:
        own.current()
        if waiting := own.semantic.count_waiting(None):
            goes_on = "Search works meanwhile. If this is interrupted, `bywhom rebuild` goes on with it."
            log.info("Embedding %s. %s", plural(waiting, "passage"), goes_on)
        own.embed_new()


def unembedded(store: Store) -> str | None:
    if not (waiting := store.semantic.count_waiting(store.audiences)):
        return None
    return f"{plural(waiting, 'passage')}, found by full text only until `bywhom rebuild` or a search embeds them"


def model_issues(store: Store) -> Iterator[Issue]:
    from bywhom.nlp.locales import NEEDS_THE_EXTRA, has_the_extra

    models, index = store.models, store.current()
    if models.is_multilingual and not has_the_extra():
        problem, _, remedy = NEEDS_THE_EXTRA.partition(": ")
        yield Issue("note", "language", problem, remedy)
    if not models.is_multilingual and index.languages(None):
        sample = index.with_keys(index.sample(None, _SAMPLE), Filter())
        if 2 * sum(place.language != ENGLISH for place in sample) > len(sample):
            problem = "most of the text is not in English, and the models in use read only English"
            yield Issue("note", "language", problem, "`bywhom config language multilingual` chooses others")
    if models.enabled and models.server:
        try:
            models.server.embed_query("Hello.")
        except ModelUnavailable as error:
            yield Issue("note", "models.embed", str(error), "until then, search is on full text only")
