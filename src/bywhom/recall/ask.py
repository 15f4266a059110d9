"""Answers a question with a short answer and its quotes, or says why it can't."""

import re
from dataclasses import replace

from bywhom.errors import InvalidInput
from bywhom.index import Index
from bywhom.language.stems import stem
from bywhom.language.terms import terms
from bywhom.language.units import spoken
from bywhom.ledger import Blobs
from bywhom.models import Models
from bywhom.recall.answerable import Finding, certainty, is_strict, plausibility, read
from bywhom.recall.choosing import Candidate, candidates, quotes_from
from bywhom.recall.gathering import Gatherer
from bywhom.recall.polarity import polarity
from bywhom.recall.question import Question, parse
from bywhom.recall.quoting import Quote, quote_around
from bywhom.recall.reading import Desk
from bywhom.recall.search import Ranked, Searcher
from bywhom.records import Answer, Filter, Source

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
    def __init__(self, index: Index, blobs: Blobs, searcher: Searcher, models: Models) -> None:
        self._index, self._blobs, self._searcher, self._models = index, blobs, searcher, models

    def ask(self, asked: str, seen: Filter) -> Answer:
        if not asked.strip() or len(asked) > _LONGEST_QUESTION:
            raise InvalidInput(f"a question must have from 1 to {_LONGEST_QUESTION:,} characters")
        question = parse(asked)
        found = self._searcher.search(question.text, seen, _SEARCHED)
        reranker, reader = (self._models.reranker(), self._models.reader()) if found else (None, None)
        if not reranker or not reader:
            return self._refusal(question, seen, found, unread=bool(found) or not self._models.enabled)
        gatherer = Gatherer(question, seen, self._index, Desk(self._index, self._blobs), reranker)
        if not (readings := gatherer.gather(found)):
            return self._refusal(question, seen, found)
        strict = is_strict(question, readings)
        findings = read(question, readings[: _READ_STRICTLY if strict else _READ_LENIENTLY], reader)
        surest = max(findings, key=lambda finding: certainty(finding, findings))
        if (certainty(surest, findings) if strict else plausibility(question, findings)) <= 0:
            return self._refusal(question, seen, found)
        ranked = candidates(question, readings[: len(findings)] if strict else readings, findings, reranker)
        if strict:
            ranked = _led_by(ranked, next((c for c in ranked if _holds(c, surest)), None))
        ranked = _led_by(ranked, _replacement(ranked, gatherer.successors))
        quotes = quotes_from(ranked, *(_STRICT_SIZES if strict else _LENIENT_SIZES))
        span = next((f.words for f in findings if _holds(ranked[0], f) and (strict or f.margin >= _SURE_SPAN)), "")
        return self._answer(question, ranked, quotes, span)

    def _answer(self, question: Question, ranked: list[Candidate], quotes: list[Quote], span: str) -> Answer:
        text = _short_answer(question, ranked[0], span)
        if question.form == "yes-no" and (checked := polarity(question, quotes, self._models)):
            word, lead = checked
            quotes = [lead, *(quote for quote in quotes if quote is not lead)]
            best = next(c for c in ranked if lead.overlaps(Quote(c.reading, c.unit, c.unit)))
            text = f"{word}. {_short_answer(question, best, '')}"
        return Answer(True, text, list(dict.fromkeys(citation for quote in quotes for citation in quote.citations())))

    def _refusal(self, question: Question, seen: Filter, found: list[Ranked], unread: bool = False) -> Answer:
        count = self._index.count_sources(replace(seen, speakers=None))
        filtered = " that pass the filters" if seen != Filter(seen.audiences) else ""
        words = [
            word for word in dict.fromkeys(re.findall(r"\w[\w'’.-]*\w", question.text)) if _is_keyword(word, question)
        ]
        reason = (
            f"Searched {count:,} source{'' if count == 1 else 's'}{filtered} for: {', '.join(words) or question.text}."
        )
        if unread:
            reason += " Answering needs the rerank and read models, which are off or not available."
        elif absent := [word for word in words if not all(self._index.has_term(term, seen) for term in terms(word))]:
            reason += f" Nothing mentions {' or '.join(absent)}."
        else:
            reason += " No passage answers the question."
        return Answer(False, "", [], reason, [ranked.hit() for ranked in found[:_NEAREST]])


def _is_keyword(word: str, question: Question) -> bool:
    return any(stem(term) in question.keywords for term in terms(word))


def _holds(candidate: Candidate, finding: Finding) -> bool:
    return candidate.reading is finding.reading and finding.unit in (candidate.unit, None)


def _led_by(ranked: list[Candidate], lead: Candidate | None) -> list[Candidate]:
    if lead is None:
        return ranked
    return [replace(lead, value=ranked[0].value), *(other for other in ranked if other is not lead)]


def _replacement(ranked: list[Candidate], successors: dict[Source, Source]) -> Candidate | None:
    later = successors.get(ranked[0].reading.passage.source)
    return next((candidate for candidate in ranked if candidate.reading.passage.source == later), None)


def _short_answer(question: Question, best: Candidate, span: str) -> str:
    """The reader's words if they stand alone. Otherwise the sentence, with any condition on it."""
    reading, unit = best.reading, best.reading.units[best.unit]
    listing = question.form in ("list", "how") or unit.words.endswith(":")
    quote = quote_around(reading, best.unit, int(listing), [])
    said = [reading.units[n] for n in range(quote.first, quote.last + 1)]
    conditional = len(said) > 1 or re.search(
        r"\b(?:only|unless|if|except|provided|not|never)\b|n['’]t", unit.words, re.I
    )
    if (
        span
        and not conditional
        and question.form not in ("yes-no", "why")
        and not re.match(r"(?:yes|no)\b", span, re.I)
    ):
        return span
    text = " ".join(f"{spoken(u)};" if u.kind == "item" and u.words[-1:].isalnum() else spoken(u) for u in said).rstrip(
        ";"
    )
    turns = quote.citations()
    if reading.passage.speaker:
        return " ".join(f"{turn.speaker or 'Someone'}: “{' '.join(turn.quote.split())}”" for turn in turns)
    # An answer opens with Yes or No only if the check has said so.
    return f"“{text}”" if re.match(r"\W*(?:yes|no)\b", text, re.IGNORECASE) else text
