"""Search: full text and vectors find candidates, their surroundings adjust them, and the reranker has a say."""

import datetime
import math
from dataclasses import dataclass, replace

from bywhom.base.records import TOOL, Claim, Filter, Hit, Passage, Progress
from bywhom.base.records.claims import CLAIM_KINDS
from bywhom.base.records.results import claim_hit
from bywhom.base.text.captions import caption, path_words
from bywhom.base.text.scripts import DENSITY, UNSPACED_LANGUAGES
from bywhom.base.text.terms import terms
from bywhom.core.search.languages import query_language, text_matches
from bywhom.core.search.nearness import nearness_of
from bywhom.core.search.query import AFTERMATH, LONGEST_QUERY, Query, parse_query
from bywhom.core.search.scales import Scales, scales_of
from bywhom.core.search.semantic import SemanticSearch
from bywhom.core.state.succession import is_retired
from bywhom.nlp.models import Models
from bywhom.storage.index import Index, PassageInfo, Similarity

# A passage's own score, from full text and vectors, runs from 0 to 1. All else is on that scale.
# The share of a neighbour's score that a passage gains, by where the neighbour stands. Two back is, in a dialogue,
# the same speaker's last turn.
_NEIGHBOURS = {-2: 0.2, -1: 0.1, 1: 0.15, 2: 0.1}
# A reply seldom repeats the words of the question that it answers.
_AFTER_A_QUESTION = 0.25
_BEST_IN_SOURCE = 0.3
_NAMED_SPEAKER = 0.4
_NAMED_DATE = 0.7
# A transcript has far more of it than of talk, and it repeats the words of the task.
_TOOL_OUTPUT = -0.4
# To the models, 3.12.1 is much like 3.1.12, and all rare symbols are one.
_AS_TYPED = 1.0
# For each doubling of its length up to 300 characters: "Thanks!" can be similar to much, and answers nothing.
_SUBSTANCE = 0.055
# For each logit. The reranker was trained on prose, and knows less of a message, which leans on those around it.
_RERANKER = {"conversation": 0.05, "document": 0.12}
# A query's usual cosine is its mean over a sample of passages. In a small store those are mostly relevant, so it is
# drawn toward zero, as if there were this many unrelated ones too.
_SAMPLE, _UNRELATED_IN_SAMPLE = 1000, 20

_CANDIDATES = 150
_WITH_NEIGHBOURS = 60
# Reranking is most of a search's time, and grows with the text. The first limit reached ends it.
_MOST_RERANKED = 30
_RERANKED_CHARACTERS = 14_000


@dataclass(frozen=True)
class Ranked:
    passage: Passage
    score: float
    logit: float | None = None
    """The reranker's score, if it read this passage."""
    claim: Claim | None = None
    """What the passage stands for, if it was made from a claim."""

    def hit(self) -> Hit:
        if self.claim:
            return claim_hit(self.claim, self.score)
        found = self.passage
        score = round(self.score, 4)
        return Hit(
            "passage", found.text, score, found.source, found.locator, found.speaker, found.date, None, found.start
        )


class Searcher:
    def __init__(self, index: Index, semantic: SemanticSearch, models: Models, progress: Progress) -> None:
        self._index, self._semantic, self._models, self._progress = index, semantic, models, progress
        self.scales, self.nearness = scales_of(models.is_multilingual), nearness_of(models)

    def search(self, text: str, seen: Filter, limit: int) -> list[Ranked]:
        if seen.kind in ("claim", *CLAIM_KINDS):
            return []
        query = self.parse_query(text, seen)
        return self.rerank(query, self.candidates(query, seen, max(limit, _MOST_RERANKED)))[:limit]

    def parse_query(self, text: str, seen: Filter) -> Query:
        words = terms(text[:LONGEST_QUERY])
        defined = self._index.abbreviations({*words, *(word.removesuffix("s") for word in words)}, seen)
        language = query_language(text[:LONGEST_QUERY], self._index, seen)
        return parse_query(text, self._index.speakers(seen.audiences), defined, datetime.date.today(), language)

    def candidates(self, query: Query, seen: Filter, limit: int) -> list[Ranked]:
        if not query.terms:
            return []
        wanted = max(_CANDIDATES, limit)
        matches = text_matches(query, self._index, seen, wanted)
        places = set(matches)
        is_read = self._models.can_read(query.language)
        similarity = self._semantic.compare(query.topic, self._progress) if is_read else None
        if similarity:
            places.update(similarity.nearest(seen, wanted))
            for period in _periods(query, seen):
                places.update(similarity.nearest(period, _WITH_NEIGHBOURS, narrow=True))
        usual = self._usual_cosine(similarity, seen) if similarity else 0.0
        cosines = similarity.of({place.key for place in places}) if similarity else {}
        own = _own_scores(places, matches, cosines, usual, query, self.scales)
        if similarity:
            places.update(self._index.around(sorted(own, key=own.__getitem__)[-_WITH_NEIGHBOURS:], max(_NEIGHBOURS)))
            cosines = similarity.of({place.key for place in places})
            own = _own_scores(places, matches, cosines, usual, query, self.scales)
        scores = _in_context(own, query)
        least = self.scales.unrelated if matches or not is_read or self._has_a_word(query) else self.scales.by_chance
        related = [place for place in places if place in matches or cosines.get(place.key, 0.0) >= least]
        return self._distinct({place: scores[place] for place in related}, query, seen, limit)

    def rerank(self, query: Query, candidates: list[Ranked]) -> list[Ranked]:
        if not candidates or not self._models.can_read(query.language) or not (reranker := self._models.reranker()):
            return candidates
        texts: list[str] = []
        for candidate in candidates[:_MOST_RERANKED]:
            if sum(map(len, texts)) < _RERANKED_CHARACTERS:
                texts.append(caption(candidate.passage))
        logits = reranker.score(query.wording, texts)
        read = [
            replace(c, score=c.score + _gain(c, self.scales.lead(logit)), logit=logit)
            for c, logit in zip(candidates, logits, strict=False)
        ]
        read.sort(key=lambda candidate: -candidate.score)
        rest = candidates[len(read) :]
        drop = max(0.0, rest[0].score - read[-1].score) if rest else 0.0
        return read + [replace(candidate, score=candidate.score - drop) for candidate in rest]

    def _usual_cosine(self, similarity: Similarity, seen: Filter) -> float:
        cosines = similarity.of(self._index.sample(seen.audiences, _SAMPLE))
        return math.fsum(cosines.values()) / (len(cosines) + _UNRELATED_IN_SAMPLE)

    def _has_a_word(self, query: Query) -> bool:
        embedder = self._models.embedder()
        return bool(embedder and any(map(embedder.is_a_word, query.terms)))

    def _distinct(self, scores: dict[PassageInfo, float], query: Query, seen: Filter, limit: int) -> list[Ranked]:
        """The best passages. Copies take one place, with the best of their scores."""
        groups: dict[int, list[PassageInfo]] = {}
        for place in sorted(scores, key=lambda place: (-scores[place], place.key)):
            groups.setdefault(place.likeness, []).append(place)
        best = list(groups.values())[: 2 * limit]
        found = {one.number: one for one in self._index.passages([p.number for group in best for p in group], seen)}
        ranked = []
        for group in best:
            if shown := [place for place in group if place.number in found]:
                passage = _best_copy([found[place.number] for place in shown], query)
                ranked.append(Ranked(passage, scores[shown[0]] + _AS_TYPED * query.literalness(passage.text)))
        return sorted(ranked, key=lambda candidate: -candidate.score)[:limit]


def _best_copy(copies: list[Passage], query: Query) -> Passage:
    """The one that the query singles out, by its date or name; else the latest in force; else the first by origin."""

    def merit(passage: Passage) -> tuple[float, int, bool, str]:
        source = passage.source
        names = " ".join([*path_words(source.origin, source.title, 3), source.title, passage.heading])
        named = len(set(terms(names)).intersection(query.terms))
        return query.timeliness(passage.date), named, not is_retired(source), passage.date or ""

    # Replicas number their passages differently, and must still show the same copy.
    copies = sorted(copies, key=lambda passage: (passage.source.origin, passage.source.id, passage.position))
    return max(copies, key=merit) if len(copies) > 1 else copies[0]


def _gain(candidate: Ranked, lead: float) -> float:
    return _RERANKER.get(candidate.passage.source.kind, _RERANKER["document"]) * lead


def _periods(query: Query, seen: Filter) -> list[Filter]:
    spans = [mention.days(mention.year) for mention in query.dates[:2] if mention.year]
    return [
        replace(seen, since=max(str(first), seen.since or ""), until=min(str(last + AFTERMATH), seen.until or "~"))
        for first, last in spans
    ]


def _own_scores(
    places: set[PassageInfo],
    matches: dict[PassageInfo, float],
    cosines: dict[int, float],
    usual: float,
    query: Query,
    scales: Scales,
) -> dict[PassageInfo, float]:
    """Each signal is taken as a share of its best, so that the weights hold in a store of any size."""
    best_match = max(matches.values(), default=0.0) or 1.0
    best_lead = max([*cosines.values(), usual + scales.unrelated]) - usual

    def score(place: PassageInfo) -> float:
        text = matches.get(place, 0.0) / best_match
        if place.key not in cosines:
            return text
        share = scales.text_share if place.language == query.language else scales.text_share_across
        return share * text + (1 - share) * math.pow(max(0.0, cosines[place.key] - usual) / best_lead, 1.5)

    return {place: score(place) for place in places}


def _in_context(own: dict[PassageInfo, float], query: Query) -> dict[PassageInfo, float]:
    at: dict[tuple[int, int], PassageInfo] = {}
    best: dict[int, float] = {}
    for place in sorted(own, key=own.__getitem__):
        at[place.source, place.position], best[place.source] = place, own[place]
    scores = {}
    for place, score in own.items():
        for step, share in _NEIGHBOURS.items():
            if neighbour := at.get((place.source, place.position + step)):
                is_reply = step == -1 and neighbour.asks and neighbour.speaker != place.speaker
                score += (share + _AFTER_A_QUESTION if is_reply else share) * own[neighbour]
        size = place.size * (DENSITY if place.language in UNSPACED_LANGUAGES else 1)
        score += _BEST_IN_SOURCE * best[place.source] + _SUBSTANCE * math.log2(min(max(size, 1), 300) / 300)
        score += (_NAMED_SPEAKER if place.speaker in query.speakers else 0) + _NAMED_DATE * query.timeliness(place.date)
        scores[place] = score + (_TOOL_OUTPUT if place.speaker == TOOL else 0)
    return scores
