"""What makes a place a remote, and the names of its files. They are laid out as a store's are."""

import re

from bywhom.base.errors import RemoteError
from bywhom.storage.ledger import FORMAT
from bywhom.storage.ledger.audiences import AUDIENCE
from bywhom.storage.ledger.lines import too_new
from bywhom.storage.ledger.receiving import Line
from bywhom.storage.remotes import Address, Listing, Put, Transport

# What file managers leave in any folder.
_LITTER = re.compile(r"\..*|desktop\.ini|thumbs\.db|icon\r|lost\+found", re.IGNORECASE)
_README = b"""# A bywhom memory

`bywhom sync` keeps these files. Do not edit or merge them: each line is verified by its hash, and an erasure
replaces the files' whole history.
"""


def is_litter(name: str) -> bool:
    return bool(_LITTER.fullmatch(name.rpartition("/")[2]))


def is_segment(name: str, audience: str) -> bool:
    """A program that copies folders may have made "x (conflicted copy).jsonl", which is read like any other."""
    return name.isprintable() and bool(re.fullmatch(rf'ledger/{audience}/[0-9a-f]{{16}}/[^/\\"]+\.jsonl', name))


def name_for(first: Line) -> str:
    """The same on every replica, so that two who send one operation do not both succeed."""
    one = first.operation
    return f"ledger/{one.audience}/{one.writer}/{one.sequence:010}-{one.hash[:8]}.jsonl"


def require_ours(transport: Transport, listing: Listing, address: Address, audience: str) -> None:
    """Refuses a place that holds anything but this audience's memory."""
    # In git, even a dotted file is somebody's work.
    if not any(address.kind == "git" or not is_litter(name) for name in listing.top):
        return
    held, format = ((one or b"").strip().decode(errors="replace") for one in transport.read(["audience", "format"]))
    if not AUDIENCE.fullmatch(held) and address.kind == "git":
        raise RemoteError(
            f"the branch {address.branch} of {address.shown} holds files that are not a memory, and was left alone; "
            "nothing here is lost: name a new branch with `bywhom remote add --branch`, and the next sync fills it"
        )
    if not AUDIENCE.fullmatch(held):
        raise RemoteError(f"{address.shown} holds files that are not a memory; give an empty place for the remote")
    if held != audience:
        raise RemoteError(f"{address.shown} holds the audience {held}, not {audience}; each needs a remote of its own")
    if format.isdecimal() and int(format) > FORMAT:
        raise too_new(int(format)).about(address.shown)


def front_matter(listing: Listing, address: Address, audience: str) -> list[Put]:
    """Those files at the root that are missing. `audience` is first, since it marks the place as ours."""
    files = {"audience": f"{audience}\n".encode(), "format": b"%d\n" % FORMAT, "README.md": _README}
    files |= {".gitattributes": b"* -text\n"} if address.kind == "git" else {}
    return [Put(name, content, "") for name, content in files.items() if name not in listing.top]
