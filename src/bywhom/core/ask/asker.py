"""Answers a question in one pass: gather passages, rank their units, choose an excerpt, and quote it."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from bywhom.base.records import Answer, Filter
from bywhom.base.text.language import ENGLISH
from bywhom.core.ask.choosing import Option, in_force, options, other_word, shown
from bywhom.core.ask.computing import computed
from bywhom.core.ask.gathering import Gathered, gather
from bywhom.core.ask.named_source import narrowed
from bywhom.core.ask.passages import PassageLoader
from bywhom.core.ask.polarity import as_statements, polarity
from bywhom.core.ask.question import Question, in_its_language
from bywhom.core.ask.quoting import joined, labelled, quoted, with_highlight
from bywhom.core.ask.ranking import fitted_ranker, sureness
from bywhom.core.ask.records.answering import from_records
from bywhom.core.ask.records.request import request_of
from bywhom.core.ask.refusal import names_a_stranger, refusal
from bywhom.core.ask.signals import candidates
from bywhom.core.ask.spelling import respelled
from bywhom.core.search.finder import Finder
from bywhom.core.search.passages import Ranked
from bywhom.nlp.models import Models
from bywhom.storage.ledger import Blobs

if TYPE_CHECKING:
    from bywhom.nlp.llm import LanguageModel


@dataclass(frozen=True, eq=False)
class _Finding:
    question: Question
    gathered: Gathered
    ranked: list[Option]
    shown: list[Option]
    sureness: float

    def nearest(self) -> list[Ranked]:
        views = dict.fromkeys(option.best.view for option in self.ranked)
        return [view.ranked for view in views] or self.gathered.found

    def repeats(self, other: "_Finding") -> bool:
        """Whether the other already shows this one's likeliest unit."""
        best = (option.best for option in self.shown[:1])
        return any(option.excerpt.holds(one.view, one.unit) for one in best for option in other.shown)


class Asker:
    def __init__(self, finder: Finder, blobs: Blobs, models: Models, seen: Filter) -> None:
        self._finder, self._models, self._seen = finder, models, seen
        self._loader = PassageLoader(finder.index, blobs)

    def ask(self, question: Question, model: "LanguageModel | None" = None) -> Answer:
        question = in_its_language(question, self._seen, self._finder.index, self._models)
        # The rules that follow read English.
        if question.language != ENGLISH:
            return self._from_text(question, model)
        if figure := computed(question, self._seen, self._finder.index, self._loader):
            return figure
        question, self._seen = narrowed(question, self._seen, self._finder.index)
        question = respelled(question, self._seen, self._finder.index)
        if request := request_of(question, self._seen, self._finder):
            return from_records(request, self._finder, self._models, lambda: self._from_text(question, model))
        return self._from_text(question, model)

    def _from_text(self, question: Question, model: "LanguageModel | None") -> Answer:
        if not model or not self._models.can_read(question.language):
            return self._quoted(question)
        from bywhom.core.ask.prose import Prose

        prose = Prose(self._finder, self._models, self._seen, model.audiences)
        written = prose.written_by(model, question.wordings[-1]) if self._models.entailer() else None
        return written or replace(self._quoted(question), dropped=len(prose.refused))

    def _quoted(self, question: Question) -> Answer:
        """A question in two parts gets an answer to each, or is told which part has none."""
        parts = question.parts()
        findings = [self._find(part, question.room // len(parts)) for part in parts]
        surest, bar = max(findings, key=lambda finding: finding.sureness), fitted_ranker(self._models).bar
        if surest.sureness < bar or names_a_stranger(surest.question, surest.gathered, self._seen, self._finder):
            return refusal(question, surest.nearest(), self._seen, self._finder, self._models)
        # Where the sources answer one part, they are likelier to answer the other.
        given = [one for one in findings if one.sureness >= bar / 3]
        if all(one.repeats(surest) for one in given):
            answer = self._answer(surest)
        else:
            answer = joined(*map(self._answer, given))
        notes = [f"(No answer was found to “{one.question.text}”)" for one in findings if one not in given]
        return replace(answer, text="\n\n".join([answer.text, *notes]))

    def _find(self, question: Question, room: int) -> _Finding:
        models = self._models
        models.warm("read", *(["entail"] if as_statements(question) else []))
        gathered = gather(question, self._seen, self._finder, self._loader, models)
        if not (scored := candidates(question, gathered, models)):
            return _Finding(question, gathered, [], [], 0.0)
        shares = fitted_ranker(models).shares(scored)
        ranked = options(shares, room, question.wants_many)
        chosen = shown(ranked[0], shares, question, room)
        sure = sureness(sum(one.share for one in chosen), sum(shares.values()))
        lead = in_force(ranked, self._finder)
        return _Finding(question, gathered, ranked, chosen if lead is ranked[0] else [lead], sure)

    def _answer(self, finding: _Finding) -> Answer:
        question, (lead, *more) = finding.question, finding.shown
        answer = quoted(question, lead, self._finder)
        if not more and (opening := polarity(question, lead, answer.citations, self._models)):
            answer = replace(answer, text=f"{opening}. {answer.text}")
        answer = with_highlight(answer, lead, question)
        for second in more:
            answer = joined(answer, labelled(quoted(question, second, self._finder), second, lead))
        if not more and (other := other_word(finding.ranked, lead)):
            answer = joined(answer, replace(quoted(question, other, self._finder), text="", claims=[]))
        return answer
