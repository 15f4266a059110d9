"""Holds a finding against the attempts that it cites. No model has a say."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from bywhom.base.records.lab import ATTEMPT, SEED, Grade
from bywhom.lab.findings import statements
from bywhom.lab.findings.statements import BETTER, DOWN, FAILED, NO_BETTER, UNMOVED, UP, WORSE, Figure, ParsedFinding
from bywhom.lab.grading.executor import SCORE
from bywhom.lab.scores import movement, spread, value
from bywhom.nlp.english.stems import stems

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

    def told(self, name: str = SCORE) -> str:
        new, old = (_shown(one.grade, name) for one in self)
        what = self.after.measures if name == SCORE else name
        way = f" ({'higher' if self.after.maximize else 'lower'} is better)" * (name == SCORE)
        return f"attempt {self.after.id[:8]} took the {what} from {old} to {new}{way}"


class FindingVerdict(NamedTuple):
    label: str
    reasons: list[str]
    is_unreproduced: bool = False
    """It would be supported, with one more attempt that shows the same."""


def weigh(
    statement: str, trials: Sequence[Trial], dead_end: bool, later: Sequence[Trial] = (), steps: Sequence[Trial] = ()
) -> FindingVerdict:
    """`later` are other attempts at the same change. They can refute or reproduce it, whatever their figures.

    `steps` compare the cited attempts with their own parents, so that none is credited with an ancestor's gain.
    """
    reading = statements.read(statement)
    if odd := next((trial for trial in trials if not _is_comparable(trial, trials[0])), None):
        why = "it is a tuning run, its grader failed or was another, or what it started from had no score"
        return FindingVerdict("unconfirmed", [f"attempt {odd.after.id[:8]} cannot be compared: {why}"])
    name = _metric(reading, trials[0].after)
    fitting, doubts = _fitting(reading, trials[0].after, name, dead_end)
    later = [
        trial for trial in later if _is_comparable(trial, trials[0]) and value(trial.before.grade, name) is not None
    ]
    if not fitting:
        return FindingVerdict("unconfirmed", doubts)
    outcomes = {trial.after.id: _outcome(trial, name) for trial in (*trials, *later)}
    # A change that does nothing may already have been in the code, and a crash may be a slip in making it.
    against = [t for t in trials if outcomes[t.after.id] not in (*fitting, UNMOVED)]
    against += [t for t in later if outcomes[t.after.id] not in (*fitting, UNMOVED, FAILED)]
    if against:
        return FindingVerdict("contradicted", [trial.told(name) for trial in against[:3]])
    for figure in reading.figures:
        if not _is_shown(figure, trials, name, any(of_speed for _, of_speed in reading.cues)):
            if figure.is_a_result:
                return FindingVerdict(
                    "contradicted", [f"{figure.written} is not what was measured", trials[0].told(name)]
                )
            doubts.append(f"{figure.written} is in no attempt's message or scores")
    doubts += [f"{t.told(name)}, which is within the noise" for t in trials if outcomes[t.after.id] not in fitting]
    doubts += [
        f"by itself, {t.told(name)}"
        for t in steps
        if t not in trials and _is_comparable(t, trials[0]) and _outcome(t, name) not in fitting
    ]
    if (much := _MUCH.search(statement)) and any(_is_slight(trial, name) for trial in trials):
        doubts.append(f'a change of under {_SLIGHT:.0%} does not show "{much[0]}"; give the figures')
    doubts += _unshown(reading, trials, name)
    showing = {t.after.id: t for t in (*trials, *later) if outcomes[t.after.id] in fitting}
    if not doubts and BETTER not in fitting and len(showing) < 2:
        return FindingVerdict(
            "unconfirmed", ["one attempt does not show that it fails; it needs to be reproduced"], True
        )
    return (
        FindingVerdict("unconfirmed", doubts)
        if doubts
        else FindingVerdict("supported", [t.told(name) for t in showing.values()][:3])
    )


def _is_comparable(trial: Trial, first: Trial) -> bool:
    alike = all(one.fingerprint == first.after.fingerprint and one.counted_as in (ATTEMPT, SEED) for one in trial)
    return alike and trial.before.grade.score is not None


def _metric(reading: ParsedFinding, attempt: MeasuredAttempt) -> str:
    """The named score that it speaks of, if any."""
    said, names = set(stems(reading.rest)), list(attempt.grade.scores)
    named = [name for name in names if stems(name) and set(stems(name)) <= said and name != attempt.measures]
    if not named and any(of_speed for _, of_speed in reading.cues) and not _SPEED.search(attempt.measures):
        named = list(filter(_TIME.search, names))
    return next(iter(named), SCORE)


def _fitting(reading: ParsedFinding, attempt: MeasuredAttempt, name: str, dead_end: bool) -> tuple[set[str], list[str]]:
    """The outcomes that would bear it out. None, with the reason, if that cannot be told."""
    if not reading.cues and not dead_end:
        return set(), ["it does not say what happened to the score; use words like improves, hurts or does not help"]
    fitting, higher = set(NO_BETTER if dead_end else (BETTER, *NO_BETTER)), _higher_is_better(attempt, name)
    rise, fall = (BETTER, WORSE) if higher else (WORSE, BETTER)
    for outcomes, of_speed in reading.cues:
        if of_speed and not _SPEED.search(attempt.measures if name == SCORE else name):
            return set(), [f"it speaks of speed, and the grader measures the {attempt.measures}"]
        if name != SCORE and not of_speed and not outcomes <= {UP, DOWN, UNMOVED}:
            return set(), [f"it is not known whether more {name} is better; say that it raises or lowers it"]
        fitting &= {{UP: rise, DOWN: fall}.get(one, one) for one in outcomes}
    return fitting, [] if fitting else ["it says several things that cannot all hold; state one"]


def _higher_is_better(attempt: MeasuredAttempt, name: str) -> bool:
    """For a named score that is no time, this only gives its two directions names."""
    return attempt.maximize if name == SCORE else not _TIME.search(name)


def _outcome(trial: Trial, name: str) -> str:
    if value(trial.after.grade, name) is None:
        return FAILED
    moved = movement(trial.after.grade, trial.before.grade, trial.after.least, name)
    return (UNMOVED, BETTER, WORSE)[moved * (1 if _higher_is_better(trial.after, name) else -1)]


def _is_slight(trial: Trial, name: str) -> bool:
    new, old = (value(one.grade, name) for one in trial)
    return new is not None and old is not None and abs(new - old) < _SLIGHT * abs(old)


def _is_shown(figure: Figure, trials: Sequence[Trial], name: str, of_speed: bool) -> bool:
    for trial in trials:
        if not figure.is_a_result and any(
            figure.written in [f.written for f in statements.read(one.message).figures] for one in trial
        ):
            return True
        new, old = (value(one.grade, name) for one in trial)
        if new is None or old is None:
            continue
        slack = spread(trial.after.grade, trial.before.grade, name) * (figure.role in ("by", "%", "x"))
        ends = (_readings(figure.role, end, old, of_speed) for end in (new - slack, new + slack))
        margin = figure.margin * 1.001
        if any(min(span) - margin <= figure.value <= max(span) + margin for span in zip(*ends, strict=False)):
            return True
    return False


def _readings(role: str, new: float, old: float, of_speed: bool) -> list[float]:
    """What a figure in this role could rightly be. Going from 10 s to 4 is both 60% and 150% faster."""
    ratios = [max(abs(new), abs(old)) / min(abs(new), abs(old))] if new and old else []
    shares = [100 * abs(new - old) / abs(base) for base in (old, new)[: 1 + of_speed] if base]
    return {"from": [old], "to": [new], "by": [abs(new - old)], "%": shares, "x": ratios}.get(role, [old, new])


def _unshown(reading: ParsedFinding, trials: Sequence[Trial], name: str) -> list[str]:
    """Scores show that a change had an effect. They do not show why, nor any change that was not made."""
    if other := next((trial.after for trial in trials if not statements.is_about(reading, trial.after.message)), None):
        return [f'attempt {other.id[:8]} says "{other.message[:80]}"; start with the change in those words']
    known = " ".join([name, trials[0].after.measures, *(one.message for trial in trials for one in trial)])
    extra = statements.missing(reading.rest, known)
    words = [word for word in re.findall(r"[^\W\d]+", reading.rest) if extra.intersection(stems(word))]
    return [f'the attempts do not show this part: "{" ".join(words)}"'] * bool(extra)


def _shown(grade: Grade, name: str) -> str:
    return f"{found:.7g}" if (found := value(grade, name)) is not None else f"none ({grade.failure or 'not given'})"
