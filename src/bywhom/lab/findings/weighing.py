"""Checks a finding against the attempts that it cites, by rule and with no model."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from bywhom.base.records.lab import ATTEMPT, SEED, Grade
from bywhom.base.text.language import ENGLISH
from bywhom.lab.findings import statements
from bywhom.lab.findings.statements import BETTER, DOWN, FAILED, NO_BETTER, UNMOVED, UP, WORSE, Figure, ParsedFinding
from bywhom.lab.grading.executor import SCORE
from bywhom.lab.scores import movement, spread, value
from bywhom.nlp.mixed import language_within
from bywhom.nlp.stems import stems

CHECKER = "lab 1"
_TIME = re.compile(r"time|second|\bms\b|latency|duration", re.IGNORECASE)
_SPEED = re.compile(rf"{_TIME.pattern}|speed|throughput", re.IGNORECASE)
_MUCH, _SLIGHT = re.compile(r"\b(?:much|far|a lot|greatly|hugely|dramatically)\b", re.IGNORECASE), 0.1


class MeasuredAttempt(msgspec.Struct):
    """An attempt, as the ledger has it."""

    id: str
    run: str
    number: int
    parent: str | None
    counted_as: str
    fingerprint: str
    maximize: bool
    measures: str
    least: float
    grade: Grade
    message: str = ""


class Trial(NamedTuple):
    after: MeasuredAttempt
    before: MeasuredAttempt

    def describe(self, name: str = SCORE) -> str:
        new, old = (_format_score(one.grade, name) for one in self)
        took = f"attempt {self.after.number} took the {self.after.measures if name == SCORE else name}"
        direction = f" ({'higher' if self.after.maximize else 'lower'} is better)" if name == SCORE else ""
        return f"{took} from {old} to {new}{direction}"


class FindingVerdict(NamedTuple):
    label: str
    reasons: list[str]
    is_unreproduced: bool = False
    """The finding would be supported, with one more attempt that shows the same."""


def weigh(
    statement: str, trials: Sequence[Trial], dead_end: bool, later: Sequence[Trial] = (), steps: Sequence[Trial] = ()
) -> FindingVerdict:
    """`later` are other attempts at the same change. They can refute or reproduce it, whatever their figures.

    `steps` compare the cited attempts with their own parents, so that none is credited with an ancestor's gain.
    """
    if language_within(statement, ENGLISH) != ENGLISH:
        return FindingVerdict("unconfirmed", ["findings are read by rules of English wording; write it in English"])
    parsed = statements.parse(statement)
    if incomparable := next((trial for trial in trials if not _is_comparable(trial, trials[0])), None):
        why = "it is a tuning run, its grader failed or was another, or what it started from had no score"
        return FindingVerdict("unconfirmed", [f"attempt {incomparable.after.number} cannot be compared: {why}"])
    name = _metric(parsed, trials[0].after)
    expected, doubts = _expected_outcomes(parsed, trials[0].after, name, dead_end)
    later = [t for t in later if _is_comparable(t, trials[0]) and value(t.before.grade, name) is not None]
    if not expected:
        return FindingVerdict("unconfirmed", doubts)
    outcomes = {trial.after.id: _outcome(trial, name) for trial in (*trials, *later)}
    # A change that does nothing may already have been in the code, and a crash may be a slip in making it.
    against = [t for t in trials if outcomes[t.after.id] not in (*expected, UNMOVED)]
    against += [t for t in later if outcomes[t.after.id] not in (*expected, UNMOVED, FAILED)]
    if against:
        return FindingVerdict("contradicted", [trial.describe(name) for trial in against[:3]])
    for figure in parsed.figures:
        if not _is_measured(figure, trials, name, any(of_speed for _, of_speed in parsed.cues)):
            if figure.is_a_result:
                reasons = [f"{figure.written} is not what was measured", trials[0].describe(name)]
                return FindingVerdict("contradicted", reasons)
            doubts.append(f"{figure.written} is in no attempt's message or scores")
    doubts += [f"{t.describe(name)}, which is within the noise" for t in trials if outcomes[t.after.id] not in expected]
    doubts += [
        f"by itself, {t.describe(name)}"
        for t in steps
        if t not in trials and _is_comparable(t, trials[0]) and _outcome(t, name) not in expected
    ]
    if (much := _MUCH.search(statement)) and any(_is_slight(trial, name) for trial in trials):
        doubts.append(f'a change of under {_SLIGHT:.0%} does not show "{much[0]}"; give the figures')
    doubts += _unproven_parts(parsed, trials, name)
    showing = {t.after.id: t for t in (*trials, *later) if outcomes[t.after.id] in expected}
    if doubts:
        return FindingVerdict("unconfirmed", doubts)
    if BETTER not in expected and len(showing) < 2:
        reason = "one attempt does not show that it fails; it needs to be reproduced"
        return FindingVerdict("unconfirmed", [reason], is_unreproduced=True)
    return FindingVerdict("supported", [t.describe(name) for t in showing.values()][:3])


def _is_comparable(trial: Trial, first: Trial) -> bool:
    alike = all(one.fingerprint == first.after.fingerprint and one.counted_as in (ATTEMPT, SEED) for one in trial)
    return alike and trial.before.grade.score is not None


def _metric(parsed: ParsedFinding, attempt: MeasuredAttempt) -> str:
    """The named score that the finding speaks of, or else the main score."""
    said, names = set(stems(parsed.rest)), list(attempt.grade.scores)
    named = [name for name in names if stems(name) and set(stems(name)) <= said and name != attempt.measures]
    if not named and any(of_speed for _, of_speed in parsed.cues) and not _SPEED.search(attempt.measures):
        named = list(filter(_TIME.search, names))
    return next(iter(named), SCORE)


def _expected_outcomes(
    parsed: ParsedFinding, attempt: MeasuredAttempt, name: str, dead_end: bool
) -> tuple[set[str], list[str]]:
    """The outcomes that would bear the finding out. If that cannot be told, no outcomes and the reason."""
    if not parsed.cues and not dead_end:
        return set(), ["it does not say what happened to the score; use words like improves, hurts or does not help"]
    expected, higher = set(NO_BETTER if dead_end else (BETTER, *NO_BETTER)), _higher_is_better(attempt, name)
    rise, fall = (BETTER, WORSE) if higher else (WORSE, BETTER)
    for outcomes, of_speed in parsed.cues:
        if of_speed and not _SPEED.search(attempt.measures if name == SCORE else name):
            return set(), [f"it speaks of speed, and the grader measures the {attempt.measures}"]
        if name != SCORE and not of_speed and not outcomes <= {UP, DOWN, UNMOVED}:
            return set(), [f"it is not known whether more {name} is better; say that it raises or lowers it"]
        expected &= {{UP: rise, DOWN: fall}.get(one, one) for one in outcomes}
    return expected, [] if expected else ["it says several things that cannot all hold; state one"]


def _higher_is_better(attempt: MeasuredAttempt, name: str) -> bool:
    """For a named score that is not a time, this is arbitrary, and only labels its two directions."""
    return attempt.maximize if name == SCORE else not _TIME.search(name)


def _outcome(trial: Trial, name: str) -> str:
    if value(trial.after.grade, name) is None:
        return FAILED
    moved = movement(trial.after.grade, trial.before.grade, trial.after.least, name)
    if not moved:
        return UNMOVED
    return BETTER if (moved > 0) == _higher_is_better(trial.after, name) else WORSE


def _is_slight(trial: Trial, name: str) -> bool:
    new, old = (value(one.grade, name) for one in trial)
    return new is not None and old is not None and abs(new - old) < _SLIGHT * abs(old)


def _is_measured(figure: Figure, trials: Sequence[Trial], name: str, of_speed: bool) -> bool:
    for trial in trials:
        if not figure.is_a_result and any(
            figure.written in [f.written for f in statements.parse(one.message).figures] for one in trial
        ):
            return True
        new, old = (value(one.grade, name) for one in trial)
        if new is None or old is None:
            continue
        slack = spread(trial.after.grade, trial.before.grade, name) if figure.role in ("by", "%", "x") else 0
        ends = (_possible_values(figure.role, end, old, of_speed) for end in (new - slack, new + slack))
        margin = figure.margin * 1.001
        if any(min(span) - margin <= figure.value <= max(span) + margin for span in zip(*ends, strict=False)):
            return True
    return False


def _possible_values(role: str, new: float, old: float, of_speed: bool) -> list[float]:
    """What a figure in this role could rightly be. Going from 10 s to 4 is both 60% and 150% faster."""
    ratios = [max(abs(new), abs(old)) / min(abs(new), abs(old))] if new and old else []
    bases = (old, new) if of_speed else (old,)
    shares = [100 * abs(new - old) / abs(base) for base in bases if base]
    return {"from": [old], "to": [new], "by": [abs(new - old)], "%": shares, "x": ratios}.get(role, [old, new])


def _unproven_parts(parsed: ParsedFinding, trials: Sequence[Trial], name: str) -> list[str]:
    """Scores show that a change had an effect. They do not show why, nor any change that was not made."""
    if other := next((trial.after for trial in trials if not statements.is_about(parsed, trial.after.message)), None):
        return [f'attempt {other.number} says "{other.message[:80]}"; start with the change in those words']
    recorded = " ".join([name, trials[0].after.measures, *(one.message for trial in trials for one in trial)])
    extra = statements.missing(parsed.rest, recorded)
    words = [word for word in re.findall(r"[^\W\d]+", parsed.rest) if extra.intersection(stems(word))]
    return [f'the attempts do not show this part: "{" ".join(words)}"'] if extra else []


def _format_score(grade: Grade, name: str) -> str:
    return f"{found:.7g}" if (found := value(grade, name)) is not None else f"none ({grade.failure or 'not given'})"
