"""What the ranker is told of each unit: the models' scores, shared words, structure, date and status.

No signal has a weight here. After changing one, fit the rankers again, as docs/how-to/fit-the-weights.md says.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from bywhom.base.text.captions import caption
from bywhom.base.text.scripts import UNSPACED_LANGUAGES
from bywhom.core.ask.gathering import Gathered
from bywhom.core.ask.overlap import Overlap, Signals
from bywhom.core.ask.passages import PassageView
from bywhom.core.ask.question import Question
from bywhom.core.search.sections import decides, is_background, is_fields
from bywhom.nlp.models import Models
from bywhom.nlp.models.jobs import Embedder, Reader, Reranker, Span
from bywhom.nlp.units import COLONS, QUESTION_MARKS

# The ranker is given this many units, those that a model thinks most of, and the best of each passage.
_MOST_UNITS = 12
# With no reader, the reranker is that model. It reads this many, those nearest in meaning to the question.
_MOST_RERANKED = 30
# No model's score counts as lower than this.
_FLOOR = -15.0
# A question that follows no other has one wording, which serves as both.
_WORDINGS = (("", 0), (" in context", -1))


@dataclass(eq=False)
class Candidate:
    """One unit of a passage, which may hold the answer."""

    view: PassageView
    unit: int
    spans: list[Span] = field(default_factory=list)
    """The reader's best span within the unit, for each wording of the question, if there is a reader."""
    signals: dict[str, float] = field(default_factory=dict)

    @property
    def span(self) -> Span:
        """With no reader it is the whole unit, with the reranker's score."""
        whole = Span(self.view.units[self.unit].words, self.signals.get("unit logit", _FLOOR))
        return max(self.spans, key=lambda span: span.margin, default=whole)


def can_score(models: Models) -> bool:
    return bool(models.reranker() and (models.is_multilingual or models.reader()))


def candidates(question: Question, gathered: Gathered, models: Models) -> list[Candidate]:
    """There are none unless the models `can_score`."""
    if not (views := gathered.views) or not can_score(models) or not (reranker := models.reranker()):
        return []
    embedder = models.embedder()
    if not models.is_multilingual and (reader := models.reader()):
        found = _read(gathered, reader, reranker, embedder)
    else:
        found = _reranked(gathered, reranker, embedder)
    of_passages = [_passage_logits(question, wording, views, reranker) for wording in gathered.wordings]
    for suffix, n in _WORDINGS:
        _add(found, f"passage logit{suffix}", [of_passages[n][views.index(one.view)] for one in found])
    overlap, of_question = Overlap(question, gathered), dict(_question_signals(question))
    of_views = {view: dict([*_passage_signals(view, gathered, found), *overlap.of_passage(view)]) for view in views}
    for one in found:
        one.signals |= of_question | of_views[one.view]
        one.signals.update(
            [*_unit_signals(one), *_leads(one, found), *overlap.of_unit(one.view, one.unit, one.span.words)]
        )
    return found


def shortlist(ranked: list[Candidate], count: int) -> list[Candidate]:
    """The first few, and the first of each passage."""
    leading = {one.view: one for one in reversed(ranked)}
    return list(dict.fromkeys([*ranked[:count], *leading.values()]))


def _read(gathered: Gathered, reader: Reader, reranker: Reranker, embedder: Embedder | None) -> list[Candidate]:
    """The reader reads every unit, and the other models read its best."""
    readings = [reader.read(wording, [view.parts for view in gathered.views]) for wording in gathered.wordings]
    every = [
        Candidate(view, unit, [reading[v][part] for reading in readings])
        for v, view in enumerate(gathered.views)
        for part, unit in enumerate(view.own, start=1)
    ]
    found = shortlist(sorted(every, key=lambda one: -one.span.margin), _MOST_UNITS)
    for suffix, n in _WORDINGS:
        _add(found, f"unit margin{suffix}", [one.spans[n].margin for one in found])
    _add_logits(found, gathered, reranker)
    if embedder:
        _add_cosines(found, [one.view.unit_text(one.unit) for one in found], gathered, embedder)
    return found


def _reranked(gathered: Gathered, reranker: Reranker, embedder: Embedder | None) -> list[Candidate]:
    """The embedder reads every unit, and the reranker its best. A caption would make a passage's units look alike."""
    found = [Candidate(view, unit) for view in gathered.views for unit in view.own]
    if embedder:
        _add_cosines(found, [said for view in gathered.views for said in view.parts[1:]], gathered, embedder)
        found.sort(key=lambda one: -_better(one, "unit cosine"))
    found = shortlist(found, _MOST_RERANKED)
    _add_logits(found, gathered, reranker)
    return shortlist(sorted(found, key=lambda one: -_better(one, "unit logit")), _MOST_UNITS)


def _better(one: Candidate, name: str) -> float:
    return max(one.signals[f"{name}{suffix}"] for suffix, _ in _WORDINGS)


def _passage_logits(question: Question, wording: str, views: list[PassageView], reranker: Reranker) -> list[float]:
    """Search's own will do, unless a passage may have been found by the question's other wording."""
    known = [view.ranked.logit if len(question.wordings) == 1 else None for view in views]
    unread = [caption(view.passage) for view, logit in zip(views, known, strict=True) if logit is None]
    scored = iter(reranker.score(wording, unread))
    return [next(scored) if logit is None else logit for logit in known]


def _add_logits(found: list[Candidate], gathered: Gathered, reranker: Reranker) -> None:
    texts = [one.view.unit_text(one.unit) for one in found]
    logits = [reranker.score(wording, texts) for wording in gathered.wordings]
    for suffix, n in _WORDINGS:
        _add(found, f"unit logit{suffix}", logits[n])


def _add_cosines(found: list[Candidate], texts: list[str], gathered: Gathered, embedder: Embedder) -> None:
    asked = embedder.embed(gathered.wordings, "query")
    units = embedder.embed(texts) @ asked.T
    captions = embedder.embed([view.caption for view in gathered.views]) @ asked.T
    for suffix, n in _WORDINGS:
        _add(found, f"unit cosine{suffix}", units[:, n].tolist())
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


def _leads(one: Candidate, found: list[Candidate]) -> Signals:
    """How far it stands out. A question in other words than its answer scores low everywhere, but best there."""
    units = [other.signals["unit logit"] for other in found if other is not one]
    passages = {other.view: other.signals["passage logit"] for other in found}
    own = passages.pop(one.view)
    yield "unit over passage", one.signals["unit logit"] - own
    if units:
        yield "unit lead", one.signals["unit logit"] - max(units)
    if passages:
        yield "passage lead", own - max(passages.values())
        yield "passage over mean", own - sum(passages.values()) / len(passages)


def _question_signals(question: Question) -> Signals:
    yield from question.kinds.items()
    yield "keywords", math.log1p(len(question.keywords))
    yield "follows", len(question.wordings) > 1
    # Its keywords are then characters and their pairs, of which a passage lacks more.
    yield "unspaced", question.language in UNSPACED_LANGUAGES


def _passage_signals(view: PassageView, gathered: Gathered, found: list[Candidate]) -> Signals:
    date = view.passage.date or ""
    yield "rank", math.log1p(gathered.views.index(view))
    yield "search score", max(-2.0, view.ranked.score - max(other.ranked.score for other in gathered.views))
    yield "prose", sum(view.units[n].kind == "sentence" for n in view.own) / len(view.own)
    yield "passage size", math.log(view.size(view.passage.text) + 50)
    yield "fields", is_fields(view.passage)
    yield "background", is_background(view.passage)
    yield "decides", decides(view.passage)
    yield "warned of", bool(view.standing.warning)
    # How well the best of the later sources answers. A later note that does so may tell of a change.
    later = [one for one in found if date and (one.view.passage.date or "")[:10] > date[:10]]
    for name in {"unit logit", "unit margin"}.intersection(found[0].signals):
        yield f"later {name}", max((one.signals[name] for one in later), default=_FLOOR)


def _unit_signals(one: Candidate) -> Signals:
    unit = one.view.units[one.unit]
    yield from ((kind, unit.kind == kind) for kind in ("item", "row", "code"))
    yield "unit size", math.log(one.view.size(unit.words) + 10)
    yield "opens passage", one.unit == one.view.own[0]
    yield "introduces", unit.words.endswith(COLONS)
    yield "asks", unit.words.endswith(QUESTION_MARKS)
