"""The places where copies of a store meet. Each only lists, reads and writes files; `sync` decides which."""

from pathlib import Path

from bywhom.storage.remotes.address import Address, address_of
from bywhom.storage.remotes.transport import ConcurrentWrite, Listing, Put, Transport

__all__ = ["Address", "ConcurrentWrite", "Listing", "Put", "Transport", "address_of", "connect"]


def connect(address: Address, mirror: Path, patience: int) -> Transport:
    """`mirror` is a folder that it may keep a copy in, and `patience` how many seconds of silence it waits out."""
    if address.kind == "git":
        from bywhom.storage.remotes.git import GitRemote

        return GitRemote(address, mirror, patience)
    if address.kind == "s3":
        from bywhom.storage.remotes.s3 import S3Remote

        return S3Remote(address, patience)
    from bywhom.storage.remotes.folder import FolderRemote

    return FolderRemote(Path(address.url), patience)
