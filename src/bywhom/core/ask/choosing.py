"""Chooses the excerpt that leads an answer: the likeliest, unless something has taken its place."""

from dataclasses import dataclass

from bywhom.base.records import Source
from bywhom.base.records.claims import DEAD_END
from bywhom.core.ask.excerpts import Excerpt, excerpt_around
from bywhom.core.ask.question import Question
from bywhom.core.ask.signals import Candidate, shortlist
from bywhom.core.search.finder import Finder
from bywhom.core.search.sections import decides, is_background

_MOST_OPTIONS = 8
# A second excerpt costs the reader's time, so it must add this much probability.
_GAIN_FROM_TWO = 0.1
# In characters: for the name of the second excerpt's source.
_ROOM_FOR_A_LABEL = 50
# In the reranker's logits: how far behind a unit may be, and still be taken to be on the same point.
_SAME_POINT, _SAME_POINT_IF_ENDED = 2.5, 9.0


@dataclass(frozen=True)
class Option:
    excerpt: Excerpt
    best: Candidate
    """The likeliest of its units."""
    share: float
    """The probability that one of its units holds the answer."""

    @property
    def source(self) -> Source:
        return self.best.view.source

    @property
    def date(self) -> str:
        return (self.best.view.passage.date or "")[:10]

    def is_within(self, reach: float, of: "Option") -> bool:
        return self.best.signals["unit logit"] >= of.best.signals["unit logit"] - reach


def options(shares: dict[Candidate, float], limit: int, wants_many: bool) -> list[Option]:
    """An excerpt around each of the likeliest units, and around the best of each passage. The likeliest first."""
    ranked = sorted(shares, key=lambda one: -shares[one])
    found = []
    for one in shortlist(ranked, _MOST_OPTIONS):
        excerpt = excerpt_around(one.view, one.unit, limit - len(one.view.standing.warning or ""), wants_many)
        inside = [other for other in ranked if excerpt.holds(other.view, other.unit)]
        found.append(Option(excerpt, inside[0], sum(shares[other] for other in inside)))
    return sorted(found, key=lambda option: -option.share)


def shown(single: Option, shares: dict[Candidate, float], question: Question, limit: int) -> list[Option]:
    """The likeliest excerpt, or two of half its size.

    A record's background tells how things stood before, so its decision goes first. Otherwise two are shown only if
    together they are much likelier to hold the answer.
    """
    halves = options(shares, (limit - _ROOM_FOR_A_LABEL) // 2, question.wants_many)
    if question.kinds["why"] < 0.5 and (decision := _decision_after(single, halves)):
        return [decision, next(one for one in halves if one.best.view is single.best.view)]
    first, room = halves[0], limit - _ROOM_FOR_A_LABEL - halves[0].excerpt.size
    second = next((one for one in halves if one.excerpt.size <= room and _may_follow(one, first)), None)
    return [first, second] if second and first.share + second.share > single.share + _GAIN_FROM_TWO else [single]


def _decision_after(lead: Option, ranked: list[Option]) -> Option | None:
    decisions = (one for one in ranked if one.source == lead.source and decides(one.best.view.passage))
    is_before = is_background(lead.best.view.passage) and not decides(lead.best.view.passage)
    return next(decisions, None) if is_before else None


def _may_follow(second: Option, first: Option) -> bool:
    """Only other words of a document, and none that may be out of date beside the first."""
    views = first.best.view, second.best.view
    are_documents = all(view.source.kind == "document" and not view.ranked.claim for view in views)
    is_current = not second.best.view.standing.warning and not "" < second.date < first.date
    return are_documents and is_current and not first.excerpt.overlaps(second.excerpt)


def in_force(ranked: list[Option], finder: Finder) -> Option:
    """What holds now on the point of the likeliest option. By default, that is the option itself."""
    first = ranked[0]
    view, standing = first.best.view, first.best.view.standing
    if claim := view.ranked.claim:
        # What a source says now goes before a claim that the source has left behind.
        changed = {cited.source.origin for cited in claim.citations if cited.warning and cited.source}
        return _first([one for one in ranked if one.source.origin in changed], first, _SAME_POINT_IF_ENDED)
    if standing.successor:
        reach = _SAME_POINT if standing.partly else _SAME_POINT_IF_ENDED
        return _first([one for one in ranked if one.source == standing.successor], first, reach)
    if standing.retired:
        later = [one for one in ranked if one.date > first.date and not one.best.view.standing.warning]
        return _first(later, first, _SAME_POINT)
    unit = view.units[first.best.unit]
    reach = _SAME_POINT_IF_ENDED if finder.ended_claims_from(view.passage, unit.start, unit.end) else _SAME_POINT
    return _first([one for one in ranked if _is_claim_over(one, first)], first, reach)


def other_word(ranked: list[Option], lead: Option) -> Option | None:
    """What else must be cited: what the lead replaced, what was then decided, or another answer of another date."""
    if lead.excerpt != ranked[0].excerpt:
        return ranked[0]
    if decision := _decision_after(lead, ranked):
        return decision
    for one in ranked:
        words = one.best.span.words
        is_other = lead.date and one.date and one.date != lead.date and one.source != lead.source
        if (
            is_other
            and one.best.span.margin > min(0, lead.best.span.margin)
            and words not in lead.excerpt.text
            and one.is_within(_SAME_POINT, lead)
        ):
            return one
    return None


def _first(rivals: list[Option], otherwise: Option, reach: float) -> Option:
    return next((one for one in rivals if one.is_within(reach, otherwise)), otherwise)


def _is_claim_over(option: Option, passage: Option) -> bool:
    """Somebody has stood behind a claim, so it goes before a passage, unless it is older or only repeats that."""
    claim = option.best.view.ranked.claim
    if not claim or claim.warning or claim.kind == DEAD_END:
        return False
    repeats = any(cited.source == passage.source for cited in claim.citations)
    return not repeats and option.date + "~" >= passage.date
