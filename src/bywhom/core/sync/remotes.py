"""Names, lists and syncs a store's remotes, which are the settings `remote.<audience>`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from bywhom.base.disk import make_folder
from bywhom.base.errors import BywhomError, Hint, InvalidInput, NotFound, StoreError, writing
from bywhom.base.records import TEAM, Actor, Claim, Conflict, Setting
from bywhom.base.records.reports import Exchange, Remote, SyncReport
from bywhom.base.repository import hosted
from bywhom.base.settings import REMOTE, Settings
from bywhom.core.store.store import Store
from bywhom.core.sync.layout import require_memory
from bywhom.storage.ledger import check_audience
from bywhom.storage.remotes import Address, address_of, connect
from bywhom.storage.remotes.address import without_login

_LOCK_SECONDS = 600


def checked_address(store: Store, settings: Settings, audience: str, given: str, branch: str | None = None) -> Address:
    """Checks that what a user gave may be this audience's remote. No other machine is contacted."""
    settings.get(REMOTE + check_audience(audience))
    address = address_of(given, store.tree, Path.cwd())
    if branch and (address.kind != "git" or "#" in address.setting):
        raise InvalidInput("only a git remote has a branch, and only one")
    address = address_of(f"{address.setting}#{branch}", store.tree) if branch else address
    _require_own_place(store, settings, audience, address)
    if address.kind == "folder":
        folder = Path(address.url)
        if folder.resolve().is_relative_to(store.path.resolve()):
            raise InvalidInput(f"{folder} is within this store; give a folder that your teammates can reach")
        with writing(folder):
            folder.mkdir(parents=True, exist_ok=True)
        transport = connect(address, folder, 1)
        require_memory(transport, transport.list_files(), address, audience)
    return address


def describe_remote(store: Store, setting: Setting) -> Remote:
    audience, value = _audience(setting), setting.value or setting.untrusted or ""
    layer = setting.layer if setting.value else "project"
    try:
        address = address_of(value, store.tree)
    except InvalidInput as error:
        return Remote(audience, without_login(value), "unknown", layer, f"Nobody: {error}.", bool(setting.value))
    where = f", on the branch {address.branch}" if address.branch else ""
    readers = (
        f"{address.readers} will be able to read all of the audience {audience}{where}: its claims, its sources "
        "with their original files, and who recorded each. No other audience goes there, and private never leaves."
    )
    return Remote(audience, address.shown, address.kind, layer, readers, bool(setting.value))


def sync(
    store: Store, settings: Settings, prepare: Callable[[str], Actor], audience: str | None, full: bool
) -> SyncReport:
    """`team` goes first, since other audiences' claims may cite it. One remote's failure does not stop the others."""
    from bywhom.core.sync.audience_sync import AudienceSync

    remotes = [one for one in settings.remotes() if audience in (None, _audience(one)) and (one.value or one.untrusted)]
    remotes.sort(key=lambda one: _audience(one) != TEAM)
    if not remotes:
        option = "" if audience in (None, TEAM) else f" --audience {audience}"
        raise NotFound("there is no remote", Hint("remote add", "{} uses your git remote", f"origin{option}"))
    exchanges, conflicts, stale, decided = list[Exchange](), list[Conflict](), list[Claim](), list[Claim]()
    for setting in remotes:
        name, failure = _audience(setting), None
        try:
            address = address_of(_trusted_value(setting), store.tree)
            if name != TEAM:
                _require_own_place(store, settings, name, address)
            audience_sync = AudienceSync(store, prepare(name), name, address, int(settings["sync.timeout_seconds"]))
            with _sync_lock(store):
                exchange, failure = audience_sync.run(full), audience_sync.error
            conflicts.extend(audience_sync.conflicts)
            stale.extend(audience_sync.stale)
            decided.extend(audience_sync.decided)
        except BywhomError as error:
            exchange, failure = Exchange(name, describe_remote(store, setting).url, error=str(error)), error
        if failure and len(remotes) == 1 and not exchange.received.operations:
            raise failure
        exchanges.append(exchange)
    if any(one.received.operations for one in exchanges):
        store.embed_new()
    return _report(exchanges, conflicts, stale, decided)


def visible_report(report: SyncReport, audiences: tuple[str, ...]) -> SyncReport:
    """The part of a report that a reader of these audiences may see."""
    return _report(
        [one for one in report.remotes if one.audience in audiences],
        [one for one in report.conflicts if all(claim.audience in audiences for claim in one.claims)],
        [one for one in report.stale if one.audience in audiences],
        [one for one in report.decided if one.audience in audiences],
    )


def _report(
    exchanges: list[Exchange], conflicts: list[Conflict], stale: list[Claim], decided: list[Claim]
) -> SyncReport:
    return SyncReport(exchanges, conflicts, stale, any(one.error or one.set_aside for one in exchanges), decided)


@contextmanager
def _sync_lock(store: Store) -> Iterator[None]:
    """Allows one sync at a time. Other commands do not wait for this lock."""
    from filelock import FileLock, Timeout

    lock = FileLock(store.path / "local" / "sync.lock", timeout=_LOCK_SECONDS)
    with writing(store.path):
        make_folder(store.path / "local")
        try:
            lock.acquire()
        except Timeout as error:
            raise StoreError("another sync of this store is still running; end it or wait") from error
    try:
        with store.storage.scratch():
            yield
    finally:
        lock.release()


def _trusted_value(setting: Setting) -> str:
    if not setting.value:
        shown = without_login(setting.untrusted or "")
        raise InvalidInput(
            f"this project names the remote {shown}", Hint("trust", "if your memory may go there, run {}")
        )
    return setting.value


def _audience(setting: Setting) -> str:
    return setting.key.removeprefix(REMOTE)


def _require_own_place(store: Store, settings: Settings, audience: str, address: Address) -> None:
    for other in settings.remotes():
        if other.value and _audience(other) != audience and _same_place(address, other.value, store):
            raise InvalidInput(
                f"{address.shown} is the remote of {_audience(other)}, whose readers could read {audience} too; "
                "give each audience a place of its own"
            )


def _same_place(address: Address, other: str, store: Store) -> bool:
    """Two branches of one repository have the same readers, and so has a folder within another."""
    try:
        urls = address.url, address_of(other, store.tree).url
    except InvalidInput:
        return False
    places = sorted(f"{(hosted(url) or url.removeprefix('file://')).partition('?')[0].rstrip('/')}/" for url in urls)
    return places[1].startswith(places[0])
