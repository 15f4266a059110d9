"""What makes a folder a store."""

from contextlib import suppress
from pathlib import Path

from bywhom.base.disk import DRAFT_SUFFIX, make_folder, write_whole
from bywhom.base.errors import Hint, InvalidInput, NotFound, StoreError, explain, writing
from bywhom.base.paths import PROJECT_FILE
from bywhom.storage.ledger.lines import FORMAT, too_new

_STORE_ENTRIES = "ledger texts originals cache local wiki server format config.toml .gitignore .DS_Store".split()


def is_store(folder: Path) -> bool:
    with suppress(OSError):
        return (folder / "ledger").is_dir() and (folder / "format").is_file()
    return False


def create_store(root: Path) -> bool:
    """Makes the store if it is not there, and says whether it did. Several processes may do so at once."""
    with writing(root):
        if (root / "ledger").is_dir():
            return False
        if root.is_file():
            raise InvalidInput(f"{root} is a file; a store is a folder")
        make_folder(root)
        # The store's .gitignore hides all beside it, which must not befall a folder of the user's own files.
        if any(path.name not in _STORE_ENTRIES and path.suffix != DRAFT_SUFFIX for path in root.iterdir()):
            raise InvalidInput(f"{root} holds other files; give an empty or a new folder for the store")
        _require_format(root)
        write_whole(root / ".gitignore", b"*\n")
        write_whole(root / "format", b"%d\n" % FORMAT)
        make_folder(root / "ledger")
    return True


def require_store(root: Path) -> None:
    try:
        _require_format(root)
        if not (root / "ledger").is_dir():
            is_teams = (committed := root.parent / PROJECT_FILE).is_file() and b"remote" in committed.read_bytes()
            to_join = Hint("trust", "{} and `bywhom sync` bring the team's")
            raise NotFound(
                f"there is no store at {root}", to_join if is_teams else Hint("add", "{} creates one", "PATH")
            )
    except OSError as error:
        raise StoreError(f"cannot read the store at {root}: {explain(error)}") from error


def _require_format(root: Path) -> None:
    """Refuses a newer format. Each ledger line states its format too, so a missing file is no error."""
    stated = (root / "format").read_bytes().strip() if (root / "format").is_file() else b""
    if stated.isdigit() and int(stated) > FORMAT:
        raise too_new(int(stated))
