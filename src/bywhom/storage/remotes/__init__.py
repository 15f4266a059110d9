"""The places where copies of a store meet. Each only lists, reads and writes files; `sync` decides which."""

from pathlib import Path

from bywhom.storage.remotes.address import Address, address_of
from bywhom.storage.remotes.transport import Listing, Moved, Put, Transport

__all__ = ["Address", "Listing", "Moved", "Put", "Transport", "address_of", "connect"]


def connect(address: Address, mirror: Path, patience: int) -> Transport:
    """`mirror` is a folder that it may keep a copy in, and `patience` how many seconds of silence it waits out."""
    if address.kind == "git":
        from bywhom.storage.remotes.git import Branch

        return Branch(address, mirror, patience)
    if address.kind == "s3":
        from bywhom.storage.remotes.s3 import Bucket

        return Bucket(address, patience)
    from bywhom.storage.remotes.folder import Folder

    return Folder(Path(address.url), patience)
