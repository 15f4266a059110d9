"""What the ranker is told of each unit: the models' scores, shared words, structure, date and status.

No signal has a weight here. After changing one, fit the ranker again, as docs/how-to/fit-the-weights.md says.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from bywhom.base.text.captions import caption
from bywhom.base.text.terms import terms
from bywhom.core.ask.gathering import Gathered
from bywhom.core.ask.passages import PassageView
from bywhom.core.ask.question import Question
from bywhom.core.search.sections import decides, is_background, is_fields
from bywhom.nlp.english.grammar import PERSONS
from bywhom.nlp.models.jobs import Embedder, Reader, Reranker, Span
from bywhom.nlp.stems import stems

# The reranker reads this many units, those that the reader thinks most of, and the best of each passage.
_MOST_UNITS = 12
# No model's score counts as lower than this.
_FLOOR = -15.0


@dataclass(eq=False)
class Candidate:
    """One unit of a passage, which may hold the answer."""

    view: PassageView
    unit: int
    spans: list[Span]
    """The reader's best span within the unit, for each wording of the question."""
    signals: dict[str, float] = field(default_factory=dict)

    @property
    def span(self) -> Span:
        return max(self.spans, key=lambda span: span.margin)


def candidates(
    question: Question, gathered: Gathered, reranker: Reranker, reader: Reader, embedder: Embedder | None
) -> list[Candidate]:
    views = gathered.views
    readings = [reader.read(wording, [view.parts for view in views]) for wording in gathered.wordings]
    every = [
        Candidate(view, unit, [reading[v][part] for reading in readings])
        for v, view in enumerate(views)
        for part, unit in enumerate(view.own, start=1)
    ]
    found = shortlist(sorted(every, key=lambda one: -one.span.margin), _MOST_UNITS)
    texts = [one.view.unit_text(one.unit) for one in found]
    of_units = [reranker.score(wording, texts) for wording in gathered.wordings]
    of_passages = [_passage_logits(question, wording, views, reranker) for wording in gathered.wordings]
    # A question that follows no other has one wording, which serves as both.
    for suffix, n in (("", 0), (" in context", -1)):
        _add(found, f"unit logit{suffix}", of_units[n])
        _add(found, f"unit margin{suffix}", [one.spans[n].margin for one in found])
        _add(found, f"passage logit{suffix}", [of_passages[n][views.index(one.view)] for one in found])
    if embedder:
        _add_cosines(found, texts, gathered, embedder)
    rarity = _rarity(question, gathered)
    of_question = dict(_question_signals(question, gathered, rarity))
    of_views = {view: dict(_passage_signals(question, view, gathered, rarity, found)) for view in views}
    for one in found:
        one.signals |= of_question | of_views[one.view] | dict(_unit_signals(question, one, rarity))
    return found


def shortlist(ranked: list[Candidate], count: int) -> list[Candidate]:
    """The first few, and the first of each passage."""
    leading = {one.view: one for one in reversed(ranked)}
    return list(dict.fromkeys([*ranked[:count], *leading.values()]))


def _passage_logits(question: Question, wording: str, views: list[PassageView], reranker: Reranker) -> list[float]:
    """Search's own will do, unless a passage may have been found by the question's other wording."""
    known = [view.ranked.logit if len(question.wordings) == 1 else None for view in views]
    unread = [caption(view.passage) for view, logit in zip(views, known, strict=True) if logit is None]
    scored = iter(reranker.score(wording, unread))
    return [next(scored) if logit is None else logit for logit in known]


def _add_cosines(found: list[Candidate], texts: list[str], gathered: Gathered, embedder: Embedder) -> None:
    asked = embedder.embed(gathered.wordings, "query")
    units = embedder.embed(texts) @ asked.T
    captions = embedder.embed([view.caption for view in gathered.views]) @ asked.T
    _add(found, "unit cosine", units[:, 0].tolist())
    _add(found, "unit cosine in context", units[:, -1].tolist())
    for one in found:
        one.signals["caption cosine"] = float(captions[gathered.views.index(one.view), -1])


def _add(found: list[Candidate], name: str, scores: Sequence[float]) -> None:
    """A score and the best of all, with how far it is behind its passage's best, and that behind the best of all."""
    floored = [max(score, _FLOOR) for score in scores]
    best = max(floored)
    for one, score in zip(found, floored, strict=True):
        beside = max(other for rival, other in zip(found, floored, strict=True) if rival.view is one.view)
        one.signals |= {name: score, f"{name}, best": best}
        one.signals |= {f"{name}, behind": beside - score, f"{name}, passage behind": best - beside}


def _rarity(question: Question, gathered: Gathered) -> dict[str, float]:
    """For each of the question's words, its share of them all. One that few of the hits have counts for more."""
    held = [set(stems(caption(hit.passage))) for hit in gathered.found]
    weights = {word: math.log(1 + len(held) / (1 + sum(word in one for one in held))) for word in question.keywords}
    return {word: weight / sum(weights.values()) for word, weight in weights.items()}


def _covered(rarity: dict[str, float], words: frozenset[str]) -> float:
    return sum(share for word, share in rarity.items() if word in words)


def _question_signals(question: Question, gathered: Gathered, rarity: dict[str, float]) -> Iterator[tuple[str, float]]:
    yield from question.kinds.items()
    yield "keywords", math.log1p(len(question.keywords))
    yield "follows", len(question.wordings) > 1
    yield "asks personally", not PERSONS.isdisjoint(terms(question.text))
    yield "covered anywhere", _covered(rarity, frozenset().union(*(view.stems for view in gathered.views)))


def _passage_signals(
    question: Question, view: PassageView, gathered: Gathered, rarity: dict[str, float], found: list[Candidate]
) -> Iterator[tuple[str, float]]:
    date = view.passage.date or ""
    yield "rank", math.log1p(gathered.views.index(view))
    yield "search score", max(-2.0, view.ranked.score - max(other.ranked.score for other in gathered.views))
    yield "passage covers", _covered(rarity, view.stems)
    yield "rarest lacking", max((share for word, share in rarity.items() if word not in view.stems), default=0.0)
    yield "words lacking", math.log1p(len(question.keywords - view.stems))
    named = stems(" ".join(word for word in question.text.split()[1:] if not word.islower()))
    yield "name lacking", not view.stems.issuperset(named)
    yield "caption covers", _covered(rarity, frozenset(stems(view.caption)))
    yield "speaks personally", not PERSONS.isdisjoint(terms(view.passage.text))
    yield "prose", sum(view.units[n].kind == "sentence" for n in view.own) / len(view.own)
    yield "passage size", math.log(len(view.passage.text) + 50)
    yield "fields", is_fields(view.passage)
    yield "background", is_background(view.passage)
    yield "decides", decides(view.passage)
    yield "warned of", bool(view.standing.warning)
    told = frozenset(stems(" ".join(turn.text[:1000] for turn in question.earlier[-2:])))
    yield "was told", len(told & view.stems) / max(1, len(told))
    # How well the best of the later sources answers. A later note that does so may tell of a change.
    later = [one for one in found if date and (one.view.passage.date or "")[:10] > date[:10]]
    for name in ("unit logit", "unit margin"):
        yield f"later {name}", max((one.signals[name] for one in later), default=_FLOOR)


def _unit_signals(question: Question, one: Candidate, rarity: dict[str, float]) -> Iterator[tuple[str, float]]:
    unit, near = one.view.units[one.unit], one.view.units[max(0, one.unit - 1) : one.unit + 2]
    yield from ((kind, unit.kind == kind) for kind in ("item", "row", "code"))
    yield "unit covers", _covered(rarity, unit.stems)
    yield "neighbours cover", _covered(rarity, frozenset().union(*(other.stems for other in near)))
    pairs = set(pairwise(terms(question.text)))
    yield "pairs shared", len(pairs.intersection(pairwise(terms(unit.words)))) / max(1, len(pairs))
    said = stems(one.span.words)
    yield "span repeats", sum(word in question.keywords for word in said) / max(1, len(said))
    yield "unit size", math.log(len(unit.words) + 10)
    yield "opens passage", one.unit == one.view.own[0]
    yield "introduces", unit.words.endswith(":")
    yield "asks", unit.words.endswith("?")
