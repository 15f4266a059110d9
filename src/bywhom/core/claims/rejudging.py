"""Checks again what an earlier version of the check supported, and what was judged by models that could not read it.

The earlier verdict is kept too.
"""

from msgspec.structs import replace

from bywhom.base.errors import BywhomError, ClaimRefused
from bywhom.base.records import Actor, Claim
from bywhom.base.records.claims import SUPPORTED, UNCONFIRMED
from bywhom.base.settings import DEFAULTS
from bywhom.base.text.language import ENGLISH
from bywhom.core.check.verdict import CHECKER, is_for_its_language, is_outdated
from bywhom.core.claims.code import judge_code
from bywhom.core.claims.evidence import examine, own_words, stored_text
from bywhom.core.state import ClaimHistory
from bywhom.core.state.drift import Region
from bywhom.core.store.store import Store
from bywhom.nlp.locales import has_the_extra
from bywhom.nlp.mixed import language_within
from bywhom.nlp.models import Models
from bywhom.storage.index import Entry
from bywhom.storage.ledger.bodies import CitationBody, event_of


def rejudge(store: Store, actor: Actor, histories: list[ClaimHistory]) -> list[Claim]:
    """Returns the claims that are no longer supported."""
    cited = ((history, first) for history in histories for first in history.citations)
    pairs = [(history, first) for history, first in cited if _is_due(history.verdicts(first)[0].body, store.models)]
    if not pairs or not store.models.entailer():
        return []
    supported = [history.id for history, first in pairs if history.verdicts(first)[0].body.label == SUPPORTED]
    for done, (history, first) in enumerate(pairs, start=1):
        latest = history.verdicts(first)
        if verdict := _verdict(store, history.statement, latest[0]):
            refs = {role: ids for role, ids in latest[0].refs.items() if role in ("source", "message")}
            refs |= {"claim": [history.id], "citation": [first.id], "replaces": [one.id for one in latest]}
            store.append(history.audience, actor, [event_of(verdict, **refs)])
        store.progress("Checking again", done, len(pairs))
    claims = store.state().claims(dict.fromkeys(supported))
    return [claim for claim in claims if claim.standing != SUPPORTED]


def _is_due(latest: CitationBody, models: Models) -> bool:
    can_read_all = models.is_multilingual and has_the_extra()
    if latest.label != SUPPORTED:
        return can_read_all and is_for_its_language(latest.reasons)
    english = DEFAULTS["models.entail"]
    was_misread = can_read_all and english in latest.checker and english != models.choices["entail"].name
    return is_outdated(latest.checker) or (was_misread and language_within(latest.quote, ENGLISH) != ENGLISH)


def _verdict(store: Store, statement: str, latest: Entry) -> CitationBody | None:
    """None if the evidence cannot be read just now."""
    cited: CitationBody = latest.body
    source = store.state().support.source(latest)
    try:
        if cited.path:
            new = judge_code(statement, Region(cited.path, 1, 1, cited.quote, True), "", store.models)[1].citation
        elif source:
            text, span = stored_text(store, source), (cited.start, cited.end)
            if is_for_its_language(cited.reasons) and statement == text.text[slice(*span)]:
                new = own_words(text, None, span, store.models)[1].citation
            else:
                new = examine(statement, text, cited.quote, store.models).citation
        else:
            return None
    except ClaimRefused as refusal:
        return replace(cited, label=UNCONFIRMED, checker=CHECKER, score=0.0, reasons=[str(refusal)], since=None)
    except BywhomError:
        return None
    label = SUPPORTED if new.label == SUPPORTED else UNCONFIRMED
    return replace(cited, label=label, checker=new.checker, score=new.score, reasons=new.reasons, since=None)
