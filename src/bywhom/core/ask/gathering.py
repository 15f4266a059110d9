"""Gathers the passages from which a question may be answered: search's best, and those that they point to."""

import re
from dataclasses import replace

from bywhom.base.records import Filter, Passage, Source
from bywhom.base.text.captions import caption
from bywhom.core.ask.question import Question
from bywhom.core.ask.reading import PassageLoader, PassageView
from bywhom.core.search.passages import Ranked
from bywhom.core.search.sections import decides, is_fields, names_a_cause
from bywhom.core.search.succession import is_partly_retired, is_retired, successions
from bywhom.nlp.models.jobs import Reranker
from bywhom.storage.index import Index

_PASSAGES = 5
_MOST_OF_A_SUCCESSOR = 12
_LONGEST_RECORD = 8
# In logits: how far behind a retired passage its successor's best may be, and still be taken to cover the same ground.
_SAME_GROUND, _SAME_GROUND_IF_PARTLY = 9.0, 2.5

_ASKS_FOR_FIELDS = re.compile(
    r"\b(?:status|accepted|approved|pending|superseded|author|wrote)\b|\bwhen\b.*\bdeci", re.I
)


class Gatherer:
    def __init__(
        self, question: Question, seen: Filter, index: Index, loader: PassageLoader, reranker: Reranker
    ) -> None:
        self._question, self._seen, self._index, self._loader, self._reranker = question, seen, index, loader, reranker
        self.successors: dict[Source, Source] = {}
        """For each retired document among the passages, the one that now covers the question."""

    def gather(self, found: list[Ranked]) -> list[PassageView]:
        """The best first."""
        found = [ranked for ranked in found if self._may_answer(ranked.passage)]
        chosen = found[:_PASSAGES] + [ranked for ranked in found[_PASSAGES:] if ranked.claim][:1]
        readings = [self._loader.open(ranked) for ranked in chosen]
        readings = [
            one for reading in readings for one in (*self._lead_for(reading, found), reading, *self._reply_to(reading))
        ]
        if readings:
            readings += self._rest_of_record(readings[0].passage)
        distinct: dict[int, PassageView] = {}
        for reading in readings:
            if any(not reading.units[n].words.endswith("?") for n in reading.own):
                distinct.setdefault(reading.passage.number, reading)
        return list(distinct.values())

    def _may_answer(self, passage: Passage) -> bool:
        """A record's Date and Status lines match by its title, and answer only questions about themselves."""
        return not is_fields(passage) or bool(_ASKS_FOR_FIELDS.search(self._question.text))

    def _lead_for(self, reading: PassageView, found: list[Ranked]) -> list[PassageView]:
        """The passage that replaces a retired one: from the document that it names, or else from a later one."""
        source, logit = reading.passage.source, reading.ranked.logit
        if not is_retired(source) or logit is None:
            return []
        latest = successions([source], self._index, self._seen)[source].successor or source
        if latest != source:
            options = [ranked for ranked in found if ranked.passage.source == latest and ranked.logit is not None]
            options = options or self._scored(self._index.passages_of(latest, 0, _MOST_OF_A_SUCCESSOR))
        else:
            options = [
                r for r in found if (r.passage.date or "") > (source.date or "") and not is_retired(r.passage.source)
            ]
        reach = _SAME_GROUND if latest != source and not is_partly_retired(source) else _SAME_GROUND_IF_PARTLY
        options = [ranked for ranked in options if ranked.logit is not None and ranked.logit >= logit - reach]
        if not options:
            return []
        best = max(options, key=lambda ranked: ranked.logit or 0.0)
        self.successors[source] = best.passage.source
        return [self._loader.open(replace(best, logit=max(logit, best.logit or 0.0)))]

    def _reply_to(self, reading: PassageView) -> list[PassageView]:
        """A message that asks matches the question best, and the next one answers it."""
        passage = reading.passage
        if not reading.after or "?" not in passage.text:
            return []
        following = self._index.passages_of(passage.source, passage.position + 1, passage.position + 1)[:1]
        replies = self._index.passages([reply.number for reply in following], self._seen)
        return [self._loader.open(replace(reading.ranked, passage=reply)) for reply in replies]

    def _rest_of_record(self, passage: Passage) -> list[PassageView]:
        """A short record's decision, and its reasons in any section, may have none of the question's words."""
        if passage.source.kind != "document":
            return []
        sections = self._index.passages_of(passage.source, 0, _LONGEST_RECORD)
        why = self._question.form == "why"
        wanted = [one for one in sections if decides(one) or (why and (passage.source.status or names_a_cause(one)))]
        return [] if len(sections) > _LONGEST_RECORD else [self._loader.open(ranked) for ranked in self._scored(wanted)]

    def _scored(self, passages: list[Passage]) -> list[Ranked]:
        passages = list(filter(self._may_answer, passages))
        logits = self._reranker.score(self._question.text, [caption(passage) for passage in passages])
        return [Ranked(passage, 0.0, logit) for passage, logit in zip(passages, logits, strict=True)]
