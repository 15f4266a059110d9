"""Puts a statement before its evidence: finds the passage, runs the check, and makes the citation."""

import re
import zlib
from bisect import bisect_right
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from pathlib import Path

from bywhom.base.errors import ClaimRefused
from bywhom.base.records import Message, Section, Source, Verdict
from bywhom.base.text.language import ENGLISH, language_of
from bywhom.base.text.sentences import SPEAKER
from bywhom.base.text.terms import unaccented
from bywhom.core.check import find_as_shown, find_quote, judge, judge_span
from bywhom.core.check.names import SourceNames
from bywhom.core.check.own_words import judge_own_turn, judge_own_words, scene_of, why_unread
from bywhom.core.check.verdict import NEEDS_A_MODEL
from bywhom.core.search.browse import content_of
from bywhom.core.store.store import Store
from bywhom.nlp.models import Models
from bywhom.nlp.stems import stems
from bywhom.nlp.wording import main_language
from bywhom.readers.markdown import line_starts, locator
from bywhom.storage.ledger.bodies import CitationBody, SourceBody

# The turns that a message is read among.
_BEFORE, _AFTER = 2, 4
_LIKELIEST_MESSAGES, _MOST_READ = 3, 300
# In characters: sentences further apart than this are not quoted as one passage.
_LONGEST_QUOTE = 1500
_RANK = {"supported": 2, "contradicted": 1, "unconfirmed": 0}


@dataclass
class EvidenceText:
    """A source's words: a document's text and sections, or a conversation's messages."""

    title: str
    date: str | None
    audience: str
    text: str = ""
    sections: list[Section] = field(default_factory=list)
    messages: list[Message] = field(default_factory=list)
    source: Source | None = None
    file: Path | None = None
    """The source's file, if it is not stored yet."""
    origin: str = ""
    aliases: Callable[[str], Iterable[str]] = lambda _: ()
    """All the names that the source's readers know for the entity of one name."""

    @property
    def names(self) -> SourceNames:
        return SourceNames(self.title, self.aliases)

    @property
    def wholes(self) -> list[tuple[int | None, str]]:
        """Each message's number and text, or for a document None and its text."""
        return [(n, message.text) for n, message in enumerate(self.messages)] if self.messages else [(None, self.text)]

    def words_of(self, message: int | None) -> str:
        return self.text if message is None else self.messages[message].text


@dataclass
class CitedEvidence:
    citation: CitationBody
    text: EvidenceText | None = None
    made: SourceBody | None = None
    """A source to be stored with the claim, whose text is the quote."""


def stored_text(store: Store, source: Source) -> EvidenceText:
    content = content_of(source, store.index, store.blobs)
    passages = [] if content.messages else store.index.passages_of(source, 0, 2**62)
    sections = [Section(p.start, p.start + len(p.text), p.locator, p.heading) for p in passages]
    text = EvidenceText(source.title, source.date, source.audience, content.text, sections, content.messages, source)
    text.aliases = partial(_aliases, store, source.audience)
    return text


def _aliases(store: Store, audience: str, name: str) -> list[str]:
    return [alias for group in store.state_for(audience).naming.called(name) for alias in group.folded]


def examine(statement: str, text: EvidenceText, quote: str | None, models: Models) -> CitedEvidence:
    """Refuses a statement that its evidence contradicts, or whose quote is not there."""
    places = _likely_places(statement, text, quote, models)
    if quote and not places:
        raise ClaimRefused(f"the quote is not in {text.title}; copy it exactly, or leave it out to have it found")
    tried = [_check_at(statement, text, *place, models) for place in places]
    verdict, citation = max(tried, key=lambda pair: (_RANK[pair[0].label], pair[0].score))
    require_no_contradiction(verdict, text.title)
    if text.source and text.source.kind == "attempt":
        # Its words are an agent's own. Only its scores are evidence.
        citation.label, citation.reasons = "unconfirmed", ["an attempt supports only what `bywhom lab finding` records"]
    return CitedEvidence(citation, text)


def own_words(
    text: EvidenceText, message: int | None, span: tuple[int, int], models: Models | None = None
) -> tuple[Verdict, CitedEvidence]:
    """Checks and cites a statement that is this span word for word. Only other text than English needs `models`."""
    statement = text.words_of(message)[slice(*span)]
    verdict = _judge_in_context(statement, text, message, span, None)
    if models and NEEDS_A_MODEL in verdict.reasons:
        language = language_of(statement, main_language(text.words_of(message)))
        if why := why_unread(language, models):
            verdict = replace(verdict, reasons=[NEEDS_A_MODEL, why])
        elif message is None and language != ENGLISH:
            above = scene_of(text.title, text.text, text.sections, span[0])
            verdict = judge_own_words(statement, above, language, models)
        elif message is not None and language != ENGLISH:
            later = text.messages[message + 1 : message + 1 + _AFTER]
            verdict = judge_own_turn(statement, text.messages[message].speaker, later, language, models)
        else:
            verdict = _judge_in_context(statement, text, message, span, models)
    return verdict, CitedEvidence(citation_of(verdict, text, message, span), text)


def citation_of(verdict: Verdict, text: EvidenceText, message: int | None, span: tuple[int, int]) -> CitationBody:
    said = Message(_locator(text, span), None, text.text, text.date) if message is None else text.messages[message]
    quote, date = said.text[slice(*span)], said.date or text.date
    return CitationBody(
        verdict.label, quote, *span, said.id, verdict.checker, verdict.score, verdict.reasons, said.speaker, date
    )


def require_no_contradiction(verdict: Verdict, name: str) -> None:
    if verdict.label == "contradicted":
        quoted = " ".join(" ".join(verdict.quotes).split())
        reasons = "; ".join(reason.partition(': "')[0] for reason in verdict.reasons)
        raise ClaimRefused(f'{name} contradicts it ({reasons}): "{quoted}"', verdict.quotes)


def _likely_places(
    statement: str, text: EvidenceText, quote: str | None, models: Models
) -> list[tuple[int | None, tuple[int, int] | None]]:
    """Each message, or None for a document, that may be the evidence, with the quote's span in it."""
    if quote:
        find = find_quote if text.messages else find_as_shown
        spans = ((n, find(whole, quote)) for n, whole in text.wholes)
        return list(islice(((n, span) for n, span in spans if span), _LIKELIEST_MESSAGES))
    if not text.messages:
        return [(None, None)]
    language = language_of(" ".join(message.text for message in text.messages[:_MOST_READ]))
    wanted = set(stems(statement, language))
    shared = [len(wanted.intersection(stems(message.spoken, language))) for message in text.messages]
    ranked = sorted(range(len(shared)), key=lambda n: (-shared[n], -n))
    if models.is_multilingual and language_of(statement, language) != language and (reranker := models.reranker()):
        # Across languages few words are shared. Only one is tried, since its neighbours would pass on its strength.
        logits = reranker.score(statement, [text.messages[n].spoken[:_LONGEST_QUOTE] for n in ranked[:_MOST_READ]])
        return [(ranked[logits.index(max(logits))], None)]
    best = ranked[:_LIKELIEST_MESSAGES]
    return [(n, None) for n in best if 2 * shared[n] >= shared[best[0]]]


def _check_at(
    statement: str, text: EvidenceText, message: int | None, span: tuple[int, int] | None, models: Models
) -> tuple[Verdict, CitationBody]:
    whole = text.words_of(message)
    if span is None and message is not None and len(whole) <= _LONGEST_QUOTE // 3:
        span = 0, len(whole)
    if span is None and message is not None:
        span = _span_of(judge(statement, whole, models, source=text.names).quotes, whole, statement)
    if span is None:
        verdict = judge(statement, whole, models, source=text.names)
        span = _span_of(verdict.quotes, whole, statement)
    else:
        verdict = _judge_in_context(statement, text, message, span, models)
    return verdict, citation_of(verdict, text, message, span)


def _judge_in_context(
    statement: str, text: EvidenceText, message: int | None, span: tuple[int, int], models: Models | None
) -> Verdict:
    """A span of a message is judged among the turns around it, each with its speaker."""
    if message is None:
        return judge_span(statement, text.text, span, models, text.names)
    first = max(0, message - _BEFORE)
    turns = [f"{_speaker_label(one.speaker)}: {one.text}" for one in text.messages[first : message + _AFTER + 1]]
    shift = len("\n\n".join(turns[: message - first + 1])) - len(text.words_of(message))
    return judge_span(statement, "\n\n".join(turns), (span[0] + shift, span[1] + shift), models, text.names)


def _speaker_label(speaker: str | None) -> str:
    """The speaker's name, in the form that the check recognises at the start of a line."""
    words = re.findall(r"[A-Za-z][\w.'-]*", unaccented(speaker or ""))[:3]
    for label in (" ".join(word[0].upper() + word[1:] for word in some) for some in (words, (speaker or "").split())):
        if SPEAKER.fullmatch(f"{label}: "):
            return label
    return f"P{zlib.crc32((speaker or '').encode()) % 100}"


def _span_of(quotes: list[str], whole: str, statement: str) -> tuple[int, int]:
    wanted = set(stems(statement))
    ranked = sorted(quotes, key=lambda quote: -len(wanted.intersection(stems(quote))))
    spans = [(at, at + len(quote)) for quote in ranked if (at := whole.find(quote)) >= 0]
    near = [span for span in spans if abs(span[0] - spans[0][0]) <= _LONGEST_QUOTE // 2]
    return (min(near)[0], max(end for _, end in near)) if near else (0, min(len(whole), _LONGEST_QUOTE // 3))


def _locator(text: EvidenceText, span: tuple[int, int]) -> str:
    n = bisect_right([section.start for section in text.sections], span[0]) - 1
    section = text.sections[max(n, 0)] if text.sections else None
    if section and not re.search(r"lines? [\d-]+$", section.locator):
        return section.locator
    return locator(section.heading if section else "", line_starts(text.text), *span)
