"""Where things are: the user's folder, the enclosing repository, and the store."""

import os
import re
from pathlib import Path

from bywhom.base.errors import Hint, InvalidInput

STORE_NAME = ".bywhom"
PROJECT_FILE = "bywhom.toml"


def home() -> Path:
    if chosen := os.environ.get("BYWHOM_HOME"):
        return Path(chosen).expanduser()
    import platformdirs

    return platformdirs.user_data_path("bywhom")


def work_tree(folder: Path) -> Path | None:
    return next((parent for parent in (folder, *folder.parents) if os.path.exists(parent / ".git")), None)  # noqa: PTH110


def main_tree(tree: Path) -> Path:
    """The repository's first work tree, which its linked work trees share a store with."""
    try:
        linked = tree / (tree / ".git").read_text(encoding="utf-8").removeprefix("gitdir:").strip()
        common = (linked / (linked / "commondir").read_text(encoding="utf-8").strip()).resolve()
    except (OSError, ValueError):
        return tree
    return common.parent if common.name == ".git" else common


def project_of(store: Path) -> Path | None:
    """The folder that claims' paths start from: the store's own project, or the work tree of it that is in use."""
    beside = store.parent if store.name == STORE_NAME else None
    try:
        here = Path.cwd()
    except FileNotFoundError:
        return beside
    tree = work_tree(here)
    if beside and not (tree and main_tree(tree) == beside.resolve()):
        return work_tree(beside) or beside
    return tree or here


def named_server(given: str | os.PathLike[str] | None = None) -> str | None:
    """The team server's URL, if that is what names the store."""
    chosen = given or os.environ.get("BYWHOM_STORE")
    is_server = isinstance(chosen, str) and chosen.lower().startswith(("http://", "https://"))
    return str(chosen).rstrip("/") if is_server else None


def named_database(given: str | os.PathLike[str] | None = None) -> str | None:
    """The PostgreSQL URL, if that is what names the store."""
    chosen = given or os.environ.get("BYWHOM_STORE")
    return chosen if isinstance(chosen, str) and chosen.lower().startswith(("postgresql://", "postgres://")) else None


def find_store(given: str | os.PathLike[str] | None = None) -> Path:
    """The store that a command means. It need not exist: then this is where the first write creates it."""
    if named_server(given) or named_database(given):
        kind = "a team server" if named_server(given) else "a database"
        raise InvalidInput(
            f"this needs a store on this machine, and not {kind}", Hint("--store", "name a folder with {}")
        )
    if chosen := given or os.environ.get("BYWHOM_STORE"):
        if re.match(r"\s*[A-Za-z][\w+.-]+:/|.*\b(?:host|dbname|password)=", str(chosen)) and not Path(chosen).is_dir():
            # The message does not repeat the name, since it may hold a password.
            raise InvalidInput("the store's name is no folder's; a URL starts with https://, http:// or postgresql://")
        return Path(chosen).expanduser().absolute()
    here = Path.cwd()
    tree = work_tree(here)
    for folder in (here, *here.parents):
        if (folder / STORE_NAME).is_dir():
            return folder / STORE_NAME
        if folder == tree and (main_tree(folder) / STORE_NAME).is_dir():
            return main_tree(folder) / STORE_NAME
    return (main_tree(tree) if tree else here) / STORE_NAME
