"""Takes erased words out of every file of a store. Each step can be done again, so a killed one can be finished."""

import json
import shutil
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress

from bywhom.base.errors import writing
from bywhom.core.store.store import LAST_INIT, Store
from bywhom.storage.index.erased import SCRUBBING
from bywhom.storage.ledger import Segment
from bywhom.storage.ledger.blanking import blanked, strings_of
from bywhom.storage.ledger.blobs import Blob


def finish_scrub(store: Store) -> None:
    """Finishes an erasure that was interrupted, or that came from another copy. It waits for one that is under way."""
    with store.log.locked():
        if store.has_unfinished_erasure():
            scrub(store, store.index.erased.lingering())


def scrub(store: Store, erased: Collection[tuple[str, str]], spared: str | None = None) -> None:
    """Takes these events' bodies out of the logs, and their blobs, vectors and rows out of every other file.

    The mirrors of git remotes are deleted too, except that of the `spared` audience, which is in use.
    """
    from bywhom.nlp.llm.model import REPLIES

    storage = store.storage
    ids: dict[str, set[str]] = {}
    for audience, id in erased:
        ids.setdefault(audience, set()).add(id)
    with store.log.locked(), writing(store.path):
        storage.files.put(SCRUBBING, b"")
        changed, blobs = _blanked_segments(store, ids)
        every_id = {id for _, id in erased}
        # The wiki and the blobs go first, since only the bodies say which words and which files these are.
        if store.has_wiki:
            from bywhom.core.wiki.editing.erasing import clear

            clear(store, every_id, _erased_texts(store, every_id, changed, blobs))
        for blob in blobs:
            if ids[blob.audience].issuperset(store.index.erased.holders(blob.name, blob.audience)):
                store.blobs.remove(*blob)
        for mirror in (path for one in ids.keys() - {spared} for path in store.remote_cache(one).glob("*/mirror")):
            shutil.rmtree(mirror, ignore_errors=True)
        storage.files.clear(REPLIES)
        _drop_questions(store)
        if storage.has_accounts:
            storage.accounts.queue.clear_reports()
        storage.purge()
        _drop_vectors(store, every_id)
        for segment, content in changed.items():
            store.log.rewrite(segment.name, content)
        storage.compact()
        store.index.rebuild(store.progress)
        if store.has_wiki:
            from bywhom.core.wiki.editing.erasing import render_again

            render_again(store)
        storage.files.remove(SCRUBBING)


def _blanked_segments(store: Store, ids: Mapping[str, set[str]]) -> tuple[dict[Segment, bytes], set[Blob]]:
    """The new content of each segment that has one of these bodies, and the blobs that those bodies name."""
    changed, blobs = {}, set[Blob]()
    for segment in store.log.segments():
        if (audience := segment.name.partition("/")[0]) in ids:
            content = store.log.read(segment)
            kept, named = blanked(content, ids[audience], audience)
            if kept != content:
                changed[segment] = kept
            blobs |= named
    return changed, blobs


def _erased_texts(store: Store, ids: set[str], segments: Collection[Segment], blobs: set[Blob]) -> Iterator[str]:
    for segment in segments:
        yield from strings_of(store.log.read(segment), ids)
    for blob in (blob for blob in blobs if blob.shelf == "texts"):
        yield (store.blobs.get(*blob) or b"").decode(errors="replace")


def _drop_questions(store: Store) -> None:
    """Those that `init` offered are made of titles and claims."""
    with suppress(ValueError, TypeError):
        if last := store.storage.files.get(LAST_INIT):
            store.storage.files.put(LAST_INIT, json.dumps(json.loads(last) | {"questions": []}).encode())


def _drop_vectors(store: Store, ids: set[str]) -> None:
    """Drops the events' vectors for every model that was ever used, since a vector reveals much of its text."""
    wanted = store.index.erased.keys_but_for(ids)
    for vectors in map(store.storage.vectors, store.storage.vector_names()):
        if not vectors.discard_if_damaged():
            vectors.keep_only(wanted)
        vectors.close()
    store.semantic.close()
    store.claim_semantic.close()
