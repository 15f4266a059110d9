"""The librarian's steps that can be replaced. The check cannot."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import msgspec

from bywhom.base.records import Claim, Source
from bywhom.base.records.wiki import Folder, Page
from bywhom.nlp.llm import LanguageModel

NEW, DUPLICATE, NEWER, CONFLICT = "new", "duplicate", "newer", "conflict"


@dataclass(frozen=True)
class Steps:
    """Each step may return None, to leave that one case to the built-in rule."""

    propose: Callable[[Source, str], Sequence[Mapping[str, Any]] | None] | None = None
    """For a part of a source: claims, each with a `statement` and a `quote`, and optionally a `kind` and `about`."""
    match: Callable[[str, list[Claim]], tuple[str, Claim | None] | None] | None = None
    """For a statement and the claims most like it: one of those four relations, and the claim that it stands so to."""
    place: Callable[[list[Claim], list[Page]], str | None] | None = None
    """For claims that belong together, and the likeliest pages: the title of a page, old or new."""
    route: Callable[[Page, list[Folder]], str | None] | None = None
    """For a new page, and the open folders: a folder's path."""
    link: Callable[[Page, list[Page]], Sequence[Page] | None] | None = None
    """For a new page, and those nearest to it: the ones to link to."""


class _Choice(msgspec.Struct):
    choice: int = 0


def decided_by(model: LanguageModel, given: Steps) -> Steps:
    """The model only chooses among what the local models offer."""

    def choose(question: str, subject: object, options: Sequence[object]) -> int | None:
        asked = {"question": question, "subject": subject, "options": dict(enumerate(options, start=1))}
        choice = model.reply("choose", asked, _Choice).choice if options else 0
        return choice - 1 if 0 < choice <= len(options) else None

    def match(statement: str, claims: list[Claim]) -> tuple[str, Claim | None]:
        options = [claim.statement for claim in claims]
        n = choose("Which option says the same as the subject, no more and no less?", statement, options)
        return (NEW, None) if n is None else (DUPLICATE, claims[n])

    def place(claims: list[Claim], pages: list[Page]) -> str | None:
        n = choose("On which page do these claims belong?", [c.statement for c in claims[:8]], [p.title for p in pages])
        return None if n is None else pages[n].title

    def route(page: Page, folders: list[Folder]) -> str | None:
        options = [[one.path, one.description, [held.title for held in one.pages[:5]]] for one in folders[:40]]
        n = choose("In which folder does this page belong?", page.title, options)
        return None if n is None else folders[n].path

    return replace(given, match=given.match or match, place=given.place or place, route=given.route or route)
