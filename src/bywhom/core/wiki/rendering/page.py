"""One page as an Open Knowledge Format concept. All that it says is a claim, with its footnote."""

import json
import re
import textwrap
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date, timedelta

from bywhom.base.records import Citation, Claim, Source
from bywhom.base.records.claims import DECISION, DISPUTED, STALE, SUPPORTED
from bywhom.base.records.wiki import ENTITY, Page
from bywhom.base.text.sentences import pieces, plain
from bywhom.core.search.succession import is_partly_retired, is_retired, is_undecided, is_unsettled, pointed_at
from bywhom.core.state import ClaimHistory
from bywhom.core.wiki.filing.excerpts import DECIDING, gist
from bywhom.core.wiki.layout import slug
from bywhom.core.wiki.page_claims import PageClaims
from bywhom.core.wiki.rendering.markdown import blocks, flattened, inline, link, with_addresses

MADE_BY = "process:bywhom"
SEE_ALSO = "See also"
_MOST_MENTIONS, _LONGEST_QUOTE, _LONGEST_SUMMARY = 30, 160, 180


@dataclass
class PageContent:
    """What a page holds, before it is known which other pages there are to link to."""

    page: Page
    histories: list[ClaimHistory]
    mentions: dict[Page, list[ClaimHistory]]
    """For an entity: its claims on other pages."""

    @property
    def is_empty(self) -> bool:
        return not self.histories and not self.mentions


@dataclass
class Rendered:
    front: dict[str, object]
    parts: list[tuple[str, str]] = field(default_factory=list)
    """Each block of Markdown, with the id of the claim that it tells, if it tells one."""
    notes: dict[str, tuple[Claim, Citation | None]] = field(default_factory=dict)
    """By label. Their footnotes are the last part."""
    links: list[Page] = field(default_factory=list)

    @property
    def text(self) -> str:
        lines = []
        for key, value in self.front.items():
            listed = value if isinstance(value, list) else None
            lines += (
                [f"{key}:", *(f"  - {_yaml(one)}" for one in listed)]
                if listed
                else [f"{key}: {_yaml(value)}"] * bool(value)
            )
        return "\n".join(["---", *lines, "---", "", "\n\n".join(text for text, _ in self.parts), ""])


def page_content(page_claims: PageClaims, page: Page) -> PageContent:
    state, mentions = page_claims.state, dict[Page, list[ClaimHistory]]()
    groups = state.naming.candidates(("", page.title)) if page.type == ENTITY else []
    named = (
        state.index.last_mentioning({name for group in groups for name in group.folded}, _MOST_MENTIONS)
        if groups
        else []
    )
    for history in _shown(page_claims, state.histories.of(named)):
        if (other := page_claims.page_of(history)) and other is not page and other.fields == page.fields:
            mentions.setdefault(other, []).append(history)
    return PageContent(page, _shown(page_claims, page_claims.claims(page)), mentions)


def has_content(page_claims: PageClaims, page: Page) -> bool:
    """Most pages show that by their last claim."""
    return bool(_shown(page_claims, page_claims.claims(page, last=1))) or not page_content(page_claims, page).is_empty


def told(history: ClaimHistory, marks: str = "") -> str:
    return blocks(history.body.statement if history.body.via else with_addresses(history.body.statement), marks)


def _shown(page_claims: PageClaims, histories: list[ClaimHistory]) -> list[ClaimHistory]:
    """Those that may be relied on, one of any equals, in their sources' order."""
    state = page_claims.state
    held = (
        history
        for history in histories
        if state.is_relied_on(history) and not any(c.is_naming for c in history.body.changes)
    )
    distinct = {state.statuses.together(history)[0]: history for history in reversed(list(held))}.values()

    def place(history: ClaimHistory) -> tuple[object, ...]:
        cited = history.verdicts(history.citations[0])[0] if history.citations and history.body.via else None
        source = cited and state.support.source(cited)
        return (
            (0, source.origin, cited.body.start, history.id)
            if cited and source
            else (1, history.date or "", history.entry.order)
        )

    return sorted(distinct, key=place)


class Renderer:
    def __init__(self, page_claims: PageClaims, held: PageContent, exists: Callable[[Page], bool]) -> None:
        self._page_claims, self._state, self._sheet, self._page, self._exists = (
            page_claims,
            page_claims.state,
            held,
            held.page,
            exists,
        )
        self._parts: list[tuple[str, str]] = []
        self._notes: dict[str, tuple[Claim, Citation | None]] = {}
        self._conflicts: set[str] = set()
        self._links: dict[Page, None] = {}

    def render(self) -> Rendered:
        sections = self._sections()
        fields = "".join(f" ({inline(name)}: {inline(value)})" for name, value in self._page.fields.items())
        self._say(f"# {inline(self._page.title)}{fields}")
        latest = (
            history.verdicts(first)[0]
            for history in self._sheet.histories
            if history.body.via
            for first in history.citations
        )
        sources = list(dict.fromkeys(filter(None, map(self._state.support.source, latest))))
        for source in sources:
            self._introduce(source, named=len(sources) > 1)
        for n, (section, histories) in enumerate(sections.items()):
            self._say(f"## {inline(section)}" if n and section else "")
            for history in histories:
                self._claim(history, own=True)
        for other, histories in sorted(self._sheet.mentions.items(), key=lambda pair: pair[0].path):
            self._say(f"## In {self._link(other)}")
            for history in histories:
                self._claim(history, own=False)
        self._see_also()
        self._say("\n".join(f"[^{label}]: {_footnote(*note)}" for label, note in self._notes.items()))
        lead = next((history for histories in sections.values() for history in histories), None)
        return Rendered(self._front(lead, sources), self._parts, self._notes, list(self._links))

    def _sections(self) -> dict[str, list[ClaimHistory]]:
        """The first is the summary: what was decided, or else the opening."""
        sections: dict[str, list[ClaimHistory]] = {}
        for history in self._sheet.histories:
            placement = self._page_claims.placement(history)
            sections.setdefault(placement.body.section if placement else "", []).append(history)
        deciding = [
            name for name, histories in sections.items() if any(history.body.kind == DECISION for history in histories)
        ]
        deciding.sort(key=lambda name: not DECIDING.search(name))
        if deciding and "" not in sections and sections[deciding[0]][0].body.kind != DECISION:
            sections[""] = [next(history for history in sections[deciding[0]] if history.body.kind == DECISION)]
            sections[deciding[0]].remove(sections[""][0])
        first = "" if "" in sections else next(iter(deciding or sections), "")
        return {name: sections[name] for name in dict.fromkeys([first, *deciding[:1], *sections]) if name in sections}

    def _say(self, text: str, claim: str = "") -> None:
        self._parts += [(text, claim)] * bool(text)

    def _cited(self, history: ClaimHistory) -> list[Citation]:
        # Replicas that filed one source apart each cite the same words.
        every = self._state.claim(history).citations
        cited = list({(one.source and one.source.origin, one.locator, one.quote): one for one in every}.values())
        return [one for one in cited if not one.source or one.source.fields == self._page.fields] or cited

    def _marks(self, history: ClaimHistory, claim: Claim) -> str:
        cited = self._cited(history)[:3] if claim.standing == SUPPORTED else []
        labels = {f"{claim.id[:8]}{f'-{n}' * bool(n)}": one for n, one in enumerate(cited or [None])}
        self._notes |= {label: (claim, one) for label, one in labels.items()}
        return "".join(f"[^{label}]" for label in labels)

    def _claim(self, history: ClaimHistory, own: bool) -> None:
        claim = self._state.claim(history)
        marks = self._marks(history, claim)
        self._say(told(history, marks), history.id if own else "")
        if own:
            reason = claim.reason if history.body.via != "import" else None
            self._say(blocks(f"Why: {reason}", marks) if reason else "")
            changes = (
                f"{c.name} of {c.entity}: {c.value}"
                for c in claim.changes
                if c.action == "set" and not c.replaced_by and c.name != "description"
            )
            links = (
                f"{c.entity} {c.name} {c.value}" for c in claim.changes if c.action == "link" and not c.replaced_by
            )
            rejected = (f"Rejected: {one.option}{f' ({one.reason})' if one.reason else ''}" for one in claim.rejected)
            self._say("\n".join(f"- {inline(one)}{marks}" for one in (*changes, *links, *rejected)))
        warnings = [part for part in (claim.warning or "").split("; ") if part and not part.startswith("disputed by")]
        self._say(f"> [!NOTE]\n> {inline('; '.join(warnings))}." if warnings else "")
        for dispute in (one for one in self._state.statuses.disputes(history) if one.id not in self._conflicts):
            self._conflicts.add(dispute.id)
            lines = [f"**Conflict** {dispute.id[:8]}: {inline(dispute.reason)}."]
            for side in dispute.sides:
                other = self._state.claim(side)
                by = f"{inline(other.author)}, {(other.date or 'undated')[:10]}"
                lines.append(f"- {inline(plain(other.statement))} ({by}){self._marks(side, other)}")
            self._say("\n".join(f"> {line}" for line in ["[!WARNING]", *lines]))

    def _introduce(self, source: Source, named: bool) -> None:
        """With its date and status, as a callout unless it is in force."""
        is_open = is_unsettled(source) or is_undecided(source)
        callout = "> [!WARNING]\n" if is_retired(source) else "> [!NOTE]\n" * is_open
        said = inline(" · ".join(filter(None, (source.title * named, (source.date or "")[:10], source.status))))
        self._say(f"{callout}> {said}{self._successor(source)}" if said and (callout or not named) else "")

    def _successor(self, source: Source) -> str:
        if not is_retired(source):
            return ""
        founded = {
            id: page
            for page in self._page_claims.pages.values()
            for id in self._page_claims.events(page)[0].named("source")
        }
        others = [
            one
            for id in founded
            for one in self._page_claims.sources.with_id(id, self._state.audiences)
            if one != source
        ]
        later = (
            pointed_at((source.status or "").partition(" by ")[2], others) if " by " in (source.status or "") else None
        )
        return f". Read {self._link(founded[later.id])}." if later else ""

    def _link(self, other: Page) -> str:
        if not self._exists(other):
            return inline(other.title)
        self._links[other] = None
        return link(other.title, self._page.path, other.path)

    def _see_also(self) -> None:
        page_claims, page = self._page_claims, self._page
        groups = (group for history in self._sheet.histories for group in self._state.naming.groups_of(history))
        entities = (page_claims.titled(name, page.fields) for group in groups for name in sorted(group.folded))
        others = dict.fromkeys([*page_claims.related(page)[:8], *filter(None, entities)])
        listed = [
            f"- {self._link(one)}"
            for one in others
            if one is not page and one not in self._sheet.mentions and self._exists(one)
        ]
        self._say(f"## {SEE_ALSO}" * bool(listed))
        self._say("\n".join(listed))

    def _front(self, lead: ClaimHistory | None, sources: list[Source]) -> dict[str, object]:
        every = [
            *self._sheet.histories,
            *(history for histories in self._sheet.mentions.values() for history in histories),
        ]
        claims = [claim for claim, _ in self._notes.values()]
        checked = [
            mark.recorded
            for history in every
            for first in history.citations
            for mark in history.verdicts(first)[:1]
            if mark.body.label == SUPPORTED
        ]
        stood = {
            history.author: history.entry.recorded
            for history in every
            if not history.entry.agent and not history.body.via
        }
        verified = [{"by": "process:bywhom-check", "at": max(checked)}] if checked else []
        verified += [{"by": f"human:{slug(name)}", "at": at} for name, at in sorted(stood.items())]
        retired = sources and all(is_retired(one) and not is_partly_retired(one) for one in sources)
        gone = claims and all(claim.status == STALE for claim in claims)
        doubted = (sources and all(map(is_unsettled, sources))) or any(claim.status == DISPUTED for claim in claims)
        return {
            "type": self._page.type,
            "title": self._page.title,
            "description": _summary(lead.body.statement, self._page.title)
            if lead
            else f"What {len(self._sheet.mentions)} pages say of {self._page.title}.",
            "tags": [slug(f"{key} {value}") for key, value in self._page.fields.items()],
            "status": "deprecated" if retired or gone else "draft" if doubted else "stable",
            "stale_after": min(
                (_end_of(day) for claim in claims for day in (claim.expires, claim.review_by) if day), default=""
            ),
            "generated": {
                "by": MADE_BY,
                "at": max(
                    one.recorded
                    for one in (*(history.entry for history in every), *self._page_claims.events(self._page))
                ),
            },
            "verified": verified,
            "sources": [_source(label, *note) for label, note in self._notes.items()],
            "page": self._page.id,
        }


def _yaml(value: object) -> str:
    """JSON is YAML, once the characters that YAML takes for line ends or forbids are escaped."""
    text = json.dumps(value, ensure_ascii=False)
    return text if text.isprintable() else "".join(one if one.isprintable() else f"\\U{ord(one):08x}" for one in text)


def _summary(statement: str, title: str) -> str:
    """Its most telling sentence; or its beginning, if it is a list or leads into one."""
    prose = [one for one in pieces(statement) if one.kind in ("sentence", "item")]
    said = [plain(statement[one.start : one.end]) for one in prose] or [flattened(statement)]
    whole = [one for one in said if len(one) >= 40 and not one.endswith(":")]
    if whole and all(one.kind == "sentence" for one in prose):
        said = [whole[gist(whole, title)]]
    return textwrap.shorten(re.sub(r"(?::|[│├└].*)$", "…", " ".join(said)), _LONGEST_SUMMARY, placeholder="…")


def _end_of(day: str) -> str:
    """A date lasts to the end of its day, month or year."""
    year, month, of_month = [*map(int, day.split("-")), 0, 0][:3]
    if year >= 9999:
        return "9999-12-31T00:00:00Z"
    following = date(year + (month in (0, 12)), month % 12 + 1 if month else 1, 1)
    return f"{date(year, month, of_month) + timedelta(1) if of_month else following}T00:00:00Z"


def _source(label: str, claim: Claim, cited: Citation | None) -> dict[str, str]:
    if not cited or not cited.source:
        return {"id": label, "resource": f"bywhom:claim/{claim.id}", "author": f"human:{slug(claim.author)}"}
    source = cited.source
    # An origin outside a repository is a path on somebody's machine.
    resource = source.origin if source.origin.startswith(("http://", "https://")) else f"bywhom:source/{source.id}"
    return {"id": label, "resource": resource, "title": source.title}


def _footnote(claim: Claim, cited: Citation | None) -> str:
    if not cited or not cited.source:
        who = f"{claim.agent} for {claim.author}" if claim.agent else ", ".join(claim.authors)
        return inline(f"Stated by {who}, {(claim.date or 'undated')[:10]}.")
    quote = flattened(cited.quote)
    quote = textwrap.shorten(quote, _LONGEST_QUOTE, placeholder=" …") if cited.quote == claim.statement else quote
    place = ", ".join(filter(None, (cited.source.title, cited.locator, cited.speaker, (cited.date or "")[:10])))
    return inline(f"“{quote}” — {place}")
