"""Makes claims of stored decision records, with their own dates, status and supersession."""

from dataclasses import dataclass, field

from bywhom.base.errors import BywhomError
from bywhom.base.records import Actor, Problem, Source, Verdict
from bywhom.base.records.claims import DEAD_END, DECISION, SUPPORTED
from bywhom.base.records.reports import ImportReport
from bywhom.base.repository import repository_name
from bywhom.base.text.language import ENGLISH
from bywhom.core.claims.decision_records import decision_record
from bywhom.core.claims.drafts import Draft
from bywhom.core.claims.evidence import CitedEvidence, citation_of, stored_text
from bywhom.core.claims.proposals import LONGEST_STATEMENT, dated
from bywhom.core.claims.writer import ClaimWriter
from bywhom.core.state import ClaimHistory
from bywhom.core.state.paths import project_path
from bywhom.core.state.succession import (
    has_a_known_status,
    is_partly_retired,
    is_rejected,
    is_retired,
    is_undecided,
    is_wholly_retired,
    pointed_at,
)
from bywhom.core.store.store import Store
from bywhom.nlp.wording import main_language
from bywhom.storage.index import pointers
from bywhom.storage.ledger.bodies import ClaimBody, RetractionBody, event_of

_BY_STATUS = "its record's status is"
_OWN_WORDS = Verdict(SUPPORTED, 1.0, ["these are the record's own words"], [], "import")


@dataclass
class RecordImporter:
    store: Store
    actor: Actor
    sources: list[Source]
    _skipped: list[Problem] = field(default_factory=list)
    _failed: list[Problem] = field(default_factory=list)

    def run(self) -> ImportReport:
        """A record is written after those that it supersedes, so that it can name them."""
        drafts = {source: draft for source in self.sources if (draft := self._draft(source))}
        earlier, written, done = self._supersessions(drafts), set[Source](), set[Source]()
        waiting = sorted(drafts, key=lambda source: (source.date or "", source.origin))
        while waiting:
            source = next((one for one in waiting if earlier[one] <= done), waiting[0])
            waiting.remove(source)
            try:
                if self._write(source, drafts[source], earlier[source] & done):
                    written.add(source)
            except BywhomError as error:
                self._failed.append(Problem(source.origin, str(error)))
            done.add(source)
            self.store.progress("Importing", len(done), len(drafts))
        for source in drafts:
            if is_wholly_retired(source) and drafts[source].body.kind == DECISION and self._retire(source):
                written.add(source)
        unchanged = len(drafts) - len(written) - len(self._failed)
        return ImportReport(len(self.sources), len(written), unchanged, self._skipped, self._failed)

    def _draft(self, source: Source) -> Draft | None:
        text, status = stored_text(self.store, source), source.status or ""
        record = decision_record(source.title, text.text, text.sections)
        template = "template" in source.origin.rpartition("/")[2].lower()
        is_unknown = main_language(text.text) != ENGLISH and not has_a_known_status(source)
        if not record or template or is_undecided(source) or is_unknown:
            cause = f"its status is {status}" if record else "it has no Decision section"
            if record and is_unknown and not is_undecided(source):
                cause = "it is not in English, and gives no status in English"
            if template:
                cause = "it is a template"
            self._skipped.append(Problem(source.origin, f"{cause}, so it is kept only as a source"))
            return None
        rejected = is_rejected(source)
        note = f"The record's status is: {status}." if is_partly_retired(source) else None
        reason = "\n\n".join(filter(None, (note, record.reason))) or None
        kind = DEAD_END if rejected else DECISION
        body = ClaimBody(kind, record.statement[:LONGEST_STATEMENT], reason, said_by=source.author or source.title)
        if tree := self.store.tree:
            body.paths = [project_path(None, path) for path in record.paths if not path.startswith(("..", "~"))]
            body.repository = repository_name(tree) if body.paths else None
        evidence = CitedEvidence(citation_of(_OWN_WORDS, text, None, record.span), text)
        return Draft(
            dated(body, source.date, "import"), source.audience, [evidence], [] if rejected else record.rejected
        )

    def _supersessions(self, drafts: dict[Source, Draft]) -> dict[Source, set[Source]]:
        """For each record, the records that it wholly supersedes, according to either of the two."""
        earlier: dict[Source, set[Source]] = {source: set() for source in drafts}
        for source, draft in drafts.items():
            others, text = [other for other in drafts if other != source], draft.evidence[0].text
            head = f"{text.text[: draft.evidence[0].citation.start] if text else ''}\n{source.status}"
            for pointer in pointers.REPLACED_BY.findall(head) if is_wholly_retired(source) else ():
                if later := pointed_at(pointer, others):
                    earlier[later].add(source)
            for pointer, role in pointers.replaced(head) if draft.body.kind == DECISION else ():
                old = pointed_at(pointer, others)
                if old and role != pointers.PARTLY_SUPERSEDED and not is_partly_retired(old):
                    earlier[source].add(old)
        return earlier

    def _write(self, source: Source, draft: Draft, superseded: set[Source]) -> bool:
        """Whether a claim was written. One that was forgotten, erased or superseded since its import stays so."""
        state, (own, erased) = self.store.state(), self._imported_claims(source)
        live = [history for history in own if state.statuses.is_on_file(history)]
        retractions = own[-1].retractions if own and not is_retired(source) else []
        revived = retractions and all(
            event.body and (event.body.reason or "").startswith(_BY_STATUS) for event in retractions
        )
        if erased or (own and not live and not revived):
            return False
        named = {id for history in own for id in history.entry.named("supersedes")}
        old = [
            history.id
            for one in superseded
            for history in self._imported_claims(one)[0][-1:]
            if history.id not in named
        ]
        filed = state.histories.owning(state.citations_of([source.id]))
        old += [
            one.id for one in filed if one.is_filed and one.body.kind == DECISION and state.statuses.is_on_file(one)
        ]
        if not old and any(_said(one.body) == _said(draft.body) for one in live):
            return False
        draft.refs = {"supersedes": [*old, *(history.id for history in live)]}
        ClaimWriter(self.store, self.actor).write([draft])
        return True

    def _retire(self, source: Source) -> bool:
        """Retracts the claims of a record that is deprecated, or superseded by something outside the records."""
        state = self.store.state()
        if ids := [history.id for history in self._imported_claims(source)[0] if state.statuses.is_on_file(history)]:
            retraction = RetractionBody(f"{_BY_STATUS} {source.status}")
            self.store.append(source.audience, self.actor, [event_of(retraction, retracts=ids)])
        return bool(ids)

    def _imported_claims(self, source: Source) -> tuple[list[ClaimHistory], bool]:
        """The claims imported from any version of a source, the oldest first, and whether one was erased."""
        state = self.store.state()
        citations = state.citations_of(self.store.index.lineage(source))
        imported = [history for history in state.histories.owning(citations) if history.body.via == "import"]
        return sorted(imported, key=lambda history: history.entry.order), not all(one.body for one in citations)


def _said(body: ClaimBody) -> tuple[object, ...]:
    return body.kind, body.statement, body.reason, body.date, body.said_by, body.paths
