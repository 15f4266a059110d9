"""Turns the chosen excerpt into an answer's text and its citations, with whatever a reader must be warned of."""

import re
from dataclasses import replace
from textwrap import shorten

from bywhom.base.records import MACHINE_READ, Answer, Citation, Claim, Message
from bywhom.base.records.claims import DEAD_END, DISPUTED, SUPPORTED
from bywhom.base.text.language import ENGLISH
from bywhom.base.text.terms import terms
from bywhom.core.ask.choosing import Option
from bywhom.core.ask.passages import PassageView, has_a_question
from bywhom.core.ask.question import Question
from bywhom.core.search.finder import Finder
from bywhom.nlp.english.inflections import stem
from bywhom.nlp.english.turns import revises, turns_down
from bywhom.nlp.stems import overlap
from bywhom.nlp.units import units

_MISREAD = "This was read from a picture by a machine, which can mistake letters and digits."
_LONGEST_TURN, _LONGEST_NAME = 300, 40
# The reader shares its probability among spans that differ by a word, so even a right one may be behind "no answer".
_LEAST_MARGIN = -3.0


def quoted(question: Question, option: Option, finder: Finder) -> Answer:
    """A program may show the text without the citations, so the text carries their warnings too."""
    view, standing = option.best.view, option.best.view.standing
    if view.ranked.claim:
        return _from_claim(question, option, view.ranked.claim, finder)
    unit = view.units[option.best.unit]
    ended = finder.ended_claims_from(view.passage, unit.start, unit.end)
    note = f"The claim drawn from this was {ended[0].warning}" if ended else None
    own = _citation(view, *option.excerpt.span, standing.warning or note)
    citations = _with_turns(view, own)
    if view.passage.speaker:
        text = " ".join(f"{turn.speaker or 'Someone'}: “{' '.join(turn.quote.split())}”" for turn in citations)
    else:
        # An answer opens with Yes or No only if the check has said so.
        text = option.excerpt.text
        text = f"“{text}”" if re.match(r"\W*(?:yes|no)\b", text, re.IGNORECASE) else text
    if view.source.kind == "commit":
        text = f"{text} ({view.source.author}, {(view.source.date or '')[:10]}, {view.passage.locator})"
    warning = note if standing.partly else own.warning
    return Answer(True, f"{text}\n\n({warning})" if warning and warning != _MISREAD else text, citations)


def with_highlight(answer: Answer, option: Option, question: Question) -> Answer:
    """Marks the reader's words where they stand in the likeliest unit, less those that only repeat the question.

    With no reader it marks that unit, unless the answer has little else.
    """
    span, unit = option.best.span, option.best.view.units[option.best.unit]
    if not option.best.spans:
        start = answer.text.find(unit.words)
        is_one_of_several = start >= 0 and option.excerpt.first < option.excerpt.last
        return replace(answer, highlight=(start, start + len(unit.words))) if is_one_of_several else answer
    start = answer.text.find(span.words, max(0, answer.text.find(unit.words[:40])))
    asked = {stem(term) for term in terms(question.text)}
    new = [word for word in re.finditer(r"\S+", span.words) if not asked.issuperset(map(stem, terms(word[0])))]
    if not new or start < 0 or span.margin < _LEAST_MARGIN:
        return answer
    return replace(answer, highlight=(start + new[0].start(), start + new[-1].end()))


def labelled(answer: Answer, second: Option, lead: Option) -> Answer:
    """A second excerpt says where it is from, so that it is not read as the rest of the first."""
    heading, title = second.best.view.passage.heading.rpartition(" > ")[2], second.source.title
    if second.source != lead.source:
        place = _short(title)
        label = f"From {place}, {second.date}:" if second.date and second.date != lead.date else f"From {place}:"
    elif heading and second.best.view.passage.heading != lead.best.view.passage.heading:
        label = f"Under {_short(heading)}:"
    else:
        label = "[…]"
    text = answer.text.removeprefix(f"{heading}:").lstrip() if heading and heading in label else answer.text
    return replace(answer, text=f"{label}\n\n{text}")


def _short(name: str) -> str:
    """A name with no spaces, as in Chinese, is cut between characters."""
    short = shorten(name, _LONGEST_NAME, placeholder="…")
    return f"{name[: _LONGEST_NAME - 1]}…" if short == "…" else short


def joined(first: Answer, second: Answer) -> Answer:
    text = "\n\n".join(filter(None, (first.text, second.text)))
    claims = first.claims + [claim for claim in second.claims if claim not in first.claims]
    return replace(first, text=text, citations=list(dict.fromkeys(first.citations + second.citations)), claims=claims)


def citations_of(claim: Claim) -> list[Citation]:
    """The claim's evidence, if that bears it out. Otherwise the claim itself, as its author's word."""
    held = [cited for cited in claim.citations if not cited.warning] if claim.standing == SUPPORTED else []
    if held and not claim.reason:
        return [replace(held[0], warning=claim.warning)]
    words = (": " if claim.kind == DEAD_END else "\n").join(filter(None, (claim.statement, claim.reason)))
    own = Citation(None, claim.kind, words, 0, len(words), claim.author, claim.date, claim.warning, claim.id)
    return [own, *held[:1]]


def _from_claim(question: Question, option: Option, claim: Claim, finder: Finder) -> Answer:
    """In the claim's own words, and not those that were put around them for the models."""
    if claim.status == DISPUTED:
        sides = sorted([claim, *finder.rivals(claim)], key=lambda side: side.date or "")
        said = " ".join(f"{_byline(side)}: “{side.statement}”" for side in sides)
        citations = [cited for side in sides for cited in citations_of(side)]
        return Answer(True, f"This is disputed. {said}", citations, claims=sides)
    unit = option.best.view.units[option.best.unit]
    is_about_a_change = unit.block > 0 or claim.statement.rstrip(".") not in option.best.view.whole
    text = unit.words if is_about_a_change else claim.statement
    if claim.kind == DEAD_END:
        text = f"Rejected: {text}"
    if claim.reason and (claim.kind == DEAD_END or question.kinds["why"] > 0.5 or claim.reason[:40] in unit.words):
        text = f"{text.rstrip('.。')}. {claim.reason[:1].upper()}{claim.reason[1:]}"
    notes = "; ".join(
        filter(None, (_byline(claim) if claim.standing != SUPPORTED or claim.agent else None, claim.warning))
    )
    return Answer(True, f"{text} ({notes})" if notes else text, citations_of(claim), claims=[claim])


def _citation(view: PassageView, start: int, end: int, warning: str | None) -> Citation:
    passage, locator = view.passage, view.passage.locator
    if view.source.kind == "document" and re.search(r"lines? [\d-]+$", locator):
        first, last = (view.whole.count("\n", 0, offset) + 1 for offset in (start, end))
        locator = re.sub(r"lines? [\d-]+$", f"line {first}" if first == last else f"lines {first}-{last}", locator)
    warning = warning or (_MISREAD if locator.endswith(MACHINE_READ) else None)
    return Citation(view.source, locator, view.whole[start:end], start, end, passage.speaker, passage.date, warning)


def _with_turns(view: PassageView, own: Citation) -> list[Citation]:
    """A message comes with the question that it replies to, and with a turn that revises, refuses or limits it."""
    short = [message for message in view.later if len(message.text) <= _LONGEST_TURN]
    later = (_revising if view.language == ENGLISH else _perhaps_revising)(view, short, own.quote)
    before = [_turn(view, view.prompt, asks=True)] if view.prompt else []
    return [*before, own, *(_turn(view, message, asks=False) for message in later)]


def _revising(view: PassageView, short: list[Message], quote: str) -> list[Message]:
    if later := next((message for message in short if revises(message.text, quote)), None):
        return [later]
    opening = units(view.later[0].text[: 4 * _LONGEST_TURN])[:1] if view.later else []
    return view.later[:1] if any(unit.limits_previous or turns_down(unit.words) for unit in opening) else []


def _perhaps_revising(view: PassageView, short: list[Message], quote: str) -> list[Message]:
    """What a turn does is known only in English. So the next is always shown, with the one most like the quote."""
    likeness = [overlap(message.text, quote, view.language) for message in short]
    nearest = [short[likeness.index(max(likeness))]] if any(likeness) else []
    return view.later[:1] + [message for message in nearest if message is not view.later[0]]


def _turn(view: PassageView, message: Message, asks: bool) -> Citation:
    """Of a long message, only its last question, or its opening."""
    said = units(message.text, language=view.language)
    if len(message.text) > _LONGEST_TURN and asks:
        said = ([unit for unit in said if has_a_question(unit.words)] or said)[-1:]
    elif len(message.text) > _LONGEST_TURN:
        said = said[: 2 if len(said) > 1 and said[1].limits_previous else 1]
    start, end = (said[0].start, said[-1].end) if said else (0, len(message.text))
    date = message.date or view.source.date
    return Citation(view.source, message.id, message.text[start:end], start, end, message.speaker, date)


def author_of(claim: Claim) -> str:
    return f"{claim.agent} for {claim.author}" if claim.agent else claim.author


def _byline(claim: Claim) -> str:
    return f"{author_of(claim)}, {(claim.date or 'undated')[:10]}"
