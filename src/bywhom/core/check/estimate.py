"""The models' reading of a statement, and of each of its parts, as a score."""

from dataclasses import dataclass, replace

from bywhom.base.text.language import ENGLISH
from bywhom.core.check.evidence import Evidence
from bywhom.core.check.exact import in_words_of, with_figures_as
from bywhom.core.check.local_exact import figures_of, stated_in
from bywhom.core.check.names import spelt_out
from bywhom.core.check.opinions import fitted, with_second_opinion
from bywhom.core.check.parts import parts
from bywhom.nlp.models import Models
from bywhom.nlp.models.jobs import Entailer
from bywhom.nlp.stems import stems

# One unit is quoted alone if it keeps this share of the score.
_AS_SURE = 0.9


@dataclass(frozen=True)
class Estimate:
    score: float
    """Over a half if the evidence supports the statement."""
    shortfall: str
    is_refuted: bool
    has_second_opinion: bool
    weak_part: str | None = None
    needs_one_unit: bool = False
    """Whether the best unit supports it without the others."""


def estimate(
    statement: str,
    chosen: list[int],
    best: int,
    evidence: Evidence,
    entailer: Entailer,
    models: Models,
    may_confirm: bool,
) -> Estimate:
    """With `may_confirm`, the larger model may be asked too."""
    bars = fitted(models)

    def read(said: str, units: list[int], may_confirm: bool) -> Estimate:
        pair = pair_for(said, units, evidence)
        result = first = entailer.judge([pair])[0]
        if may_confirm and entailer.is_tuned:
            result = with_second_opinion(first, pair, models)
        # Of a copy, the only doubt is whether its surroundings take it back. For that, even odds are enough.
        is_a_copy = models.is_multilingual and any(pair[1] == evidence.units[n].words for n in units)
        has_a_bar = entailer.is_tuned and result is first and not is_a_copy
        score = score_of(result.entailed, bars["supported"]) if has_a_bar else result.entailed
        is_refuted = result.contradicted >= bars["refuted"] and has_its_subject(said, units, evidence, bars)
        return Estimate(score, result.shortfall, is_refuted and score < 0.5, result is not first)

    whole = read(statement, chosen, may_confirm)
    if whole.score < 0.5:
        return whole
    known = {word for n in chosen for word in evidence.units[n].stems}
    # A part whose own words are all in the evidence was weighed well enough with the whole.
    compound = parts(statement) if evidence.language_of(statement) == ENGLISH else []
    for part in (part for part, own in compound if not known.issuperset(stems(own))):
        if (score := read(part, evidence.select(part), may_confirm).score) < bars["part"]:
            return replace(whole, score=score, weak_part=part)
    alone = sorted({best, *evidence.frame(best)})
    adds = (known - evidence.units[best].stems) & evidence.stems_of(statement) or evidence.is_translated(
        statement, chosen
    )
    least = max(0.5, _AS_SURE * whole.score)
    return replace(
        whole, needs_one_unit=bool(adds) and alone != chosen and read(statement, alone, False).score >= least
    )


def pair_for(statement: str, chosen: list[int], evidence: Evidence) -> tuple[str, str]:
    premise = evidence.premise(chosen)
    if not evidence.is_english(statement, chosen):
        stated = stated_in(statement, evidence.language_of(statement))
        return premise, with_figures_as(statement, stated, figures_of(evidence.units[n] for n in chosen))
    return premise, spelt_out(in_words_of(statement, premise), premise)


def score_of(entailed: float, bar: float) -> float:
    """The probability with its odds scaled, so that the bar comes at a half."""
    return entailed * (1 - bar) / (entailed * (1 - bar) + (1 - entailed) * bar)


def has_its_subject(statement: str, chosen: list[int], evidence: Evidence, bars: dict[str, float]) -> bool:
    """Evidence about something else contradicts nothing."""
    if not evidence.is_english(statement, chosen):
        # Other languages need not start with the subject.
        shared = any(evidence.stems_of(statement) & evidence.units[n].stems for n in chosen)
        return shared or max(evidence.relevance(statement, chosen).values()) >= bars["related"]
    known = set(stems(evidence.premise(chosen)))
    return not known.isdisjoint(stems(statement)[:2])
