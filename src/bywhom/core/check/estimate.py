"""The model's reading of a statement, and of each of its parts, as a score."""

import json
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from bywhom.core.check.evidence import Evidence
from bywhom.core.check.exact import in_words_of
from bywhom.core.check.names import spelt_out
from bywhom.core.check.parts import parts
from bywhom.nlp.english.stems import stems
from bywhom.nlp.models.jobs import Entailer, Entailment

WEIGHTS = Path(__file__).with_name("support.json")
# One unit is quoted alone if it keeps this share of the score.
_AS_SURE = 0.9


@dataclass(frozen=True)
class Estimate:
    score: float
    """Over a half if the evidence supports the statement."""
    shortfall: str
    is_refuted: bool
    weak_part: str | None = None
    needs_one_unit: bool = False
    """Whether the best unit supports it without the others."""


def estimate(statement: str, chosen: list[int], best: int, evidence: Evidence, entailer: Entailer) -> Estimate:
    def read(said: str, units: list[int]) -> Estimate:
        result = reading(said, units, evidence, entailer)
        score = score_of(result.entailed, fitted()["supported"]) if entailer.is_tuned else result.entailed
        is_refuted = result.contradicted >= fitted()["refuted"] and has_its_subject(said, units, evidence)
        return Estimate(score, result.shortfall, is_refuted and score < 0.5)

    whole = read(statement, chosen)
    if whole.score < 0.5:
        return whole
    known = {word for n in chosen for word in evidence.units[n].stems}
    # A part whose own words are all in the evidence was weighed well enough with the whole.
    for part in (part for part, own in parts(statement) if not known.issuperset(stems(own))):
        if (score := read(part, evidence.select(part)).score) < fitted()["part"]:
            return replace(whole, score=score, weak_part=part)
    alone = sorted({best, *evidence.frame(best)})
    adds = (known - evidence.units[best].stems).intersection(stems(statement))
    needs_one = bool(adds) and alone != chosen and read(statement, alone).score >= max(0.5, _AS_SURE * whole.score)
    return replace(whole, needs_one_unit=needs_one)


def reading(statement: str, chosen: list[int], evidence: Evidence, entailer: Entailer) -> Entailment:
    premise = evidence.premise(chosen)
    return entailer.judge([(premise, spelt_out(in_words_of(statement, premise), premise))])[0]


def score_of(entailed: float, bar: float) -> float:
    """The probability with its odds scaled, so that the bar comes at a half."""
    return entailed * (1 - bar) / (entailed * (1 - bar) + (1 - entailed) * bar)


def has_its_subject(statement: str, chosen: list[int], evidence: Evidence) -> bool:
    """Evidence about something else contradicts nothing."""
    known = set(stems(evidence.premise(chosen)))
    return not known.isdisjoint(stems(statement)[:2])


@cache
def fitted() -> dict[str, float]:
    return dict(json.loads(WEIGHTS.read_bytes()))
