"""Turns what is new in the sources into claims, by rule. Reading a source twice adds nothing."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from bywhom.base.errors import StoreError
from bywhom.base.records import ASSISTANT, SOURCE_KINDS, TOOL, USER, Actor, Claim, Filter, Source, is_private
from bywhom.base.records.claims import SUPPORTED
from bywhom.base.records.reports import ConsolidateReport, Skip
from bywhom.base.text.sentences import BULLET
from bywhom.base.text.terms import fold
from bywhom.core.claims.aliases import equated, was_undone
from bywhom.core.claims.comparing import Comparer
from bywhom.core.claims.drafts import Draft
from bywhom.core.claims.entities import naming
from bywhom.core.claims.evidence import EvidenceText, own_words, stored_text
from bywhom.core.claims.extracting import extract_claims
from bywhom.core.claims.proposals import in_utc, is_future
from bywhom.core.claims.rechecking import Rechecker
from bywhom.core.claims.writer import ClaimWriter
from bywhom.core.search.succession import is_undecided, status_of, warning
from bywhom.core.state import ClaimState
from bywhom.core.store.store import Store
from bywhom.storage.ledger.bodies import ClaimBody

_PROSE = ("", ".md", ".markdown", ".mdx", ".txt", ".rst", ".html", ".htm", ".pdf", ".docx", ".odt", ".eml", ".epub")
_SHOWN = 200


@dataclass
class Consolidator:
    store: Store
    actor: Actor
    explain: bool
    dry_run: bool
    _skipped: list[Skip] = field(default_factory=list)
    _passed_over: int = 0

    def run(self, again: bool) -> ConsolidateReport:
        """Also checks again the claims whose evidence has changed, and compares those that have not been."""
        store = self.store
        before = {dispute.id for dispute in store.state().disputes()}
        stale = [] if self.dry_run else Rechecker(store, self.actor).run(code=True)
        read, claims = self.draw_from(store.index.sources(Filter(store.audiences)), again)
        if not self.dry_run:
            Comparer(store, self.actor).catch_up()
            state = store.state()
            claims = [
                state.claim(history)
                for history in state.in_force(state.histories.entries(claim.id for claim in claims))
            ]
        state = store.state()
        conflicts = [state.conflict(dispute) for dispute in state.disputes() if dispute.id not in before]
        return ConsolidateReport(read, claims, stale, conflicts, self._passed_over, self._skipped, self.dry_run)

    def draw_from(self, given: list[Source], again: bool = False) -> tuple[int, list[Claim]]:
        """Gives how many of these sources had something new to read, and the claims."""
        store, claims, read = self.store, list[Claim](), 0
        reached = {} if again else store.index.checkpoints()
        sources = [source for source in given if source.kind in SOURCE_KINDS and source.kind != "attempt"]
        for done, source in enumerate(sorted(sources, key=lambda one: (one.date or "", one.added)), start=1):
            if (last := store.index.last_position(source)) > reached.get(source.id, -1):
                claims += self._read(source, reached.get(source.id, -1) + 1, last)
                read += 1
            store.progress("Consolidating", done, len(sources))
        return read, claims

    def _read(self, source: Source, first: int, last: int) -> list[Claim]:
        store, writer = self.store, ClaimWriter(self.store, self.actor)
        try:
            text = stored_text(store, source)
        except StoreError as error:
            self._skip(source, "", source.title, str(error))
            return []
        new = {message.id for _, message in store.index.messages_from(source.id, source.audience, first)}
        drafts = list(self._drafts(source, text, new))
        if self.dry_run:
            return writer.rehearse(drafts, False, True) if drafts else []
        claims = writer.write(drafts) if drafts else []
        store.index.keep_checkpoint(source, last)
        return claims

    def _drafts(self, source: Source, text: EvidenceText, new: set[str]) -> Iterator[Draft]:
        state = self.store.state()
        past = _EarlierClaims(self.store, state, source)
        if reason := past.bar or _why_not(source):
            self._skip(source, "", source.title, reason)
            return
        for n, whole in (one for one in text.wholes if one[0] is None or text.messages[one[0]].id in new):
            message = None if n is None else text.messages[n]
            locator, speaker = (message.id, message.speaker) if message else ("", source.author)
            if message and (speaker in (ASSISTANT, TOOL, "system") or locator in past.erased):
                reason = "a claim drawn from it was erased" if locator in past.erased else "no person said it"
                self._skip(source, locator, whole, reason)
                continue
            for span, kind, reason in extract_claims(whole, formal=not message):
                said = whole[slice(*span)]
                statement = " ".join(
                    said[bullet.end() if (bullet := BULLET.match(said)) else 0 :].replace("**", "").split()
                )
                if kind and not (reason := past.verdict_on(statement, locator, span)):
                    verdict, evidence = own_words(text, n, span)
                    reason = "" if verdict.label == SUPPORTED else verdict.reasons[0]
                if not kind or reason:
                    self._skip(source, locator, said, reason)
                    continue
                body = ClaimBody(kind, statement, said_by=source.added_by if speaker == USER else speaker)
                body.offered = speaker == USER and is_private(source.audience)
                yield Draft(dated(body, evidence.citation.date), source.audience, [evidence])
        yield from self._aliases(state, source, text, new, past)

    def _aliases(
        self, state: ClaimState, source: Source, text: EvidenceText, new: set[str], past: "_EarlierClaims"
    ) -> Iterator[Draft]:
        """A name that is no entity's, where a sentence equates it with one that is."""
        readable, given = self.store.state_for(source.audience), set[str]()
        for left, right, n, span in equated(text) if state.index.has_entities() else ():
            message = None if n is None else text.messages[n]
            if message and (message.id not in new - past.erased or message.speaker in (ASSISTANT, TOOL)):
                continue
            known = [[g for name in side for g in readable.naming.candidates(("", name))] for side in (left, right)]
            for groups, others, names in ((known[0], known[1], right), (known[1], known[0], left)):
                if len(set(groups)) == 1 and not others and names and fold(names[0]) not in given:
                    verdict, evidence = own_words(text, n, span)
                    if (
                        verdict.label == SUPPORTED
                        and not was_undone(state, names[0])
                        and readable.naming.is_live(groups[0])
                    ):
                        given.add(fold(names[0]))
                        body = naming("alias", (groups[0].name[0], names[0]), groups[0].name)
                        yield Draft(dated(body, evidence.citation.date), source.audience, [evidence])

    def _skip(self, source: Source, locator: str, text: str, reason: str) -> None:
        self._passed_over += 1
        if self.explain:
            shown = " ".join(text[: 2 * _SHOWN].split())
            self._skipped.append(Skip(source.id, locator, shown[:_SHOWN] + "…" * (len(shown) > _SHOWN), reason))


class _EarlierClaims:
    """What has already been drawn from any version of a source."""

    def __init__(self, store: Store, state: ClaimState, source: Source) -> None:
        self._state, self._source = state, source
        self._cited = [mark for mark in state.index.referring(store.index.lineage(source)) if mark.kind == "citation"]
        self._histories = state.histories.named(dict.fromkeys(id for mark in self._cited for id in mark.named("claim")))
        gone = {id for mark in self._cited if not mark.body for id in mark.named("message")}
        self.erased = {locator for locator, ids in store.index.message_ids(source).items() if gone.intersection(ids)}
        self.bar = None
        if any(not mark.body and not mark.named("message") for mark in self._cited):
            self.bar = "a claim drawn from it was erased"
        elif any(history.body.via == "import" for history in self._histories):
            self.bar = "it was imported as a decision record"

    def verdict_on(self, statement: str, locator: str, span: tuple[int, int]) -> str:
        """Why it must not be taken now, if there is a reason."""
        state = self._state
        for mark in (mark for mark in self._cited if mark.body and self._source.id in mark.named("source")):
            if (not locator or mark.body.locator == locator) and mark.body.start < span[1] and span[0] < mark.body.end:
                return f"it is already cited by {mark.named('claim')[0][:8]}"
        if any(history.body.statement == statement for history in self._histories):
            return "it was drawn from this source before"
        equals = state.histories.saying(statement)
        if any(history.is_retracted for history in equals) and all(map(state.statuses.ended, equals)):
            return "it was forgotten; `bywhom remember` it to bring it back"
        return ""


def _why_not(source: Source) -> str | None:
    if is_undecided(source):
        return status_of(source)
    return warning(source) or (None if is_prose(source) else "it is code or data, and not prose")


def is_prose(source: Source) -> bool:
    """A part of an archive or of a mail goes by its own name, if it has one."""
    if source.kind != "document" or "/" not in source.origin + "/" * (":" in source.origin) or "://" in source.origin:
        return True
    whole, *parts = (PurePosixPath(name).suffix.lower() for name in source.origin.split("#"))
    return next((one for one in reversed(parts) if re.fullmatch(r"\.[a-z][a-z0-9]{0,7}", one)), whole) in _PROSE


def dated(body: ClaimBody, date: str | None, via: str = "consolidate") -> ClaimBody:
    body.date = in_utc(date) if date and not is_future(date) else None
    body.undated, body.via = body.date is None, via
    return body
