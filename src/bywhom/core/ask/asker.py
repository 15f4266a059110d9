"""Answers a question in one pass: gather passages, rank their units, choose an excerpt, and quote it."""

import re
from dataclasses import replace
from typing import TYPE_CHECKING

from bywhom.base.records import Answer, Filter
from bywhom.base.text.counts import plural
from bywhom.base.text.terms import terms
from bywhom.core.ask.choosing import Option, in_force, options, other_word
from bywhom.core.ask.computing import computed
from bywhom.core.ask.gathering import gather
from bywhom.core.ask.passages import PassageLoader
from bywhom.core.ask.polarity import as_statements, polarity
from bywhom.core.ask.question import Question
from bywhom.core.ask.quoting import quoted, with_highlight
from bywhom.core.ask.ranking import fitted_ranker
from bywhom.core.ask.signals import candidates
from bywhom.core.search.finder import Finder
from bywhom.core.search.passages import Ranked
from bywhom.core.search.sections import is_fields
from bywhom.nlp.english.stems import stem
from bywhom.nlp.models import Models
from bywhom.storage.ledger import Blobs

if TYPE_CHECKING:
    from bywhom.nlp.llm import LanguageModel

_NEAREST = 3


class Asker:
    def __init__(self, finder: Finder, blobs: Blobs, models: Models, seen: Filter) -> None:
        self._finder, self._models, self._seen = finder, models, seen
        self._loader = PassageLoader(finder.index, blobs)

    def ask(self, question: Question, model: "LanguageModel | None" = None) -> Answer:
        if figure := computed(question, self._seen, self._finder.index, self._loader):
            return figure
        if not model:
            return self._in_parts(question)
        from bywhom.core.ask.prose import Prose

        prose = Prose(self._finder, self._models, self._seen, model.audiences)
        written = prose.written_by(model, question.wordings[-1]) if self._models.entailer() else None
        return written or replace(self._in_parts(question), dropped=len(prose.refused))

    def _in_parts(self, question: Question) -> Answer:
        """A question in two parts gets an answer to each, or is told which part has none."""
        parts = question.parts()
        first, *rest = (self._quoted(part, question.room // len(parts)) for part in parts)
        for second in rest:
            if first.answered != second.answered:
                given, open_part = (first, parts[1]) if first.answered else (second, parts[0])
                return replace(given, text=f"{given.text}\n\n(No answer was found to “{open_part.text}”)")
            if second.text not in first.text:
                citations = list(dict.fromkeys(first.citations + second.citations))
                claims = first.claims + [claim for claim in second.claims if claim not in first.claims]
                return replace(first, text=f"{first.text}\n\n{second.text}", citations=citations, claims=claims)
        return first

    def _quoted(self, question: Question, room: int) -> Answer:
        models, finder = self._models, self._finder
        models.warm("read", *(["entail"] if as_statements(question) else []))
        gathered = gather(question, self._seen, finder, self._loader, models)
        reranker, reader = (models.reranker(), models.reader()) if gathered.found else (None, None)
        if not reranker or not reader or not gathered.views:
            return self._refusal(
                question, gathered.found, unread=not reader and (bool(gathered.found) or not models.enabled)
            )

        ranker = fitted_ranker()
        shares = ranker.shares(candidates(question, gathered, reranker, reader))
        ranked = options(shares, min(room, question.room), question.wants_many)
        if ranker.chance(ranked[0].share, sum(shares.values())) < ranker.bar:
            return self._refusal(question, _passages_of(ranked), unread=False)

        lead = in_force(ranked, gathered, finder)
        answer = quoted(question, lead, gathered.standing[lead.source], finder)
        if opening := polarity(question, lead, answer.citations, models):
            answer = replace(answer, text=f"{opening}. {answer.text}")
        if other := other_word(ranked, lead):
            cited = quoted(question, other, gathered.standing[other.source], finder).citations
            answer = replace(answer, citations=list(dict.fromkeys(answer.citations + cited)))
        return with_highlight(answer, lead)

    def _refusal(self, question: Question, nearest: list[Ranked], unread: bool) -> Answer:
        seen, has_claims = self._seen, self._finder.has_claims()
        count = self._finder.index.count_sources(replace(seen, speakers=None))
        searched = f"{plural(count, 'source')} and the claims" if has_claims else plural(count, "source")
        if seen != Filter(seen.audiences):
            searched += " that pass the filters"
        typed = dict.fromkeys(re.findall(r"\w[\w'’.-]*\w", question.text))
        words = [word for word in typed if not question.keywords.isdisjoint(map(stem, terms(word)))]
        absent = [word for word in words if not all(self._finder.has_term(term, seen) for term in terms(word))]
        reason = f"Searched {searched} for: {', '.join(words) or question.text}."
        if unread:
            reason += " Answering needs the rerank and read models, which are off or not available."
        elif absent and (count or has_claims):
            reason += f" Nothing mentions {' or '.join(absent)}."
        else:
            reason += " No passage clearly answers the question."
        return Answer(False, "", [], reason, [one.hit() for one in nearest if not is_fields(one.passage)][:_NEAREST])


def _passages_of(ranked: list[Option]) -> list[Ranked]:
    return [view.ranked for view in dict.fromkeys(option.best.view for option in ranked)]
