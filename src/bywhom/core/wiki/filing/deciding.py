"""Whether a document decides something, and which of its words say what."""

import re

from bywhom.base.records import Source
from bywhom.base.text.language import ENGLISH
from bywhom.base.text.markup import plain
from bywhom.base.text.sentences import pieces
from bywhom.core.check.planted import fitted_embedder
from bywhom.core.claims.evidence import EvidenceText
from bywhom.core.claims.lasting import WORD_WEIGHTS, judge_lasting
from bywhom.core.search.record_names import is_a_record, record_label
from bywhom.core.search.source_kinds import path_of
from bywhom.core.state.succession import is_undecided, is_unsettled
from bywhom.core.wiki.filing.blocks import Excerpt
from bywhom.core.wiki.filing.excerpts import gist, leans
from bywhom.nlp.english import headings
from bywhom.nlp.english.cues import LIMIT, PLAIN_DECISION
from bywhom.nlp.english.word_model import kinds_of
from bywhom.nlp.models import Models

_MINUTES = re.compile(r"^\W*(?:attendees|present|participants)\b[*_ ]*(?:[:|]|$)", re.IGNORECASE | re.MULTILINE)
# In characters. From a longer paragraph, one sentence is taken as the decision.
_SHORT = 300


def is_a_decision_record(source: Source, text: EvidenceText) -> bool:
    """By its place and its number or status, or else by its layout. A heading "Decisions" alone shows nothing."""
    tops = {section.heading.partition(" > ")[0] for section in text.sections}
    is_filed_as_one = is_a_record(path_of(source)) and bool(source.status or record_label(source))
    has_the_rest = source.status or any(headings.REASONS.match(top) or headings.OPTIONS.match(top) for top in tops)
    return is_filed_as_one or (any(map(headings.DECIDING.search, tops)) and bool(has_the_rest))


def decision_in(source: Source, text: EvidenceText, found: list[Excerpt]) -> Excerpt | None:
    """The English passage, or the part of one, that states the decision. What is only proposed is none."""
    if is_undecided(source) or is_unsettled(source):
        return None
    stating = [one for one in found if _is_under_the_decision(one.heading)]
    if is_a_decision_record(source, text):
        outermost = [one for one in stating if headings.DECIDING.search(one.heading.partition(" > ")[0])]
        stating = outermost or _summary(found) or stating
    elif not _MINUTES.search(text.text[:2000]):
        stating = [one for one in stating if _is_worded_as_a_decision(plain(text.text[one.start : one.end]))]
    if not stating:
        return None
    passage = stating[gist([text.text[one.start : one.end] for one in stating], source.title)]
    return _telling_part(passage, text.text, source.title) if passage.language == ENGLISH else None


def decision_by_model(source: Source, text: EvidenceText, held: list[Excerpt], models: Models) -> Excerpt | None:
    """For a record in another language: the first passage under the heading that is nearest in meaning to "Decision".

    It must be among those that the record stands behind. It is taken whole, since any sentence may be a condition.
    """
    if is_undecided(source) or is_unsettled(source) or not is_a_decision_record(source, text):
        return None
    if stating := [one for one in held if _is_under_the_decision(one.heading)]:
        return stating[0]
    names = list(dict.fromkeys(section.heading for section in text.sections if section.heading))
    if not names or not (embedder := fitted_embedder(models)):
        return None
    wanted, *vectors = embedder.embed(["Decision", *(name.rpartition(" > ")[2] for name in names)])
    nearest = max(zip((vector @ wanted for vector in vectors), names, strict=True))[1]
    if not (first := next((one for one in held if one.heading == nearest), None)):
        return None
    [judged] = judge_lasting([plain(text.text[first.start : first.end])], models, False, first.language)
    return first if judged.share > 0.5 else None


def with_decision(chosen: list[Excerpt], decision: Excerpt, text: str) -> list[Excerpt]:
    """The passages, with the decision as one of its own, so that its words stand on the page once."""
    kept = [decision]
    for one in chosen:
        if one.start <= decision.start < one.end:
            before, after = text[one.start : decision.start].rstrip(), text[decision.end : one.end].lstrip()
            kept += [one._replace(end=one.start + len(before)), one._replace(start=one.end - len(after))]
        else:
            kept.append(one)
    return sorted(one for one in kept if one.start < one.end)


def _is_under_the_decision(heading: str) -> bool:
    aside = headings.AFTERMATH.search(heading) or headings.BACKGROUND.search(heading)
    return bool(headings.DECIDING.search(heading)) and not aside


def _summary(found: list[Excerpt]) -> list[Excerpt]:
    """A record with no section for its decision opens with it, unless it opens with its background."""
    first = found[0].heading if found else ""
    is_background = headings.REASONS.match(first) or headings.BACKGROUND.search(first)
    return [] if is_background else [one for one in found if one.heading == first]


def _is_worded_as_a_decision(words: str) -> bool:
    shares = kinds_of(words, WORD_WEIGHTS)
    return bool(PLAIN_DECISION.match(words)) or max(shares, key=shares.__getitem__) == "decision"


def _telling_part(passage: Excerpt, text: str, title: str) -> Excerpt:
    """A sentence goes with those that it leans on, and with any condition on it."""
    words = text[passage.start : passage.end]
    held = pieces(words)
    if len(words) <= _SHORT or any(one.kind != "sentence" for one in held):
        return passage
    first = last = gist([words[one.start : one.end] for one in held], title)
    while first and leans(words[held[first].start :]):
        first -= 1
    while last + 1 < len(held) and (LIMIT.match(words, held[last + 1].start) or words[held[last].end - 1] in ":*?"):
        last += 1
    return Excerpt(passage.start + held[first].start, passage.start + held[last].end, passage.heading)
