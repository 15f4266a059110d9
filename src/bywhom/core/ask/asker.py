"""Answers a question with a short answer and its quotes, or says why it can't."""

import re
from dataclasses import replace
from typing import TYPE_CHECKING

from bywhom.base.errors import InvalidInput
from bywhom.base.records import Answer, Filter
from bywhom.base.text.terms import terms
from bywhom.core.ask.answerable import certainty, is_strict, plausibility, read
from bywhom.core.ask.attributing import attributed, claim_lead
from bywhom.core.ask.choosing import Candidate, candidates, quotes_from
from bywhom.core.ask.computing import computed
from bywhom.core.ask.gathering import Gatherer
from bywhom.core.ask.leading import denial_of, led_by, outcome_of, reason_for, replacement
from bywhom.core.ask.polarity import polarity
from bywhom.core.ask.question import Question, parse
from bywhom.core.ask.quoting import Quote
from bywhom.core.ask.reading import PassageLoader
from bywhom.core.ask.short_answer import short_answer
from bywhom.core.search.finder import Finder
from bywhom.core.search.passages import Ranked
from bywhom.core.search.sections import is_fields
from bywhom.nlp.english.stems import stem
from bywhom.nlp.models import Models
from bywhom.storage.index import Index
from bywhom.storage.ledger import Blobs

if TYPE_CHECKING:
    from bywhom.nlp.llm import LanguageModel

_LONGEST_QUESTION = 1000
_SEARCHED = 12
_NEAREST = 3
# The reader is the slowest model, so it reads only the best few passages.
_READ_STRICTLY, _READ_LENIENTLY = 3, 4
# In characters: the size that a quote grows to, and the budget for all. A fact needs its sentence, a decision more.
_STRICT_SIZES, _LENIENT_SIZES = (0, 680), (440, 1350)
# From this margin, the reader's own words make the short answer. Below it, a whole sentence is safer.
_SURE_SPAN = 0.0


class Asker:
    def __init__(self, index: Index, blobs: Blobs, finder: Finder, models: Models) -> None:
        self._index, self._blobs, self._finder, self._models = index, blobs, finder, models

    def ask(self, asked: str, seen: Filter, model: "LanguageModel | None" = None) -> Answer:
        if not asked.strip() or len(asked) > _LONGEST_QUESTION:
            raise InvalidInput(f"a question must have from 1 to {_LONGEST_QUESTION:,} characters")
        question = parse(asked)
        loader = PassageLoader(self._index, self._blobs)
        if figure := computed(question, seen, self._index, loader):
            return figure
        if not model:
            return self._quoted(question, seen, loader)
        from bywhom.core.ask.prose import Prose

        prose = Prose(self._finder, self._models, seen, model.audiences)
        written = prose.written_by(model, asked) if self._models.entailer() else None
        return written or replace(self._quoted(question, seen, loader), dropped=len(prose.refused))

    def _quoted(self, question: Question, seen: Filter, loader: PassageLoader) -> Answer:
        self._models.warm("read", *(["entail"] if question.form == "yes-no" else []))
        found = self._finder.find(question.text, seen, _SEARCHED, relied_on=True)
        reranker, reader = (self._models.reranker(), self._models.reader()) if found else (None, None)
        if not reranker or not reader:
            return self._refusal(question, seen, found, unread=bool(found) or not self._models.enabled)
        gatherer = Gatherer(question, seen, self._index, loader, reranker)
        if not (readings := [one for one in gatherer.gather(found) if not one.only_repeats(question.text)]):
            return self._refusal(question, seen, found)
        strict = is_strict(question, readings)
        sightings = read(question, readings[: _READ_STRICTLY if strict else _READ_LENIENTLY], reader)
        surest = max(sightings, key=lambda sighting: certainty(sighting, sightings))
        if (
            certainty(surest, sightings) if strict else plausibility(question, sightings, self._models.embedder())
        ) <= 0:
            return self._refusal(question, seen, found)
        kept = len(sightings) if strict else len(readings)
        claimed = [reading for reading in readings[kept:] if reading.ranked.claim]
        ranked = candidates(question, [*readings[:kept], *claimed], sightings, reranker)
        spans = [sighting for sighting in sightings if strict or sighting.margin >= _SURE_SPAN]
        if strict:
            ranked = led_by(ranked, next((c for c in ranked if c.holds(surest)), None))
        elif question.form in ("yes-no", "why") or not any(map(ranked[0].holds, spans)):
            ranked = led_by(ranked, outcome_of(question, ranked))
        if not strict:
            ranked = led_by(ranked, denial_of(question, ranked))
        ranked = led_by(ranked, replacement(question, ranked, gatherer.successors))
        ranked = led_by(ranked, claim_lead(ranked, self._finder))
        quotes = quotes_from(question, ranked, *(_STRICT_SIZES if strict else _LENIENT_SIZES))
        return self._answer(question, ranked, quotes, next((f.words for f in spans if ranked[0].holds(f)), ""))

    def _answer(self, question: Question, ranked: list[Candidate], quotes: list[Quote], span: str) -> Answer:
        quoted = [candidate for candidate in ranked if any(map(candidate.is_in, quotes))]
        text = short_answer(question, reason_for(question, quoted) if question.form == "why" else ranked[0], span)
        if question.form == "yes-no" and (vote := polarity(question, quotes, self._models)):
            quotes = [vote.quote, *(quote for quote in quotes if quote is not vote.quote)]
            text = f"{vote.word}. {short_answer(question, next(c for c in quoted if c.is_in(vote.quote)))}"
        return attributed(question, text, quotes, self._finder)

    def _refusal(self, question: Question, seen: Filter, found: list[Ranked], unread: bool = False) -> Answer:
        count = self._index.count_sources(replace(seen, speakers=None))
        claims = " and the claims" if self._finder.has_claims() else ""
        filtered = " that pass the filters" if seen != Filter(seen.audiences) else ""
        words = [
            word for word in dict.fromkeys(re.findall(r"\w[\w'’.-]*\w", question.text)) if _is_keyword(word, question)
        ]
        searched = f"{count:,} source{'' if count == 1 else 's'}{claims}{filtered}"
        reason = f"Searched {searched} for: {', '.join(words) or question.text}."
        if unread:
            reason += " Answering needs the rerank and read models, which are off or not available."
        elif (count or claims) and (
            absent := [word for word in words if not all(self._finder.has_term(term, seen) for term in terms(word))]
        ):
            reason += f" Nothing mentions {' or '.join(absent)}."
        else:
            reason += " No passage answers the question."
        return Answer(False, "", [], reason, [one.hit() for one in found if not is_fields(one.passage)][:_NEAREST])


def _is_keyword(word: str, question: Question) -> bool:
    return any(stem(term) in question.keywords for term in terms(word))
