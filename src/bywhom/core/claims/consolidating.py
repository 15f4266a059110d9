"""Turns what is new in the sources into claims. Reading a source twice adds nothing."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from bywhom.base.errors import StoreError
from bywhom.base.records import (
    ASSISTANT,
    PRIVATE,
    SOURCE_KINDS,
    TEAM,
    TOOL,
    USER,
    Actor,
    Claim,
    Filter,
    Source,
    Verdict,
    is_private,
)
from bywhom.base.records.claims import SUPPORTED
from bywhom.base.records.reports import ConsolidateReport, Skip
from bywhom.base.text.language import ENGLISH, language_of
from bywhom.base.text.markup import BULLET
from bywhom.base.text.scripts import one_line
from bywhom.base.text.terms import fold
from bywhom.core.check.own_words import judge_own_turn, why_unread
from bywhom.core.check.verdict import NEEDS_A_MODEL
from bywhom.core.claims.aliases import equations_in, was_undone
from bywhom.core.claims.comparing import Comparer
from bywhom.core.claims.drafts import Draft
from bywhom.core.claims.entities import naming_body
from bywhom.core.claims.evidence import CitedEvidence, EvidenceText, citation_of, own_words, stored_text
from bywhom.core.claims.extracting import extract_claims
from bywhom.core.claims.proposals import dated
from bywhom.core.claims.rechecking import Rechecker
from bywhom.core.claims.writer import ClaimWriter
from bywhom.core.search.source_kinds import is_prose
from bywhom.core.state import ClaimState
from bywhom.core.state.succession import is_undecided, status_of, warning
from bywhom.core.store.store import Store
from bywhom.nlp.wording import main_language
from bywhom.storage.ledger.bodies import DOCUMENT, ClaimBody

_SHOWN = 200
# The turns after a message, in which it may be taken back.
_REPLIES = 4


@dataclass
class Consolidator:
    store: Store
    actor: Actor
    explain: bool
    dry_run: bool
    _skipped: list[Skip] = field(default_factory=list)
    _passed_over: int = 0

    def run(self, again: bool) -> ConsolidateReport:
        """Draws claims, rechecks those whose evidence has changed, and compares those not yet compared."""
        store = self.store
        before = {dispute.id for dispute in store.state().disputes()}
        stale = [] if self.dry_run else Rechecker(store, self.actor).run(code=True)
        read, claims = self.extract_from(store.index.sources(Filter(store.audiences)), again)
        if not self.dry_run:
            Comparer(store, self.actor).catch_up()
            state = store.state()
            entries = state.histories.entries(claim.id for claim in claims)
            claims = [state.claim(history) for history in state.in_force(entries)]
        state = store.state()
        conflicts = [state.conflict(dispute) for dispute in state.disputes() if dispute.id not in before]
        return ConsolidateReport(read, claims, stale, conflicts, self._passed_over, self._skipped, self.dry_run)

    def extract_from(self, given: list[Source], again: bool = False) -> tuple[int, list[Claim]]:
        """Returns how many of these sources had something new to read, and the claims drawn from them."""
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
        language = language_of_source(source, text)
        drafts = list(self._drafts(source, text, new, language))
        batches = [
            [one for one in drafts if one.audience == name] for name in dict.fromkeys(d.audience for d in drafts)
        ]
        if self.dry_run:
            return [claim for batch in batches for claim in writer.rehearse(batch, numbered=False, fully=True)]
        claims = [claim for batch in batches for claim in writer.write(batch)]
        # What no model could read stays new, for when one can.
        if language == ENGLISH or not why_unread(language, store.models):
            store.index.keep_checkpoint(source, last)
        return claims

    def _drafts(self, source: Source, text: EvidenceText, new: set[str], language: str) -> Iterator[Draft]:
        state = self.store.state()
        earlier = _EarlierClaims(self.store, state, source)
        if reason := earlier.reason_to_skip_all or _reason_to_skip_source(source):
            self._skip(source, "", source.title, reason)
            return
        for n, whole in (one for one in text.wholes if one[0] is None or text.messages[one[0]].id in new):
            message = None if n is None else text.messages[n]
            locator, speaker = (message.id, message.speaker) if message else ("", source.author)
            if message and (speaker in (ASSISTANT, TOOL, "system") or locator in earlier.erased):
                reason = "a claim drawn from it was erased" if locator in earlier.erased else "no person said it"
                self._skip(source, locator, whole, reason)
                continue
            for span, kind, reason in extract_claims(whole, self.store.models, not message, language):
                said = whole[slice(*span)]
                bullet = BULLET.match(said)
                statement = one_line(said[bullet.end() if bullet else 0 :].replace("**", ""))
                if kind and not (reason := earlier.reason_to_skip(statement, locator, span)):
                    verdict, evidence = self._checked(text, n, span, language)
                    reason = "" if verdict.label == SUPPORTED else verdict.reasons[0]
                if not kind or reason:
                    self._skip(source, locator, said, reason)
                    continue
                if message:
                    body = ClaimBody(kind, statement, said_by=source.added_by if speaker == USER else speaker)
                    body.offered = speaker == USER and is_private(source.audience)
                    yield Draft(dated(body, evidence.citation.date), source.audience, [evidence])
                else:
                    yield self._for_review(source, ClaimBody(kind, statement, said_by=source.title), evidence)
        yield from self._aliases(state, source, text, new, earlier)

    def _checked(
        self, text: EvidenceText, n: int | None, span: tuple[int, int], usual: str
    ) -> tuple[Verdict, CitedEvidence]:
        verdict, evidence = own_words(text, n, span, self.store.models if n is None else None)
        if n is None or NEEDS_A_MODEL not in verdict.reasons:
            return verdict, evidence
        message, later = text.messages[n], text.messages[n + 1 : n + 1 + _REPLIES]
        words = message.text[slice(*span)]
        verdict = judge_own_turn(words, message.speaker, later, language_of(words, usual), self.store.models)
        return verdict, CitedEvidence(citation_of(verdict, text, n, span), text)

    def _for_review(self, source: Source, body: ClaimBody, evidence: CitedEvidence) -> Draft:
        """Nobody has said that a document's rule is the team's. A group's has no queue, and stays with the group."""
        body.offered = source.audience == TEAM or is_private(source.audience)
        audience = self.store.audience(PRIVATE) if source.audience == TEAM else source.audience
        return Draft(dated(body, evidence.citation.date, DOCUMENT), audience, [evidence])

    def _aliases(
        self, state: ClaimState, source: Source, text: EvidenceText, new: set[str], earlier: "_EarlierClaims"
    ) -> Iterator[Draft]:
        """Drafts an alias wherever a sentence equates a new name with that of an entity."""
        readable, given = self.store.state_for(source.audience), set[str]()
        for left, right, n, span in equations_in(text) if state.index.has_entities() else ():
            message = None if n is None else text.messages[n]
            if message and (message.id not in new - earlier.erased or message.speaker in (ASSISTANT, TOOL)):
                continue
            known = [readable.naming.called(*side) for side in (left, right)]
            for groups, others, names in ((known[0], known[1], right), (known[1], known[0], left)):
                if len(set(groups)) == 1 and not others and names and fold(names[0]) not in given:
                    verdict, evidence = own_words(text, n, span)
                    is_supported = verdict.label == SUPPORTED
                    if is_supported and not was_undone(state, names[0]) and readable.naming.is_live(groups[0]):
                        given.add(fold(names[0]))
                        body = naming_body("alias", (groups[0].name[0], names[0]), groups[0].name)
                        yield Draft(dated(body, evidence.citation.date), source.audience, [evidence])

    def _skip(self, source: Source, locator: str, text: str, reason: str) -> None:
        self._passed_over += 1
        if self.explain:
            shown = " ".join(text[: 2 * _SHOWN].split())
            cut = f"{shown[:_SHOWN]}…" if len(shown) > _SHOWN else shown
            self._skipped.append(Skip(source.id, locator, cut, reason))


class _EarlierClaims:
    """What has already been drawn from any version of a source."""

    def __init__(self, store: Store, state: ClaimState, source: Source) -> None:
        self._state, self._source = state, source
        self._citations = state.citations_of(store.index.lineage(source))
        self._histories = state.histories.owning(self._citations)
        gone = {id for citation in self._citations if not citation.body for id in citation.named("message")}
        self.erased = {locator for locator, ids in store.index.message_ids(source).items() if gone.intersection(ids)}
        self.reason_to_skip_all = None
        if any(not citation.body and not citation.named("message") for citation in self._citations):
            self.reason_to_skip_all = "a claim drawn from it was erased"
        elif any(history.body.via == "import" for history in self._histories):
            self.reason_to_skip_all = "it was imported as a decision record"

    def reason_to_skip(self, statement: str, locator: str, span: tuple[int, int]) -> str:
        """Why the statement must not be recorded again, or an empty string."""
        state = self._state
        filed = {history.id for history in self._histories if history.body.is_only_for_the_wiki}
        own = (one for one in self._citations if one.body and self._source.id in one.named("source"))
        for citation in (one for one in own if filed.isdisjoint(one.named("claim"))):
            cited = citation.body
            if (not locator or cited.locator == locator) and cited.start < span[1] and span[0] < cited.end:
                return f"it is already cited by {citation.named('claim')[0][:8]}"
        if any(history.statement == statement and history.id not in filed for history in self._histories):
            return "it was drawn from this source before"
        equals = state.histories.with_statement(statement)
        if any(history.is_retracted for history in equals) and all(map(state.statuses.ended, equals)):
            return "it was forgotten; `bywhom remember` it to bring it back"
        return ""


def language_of_source(source: Source, text: EvidenceText) -> str:
    """That of a conversation is its people's, whatever their agents and tools write."""
    said = (message.text for message in text.messages if message.speaker not in (ASSISTANT, TOOL, "system"))
    return main_language(text.text or "\n".join(said)) if is_prose(source) else ENGLISH


def _reason_to_skip_source(source: Source) -> str | None:
    if is_undecided(source):
        return status_of(source)
    return warning(source) or (None if is_prose(source) else "it is code or data, and not prose")
