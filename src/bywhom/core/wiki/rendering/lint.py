"""Checks the rendered files against Open Knowledge Format 0.2, and against the ledger. It changes nothing."""

import posixpath
import re
import tempfile
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import yaml

from bywhom.base.errors import StoreError
from bywhom.base.records import Issue
from bywhom.base.records.claims import DISPUTED, STALE
from bywhom.base.records.overviews import FOLDER, OVERVIEW
from bywhom.base.records.wiki import LintReport
from bywhom.core.claims.evidence import stored_text
from bywhom.core.store.store import Store
from bywhom.core.wiki.contents import page_content
from bywhom.core.wiki.editing.edits import audiences_rendered
from bywhom.core.wiki.editing.sentences import FRONT_MATTER
from bywhom.core.wiki.filing.folders import CROWDED
from bywhom.core.wiki.filing.librarian import waits_for_a_model
from bywhom.core.wiki.page_claims import PageClaims
from bywhom.core.wiki.rendering.bundle import Bundle, is_listing
from bywhom.core.wiki.rendering.parsing import blocks_of
from bywhom.core.wiki.rendering.refreshing import BundleRenderer
from bywhom.core.wiki.rendering.sections import SEE_ALSO

_BUILD = "`bywhom wiki build` mends it"
_LINK = re.compile(r"(?<!\\)\]\(([^)\s]+)\)")
_NOTE = re.compile(r"(?<!\\)\[\^([\w-]+)\]")
_CODE = re.compile(r"(?s)\\.|(`+)(?!`).+?(?<!`)\1(?!`)")


def lint(store: Store) -> LintReport:
    if store.storage.wiki_root:
        return _lint(store, store.storage.wiki_root)
    with tempfile.TemporaryDirectory() as folder:
        for audience in store.index.count_operations(store.audiences):
            BundleRenderer(store, audience, Path(folder)).run()
        return _lint(store, Path(folder))


def _lint(store: Store, root: Path) -> LintReport:
    issues, pages = list[Issue](), 0
    for audience in (one for one in audiences_rendered(root) if store.audiences is None or one in store.audiences):
        bundle = Bundle(root, audience)
        texts = {path: bundle.read(path) for path in bundle.paths()}
        faults = []
        for path, text in texts.items():
            faults += [(path, one) for one in (_listing_faults(path, text) if is_listing(path) else _page_faults(text))]
        faults += _link_faults(texts)
        faults += [(path, "it has been edited, and the edit is not yet taken in") for path, _ in bundle.edited()]
        issues += [Issue("error", f"{audience}/{path}", fault, _BUILD) for path, fault in faults]
        issues += _ledger_issues(store, PageClaims(store, audience), texts)
        pages += sum(not is_listing(path) and not path.startswith(f"{FOLDER}/") for path in texts)
    waiting = Counter(waits_for_a_model(store, source) for source in store.index.unfiled(store.audiences))
    for reason, count in waiting.items():
        issues.append(Issue("note", "sources", f"{count:,} not filed yet", reason or "`bywhom wiki build` files them"))
    return LintReport(not any(issue.severity == "error" for issue in issues), pages, issues)


def _page_faults(text: str) -> Iterator[str]:
    found = FRONT_MATTER.match(text)
    try:
        front = yaml.safe_load(found[1]) if found else None
    except yaml.YAMLError:
        front = None
    if not found or not isinstance(front, dict) or not front.get("type"):
        yield "it has no front matter with a type"
        return
    if front.get("status", "stable") not in ("draft", "stable", "deprecated"):
        yield "its status is not draft, stable or deprecated"
    listed = front["sources"] if isinstance(front.get("sources"), list) else []
    ids = {one.get("id") for one in listed if isinstance(one, dict) and one.get("resource")}
    body = list(_prose(text[found.end() :]))
    words = "\n".join(one.words for one in body)
    defined = set(re.findall(r"(?m)^\[\^([\w-]+)\]:", words))
    for label in sorted(set(_NOTE.findall(words)) - (defined & ids)):
        yield f"the footnote {label} lacks its text or its source"
    if front["type"] == OVERVIEW:
        return
    told = (one for one in body if not one.is_title and one.section[1] != SEE_ALSO and not one.words.startswith("[^"))
    for _, section in groupby(told, lambda one: one.section):
        # A callout and a source's date are block quotes, and need no footnote.
        last = next((one for one in reversed(list(section)) if not one.is_quoted or _NOTE.search(one.words)), None)
        if last and not _NOTE.search(last.words):
            yield f"this has no footnote: {last.words[:60]}"


class _Prose(NamedTuple):
    words: str
    section: tuple[int, str]
    """Where its section starts, and its heading."""
    is_title: bool
    is_quoted: bool


def _prose(body: str) -> Iterator[_Prose]:
    """Each paragraph and heading. What is code within it is left out."""
    section = 0, ""
    for n, block in enumerate(blocks_of(body)):
        if is_title := block.tag in ("h1", "h2"):
            section = n, block.children[0].content
        for node in (node for node in block.walk() if node.type == "inline"):
            words = _CODE.sub(lambda found: "``" if found[1] else found[0], node.content)
            yield _Prose(words, section, is_title, block.type == "blockquote")


def _listing_faults(path: str, text: str) -> Iterator[str]:
    front = FRONT_MATTER.match(text)
    if front and (path != "index.md" or front[1].strip() != 'okf_version: "0.2"'):
        yield "only the root's index may have front matter, and only its version"
    lines = [line for line in text[front.end() if front else 0 :].splitlines() if line.strip()]
    days = [line[3:] for line in lines if line.startswith("## ")]
    are_dates = all(re.fullmatch(r"\d{4}-\d\d-\d\d", day) for day in days)
    if path.endswith("log.md") and (not are_dates or days != sorted(days, reverse=True)):
        yield "its sections are not dates, the latest first"
    if path.endswith("index.md") and not all(re.match(r"#+ |\* \[.*\]\(\S+\) - ", line) for line in lines):
        yield "it has a line that is neither a heading nor an entry"


def _link_faults(texts: dict[str, str]) -> Iterator[tuple[str, str]]:
    listed = {"index.md", "log.md"}
    for path, text in texts.items():
        targets = (target for one in _prose(FRONT_MATTER.sub("", text)) for target in _LINK.findall(one.words))
        for target in (one for one in targets if not re.match(r"\w+:", one)):
            whole = posixpath.normpath(posixpath.join(posixpath.dirname(path), target.partition("#")[0])).lstrip("/")
            if path.endswith("index.md"):
                listed.add(whole)
            if whole not in texts:
                yield path, f"its link to {target} leads nowhere"
    yield from ((path, "no index lists it") for path in texts if path not in listed)


def _ledger_issues(store: Store, page_claims: PageClaims, texts: dict[str, str]) -> Iterator[Issue]:
    state, text_of = page_claims.state, cache(lambda source: stored_text(store, source))
    for page in page_claims.pages.values():
        held, where = page_content(page_claims, page), f"{page_claims.audience}/{page.path}"
        claims, text = [state.claim(history) for history in held.histories], texts.get(page.path, "")
        if any(f"[^{claim.id[:8]}]" not in text for claim in claims):
            yield Issue("error", where, "it lacks a claim that is placed on it", _BUILD)
        for history in page_claims.claims(page):
            if not state.statuses.is_on_file(history) and f"[^{history.id[:8]}]" in text:
                yield Issue("error", where, f"it shows {history.id[:8]}, which is no longer in force", _BUILD)
        for claim in claims:
            for cited in (one for one in claim.citations if one.source and one.source.kind == "document"):
                try:
                    found = text_of(cited.source).text[cited.start : cited.end] == cited.quote
                except StoreError:
                    found = False
                if not found:
                    fault = f"the quote of {claim.id[:8]} is not in its source"
                    yield Issue("error", where, fault, "run `bywhom doctor`")
            if claim.status in (STALE, DISPUTED):
                remedy = "`bywhom conflicts` shows both sides" if claim.status == DISPUTED else "correct or forget it"
                yield Issue("note", where, f"{claim.id[:8]} is {claim.status}", remedy)
    for folder in (folder for folder in page_claims.folders() if len(folder.pages) > CROWDED):
        where = f"{page_claims.audience}/{folder.path}"
        yield Issue("note", where, f"it has {len(folder.pages)} pages", "try `bywhom wiki split`")
