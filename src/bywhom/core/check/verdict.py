"""Puts a statement through the four layers, and words the result."""

import re
from dataclasses import replace

from bywhom.base.errors import InvalidInput
from bywhom.base.records import Verdict
from bywhom.base.text.terms import terms
from bywhom.core.check.blind_spots import Doubt, Support, doubt_about
from bywhom.core.check.contradiction import contradiction
from bywhom.core.check.evidence import Evidence
from bywhom.core.check.exact import missing_figures, missing_names, mistaken_names, rivals
from bywhom.core.check.parts import sentences
from bywhom.core.check.quotes import find_quote
from bywhom.core.check.roles import misplaced_figure, opposite, swapped_roles
from bywhom.nlp.english.cues import NEGATION, PLANTED
from bywhom.nlp.english.figures import find_figures
from bywhom.nlp.english.stems import stems
from bywhom.nlp.english.units import is_header, spoken
from bywhom.nlp.models import Models

# Raise this when a change to the rules or thresholds could change a verdict.
RULES = 2
_CHECKER = f"rules {RULES}"

_LONGEST_STATEMENT = 4000
_LONGEST_EVIDENCE = 5_000_000
_SURE_CONTRADICTION = 0.9
# A unit with this share of the best one's words in common with the statement may be the support instead.
_AS_GOOD = 0.8
_LABELS = ("contradicted", "unconfirmed", "supported")


def judge(statement: str, text: str, models: Models, quote: str | None = None) -> Verdict:
    _require_usable(statement, text)
    span = None if quote is None else find_quote(text, quote)
    if quote is not None and span is None:
        return Verdict("unconfirmed", 0.0, ["the quote is not in the evidence"], [], _CHECKER)
    return judge_span(statement, text, span, models)


def judge_span(statement: str, text: str, span: tuple[int, int] | None, models: Models | None) -> Verdict:
    """A statement of several sentences is as good as its worst.

    `models` is None for a statement that is the span word for word. It entails itself, so only code has a say.
    """
    _require_usable(statement, text)
    if re.match(r"\s*(?:is|are|was|were|do|does|did|can|has|have|wh\w+|how) .*\?\s*$", statement, re.IGNORECASE):
        return Verdict("unconfirmed", 0.0, ["it is a question; write it as a statement, or use `ask`"], [], _CHECKER)
    evidence = Evidence(text, models, span)
    if not evidence.units or not evidence.cited(list(range(len(evidence.units)))):
        return Verdict("unconfirmed", 0.0, ["the evidence says nothing"], [], _CHECKER)
    # Words within a comment or a tag need support too, unless they are the evidence's own.
    said = sentences(statement, keep_markup=statement not in text or bool(PLANTED.search(statement)))
    verdicts = [_judge_sentence(sentence, statement, evidence, models) for sentence in said]
    worst = min(verdicts, key=lambda verdict: (_LABELS.index(verdict.label), verdict.score))
    reasons = [reason for verdict in verdicts if verdict.label == worst.label for reason in verdict.reasons]
    quotes = [quote for verdict in verdicts for quote in verdict.quotes]
    checker = _CHECKER + (f", {models.choices['entail'].name}" if models and models.entailer() else "")
    return replace(worst, reasons=list(dict.fromkeys(reasons)), quotes=list(dict.fromkeys(quotes)), checker=checker)


def _require_usable(statement: str, text: str) -> None:
    if len(statement) > _LONGEST_STATEMENT:
        raise InvalidInput(f"the statement is over {_LONGEST_STATEMENT:,} characters; check it a part at a time")
    if not any(re.search(r"\w", sentence) for sentence in sentences(statement)):
        raise InvalidInput("the statement is empty")
    if len(text) > _LONGEST_EVIDENCE:
        raise InvalidInput(f"the evidence is over {_LONGEST_EVIDENCE:,} characters; give the part that matters")


def _judge_sentence(statement: str, whole: str, evidence: Evidence, models: Models | None) -> Verdict:
    chosen = evidence.select(statement)
    supports = _supports(statement, evidence, chosen)
    doubts = [*_inexact(statement, evidence, chosen, supports[0]), *_overlooked(supports, evidence, chosen)]
    doubts = [one for one in doubts if not one.unless_said or not set(stems(whole)) >= set(stems(one.unless_said))]
    quotes = _quotes(statement, evidence, chosen, supports[0])
    reasons = [doubt.reason for doubt in doubts]
    if not models:
        label, score = ("unconfirmed", 0.0) if doubts else ("supported", 1.0)
        return Verdict(label, score, reasons or ["these are the evidence's own words"], quotes, "")
    if not (entailer := models.entailer()):
        return Verdict("unconfirmed", 0.0, [*reasons, "no entailment model is at hand"], quotes, "")
    if not entailer.fits(statement):
        return Verdict("unconfirmed", 0.0, [*reasons, "the sentence is too long for the model; split it"], quotes, "")
    from bywhom.core.check.estimate import estimate

    found = estimate(statement, chosen, evidence, entailer)
    if found.score >= 0.5 and not doubts:
        return Verdict("supported", round(found.score, 3), ["the evidence says so"], quotes, "")
    sure = found.contradicted >= _SURE_CONTRADICTION
    refuted = (sure or any(doubt.refutes for doubt in doubts)) and _same_matter(statement, supports[0], evidence)
    # Among other sentences the model can miss what it would see in the one that matters.
    refuted = refuted or (
        not doubt_about(supports[0]) and bool(contradiction(supports[0].unit.words, statement, models))
    )
    if refuted and not any(doubt.refutes for doubt in doubts):
        reasons.insert(0, "the evidence says otherwise")
    if found.weak_part:
        reasons.append(f'the evidence does not show this part: "{found.weak_part}"')
    reasons = reasons or ["the evidence does not show this"]
    score = 0.0 if doubts else round(found.score, 3)
    return Verdict("contradicted" if refuted else "unconfirmed", score, reasons, quotes, "")


def _supports(statement: str, evidence: Evidence, chosen: list[int]) -> list[Support]:
    """The units that have most in common with the statement, the best first."""
    wanted, units = set(stems(statement)), evidence.units
    cited = evidence.cited(chosen)
    cited = [n for n in cited if units[n].kind != "heading" and not is_header(units, n)] or cited
    shared = {n: sum(map(evidence.weight, wanted & units[n].stems)) for n in cited}
    best = [n for n in cited if shared[n] >= _AS_GOOD * max(shared.values())]
    best.sort(key=lambda n: (-shared[n], -len({*terms(statement)} & {*terms(units[n].words)})))
    return [Support(statement, units[n], evidence.before(n), units[n + 1 : n + 5]) for n in best]


def _inexact(statement: str, evidence: Evidence, chosen: list[int], support: Support) -> list[Doubt]:
    read = " ".join(spoken(evidence.units[n]) for n in chosen)
    doubts = []
    for figure in missing_figures(statement, read):
        others = rivals(figure, find_figures(support.unit.words))
        instead = f", which has {others[0].written}" if others else ""
        doubts.append(Doubt(f"{figure.written} is not in the evidence{instead}"))
    doubts += [Doubt(f"the evidence has {other}, not {name}") for name, other in mistaken_names(statement, read)]
    if evidence.is_searched:
        doubts += [Doubt(f"{name} is not in the evidence") for name in missing_names(statement, evidence.has)]
    return doubts


def _overlooked(supports: list[Support], evidence: Evidence, chosen: list[int]) -> list[Doubt]:
    """One unit that states it plainly is enough, even if another only plans it or asks."""
    doubts = [doubt_about(support) or swapped_roles(support) or opposite(support) for support in supports]
    misplaced = misplaced_figure(supports[0].statement, [evidence.units[n] for n in chosen])
    return [doubt for doubt in (doubts[0] if all(doubts) else None, misplaced) if doubt]


def _same_matter(statement: str, support: Support, evidence: Evidence) -> bool:
    """Models call unrelated statements contradictory, so that counts only for the same subject and attribute."""
    for figure in reversed(find_figures(statement)):
        if figure.kind != "identifier" or statement[: figure.start].strip():
            statement = statement[: figure.start] + statement[figure.end :]
    wanted = set(stems(NEGATION.sub(" ", statement)))
    lead = evidence.units[support.unit.lead].words if support.unit.lead is not None else ""
    known = set(stems(f"{spoken(support.unit)} {support.unit.heading} {lead}"))
    # What follows a last "is" is the attribute's value, which is bound to differ.
    state = re.search(r"\b(?:is|are|was|were|been|remains?) (?:not |an? |still )*([\w-]+)\W*$", statement)
    value = (
        set(stems(state[1]))
        if state and re.search(r"\b(?:is|are|was|were|remains?|stays?)\b", support.clause)
        else set()
    )
    return bool(wanted & known) and len(wanted - known - value) <= len(wanted) // 5


def _quotes(statement: str, evidence: Evidence, chosen: list[int], support: Support) -> list[str]:
    """The best unit, those that add to it, and any condition on them."""
    lacking, shown = set(stems(statement)) - support.unit.stems, {evidence.units.index(support.unit)}
    for n in sorted(chosen, key=lambda n: -len(lacking & evidence.units[n].stems)):
        if lacking & evidence.units[n].stems:
            lacking -= evidence.units[n].stems
            shown.add(n)
    units = (evidence.units[n] for n in sorted({*shown, *(m for n in shown for m in evidence.needed_by(n))}))
    return [evidence.text[unit.start : unit.end] for unit in units]
