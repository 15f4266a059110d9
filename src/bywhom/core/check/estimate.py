"""Layer 3: the entailment model's reading of a statement, and of each of its parts."""

import math
from dataclasses import dataclass

from bywhom.core.check.evidence import Evidence
from bywhom.core.check.exact import in_words_of
from bywhom.core.check.parts import parts
from bywhom.nlp.english.stems import stems
from bywhom.nlp.models.jobs import Entailer, Entailment

# The default model calls most paraphrases "neutral" and keeps "entailed" for near copies, so on labelled data its
# errors balance at about this probability, and not at a half. It must also outweigh that of a contradiction.
_ENOUGH = 0.06
_OVER_CONTRADICTION = 2.0
# It also gives a fair share to whatever is merely likely: "The website is accessible", of any website. In a statement
# of this few content words, one that the evidence lacks is most of what it claims, so more is asked.
_FEW_WORDS, _ENOUGH_FOR_A_NEW_WORD = 3, 0.3
# Parts are cut by rule and can read badly, so one fails only if the model all but rules it out.
_ENOUGH_FOR_A_PART = 0.02
# Where a long statement is pieced together from all over a document, the model's figure says less, and the share of
# the statement's words that the document has says more. That share moves the logit by this much, from this midpoint.
_COVERAGE_WEIGHT = 14.0
_USUAL_COVERAGE = 0.64
_MOST_CREDIT, _MOST_EXCUSED = 2.5, 3.0
# In content words. Up to the first, words in common prove nothing; from the second, they count in full.
_SHORT_STATEMENT, _LONG_STATEMENT = 4, 9


@dataclass(frozen=True)
class Estimate:
    score: float
    """Over a half if the evidence supports the statement."""
    contradicted: float
    weak_part: str | None


def estimate(statement: str, chosen: list[int], evidence: Evidence, entailer: Entailer) -> Estimate:
    premise = evidence.premise(chosen)
    whole = entailer.judge([(premise, in_words_of(statement, premise))])[0]
    credit = _credit(statement, chosen, evidence)
    wanted, known = set(stems(statement)), set(stems(premise))
    bare = len(wanted) <= _FEW_WORDS and not wanted <= known
    score = _score(whole, _ENOUGH_FOR_A_NEW_WORD if bare else _ENOUGH, credit)
    if score < 0.5:
        return Estimate(score, whole.contradicted, None)
    # A part whose own words are all in the evidence was weighed well enough with the whole.
    doubtful = [part for part, own in parts(statement) if not known.issuperset(stems(own))]
    premises = [evidence.premise(evidence.select(part)) for part in doubtful]
    results = entailer.judge([(text, in_words_of(part, text)) for text, part in zip(premises, doubtful, strict=True)])
    scored = [
        (_score(result, _ENOUGH_FOR_A_PART, credit), part) for result, part in zip(results, doubtful, strict=True)
    ]
    lowest, part = min(scored, default=(1.0, ""))
    return Estimate(min(score, lowest), whole.contradicted, part if lowest < 0.5 else None)


def _score(result: Entailment, enough: float, credit: float) -> float:
    lead = _logit(result.entailed) - _logit(enough) + credit
    over = math.log((result.entailed + 1e-9) / (_OVER_CONTRADICTION * result.contradicted + 1e-9))
    # Sentences from different places often look like a contradiction to the model, so credit counts there too.
    return 1 / (1 + math.exp(-min(lead, over + min(max(0.0, 2 * credit), _MOST_EXCUSED))))


def _credit(statement: str, chosen: list[int], evidence: Evidence) -> float:
    wanted = set(stems(statement))
    if not evidence.is_searched or not wanted:
        return 0.0
    read = {word for n in chosen for word in evidence.units[n].stems}
    coverage = (len(wanted & read) + sum(map(evidence.has, wanted))) / (2 * len(wanted))
    length = min(1.0, max(0.0, (len(wanted) - _SHORT_STATEMENT) / (_LONG_STATEMENT - _SHORT_STATEMENT)))
    return length * min(_MOST_CREDIT, _COVERAGE_WEIGHT * (coverage - _USUAL_COVERAGE))


def _logit(probability: float) -> float:
    return math.log((probability + 1e-9) / (1 - probability + 1e-9))
