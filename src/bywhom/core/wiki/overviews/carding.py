"""Makes a document's card from the claims that were filed from it."""

import re
from collections import Counter
from collections.abc import Iterable

from bywhom.base.records import Source
from bywhom.base.records.claims import DEAD_END, DECISION
from bywhom.base.text.captions import path_words
from bywhom.base.text.language import ENGLISH
from bywhom.base.text.markup import plain
from bywhom.core.context.briefs import option_with_reason
from bywhom.core.search.record_names import is_a_record
from bywhom.core.search.source_kinds import path_of
from bywhom.core.state import ClaimHistory
from bywhom.core.wiki.contents import PageContent, page_content
from bywhom.core.wiki.overviews.card import Card
from bywhom.core.wiki.page_claims import PageClaims
from bywhom.core.wiki.rendering.summary import lead_of, summary
from bywhom.nlp.english import headings
from bywhom.nlp.stems import stems
from bywhom.storage.ledger.bodies import BACKGROUND

_MOST_OPTIONS, _MOST_SECTIONS = 4, 200
# How many passages tell a document's language.
_TOLD_BY = 5
_WHY, _ALTERNATIVES = re.compile(r"why\W*", re.I), re.compile(r"(?:\d+\W+)?alternatives\W*", re.I)


def card_of(page_claims: PageClaims, source: Source) -> Card | None:
    """None if nothing of the document is on a page."""
    state = page_claims.state
    own = {one for one in state.histories.owning(state.citations_of([source.id])) if one.body.via}
    pages = Counter(page for one in own if state.is_for_a_page(one) and (page := page_claims.page_of(one)))
    if not pages:
        return None
    page = max(pages, key=lambda one: (pages[one], one.path))
    shown = [one for one in page_content(page_claims, page).histories if own.intersection(state.histories.equals(one))]
    if not (lead := lead_of(page_claims, PageContent(page, shown, {}))):
        return None

    decisions = [state.claim(one) for one in shown if one.body.kind == DECISION]
    reasons = [one.statement for one in shown if one is not lead and _is_a_reason(page_claims.section(one, page))]
    reasons += [one.reason for one in decisions if one.reason]
    rejected = [option_with_reason(dead_end) for one in decisions for dead_end in one.rejected]
    rejected += [summary(one.statement, "") for one in shown if one.body.kind == DEAD_END and one is not lead]
    language = language_in(page_claims, source)
    is_unsure = not decisions if is_a_record(path_of(source)) else lead.body.via == BACKGROUND
    return Card(
        page.id,
        summary(lead.statement, page.title),
        lead.statement,
        _usage([page.title, source.title, *path_words(source.origin, "", 3)], shown, language),
        bool(decisions),
        summary(reasons[0], page.title) if reasons else "",
        rejected[:_MOST_OPTIONS],
        [] if rejected else _alternatives(page_claims, source)[:_MOST_OPTIONS],
        sorted({path for one in shown for path in one.body.paths}),
        language != ENGLISH and is_unsure,
    )


def language_in(page_claims: PageClaims, source: Source) -> str:
    """A title is too short to tell by itself."""
    opening = page_claims.index.passages_of(source, 0, _TOLD_BY) if page_claims.languages else []
    return Counter(passage.language for passage in opening).most_common(1)[0][0] if opening else ENGLISH


def _is_a_reason(section: str) -> bool:
    return bool(headings.REASONS.match(section) or _WHY.fullmatch(section))


def _alternatives(page_claims: PageClaims, source: Source) -> list[str]:
    """The headings, or else the bold openings of items, within a section of alternatives."""
    below, bold = list[str](), list[str]()
    for passage in page_claims.index.passages_of(source, 0, _MOST_SECTIONS):
        path = passage.heading.split(" > ")
        for n in (n for n, one in enumerate(path) if headings.OPTIONS.match(one) or _ALTERNATIVES.fullmatch(one)):
            below += path[n + 1 : n + 2]
            bold += re.findall(r"(?m)^(?:[-*+]|\d+[.)]) \*\*([^*\n]{3,120})\*\*", passage.text)
    return list(dict.fromkeys(plain(one).rstrip(":.") for one in below or bold))


def _usage(names: Iterable[str], histories: list[ClaimHistory], language: str) -> dict[str, float]:
    counts = Counter(word for one in histories for word in set(stems(one.statement, language)))
    named = stems(" ".join(names), language)
    return {word: round(counts[word] / len(histories), 2) for word in named if counts[word]}
