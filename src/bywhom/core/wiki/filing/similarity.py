"""Which claims and pages are alike, by the local models. With none, by shared words."""

from collections import Counter
from collections.abc import Sequence

from bywhom.base.records.wiki import Page
from bywhom.base.text.evident import evident_language
from bywhom.base.text.language import ENGLISH, language_of
from bywhom.base.text.terms import key_of
from bywhom.core.check.exact import missing_figures
from bywhom.core.check.local_exact import figures_differ
from bywhom.core.check.own_words import why_unread
from bywhom.core.search.claims import rare
from bywhom.core.search.query import content_terms
from bywhom.core.state import ClaimHistory, ClaimState
from bywhom.core.store.store import Store
from bywhom.core.wiki.page_claims import PageClaims
from bywhom.nlp.english.negation import is_negative
from bywhom.nlp.models import Models
from bywhom.nlp.stems import overlap

_OFFERED = 12
# The entailment model's probability, each way round.
_SAME = 0.9


def nearest(store: Store, state: ClaimState, text: str) -> list[tuple[float, ClaimHistory]]:
    """Claims in force, the nearest first, each with a likeness of at most 1."""
    language = evident_language(text)
    if store.models.can_read(language) and (similarity := store.claim_semantic.compare(text, store.progress)):
        cosines = similarity.nearest_claims(state.index, _OFFERED)
        found = [(cosines[key_of(one.statement)], one) for one in state.in_force(state.index.with_keys(cosines))]
    else:
        entries = state.index.numbered(state.index.with_any(rare(state.index, content_terms(text, language)), _OFFERED))
        found = [(overlap(text, history.statement, language), history) for history in state.in_force(entries)]
    return sorted(found, key=lambda pair: -pair[0])


def near_pages(store: Store, page_claims: PageClaims, histories: Sequence[ClaimHistory]) -> list[tuple[float, Page]]:
    """The nearest first. A page's score is the mean, over the claims, of its nearest claim's likeness."""
    scores, own = Counter[Page](), set(histories)
    for history in histories:
        best: dict[Page, float] = {}
        for likeness, other in nearest(store, page_claims.state, history.statement):
            equals = (one for one in page_claims.state.statuses.with_equals(other) if one not in own)
            for page in filter(None, map(page_claims.page_of, equals)):
                best.setdefault(page, likeness)
        scores.update(best)
    return [(score / len(histories), page) for page, score in scores.most_common()]


def says_the_same(one: str, other: str, models: Models) -> bool:
    """Likeness cannot tell a duplicate from its denial, so each must entail the other, in figures and sign too."""
    pairs, languages = [(one, other), (other, one)], {language_of(one), language_of(other)} - {ENGLISH}
    if languages:
        may_differ = bool(why_unread(min(languages), models)) or figures_differ(one, other)
    else:
        may_differ = is_negative(one) != is_negative(other) or any(missing_figures(*pair) for pair in pairs)
    if may_differ or not (entailer := models.entailer()):
        return False
    # No rule knows another language's negations, so the model must also find that the two are the same claim.
    if languages and any(shares["same"] < 0.5 for shares in entailer.relations(pairs)):
        return False
    return all(result.entailed >= _SAME for result in entailer.judge(pairs))
