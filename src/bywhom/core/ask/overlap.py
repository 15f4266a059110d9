"""The ranker's signals that come from the words which a question and a passage share."""

import math
from collections.abc import Iterator
from itertools import pairwise

from bywhom.base.text.captions import caption
from bywhom.base.text.language import ENGLISH
from bywhom.base.text.terms import terms
from bywhom.core.ask.gathering import Gathered
from bywhom.core.ask.passages import PassageView
from bywhom.core.ask.question import Question
from bywhom.nlp.english.grammar import PERSONS
from bywhom.nlp.stems import stems

Signals = Iterator[tuple[str, float]]


class Overlap:
    """Across languages most of these signals are left out, and the ranker then takes them to be as usual."""

    def __init__(self, question: Question, gathered: Gathered) -> None:
        self._question, self._views = question, gathered.views
        held = [self._stems(caption(hit.passage)) for hit in gathered.found]
        rare = {word: math.log(1 + len(held) / (1 + sum(word in one for one in held))) for word in question.keywords}
        self._rarity = {word: weight / sum(rare.values()) for word, weight in rare.items()}
        """For each of the question's words, its share of them all. One that few of the hits have counts for more."""

    def of_passage(self, view: PassageView) -> Signals:
        question = self._question
        yield "other language", view.language != question.language
        if view.language != question.language:
            # Names and figures are often written alike.
            yield "covers across", self._covered(self._stems("".join(view.parts)))
            return
        yield "covered anywhere", self._covered(frozenset().union(*(one.stems for one in self._views)))
        yield "passage covers", self._covered(view.stems)
        lacking = question.keywords - view.stems
        yield "rarest lacking", max((self._rarity[word] for word in lacking), default=0.0)
        yield "words lacking", math.log1p(len(lacking))
        yield "caption covers", self._covered(self._stems(view.caption))
        told = self._stems(" ".join(turn.text[:1000] for turn in question.earlier[-2:]))
        yield "was told", len(told & view.stems) / max(1, len(told))
        if view.language == ENGLISH:
            # Elsewhere a capital need not mark a name: every German noun has one.
            named = self._stems(" ".join(word for word in question.text.split()[1:] if not word.islower()))
            yield "name lacking", not view.stems.issuperset(named)
            yield "asks personally", not PERSONS.isdisjoint(terms(question.text))
            yield "speaks personally", not PERSONS.isdisjoint(terms(view.passage.text))

    def of_unit(self, view: PassageView, n: int, span: str) -> Signals:
        question, unit, near = self._question, view.units[n], view.units[max(0, n - 1) : n + 2]
        if view.language != question.language:
            return
        yield "unit covers", self._covered(unit.stems)
        yield "neighbours cover", self._covered(frozenset().union(*(other.stems for other in near)))
        pairs = set(pairwise(terms(question.text)))
        yield "pairs shared", len(pairs.intersection(pairwise(terms(unit.words)))) / max(1, len(pairs))
        said = stems(span, view.language)
        yield "span repeats", sum(word in question.keywords for word in said) / max(1, len(said))

    def _stems(self, text: str) -> frozenset[str]:
        return frozenset(stems(text, self._question.language))

    def _covered(self, words: frozenset[str]) -> float:
        return sum(share for word, share in self._rarity.items() if word in words)
