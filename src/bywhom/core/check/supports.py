"""Which of the units that were read are a statement's support, and which are quoted for it."""

from bywhom.base.text.terms import terms
from bywhom.core.check.blind_spots import Support
from bywhom.core.check.evidence import Evidence
from bywhom.nlp.units import is_header

# A unit with this share of the best one's words in common with the statement may be the support instead.
_AS_GOOD = 0.8


def supports_for(statement: str, evidence: Evidence, chosen: list[int]) -> list[Support]:
    """The units that have most in common with the statement, the best first. Across languages, the most relevant."""
    wanted, units = evidence.stems_of(statement), evidence.units
    cited = evidence.cited(chosen)
    cited = [n for n in cited if units[n].kind != "heading" and not is_header(units, n)] or cited
    if evidence.is_translated(statement, cited):
        relevance = evidence.relevance(statement, cited)
        best = [max(cited, key=relevance.__getitem__)]
    else:
        shared = {n: sum(map(evidence.weight, wanted & units[n].stems)) for n in cited}
        best = [n for n in cited if shared[n] >= _AS_GOOD * max(shared.values())]
        best.sort(key=lambda n: (-shared[n], -len({*terms(statement)} & {*terms(units[n].words)})))
    return [Support(statement, units[n], evidence.before(n), units[n + 1 : n + 5], evidence.decides(n)) for n in best]


def quotes_for(statement: str, evidence: Evidence, chosen: list[int], best: int) -> list[str]:
    """The best unit, those that add to it, and any condition on them."""
    lacking, shown = evidence.stems_of(statement) - evidence.units[best].stems, {best}
    for n in sorted(chosen, key=lambda n: -len(lacking & evidence.units[n].stems)):
        if lacking & evidence.units[n].stems:
            lacking -= evidence.units[n].stems
            shown.add(n)
    if evidence.is_translated(statement, chosen):
        # No words show which units add to it, so the next most relevant is taken to.
        relevance = evidence.relevance(statement, evidence.cited(chosen))
        shown.update(sorted(relevance, key=lambda n: -relevance[n])[:2])
    units = (evidence.units[n] for n in sorted({*shown, *(m for n in shown for m in evidence.needed_by(n))}))
    return [evidence.text[unit.start : unit.end] for unit in units]
