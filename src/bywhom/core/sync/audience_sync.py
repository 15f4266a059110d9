"""One audience's sync: pull, process what arrived, and push. It starts again if somebody else pushed first."""

import hashlib
import json
import random
import shutil
import time
from contextlib import suppress

from bywhom.base.disk import make_folder
from bywhom.base.errors import BywhomError, RemoteError, writing
from bywhom.base.records import Actor, Claim, Conflict, Problem
from bywhom.base.records.reports import Exchange
from bywhom.core.maintenance.operation_importer import OperationImporter, totals
from bywhom.core.store.store import Store
from bywhom.core.sync.layout import missing_root_files, require_memory
from bywhom.core.sync.publishing import page_changes
from bywhom.core.sync.pulling import Puller
from bywhom.core.sync.pushing import Pusher
from bywhom.core.sync.remote_state import RemoteState
from bywhom.storage.index.tables import CacheDamaged, CacheError
from bywhom.storage.ledger import Blobs
from bywhom.storage.ledger.blobs import Blob
from bywhom.storage.remotes import Address, ConcurrentWrite, connect

# Of those who push together, one wins each round.
_ROUNDS = 30


class AudienceSync:
    def __init__(self, store: Store, actor: Actor, audience: str, address: Address, timeout: int) -> None:
        self._store, self._audience, self._address = store, audience, address
        key = hashlib.sha256(f"{address.url}#{address.branch}".encode(errors="replace")).hexdigest()[:16]
        self._folder = store.remote_cache(audience) / key
        self._transport = connect(address, self._folder / "mirror", timeout)
        self._state = RemoteState(self._folder / "known.sqlite")
        self._importer = OperationImporter(store, actor, spared=audience)
        self._puller = Puller(store, audience, self._transport, self._state, self._importer)
        self._pusher = Pusher(store, audience, self._transport, self._state)
        self.conflicts: list[Conflict] = []
        self.stale: list[Claim] = []
        self.decided: list[Claim] = []
        self.error: BywhomError | None = None

    def run(self, full: bool) -> Exchange:
        """With `full`, the cached state of the remote is not trusted. A failure of the remote is kept in `error`."""
        with writing(self._folder):
            make_folder(self._folder)
            for earlier in (path for path in self._folder.parent.iterdir() if path != self._folder):
                shutil.rmtree(earlier, ignore_errors=True)
        try:
            if full:
                self._state.mark_unread(self._state.versions())
                self._state.forget_sent()
            self._run_rounds(full)
        except RemoteError as error:
            self.error = error
        except CacheDamaged:
            self._state.database.discard()
            raise
        finally:
            # The mirror may hold erased words, unless an exchange has been completed since they were erased.
            with suppress(CacheError):
                if self._erased_count() and self._state.get_note("tidied") != str(self._erased_count()):
                    shutil.rmtree(self._folder / "mirror", ignore_errors=True)
            self._state.database.close()
        return self._report()

    def _run_rounds(self, full: bool) -> None:
        for round in range(_ROUNDS):
            try:
                return self._round(full)
            except ConcurrentWrite as race:
                cause = str(race)
                time.sleep(random.uniform(0, min(0.05 * 2**round, 1.0)))
        detail = f" ({cause})" if cause else ""
        raise RemoteError(f"{self._address.shown} kept changing{detail}; sync again")

    def _round(self, full: bool) -> None:
        state, listing = self._state, self._transport.list_files()
        require_memory(self._transport, listing, self._address, self._audience)
        if state.get_note("epoch") != self._epoch():
            self._reread_lost()
        self._puller.pull(listing)
        conflicts, stale = self._importer.settle(complete=not self._puller.set_aside)
        self.conflicts, self.stale = conflicts, self.stale + stale
        self.decided = self._importer.decided()
        epoch, erased = self._epoch(), self._erased_count()
        if auditing := state.get_note("epoch") != epoch:
            state.forget_sent()
        absent = self._repair_blobs(auditing, full)
        root_files = missing_root_files(listing, self._address, self._audience)
        # With part of the ledger set aside, this copy's rendering would be out of date.
        if (pages := self._transport.pages()) is not None and (erased or not self._puller.set_aside):
            root_files += page_changes(self._store, self._audience, pages)
        self._pusher.push(listing, root_files, self._puller.replaceable, absent, full)
        if erased and not self._transport.unfinished and (auditing or state.get_note("tidied") != str(erased)):
            self._transport.prune()
        state.set_note("tidied", "" if self._transport.unfinished else str(erased))
        state.set_note("epoch", epoch)

    def _epoch(self) -> str:
        """A value that changes whenever the index is rebuilt, as after an erasure, damage or a restored backup."""
        return self._store.current().identity()

    def _erased_count(self) -> int:
        return len(self._store.index.erased.ids(self._audience))

    def _reread_lost(self) -> None:
        """Marks for rereading the remote's files that have operations which this store has lost."""
        files = ((name, self._state.hashes(name)) for name in self._state.versions())
        self._state.mark_unread([name for name, hashes in files if self._store.index.has_operations(hashes) != hashes])

    def _repair_blobs(self, auditing: bool, full: bool) -> list[Blob]:
        """Fetches the blobs that this store lacks, and returns those that the remote lacks."""
        index, importer, audience = self._store.index, self._importer, self._audience
        wanted = {Blob(*one) for one in json.loads(self._state.get_note("missing") or "[]")} | importer.missing
        if auditing:
            live = index.blobs(audience)
        else:
            live = [blob for blob in wanted if index.erased.holders(blob.name, audience)]
        importer.missing = set()
        importer.fetch(live, self._puller.fetch)
        self._state.set_note("missing", json.dumps(sorted(importer.missing)))
        if not auditing:
            return []
        if full:
            return [blob for blob, held in self._puller.fetch(live) if held is None or Blobs.name(held) != blob.name]
        # The others go with the operations that name them.
        held, traced = self._transport.blobs(), self._state.traced_files()
        return [blob for blob in live if blob.place not in held and blob.place in traced]

    def _report(self) -> Exchange:
        puller, importer, mended = self._puller, self._importer, self._puller.replaceable & self._pusher.written
        aside = [Problem(name, cause) for name, cause in sorted(puller.set_aside.items()) if name not in mended]
        aside += [Problem(blob.place, "it is missing or altered") for blob in sorted(importer.missing)]
        warnings = [f"{name} was damaged, and has been mended from this store" for name in sorted(mended)]
        if puller.lost and not mended:
            outcome = "nothing here is lost" if self.error else "they have been sent again"
            warnings.append(f"the remote had lost {puller.lost:,} of its operations, as after a reset; {outcome}")
        for name in puller.gaps.values():
            warnings.append(f"the operation before {name} is missing; its writer's next sync sends it")
        if importer.was_copied:
            warnings.append("another copy of this store has written under its id, so this one takes a new id")
        if importer.uncompared:
            warnings.append(
                f"{importer.uncompared:,} claims came; `bywhom consolidate` compares them all for conflicts"
            )
        error = str(self.error) if self.error else self._transport.unfinished
        received, sent = totals(importer.counts), totals(self._pusher.counts)
        shown, rewritten = self._address.shown, len(self._pusher.rewritten)
        return Exchange(self._audience, shown, received, sent, rewritten, aside, warnings, error)
