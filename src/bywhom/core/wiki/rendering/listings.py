"""The bundle's reserved files: an index for each folder, and the log."""

from collections.abc import Mapping
from itertools import groupby

from bywhom.base.records.wiki import Folder
from bywhom.core.wiki.page_claims import PageClaims
from bywhom.core.wiki.rendering.markdown import inline, link

_LOGGED = 200


def listings(page_claims: PageClaims, summaries: Mapping[str, str]) -> dict[str, str]:
    """`summaries` has one for each page that has something on it, by its id."""
    every = page_claims.folders()
    held = {folder.path: [page for page in folder.pages if page.id in summaries] for folder in every}
    counts = {
        one: sum(len(pages) for path, pages in held.items() if f"{path}/".startswith(f"{one}/".lstrip("/")))
        for one in held
    }
    folders, files = [folder for folder in every if counts[folder.path]], {}
    for folder in folders:
        path = f"{folder.path}/index.md".lstrip("/")
        below = [one for one in folders if one.path and one.path.rpartition("/")[0] == folder.path]
        lines = [
            f"* {link(_name(one), path, f'{one.path}/index.md')} - {_about(one, counts[one.path])}" for one in below
        ]
        for page in sorted(held[folder.path], key=lambda page: (page.title.casefold(), page.path)):
            title = page.title + "".join(f" ({value})" for value in page.fields.values())
            lines.append(f"* {link(title, path, page.path)} - {inline(summaries[page.id])}")
        head = (
            f"# {inline(_name(folder))}"
            if folder.path
            else f'---\nokf_version: "0.2"\n---\n\n# The {page_claims.audience} wiki'
        )
        files[path] = "\n".join([head, "", *lines, ""])
    return files | ({"log.md": _log(page_claims, summaries)} if files else {})


def _name(folder: Folder) -> str:
    return folder.path.rpartition("/")[2].replace("-", " ").capitalize()


def _about(folder: Folder, pages: int) -> str:
    return inline(folder.description) if folder.description else f"{pages} page{'s' * (pages != 1)}"


def _log(page_claims: PageClaims, summaries: Mapping[str, str]) -> str:
    """The latest changes to the pages that there are."""
    pages = (page for page in page_claims.pages.values() if page.id in summaries)
    events = [(event, page) for page in pages for event in page_claims.events(page)]
    lines = ["# Log"]
    latest = sorted(events, key=lambda pair: (pair[0].recorded, pair[0].order), reverse=True)[:_LOGGED]
    for day, group in groupby(latest, lambda pair: pair[0].recorded[:10]):
        lines += ["", f"## {day}", ""]
        for event, page in group:
            verb = (
                "Merged a page into"
                if event.named("into")
                else "Created"
                if not event.named("page")
                else "Renamed"
                if event.body.title
                else "Moved"
            )
            lines.append(f"* {verb} {link(page.title, 'log.md', page.path)}")
    return "\n".join([*lines, ""])
