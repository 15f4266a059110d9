"""An answer that rests on a claim says whose it is and what is wrong with it, and gives both sides of a dispute."""

import re
from dataclasses import replace

from bywhom.base.records import Answer, Citation, Claim
from bywhom.base.records.claims import DEAD_END, DISPUTED, SUPPORTED
from bywhom.core.ask.choosing import Candidate
from bywhom.core.ask.question import Question
from bywhom.core.ask.quoting import Quote
from bywhom.core.search.finder import Finder

# In the reranker's logits: how far behind a passage a claim may be, and still be taken to be on the same point.
_SAME_POINT, _SAME_POINT_IF_OVERTAKEN = 2.5, 6.0


def claim_lead(ranked: list[Candidate], finder: Finder) -> Candidate | None:
    """A claim goes before a passage on the same point, unless the passage is later."""
    first = ranked[0]
    if claim := first.reading.ranked.claim:
        # What its source says now goes before a claim that the source has left behind.
        changed = {cited.source.origin for cited in claim.citations if cited.warning and cited.source}
        return next(
            (c for c in ranked if c.source.origin in changed and c.logit >= first.logit - _SAME_POINT_IF_OVERTAKEN),
            None,
        )
    unit = first.reading.units[first.unit]
    overtaken = finder.ended_claims_from(first.reading.passage, unit.start, unit.end)
    reach = _SAME_POINT_IF_OVERTAKEN if overtaken else _SAME_POINT
    for candidate in ranked:
        if (claim := candidate.reading.ranked.claim) and candidate.logit >= first.logit - reach:
            # Where a claim only repeats this source, the source's own words and surroundings say more.
            repeats = any(cited.source == first.source for cited in claim.citations) and not claim.warning
            if (
                not repeats
                and claim.kind != DEAD_END
                and (claim.date or "") + "~" >= (first.reading.passage.date or "")
            ):
                return candidate
    return None


def attributed(question: Question, text: str, quotes: list[Quote], finder: Finder) -> Answer:
    lead = quotes[0].reading.ranked.claim
    if lead and lead.status == DISPUTED:
        sides = sorted([lead, *finder.rivals(lead)], key=lambda side: side.date or "")
        said = " ".join(f"{_byline(side)}: “{side.statement}”" for side in sides)
        return Answer(
            True, f"This is disputed. {said}", [c for side in sides for c in citations_of(side)], claims=sides
        )
    citations: list[Citation] = []
    claims = {claim.id: claim for quote in quotes if (claim := quote.reading.ranked.claim)}
    for quote in quotes:
        if claim := quote.reading.ranked.claim:
            citations += citations_of(claim)
        else:
            ended = finder.ended_claims_from(quote.reading.passage, *quote.span)
            note = f"The claim drawn from this was {ended[0].warning}" if ended else None
            citations += [replace(cited, warning=cited.warning or note) for cited in quote.citations()]
            text += f" ({note})" if note and quote is quotes[0] else ""
    if lead:
        # A program may show this text without the citations.
        notes = [] if lead.standing == SUPPORTED else [_byline(lead)]
        if lead.warning:
            notes.append(lead.warning)
        text = _worded(question, text, lead) + (f" ({'; '.join(notes)})" if notes else "")
    distinct = [cited for n, cited in enumerate(citations) if not any(_repeats(cited, c) for c in citations[:n])]
    return Answer(True, text, distinct, claims=list(claims.values()))


def _repeats(one: Citation, other: Citation) -> bool:
    """A claim's evidence may also have been found as a passage."""
    within = one.quote in other.quote or other.quote in one.quote
    return one == other or (one.source == other.source and bool(one.claim or other.claim) and within)


def _worded(question: Question, text: str, claim: Claim) -> str:
    """The claim's own words, in place of those that were put around them for the models."""
    opening = re.match(r"(?:Yes|No)\. ", text)
    if claim.kind == DEAD_END:
        said = f"Rejected: {claim.statement}" + (
            f". {claim.reason[:1].upper()}{claim.reason[1:]}" if claim.reason else ""
        )
    elif question.form == "why" and claim.reason:
        said = claim.reason
    elif (
        claim.changes
        and text.startswith("The ")
        and text.rstrip(".").endswith(tuple(c.value or "\0" for c in claim.changes))
    ) or (
        not opening
        and text.rstrip(".") in " ".join([claim.statement, claim.reason or "", *(c.value or "" for c in claim.changes)])
    ):
        said = text
    else:
        said = claim.statement
    return (opening[0] if opening else "") + said


def citations_of(claim: Claim) -> list[Citation]:
    """Its evidence, if that bears it out. Otherwise the claim itself, as its author's word."""
    held = [cited for cited in claim.citations if not cited.warning] if claim.standing == SUPPORTED else []
    if held and not claim.reason:
        return [replace(cited, warning=claim.warning) for cited in held[:1]]
    words = (": " if claim.kind == DEAD_END else "\n").join(filter(None, (claim.statement, claim.reason)))
    own = Citation(None, claim.kind, words, 0, len(words), claim.author, claim.date, claim.warning, claim.id)
    return [own, *held[:1]]


def _byline(claim: Claim) -> str:
    return f"{claim.author}, {(claim.date or 'undated')[:10]}"
