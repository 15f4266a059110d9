"""The wiki's folders and pages."""

from markupsafe import Markup

from bywhom.base.errors import NotFound
from bywhom.base.records import TEAM
from bywhom.base.records.browsing import Article
from bywhom.base.records.wiki import Folder, Page
from bywhom.server.web.pages.links import page_url, url
from bywhom.server.web.pages.markup import wiki_block
from bywhom.server.web.pages.templating import macro
from bywhom.server.web.pages.visit import Pages, Redirect, View, Visit

pages = Pages()

_IN_A_FOLDER, _IN_THE_TREE = 50, 30


@pages.get("/wiki")
def folder(visit: Visit) -> View:
    wiki, audience, path = visit.memory.wiki, visit["audience"] or TEAM, visit["folder"]
    folders: list[Folder] = []

    def listed(limit: int, offset: int) -> list[Page]:
        folders.extend(wiki.tree(folder=path, limit=limit, offset=offset, audience=audience))
        return [page for one in folders for page in one.pages]

    shown = visit.paginate(listed, _IN_A_FOLDER)
    current = next((one for one in folders if one.path == path), None)
    if path and not current:
        raise NotFound("there is no such folder")
    subfolders = [one for one in folders if one.path and one.path.rpartition("/")[0] == path]
    # The first subfolders each show their first pages.
    previews = []
    for subfolder in subfolders[:24]:
        tree = wiki.tree(folder=subfolder.path, limit=6, audience=audience)
        previews += [one for one in tree if one.path == subfolder.path]
    values = {"folders": folders, "folder": current, "within": previews + subfolders[24:], "pages": shown}
    return View("folder", audience=audience, path=path, audiences=visit.memory.audiences(), **values)


@pages.get("/wiki/new")
def form(visit: Visit) -> View:
    audience = visit["audience"] or TEAM
    return View("new_page", audience=audience, folders=visit.memory.wiki.tree(folder="", limit=1, audience=audience))


@pages.get("/wiki/{audience}/{path:path}")
def page(visit: Visit, audience: str, path: str) -> View | Redirect:
    wiki = visit.memory.wiki
    article = wiki.show(path, audience=audience)
    if article.page.path != f"{path}.md":
        return Redirect(page_url(article.page, edit=visit.get("edit")))
    folders = wiki.tree(folder=article.page.folder, limit=_IN_THE_TREE + 1, audience=audience)
    claims = {note.claim.id: note.claim for note in article.notes}
    values = {"page": article.page, "blocks": _blocks(article), "folders": folders, "claims": claims}
    return View("page", article=article, audience=audience, path=article.page.folder, **values)


@pages.post("/wiki/write")
def write(visit: Visit) -> Redirect:
    wiki, audience = visit.memory.wiki, visit["audience"]
    where = {"section": visit.get("section"), "replaces": visit.get("replaces"), "folder": visit.fields.get("folder")}
    visit.audit(wiki.write(visit["page"], visit["text"], audience=audience, **where))
    saved = wiki.show(visit["page"], audience=audience).page
    return Redirect(page_url(saved, edit=visit.get("edit")), "It is saved.")


@pages.post("/wiki/move")
def move(visit: Visit) -> Redirect:
    moved = visit.memory.wiki.move(visit["page"], visit["folder"], audience=visit["audience"])
    visit.audit(moved)
    return Redirect(page_url(moved), "The page is moved.")


@pages.post("/wiki/rename")
def rename(visit: Visit) -> Redirect:
    renamed = visit.memory.wiki.rename(visit["page"], visit["title"], audience=visit["audience"])
    visit.audit(renamed)
    return Redirect(page_url(renamed), "The page is renamed.")


@pages.post("/wiki/remove")
def remove(visit: Visit) -> Redirect:
    """If that was the page's last claim, the page is gone too."""
    visit.audit(visit.memory.forget(visit["claim"], reason="taken off its page"))
    try:
        to = page_url(visit.memory.wiki.show(visit["page"], audience=visit["audience"]).page, edit=1)
    except NotFound:
        to = url("/wiki", audience=visit["audience"])
    return Redirect(to, "It is taken off the page, and stays in the history.")


def _blocks(article: Article) -> list[tuple[Markup, str | None]]:
    numbered = {note.label: (n, note) for n, note in enumerate(article.notes, start=1)}

    def mark(label: str) -> str:
        return macro("note_mark")(*numbered[label]) if label in numbered else ""

    return [(wiki_block(block.text, article.page, mark), block.claim) for block in article.blocks]
