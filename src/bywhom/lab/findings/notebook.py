"""The lab's records in the memory: attempts as sources, and findings that are held to them."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace

import msgspec

from bywhom.api.memory.session import Session
from bywhom.base.errors import ClaimRefused, Erased, InvalidInput, NotFound, errors_about
from bywhom.base.records import Actor, Claim, Source
from bywhom.base.records.claims import DEAD_END, FINDING, SUPPORTED
from bywhom.base.records.lab import ATTEMPT, Attempt
from bywhom.core.claims.drafts import Draft, cite
from bywhom.core.claims.evidence import CitedEvidence, stored_text
from bywhom.core.claims.proposals import statement_of
from bywhom.core.claims.writer import ClaimWriter
from bywhom.core.ingest.intake import Intake, Provenance
from bywhom.core.state import ClaimHistory
from bywhom.core.store.store import Store
from bywhom.lab.findings import statements
from bywhom.lab.findings.weighing import CHECKER, FindingVerdict, MeasuredAttempt, Trial, weigh
from bywhom.lab.run_folder import RunFolder
from bywhom.readers import read_text
from bywhom.storage.folder.storage import FolderStorage
from bywhom.storage.ledger.bodies import CitationBody, ClaimBody, RetractionBody, event_of

# How many of a run's latest attempts a new finding is held against, besides those that it cites.
_RECENT = 200
_SUMMARY = re.compile(r"^(?:It scored|It has no score).*$", re.MULTILINE)


class Notebook:
    """Threads may share it."""

    def __init__(self, run_folder: RunFolder) -> None:
        self._run_folder, self._task = run_folder, run_folder.task
        self.session = Session(FolderStorage(run_folder.store), None, None, None, "lab")
        self.entity, self._prefix = ("lab", run_folder.task.name), f"lab:{run_folder.task.name}/"
        self._read: dict[str, tuple[Source, MeasuredAttempt]] = {}

    def close(self) -> None:
        with self.session.lock:
            self.session.project.close()

    def clock(self) -> int:
        with self.session.lock:
            return self.session.store().index.clock(self._task.audience)

    def actor(self, agent: str | None) -> Actor:
        return replace(self.session.actor, agent=agent)

    def catch_up(self) -> None:
        """Each step is harmless if it is done twice, so an attempt is marked as recorded last."""
        for attempt in self._run_folder.database.unrecorded():
            with self.session.lock, suppress(Erased, NotFound):
                self._record(self.session.store(), attempt)
                if attempt.counted_as == ATTEMPT:
                    self._put_to_the_test(self.session.store(), attempt)
            self._run_folder.database.mark_recorded(attempt)

    def finding(
        self, agent: str | None, given: str, cited: Sequence[str], against: str | None, dead_end: bool
    ) -> Claim:
        """Each attempt is compared with the one that it started from, unless another is named."""
        with errors_about("statement"):
            statement = statement_of(given)
        if not cited:
            raise ClaimRefused("a finding or a dead end must cite attempts; give --attempt")
        with self._caught_up() as store:
            named = {one.id: one for one in (self._measured(store, name) for name in cited)}
            baseline = self._measured(store, against) if against else None
            parents = {baseline.id} if baseline else {one.parent for one in named.values()}
            tried = [
                one
                for one in named.values()
                if one.id not in parents or statements.is_about(statements.read(statement), one.message)
            ]
            if not (
                trials := [self._trial(store, one, baseline) for one in tried if one.parent and one is not baseline]
            ):
                raise InvalidInput("the seed made no change; cite an attempt that did")
            later = self._later(store, statement, trials)
            weighed = weigh(statement, trials, dead_end, later, [self._trial(store, one.after) for one in trials])
            if weighed.label == "contradicted":
                raise ClaimRefused(f"the scores say otherwise: {'; '.join(weighed.reasons)}", weighed.reasons)
            body = ClaimBody(DEAD_END if dead_end else FINDING, statement, about=[self.entity])
            body.references = [f"{self._prefix}{baseline.id}"] if baseline else []
            shown = [*trials, *later[: len(trials) == 1 and weighed.label == SUPPORTED]]
            evidence_list = [self._exhibit(store, trial, weighed) for trial in shown]
            return ClaimWriter(store, self.actor(agent)).write([Draft(body, self._task.audience, evidence_list)])[0]

    def histories(self, store: Store) -> list[ClaimHistory]:
        """The task's claims in force, from any run."""
        state = store.state()
        groups = state.naming.candidates(self.entity)
        return state.in_force(state.index.mentioning({name for group in groups for name in group.folded}))

    @contextmanager
    def _caught_up(self) -> Iterator[Store]:
        with self.session.lock:
            self.catch_up()
            yield self.session.store()

    def _record(self, store: Store, attempt: Attempt) -> None:
        run_folder, grade = self._run_folder, attempt.grade
        assert grade
        place = (
            attempt.id,
            run_folder.folder.name,
            attempt.number,
            attempt.parent,
            attempt.counted_as,
            run_folder.plan.fingerprint,
        )
        measured = MeasuredAttempt(
            *place,
            run_folder.maximize,
            run_folder.task.measures,
            run_folder.task.noise,
            replace(grade, log="", feedback=""),
        )
        result = (
            f"It has no score: {grade.failure}" if grade.failure else f"It scored {grade.score:.7g}: {attempt.status}"
        )
        figures = {**msgspec.structs.asdict(measured), "commit": attempt.commit, "clock": attempt.clock}
        title = f"Attempt {attempt.id[:8]} at {run_folder.task.name}"
        parts = [f"# {title}", f"{result}.", " ".join(attempt.message.split()), " ".join(grade.feedback.split())[:1000]]
        text = "\n\n".join([*filter(None, parts), f"```\n{msgspec.json.encode(figures).decode()}\n```"])
        document = replace(read_text(text), title=title, date=attempt.created[:19], author=attempt.agent, status=None)
        provenance = Provenance(self._prefix + attempt.id, {"lab": run_folder.task.name}, kind=ATTEMPT)
        Intake(store, self.actor(attempt.agent), run_folder.task.audience).document(document, provenance)

    def _measured(self, store: Store, name: str) -> MeasuredAttempt:
        """From this run, or by its id from an earlier one."""
        if name not in self._read:
            with suppress(NotFound):
                name = self._run_folder.database.named(name).id
            origins = store.index.origins_under(self._prefix + name, self._task.audience) if len(name) > 3 else []
            sources = [one for origin, _ in origins[:2] for one in store.index.versions(origin, (self._task.audience,))]
            if len(sources) != 1 or sources[0].kind != ATTEMPT:
                raise NotFound(f"{name!r} is not one graded attempt at this task; `bywhom lab log` lists them")
            parts = stored_text(store, sources[0]).text.split("\n\n")
            measured = msgspec.json.decode(parts[-1].strip("`\n"), type=MeasuredAttempt)
            measured.message, name = parts[2], measured.id
            self._read[name] = sources[0], measured
        return self._read[name][1]

    def _trial(self, store: Store, attempt: MeasuredAttempt, baseline: MeasuredAttempt | None = None) -> Trial:
        """A tuning run or a crash is passed over, for the last score before it."""
        before = baseline or self._measured(store, attempt.parent or attempt.id)
        while not baseline and before.parent and (before.counted_as != ATTEMPT or before.grade.score is None):
            before = self._measured(store, before.parent)
        return Trial(attempt, before)

    def _later(self, store: Store, statement: str, trials: list[Trial]) -> list[Trial]:
        """Other attempts at the same change, made since the first that it cites."""
        reading, run, ids = (
            statements.read(statement),
            self._run_folder.folder.name,
            {trial.after.id for trial in trials},
        )
        first = min(trial.after.number if trial.after.run == run else 0 for trial in trials)
        recent = (
            one
            for one in self._run_folder.database.listed(None, None, False, _RECENT)
            if one.number > first and one.grade
        )
        found, told = [], " ".join(trial.after.message for trial in trials)
        for one in (one for one in recent if one.id not in ids and statements.repeats(reading, one.message, told)):
            with suppress(NotFound):
                found.append(self._trial(store, self._measured(store, one.id)))
        return found

    def _put_to_the_test(self, store: Store, attempt: Attempt) -> None:
        """It may refute a finding about the same change, or reproduce one."""
        for history in self.histories(store):
            if not (cited := [one for one in history.citations if one.body.checker == CHECKER]):
                continue
            reading, is_tested = statements.read(history.body.statement), any(map(history.id.startswith, attempt.tests))
            if not (is_tested or statements.is_about(reading, attempt.message)):
                continue
            with suppress(NotFound):
                baseline = next(
                    (self._measured(store, one.removeprefix(self._prefix)) for one in history.body.references), None
                )
                first = self._trial(store, self._measured(store, cited[0].body.locator), baseline)
                trial = self._trial(store, self._measured(store, attempt.id))
                is_alone = is_tested or statements.repeats(reading, attempt.message, first.after.message)
                if is_alone and attempt.id not in [one.body.locator for one in cited]:
                    self._reweigh(store, history, first, trial)

    def _reweigh(self, store: Store, history: ClaimHistory, first: Trial, trial: Trial) -> None:
        statement, is_dead_end, actor = history.body.statement, history.body.kind == DEAD_END, self.actor("lab")
        steps = [self._trial(store, first.after)]
        alone, weighed = (weigh(statement, [first], is_dead_end, later, steps) for later in ([], [trial]))
        if weighed.label == "contradicted" != alone.label:
            refuted = RetractionBody(f"refuted: {weighed.reasons[0]}")
            ids = [one.id for one in store.state().statuses.together(history)]
            store.append(history.entry.audience, actor, [event_of(refuted, retracts=ids)])
            self._run_folder.database.tell(
                self._run_folder.database.named(trial.after.id).agent, f'"{statement}" is {refuted.reason}.'
            )
        elif weighed.label == SUPPORTED != history.standing and alone.is_unreproduced and len(history.citations) == 1:
            store.append(
                history.entry.audience, actor, cite(store, self._exhibit(store, trial, weighed), claim=[history.id])
            )

    def _exhibit(self, store: Store, trial: Trial, weighed: FindingVerdict) -> CitedEvidence:
        text = stored_text(store, self._read[trial.after.id][0])
        summary = _SUMMARY.search(text.text)
        assert summary
        citation = CitationBody(weighed.label, summary[0], *summary.span(), trial.after.id, CHECKER)
        citation.score, citation.reasons, citation.date = float(weighed.label == SUPPORTED), weighed.reasons, text.date
        return CitedEvidence(citation, text)
