"""The transports for remotes. Each only lists, reads and writes files; `core.sync` decides which."""

from pathlib import Path

from bywhom.storage.remotes.address import Address, address_of
from bywhom.storage.remotes.transport import ConcurrentWrite, Listing, Put, Transport

__all__ = ["Address", "ConcurrentWrite", "Listing", "Put", "Transport", "address_of", "connect"]


def connect(address: Address, mirror: Path, timeout: int) -> Transport:
    """The transport may keep a copy in the folder `mirror`. It gives up after `timeout` seconds of silence."""
    if address.kind == "git":
        from bywhom.storage.remotes.git import GitRemote

        return GitRemote(address, mirror, timeout)
    if address.kind == "s3":
        from bywhom.storage.remotes.s3 import S3Remote

        return S3Remote(address, timeout)
    from bywhom.storage.remotes.folder import FolderRemote

    return FolderRemote(Path(address.url), timeout)
