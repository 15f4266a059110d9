"""From a document to checked drafts: a model's proposals, or else its key passages as they stand."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import msgspec

from bywhom.base.errors import ClaimRefused, InvalidInput
from bywhom.base.records import Source, Verdict
from bywhom.base.records.claims import CLAIM_KINDS, DEAD_END, DECISION, FACT, SUPPORTED
from bywhom.base.records.llm import Refusal
from bywhom.base.text.captions import is_a_heading
from bywhom.base.text.language import ENGLISH, language_of
from bywhom.base.text.markup import plain
from bywhom.base.text.sentences import chunks
from bywhom.base.text.statuses import last_fresh_day
from bywhom.base.text.terms import fold, terms
from bywhom.core.check import judge_span
from bywhom.core.check.own_words import judge_own_words, scene_of
from bywhom.core.claims.drafts import Draft
from bywhom.core.claims.evidence import CitedEvidence, EvidenceText, citation_of, examine
from bywhom.core.claims.lasting import judge_lasting
from bywhom.core.claims.proposals import dated, entity_name, statement_of
from bywhom.core.state.succession import warning
from bywhom.core.store.store import Store
from bywhom.core.wiki.filing.blocks import Excerpt, passages
from bywhom.core.wiki.filing.chats import Turn, said_in
from bywhom.core.wiki.filing.corpus import Corpus
from bywhom.core.wiki.filing.deciding import decision_by_model, decision_in, with_decision
from bywhom.core.wiki.filing.excerpts import heading_at, key_excerpts, version_of
from bywhom.core.wiki.filing.names import named_in
from bywhom.nlp.english import headings
from bywhom.nlp.llm import LanguageModel
from bywhom.nlp.mixed import language_within
from bywhom.nlp.wording import main_language
from bywhom.storage.ledger.bodies import BACKGROUND, EXCERPT, WRITTEN, ClaimBody, Name

# In characters: a part that a small model still reads well.
_PART = 6000
_MOST_IN_A_PART, _MOST_NAMES = 30, 3
# In characters: well within the longest statement that the check takes.
_CHECKED_AT_ONCE = 3000


class _Proposed(msgspec.Struct):
    statement: str
    quote: str = ""
    kind: str | None = None
    about: list[str] | None = None


class _Proposals(msgspec.Struct):
    claims: list[_Proposed]


def parts_of(text: EvidenceText) -> list[str]:
    return [text.text[start:end] for start, end in chunks(text.text, _PART)]


@dataclass
class Proposer:
    store: Store
    source: Source
    text: EvidenceText
    refused: list[Refusal] = field(default_factory=list)

    @cached_property
    def language(self) -> str:
        return main_language(self.text.text)

    def written_by(self, model: LanguageModel, part: str) -> list[Draft]:
        """The drafts that a model proposes for one part. It gets one chance to correct those that are refused."""
        asked, before = {"title": self.source.title, "text": part}, len(self.refused)
        drafts = self.checked(msgspec.to_builtins(model.reply("propose", asked, _Proposals).claims))
        if refused := list(map(vars, self.refused[before:])):
            corrected = model.reply("propose", {**asked, "refused": refused}, _Proposals)
            drafts += self.checked(msgspec.to_builtins(corrected.claims))
        return drafts

    def checked(self, proposals: Sequence[Mapping[str, Any]]) -> list[Draft]:
        """Drafts of the proposals that the source supports. The rest are added to `refused`."""
        drafts = []
        for one in proposals[:_MOST_IN_A_PART]:
            try:
                drafts.append(self._draft(one))
            except (ClaimRefused, InvalidInput) as error:
                self.refused.append(Refusal(str(one.get("statement"))[:600], str(error)))
        return drafts

    def excerpt_drafts(self, corpus: Corpus) -> list[Draft]:
        """A passage is checked by itself, since its page says if the whole document is no longer in force."""
        whole, drafts = self.text.text, list[Draft]()
        found = passages(self.text, self.language)
        found = [one for one in found if not corpus.is_left_from_a_template(whole[one.start : one.end])]
        chosen = key_excerpts(found, whole)
        in_place = {one: self._in_its_place(one) for one in chosen if {one.language, self.language} != {ENGLISH}}
        if self.language == ENGLISH:
            decision = decision_in(self.source, self.text, found)
        else:
            held = [one for one, verdict in in_place.items() if verdict.label == SUPPORTED]
            decision = decision_by_model(self.source, self.text, held, self.store.models)
        known = self._names(corpus) if found else {}
        for one in with_decision(chosen, decision, whole) if decision else chosen:
            past = bool(warning(self.source) or headings.BACKGROUND.search(one.heading) or version_of(one.heading))
            body = ClaimBody(DECISION if one == decision else FACT, whole[one.start : one.end])
            verdict = in_place.get(one)
            if not verdict or verdict.label != SUPPORTED:
                # What holds only by itself was turned down or merely proposed. The page shows it under its heading.
                past, verdict = past or bool(verdict), self._by_itself(body.statement, one.language)
            if verdict.label == SUPPORTED:
                drafts.append(self._quoted(body, verdict, (one.start, one.end), known, BACKGROUND if past else EXCERPT))
        return drafts

    def _in_its_place(self, passage: Excerpt) -> Verdict:
        text = self.text
        above = scene_of(text.title, text.text, text.sections, passage.start)
        return judge_own_words(text.text[passage.start : passage.end], above, passage.language, self.store.models)

    def _by_itself(self, words: str, language: str) -> Verdict:
        return _by_the_rules(words) if language == ENGLISH else judge_own_words(words, "", language, self.store.models)

    def chat_drafts(self, turns: list[Turn], corpus: Corpus) -> list[Draft]:
        """People disagree as they talk, so only what they lay down is compared with other claims."""
        drafts, known = list[Draft](), self._names(corpus)
        for kind, statement, span, speaker in said_in(self.text.text, turns, self.store.models, self.language):
            if (verdict := self._by_itself(statement, language_within(statement, self.language))).label == SUPPORTED:
                body = ClaimBody(kind, statement, said_by=speaker)
                drafts.append(self._quoted(body, verdict, span, known, BACKGROUND if kind == FACT else EXCERPT))
                drafts[-1].evidence[0].citation.speaker = speaker
        return drafts

    def _names(self, corpus: Corpus) -> dict[str, Name]:
        """The entity for each form of a name in the source, except those that a person has removed."""
        naming = self.store.state_for(self.source.audience).naming
        forms = corpus.names.of(self.source.title, self.text.text, self.language)
        return {form: self._name(name) for form, name in forms.items() if not naming.is_removed(("", name))}

    def _quoted(
        self, body: ClaimBody, verdict: Verdict, span: tuple[int, int], known: dict[str, Name], via: str
    ) -> Draft:
        body.about = named_in(body.statement, known)[:_MOST_NAMES]
        return self._filed(body, CitedEvidence(citation_of(verdict, self.text, None, span), self.text), via)

    def _draft(self, given: Mapping[str, Any]) -> Draft:
        statement, quote = " ".join(statement_of(given.get("statement")).split()), given.get("quote")
        if not isinstance(quote, str) or not quote.strip():
            raise ClaimRefused("it has no quote")
        evidence = examine(statement, self.text, quote[:4000], self.store.models)
        if evidence.citation.label != SUPPORTED:
            raise ClaimRefused("; ".join(evidence.citation.reasons))
        titles = [section.heading for section in self.text.sections]
        if is_a_heading(statement, self.text.text[:2000], self.source.title, *titles):
            raise ClaimRefused("it is only a heading")
        # A name heads a page, so it too must be the source's own.
        said, listed = fold(f"{self.source.title} {evidence.citation.quote}"), given.get("about")
        names = [name for name in listed if isinstance(name, str)] if isinstance(listed, list | tuple) else []
        names = [name for name in names if terms(name) and fold(name) in said and fold(name) in fold(statement)]
        about = [self._name(name) for name in names]
        kind = given["kind"] if given.get("kind") in CLAIM_KINDS[:4] else FACT
        # The check reads the statement alone, and a dead end would be taken for its opposite.
        language = language_of(statement, self.language)
        if kind == DEAD_END and judge_lasting([statement], self.store.models, False, language)[0].kind != DEAD_END:
            kind = FACT
        past = headings.BACKGROUND.search(heading_at(self.text, evidence.citation.start)) and kind == DECISION
        return self._filed(ClaimBody(FACT if past else kind, statement, about=about[:_MOST_NAMES]), evidence, WRITTEN)

    def _filed(self, body: ClaimBody, evidence: CitedEvidence, via: str) -> Draft:
        """Whoever added a document did not take its decisions, so with no author they are the document's own."""
        source = self.source
        body.said_by = body.said_by or source.author or (source.title if body.kind == DECISION else source.added_by)
        body.review_by = last_fresh_day(source.status)
        return Draft(dated(body, evidence.citation.date, via), self.source.audience, [evidence])

    def _name(self, given: str) -> Name:
        """The known entity with this name (the first, if there are several), or else the name as given."""
        name, state = entity_name(given), self.store.state_for(self.source.audience)
        return next((group.name for group in state.naming.candidates(name)), name)


def _by_the_rules(words: str) -> Verdict:
    """The check's verdict on English words that are quoted as they stand. A long table is as good as its worst part.

    An opening question states nothing, and the check would take a "No" after it for a denial, so the answer is judged.
    """
    asked, _, answer = words.partition("\n\n")
    said = answer if answer and plain(asked).endswith("?") else words
    parts = (said[start:end] for start, end in chunks(said, _CHECKED_AT_ONCE))
    return min((judge_span(part, part, None, None) for part in parts), key=lambda verdict: verdict.score)
