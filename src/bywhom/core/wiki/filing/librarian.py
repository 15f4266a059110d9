"""Files sources: proposes claims, checks and matches them, and records that. No lock is held while a model thinks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from bywhom.base.errors import InvalidInput, ModelUnavailable, StoreError
from bywhom.base.records import PRIVATE, TEAM, Actor, Claim, Filter, Problem, Source
from bywhom.base.records.llm import Refusal, Usage
from bywhom.base.records.wiki import Unfiled
from bywhom.base.text.language import ENGLISH
from bywhom.core.check.own_words import why_unread
from bywhom.core.claims.consolidating import Consolidator, language_of_source
from bywhom.core.claims.drafts import Draft
from bywhom.core.claims.evidence import stored_text
from bywhom.core.claims.writer import ClaimWriter
from bywhom.core.search.source_kinds import is_prose
from bywhom.core.state.succession import warning
from bywhom.core.store.store import Store
from bywhom.core.wiki.filing.chats import turns_in
from bywhom.core.wiki.filing.corpus import Corpus
from bywhom.core.wiki.filing.exclusions import is_fit_to_file
from bywhom.core.wiki.filing.matching import Matcher
from bywhom.core.wiki.filing.proposing import Proposer, parts_of
from bywhom.core.wiki.filing.steps import Steps, decided_by
from bywhom.nlp.llm import LanguageModel
from bywhom.nlp.llm.model import MalformedReply
from bywhom.storage.ledger.bodies import ConflictBody, FilingBody, RetractionBody, event_of

_BY_EXCERPTS = "key passages"


def is_for_a_model(source: Source) -> bool:
    """Whether a model may word a source's claims. The check supports no new wording of one that is not in force."""
    return source.kind == "document" and is_prose(source) and not warning(source)


def waits_for_a_model(store: Store, source: Source) -> str | None:
    """Why nothing can be checked of a source that would be filed, if its language is the cause."""
    if not is_prose(source) or not store.index.languages(store.audiences):
        return None
    try:
        text = stored_text(store, source)
    except StoreError:
        return None
    if (language := language_of_source(source, text)) == ENGLISH:
        return None
    is_wanted = text.messages or is_fit_to_file(source, text.text, bool(turns_in(text.text)))
    return why_unread(language, store.models) if is_wanted else None


def estimate(store: Store, model: LanguageModel, again: bool) -> Usage:
    sources = store.index.sources(Filter(store.audiences)) if again else store.index.unfiled(store.audiences)
    sent = (source for source in sources if is_for_a_model(source) and source.audience in model.audiences)
    return model.estimate("propose", [part for source in sent for part in _parts(store, source)])


def _parts(store: Store, source: Source) -> list[str]:
    if waits_for_a_model(store, source):
        return []
    text = stored_text(store, source)
    return parts_of(text) if is_fit_to_file(source, text.text, bool(turns_in(text.text))) else []


@dataclass
class Librarian:
    store: Store
    actor: Actor
    model: LanguageModel | None = None
    steps: Steps = field(default_factory=Steps)
    filed: int = 0
    claims: list[Claim] = field(default_factory=list)
    refused: list[Refusal] = field(default_factory=list)
    failed: list[Problem] = field(default_factory=list)
    unread: list[Problem] = field(default_factory=list)
    corpora: dict[str, Corpus] = field(default_factory=dict)

    def steps_for(self, audience: str) -> Steps:
        model = self._model_for(audience)
        return decided_by(model, self.steps) if model and model.decides else self.steps

    def file_all(self, again: bool) -> None:
        """With `again`, every source is proposed anew, and nothing is written unless all of them could be."""
        store, ready = self.store, list[tuple[Source, list[Draft], str]]()
        every = [one for one in store.index.sources(Filter(store.audiences)) if one.kind == "document"] if again else []
        sources = list(dict.fromkeys([*store.index.unfiled(store.audiences), *reversed(every)]))
        for done, source in enumerate(sources):
            store.progress("Filing", done, len(sources))
            try:
                if source.kind == "conversation":
                    self.claims += Consolidator(store, self.actor, explain=False, dry_run=False).extract_from([source])[
                        1
                    ]
                if reason := waits_for_a_model(store, source):
                    self.unread.append(Problem(source.origin, reason))
                    continue
                ready.append((source, *self._drafts(source)))
                if not again:
                    self._write(*ready.pop())
            except (MalformedReply, StoreError) as error:
                self.failed.append(Problem(source.origin, str(error)))
            except ModelUnavailable as error:
                self.failed += [Problem(one.origin, str(error)) for one in sources[done:]]
                break
        for one in [] if self.failed else ready:
            self._write(*one, again=True)
        store.progress("Filing", len(sources), len(sources))

    def unfiled(self) -> Unfiled | None:
        """The next part of a source for an agent to file."""
        for source in filter(is_for_a_model, self.store.index.unfiled(self.store.audiences)):
            events = self.store.state().index.referring([source.id])
            reached = max((event.body.reached for event in events if event.kind == "filing" and event.body), default=0)
            if reached < len(parts := _parts(self.store, source)):
                return Unfiled(source, reached + 1, len(parts), parts[reached])
        return None

    def file_part(self, source: Source, part: int, proposals: Sequence[Mapping[str, Any]], for_review: bool) -> None:
        """Files the claims that an agent proposes for one part. It may send the same part again, with corrections."""
        if source.kind != "document" or not source.current:
            raise InvalidInput(f"{source.id[:8]} is not a current document")
        proposer = Proposer(self.store, source, stored_text(self.store, source), self.refused)
        if not 0 < part <= (parts := len(parts_of(proposer.text))):
            raise InvalidInput(f"part: {source.id[:8]} has parts 1 to {parts}")
        self._require_check()
        drafts = proposer.checked(proposals)
        for draft in drafts if for_review and source.audience == TEAM else ():
            draft.audience, draft.body.offered = self.store.audience(PRIVATE), True
        self._write(source, drafts, self.actor.agent or self.actor.person, FilingBody("", part, part == parts))

    def _corpus(self, audience: str) -> Corpus:
        return self.corpora.setdefault(audience, Corpus(self.store, audience))

    def _model_for(self, audience: str) -> LanguageModel | None:
        return self.model if self.model and audience in self.model.audiences else None

    def _require_check(self) -> None:
        if not self.store.models.entailer():
            raise ModelUnavailable("what a model writes is checked by the entail model, which is off or not available")

    def _drafts(self, source: Source) -> tuple[list[Draft], str]:
        """A source's drafts, and who wrote them."""
        if source.kind != "document" or not (is_prose(source) or source.origin.endswith(".log")):
            return [], _BY_EXCERPTS
        proposer = Proposer(self.store, source, stored_text(self.store, source), self.refused)
        turns, corpus = turns_in(proposer.text.text), self._corpus(source.audience)
        if not is_fit_to_file(source, proposer.text.text, bool(turns)):
            return [], _BY_EXCERPTS
        model = self._model_for(source.audience)
        drafts = list[Draft]()
        for part in parts_of(proposer.text) if (model or self.steps.propose) and is_for_a_model(source) else ():
            self._require_check()
            if (given := self.steps.propose(source, part) if self.steps.propose else None) is not None:
                drafts += proposer.checked(given)
            elif model:
                drafts += proposer.written_by(model, part)
        if not drafts:
            return proposer.chat_drafts(turns, corpus) if turns else proposer.excerpt_drafts(corpus), _BY_EXCERPTS
        return drafts, model.name if model and not self.steps.propose else "a program"

    def _write(
        self, source: Source, drafts: list[Draft], by: str, part: FilingBody | None = None, again: bool = False
    ) -> None:
        store, events = self.store, []
        store.current()
        if not store.index.with_id(source.id, (source.audience,)):
            return
        state = store.state_for(source.audience)
        matcher = Matcher(store, state, source, self.steps_for(source.audience))
        whole = not part and source.kind == "document"
        # Filing a document from which a claim was erased would only bring the claim's words back.
        new, left = ([], []) if matcher.has_erased_claim else matcher.sort(drafts, whole, again)
        written = ClaimWriter(store, self.actor).write(new)
        ids = {id(draft): claim.id for draft, claim in zip(new, written, strict=True)}
        conflict = ConflictBody("the librarian found that they disagree", by)
        for draft, other in matcher.disputes:
            if id(draft) in ids and draft.audience == source.audience:
                events.append(event_of(conflict, disputes=[other, ids[id(draft)]]))
        if left:
            gone = RetractionBody("its source was filed again without it")
            events.append(event_of(gone, retracts=[history.id for history in left], source=[source.id]))
        filing = FilingBody(by, part.reached, part.whole) if part else FilingBody(by, store.index.last_position(source))
        store.append(source.audience, self.actor, [*events, event_of(filing, source=[source.id])])
        self.claims += written
        if filing.whole:
            self.filed += 1
