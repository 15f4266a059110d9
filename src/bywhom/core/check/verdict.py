"""Puts a statement through the exact checks, the model and the rules, and words the result."""

import re
from dataclasses import replace

from bywhom.base.errors import InvalidInput
from bywhom.base.records import Verdict
from bywhom.base.text.boxes import EMPTY, with_plain_boxes
from bywhom.base.text.language import ENGLISH, language_of
from bywhom.core.check.blind_spots import Doubt, Support, doubt_about, doubt_about_boxes, doubt_in_any_language
from bywhom.core.check.estimate import Estimate, estimate
from bywhom.core.check.evidence import Evidence
from bywhom.core.check.exact import missing_figures, rivals
from bywhom.core.check.local_exact import absent_names, lacking, stated_in
from bywhom.core.check.names import SourceNames, missing_names
from bywhom.core.check.parts import sentences
from bywhom.core.check.quotes import find_as_shown
from bywhom.core.check.supports import quotes_for, supports_for
from bywhom.nlp.english.cues import LIMIT, PLANTED
from bywhom.nlp.local_figures import figures_in
from bywhom.nlp.locales import NEEDS_THE_EXTRA, has_the_extra
from bywhom.nlp.models import Models
from bywhom.nlp.models.loader import ENGLISH_ONLY
from bywhom.nlp.units import QUESTION_MARKS, spoken

# Raise this when a change to the rules or the weights could change a verdict. `garden` then checks old verdicts again.
RULES = 5
CHECKER = f"rules {RULES}"

_LONGEST_STATEMENT = 4000
_LONGEST_EVIDENCE = 5_000_000
_LABELS = ("contradicted", "unconfirmed", "supported")
_NO_NAMES = SourceNames()
_SHORTFALLS = {
    "contradicted": "the evidence says otherwise",
    "misplaced": "the evidence says this of something else, or the other way round",
    "guess": "the evidence only guesses this, or passes on what others say",
    "plan": "the evidence tells of a plan, not of something done",
    "question": "the evidence only asks this",
    "rejected": "it was turned down",
    "condition": "it drops a condition or a limit",
    "unclear": "the evidence does not say this outright",
}
_SILENT = "the evidence does not show this"
NEEDS_A_MODEL = "it is not in English, so a model must read it"


def judge(
    statement: str, text: str, models: Models, quote: str | None = None, source: SourceNames = _NO_NAMES
) -> Verdict:
    _require_usable(statement, text)
    span = None if quote is None else find_as_shown(text, quote)
    if quote is not None and span is None:
        return Verdict("unconfirmed", 0.0, ["the quote is not in the evidence"], [], CHECKER)
    return judge_span(statement, text, span, models, source)


def judge_span(
    statement: str, text: str, span: tuple[int, int] | None, models: Models | None, source: SourceNames = _NO_NAMES
) -> Verdict:
    """A statement of several sentences is as good as its worst.

    `models` is None for a statement that is the span word for word. It entails itself, so only code has a say,
    which is enough only for English.
    """
    _require_usable(statement, text)
    if statement.rstrip().endswith(QUESTION_MARKS) and len(sentences(statement)) == 1:
        return Verdict("unconfirmed", 0.0, ["it is a question; write it as a statement, or use `ask`"], [], CHECKER)
    evidence = Evidence(text, models, span, ENGLISH if statement in text else language_of(statement))
    if not evidence.units or not evidence.cited(list(range(len(evidence.units)))):
        return Verdict("unconfirmed", 0.0, ["the evidence says nothing"], [], CHECKER)
    if not models and EMPTY in with_plain_boxes(statement):
        # A checklist that is taken word for word shows its own boxes.
        evidence.units = [replace(unit, unticked="") for unit in evidence.units]
    # Words within a comment or a tag need support too, unless they are the evidence's own.
    said = sentences(statement, keep_markup=statement not in text or bool(PLANTED.search(statement)))
    verdicts = [_judge_sentence(sentence, evidence, models, source) for sentence in _with_limits(said, evidence)]
    worst = min(verdicts, key=lambda verdict: (_LABELS.index(verdict.label), verdict.score))
    reasons = [reason for verdict in verdicts if verdict.label == worst.label for reason in verdict.reasons]
    quotes = [quote for verdict in verdicts for quote in verdict.quotes]
    first = models.choices["entail"].name if models and models.entailer() else ""
    checker = ", ".join(filter(None, dict.fromkeys([CHECKER, first, *(verdict.checker for verdict in verdicts)])))
    return replace(worst, reasons=list(dict.fromkeys(reasons)), quotes=list(dict.fromkeys(quotes)), checker=checker)


def is_outdated(checker: str) -> bool:
    """Whether a model gave this verdict under earlier rules."""
    match = re.match(r"rules (\d+), ", checker)
    return match is not None and int(match[1]) < RULES


def is_for_its_language(reasons: list[str]) -> bool:
    """Whether a verdict with these reasons withheld support only because the text could not be read."""
    return not {NEEDS_A_MODEL, ENGLISH_ONLY, NEEDS_THE_EXTRA}.isdisjoint(reasons)


def _unreadable(statement: str, evidence: Evidence, chosen: list[int], models: Models | None) -> str | None:
    """Why the statement cannot be judged on these units, in the languages that they are in."""
    languages = evidence.languages(statement, chosen) - {ENGLISH}
    if not languages:
        return None
    if not models:
        return NEEDS_A_MODEL
    if not models.can_read(min(languages)):
        return ENGLISH_ONLY
    return None if has_the_extra() else NEEDS_THE_EXTRA


def _require_usable(statement: str, text: str) -> None:
    if len(statement) > _LONGEST_STATEMENT:
        raise InvalidInput(f"the statement is over {_LONGEST_STATEMENT:,} characters; check it a part at a time")
    if not any(re.search(r"\w", sentence) for sentence in sentences(statement)):
        raise InvalidInput("the statement is empty")
    if len(text) > _LONGEST_EVIDENCE:
        raise InvalidInput(f"the evidence is over {_LONGEST_EVIDENCE:,} characters; give the part that matters")


def _with_limits(said: list[str], evidence: Evidence) -> list[str]:
    """A sentence that limits the one before it is judged with that, which would otherwise seem to drop a condition."""
    joined: list[str] = []
    for sentence in said:
        is_a_limit = joined and LIMIT.match(sentence) and evidence.language_of(sentence) == ENGLISH
        joined.append(f"{joined.pop()} {sentence}" if is_a_limit else sentence)
    return joined


def _judge_sentence(statement: str, evidence: Evidence, models: Models | None, source: SourceNames) -> Verdict:
    chosen = evidence.select(statement)
    supports = supports_for(statement, evidence, chosen)
    best = evidence.units.index(supports[0].unit)
    if why := _unreadable(statement, evidence, chosen, models):
        return Verdict("unconfirmed", 0.0, [why], quotes_for(statement, evidence, [best], best), "")
    is_english = evidence.is_english(statement, chosen)
    doubts = _inexact(statement, evidence, chosen, supports[0])
    # One unit that states it plainly is enough, even if another is turned down or changed.
    overlooked = list(filter(None, map(doubt_about if is_english else doubt_in_any_language, supports)))
    doubts += overlooked[:1] if len(overlooked) == len(supports) else []
    read = [evidence.units[n] for n in chosen]
    boxed = doubt_about_boxes(statement, evidence.stems_of(statement), read) if models else None
    doubts += [boxed] if boxed and boxed not in doubts else []
    quotes, reasons = quotes_for(statement, evidence, chosen, best), [doubt.reason for doubt in doubts]
    if not models:
        label, score = ("unconfirmed", 0.0) if doubts else ("supported", 1.0)
        return Verdict(label, score, reasons or ["these are the evidence's own words"], quotes, "")
    if not (entailer := models.entailer()):
        return Verdict("unconfirmed", 0.0, [*reasons, "no entailment model is at hand"], quotes, "")
    if not entailer.fits(statement):
        return Verdict("unconfirmed", 0.0, [*reasons, "the sentence is too long for the model; split it"], quotes, "")
    if is_english:
        # A multilingual vocabulary lacks many plain English words, so it cannot tell which are technical terms.
        is_a_word = (lambda _: True) if models.is_multilingual else entailer.is_a_word
        names = missing_names(statement, evidence.text, source, is_a_word)
    else:
        language, is_translated = evidence.language_of(statement), evidence.is_translated(statement, chosen)
        names = absent_names(statement, language, evidence.text, source, is_translated)
    reasons += [f"{name} is not in the evidence" for name in names]
    is_possible = not names and all(doubt.is_remark for doubt in doubts)
    found = estimate(statement, chosen, best, evidence, entailer, models, is_possible)
    second = models.choices["confirm"].name if found.has_second_opinion else ""
    if found.score >= 0.5 and is_possible:
        quotes = quotes_for(statement, evidence, [best], best) if found.needs_one_unit else quotes
        return Verdict("supported", round(found.score, 3), ["the evidence says so", *reasons], quotes, second)
    refuted = any(doubt.refutes for doubt in doubts)
    score = 0.0 if reasons else round(found.score, 3)
    if found.score < 0.5 and not refuted and (found.is_refuted or not reasons):
        reasons.append(_reason(found, evidence, best))
    return Verdict("contradicted" if refuted or found.is_refuted else "unconfirmed", score, reasons, quotes, second)


def _reason(found: Estimate, evidence: Evidence, best: int) -> str:
    if found.weak_part:
        return f'{_SILENT} part: "{found.weak_part}"'
    shortfall = "contradicted" if found.is_refuted and found.shortfall == "unclear" else found.shortfall
    if shortfall not in _SHORTFALLS:
        return _SILENT
    shown = sorted({best, *evidence.needed_by(best)})
    return f'{_SHORTFALLS[shortfall]}: "{" ".join(spoken(evidence.units[n]) for n in shown)[:300]}"'


def _inexact(statement: str, evidence: Evidence, chosen: list[int], support: Support) -> list[Doubt]:
    read, doubts = [evidence.units[n] for n in chosen], []
    if evidence.is_english(statement, chosen):
        missing = missing_figures(statement, " ".join(map(spoken, read)))
    else:
        missing = lacking(stated_in(statement, evidence.language_of(statement)), read)
    for figure in missing:
        others = rivals(figure, figures_in(support.unit.words, support.unit.language))
        instead = f", which has {others[0].written}" if others else ""
        doubts.append(Doubt(f"{figure.written} is not in the evidence{instead}"))
    return doubts
