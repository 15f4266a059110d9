"""Checks claims again when their evidence has changed. Each verdict is an event, so replay runs no model."""

import re
from functools import cache

from msgspec.structs import replace

from bywhom.base.errors import BywhomError, ClaimRefused
from bywhom.base.records import Actor, Claim, Source
from bywhom.base.records.claims import STALE, SUPPORTED
from bywhom.base.text.markup import COMMENT
from bywhom.base.text.unseen import unseen_spans
from bywhom.core.check import find_as_shown, find_quote
from bywhom.core.check.verdict import is_for_its_language
from bywhom.core.claims.code import judge_code
from bywhom.core.claims.drafts import cite, store_quotes
from bywhom.core.claims.evidence import CitedEvidence, EvidenceText, examine, own_words, stored_text
from bywhom.core.ingest.origins import Origins
from bywhom.core.state import ClaimHistory
from bywhom.core.state.drift import follow, keeps_numbers
from bywhom.core.state.histories import GONE
from bywhom.core.store.store import Store
from bywhom.storage.index import Entry
from bywhom.storage.ledger import Event
from bywhom.storage.ledger.bodies import BACKGROUND, WRITTEN, CitationBody, event_of


class Rechecker:
    def __init__(self, store: Store, actor: Actor) -> None:
        self._store, self._actor, self._state = store, actor, store.state()
        self._text = cache(lambda source: stored_text(store, source))

    def run(self, code: bool) -> list[Claim]:
        """Returns the claims that it found stale. Only the default branch records what has become of code."""
        store, state, touched = self._store, self._state, []
        code = code and bool(store.tree and Origins().on_default_branch(store.tree / "_"))
        cited = state.index.of_kind("citation") if code else state.index.citing_replaced()
        histories = state.histories.owning(citation for citation in cited if citation.body)
        for done, history in enumerate(histories, start=1):
            for first in () if state.statuses.ended(history) else history.citations:
                latest = history.verdicts(first)
                refs = {"claim": [history.id], "citation": [first.id], "replaces": [one.id for one in latest]}
                if first.body.path:
                    events = self._recheck_code(history, latest[0], refs) if code else []
                else:
                    events = self._recheck_source(history, first, latest[0], refs)
                if events:
                    store.append(history.audience, self._actor, events)
                    touched.append(history.entry)
            store.progress("Checking again", done, len(histories))
        state = store.state()
        return [claim for claim in map(state.claim, state.in_force(touched)) if claim.status == STALE]

    def _recheck_source(
        self, history: ClaimHistory, first: Entry, latest: Entry, refs: dict[str, list[str]]
    ) -> list[Event]:
        if not (old := self._state.support.source(latest)):
            return []
        new, cited = self._latest_version(old), latest.body
        against = [new.id] if new else []
        # A verdict with no model is only for the time being.
        settled = cited.checker != "" or not self._store.models.enabled
        if new == old or (cited.label == GONE and latest.named("against") == against and settled):
            return []
        try:
            found = (
                self._find_evidence(history, first.body, cited, self._text(new), self._is_same_file(old, new))
                if new
                else f"{old.title} has been removed"
            )
        except BywhomError:
            return []
        since = new.date if new and new.date != old.date else None
        if isinstance(found, CitedEvidence):
            found.citation.since = since
            return cite(self._store, found, **refs)
        checker = first.body.checker if self._store.models.enabled or not new else ""
        gone = replace(cited, label=GONE, score=0.0, reasons=[found], since=since, checker=checker)
        return [event_of(gone, **refs, source=[old.id], message=latest.named("message"), against=against)]

    def _find_evidence(
        self, history: ClaimHistory, first: CitationBody, cited: CitationBody, text: EvidenceText, is_same_file: bool
    ) -> CitedEvidence | str:
        """The new evidence, or why there is none."""
        models, statement = self._store.models, history.statement
        # An edit to markup may change what is said, and a claim may rest on struck-out words that were once stored.
        has_struck_words = unseen_spans(re.sub(COMMENT, "", cited.quote))
        find = find_as_shown if is_same_file and not (text.messages or has_struck_words) else find_quote
        place = next(((n, span) for n, whole in text.wholes if (span := find(whole, cited.quote))), None)
        lost = f"{text.title} has changed, and no longer says so"
        if place and (history.body.via not in (None, WRITTEN) or not models.entailer()):
            verdict, evidence = own_words(text, *place, models)
            evidence.citation.label = first.label
            # The words are still there, and these models can say nothing against them.
            is_unread = is_for_its_language(verdict.reasons)
            holds = (
                verdict.label == SUPPORTED or is_unread or first.label != SUPPORTED or history.body.via == BACKGROUND
            )
            return evidence if holds else lost
        try:
            for quote in [cited.quote, None] if place else [None]:
                evidence = examine(statement, text, quote, models)
                is_unread = is_for_its_language(evidence.citation.reasons)
                if evidence.citation.label == SUPPORTED or (quote and (is_unread or first.label != SUPPORTED)):
                    return evidence
        except ClaimRefused:
            return f"{text.title} has changed, and now contradicts it"
        return lost

    def _is_same_file(self, old: Source, new: Source) -> bool:
        """Whether the two versions are one file, read in two ways. A text with no original is the file itself."""
        return len({original or text for text, original in map(self._store.index.blobs_of, (old, new))}) == 1

    def _recheck_code(self, history: ClaimHistory, latest: Entry, refs: dict[str, list[str]]) -> list[Event]:
        store, cited, statement = self._store, latest.body, history.statement
        if not store.tree or not self._state.support.can_follow(cited):
            return []
        region = follow(store.tree, cited.path, cited.quote, statement)
        if region and region.intact:
            if cited.label != GONE:
                return []
            back = replace(cited, label=history.citations[0].body.label, reasons=[])
            return [event_of(back, **refs, source=latest.named("source"))]
        if region and keeps_numbers(statement, cited.quote, region.text):
            verdict, evidence = judge_code(statement, region, cited.repository or "", store.models)
            if verdict.label == SUPPORTED:
                store_quotes(store, history.audience, [evidence])
                return cite(store, evidence, **refs)
        reason = f"the code at {cited.locator} has {'changed' if region else 'gone'}"
        gone = replace(cited, label=GONE, reasons=[reason])
        return [] if cited.label == GONE else [event_of(gone, **refs, source=latest.named("source"))]

    def _latest_version(self, source: Source) -> Source | None:
        """Follows a source through edits and moves, and to a file that was removed and has come back."""
        index, audience, passed = self._store.index, source.audience, {source.id}
        while later := [id for id in index.successors([source.id], audience) if id not in passed]:
            passed.update(later)
            versions = [found for id in later for found in index.with_id(id, (audience,))]
            versions = versions or [one for one in index.versions(source.origin, (audience,)) if one.current]
            if not versions:
                return None
            source = versions[-1]
        return source
