"""The points on which two statements differ: their sign, their figures, and the words that only one has."""

import re
from dataclasses import replace
from functools import cached_property

from bywhom.core.check.exact import agrees
from bywhom.core.check.roles import OPPOSITES
from bywhom.nlp.english.clauses import Clause, Word, keys_of

CONTRARIES = [
    *OPPOSITES,
    *(
        [set(keys_of(side)) for side in pair.split("/")]
        for pair in """public/private internal,open/closed,true/false,stateless/stateful,before/after,above/below,
        singular/plural,automatically automatic/manually manual,oldest/newest,ascending/descending,
        uppercase/lowercase,mutable/immutable,online/offline,visible/hidden,temporary/permanent,
        reversible/irreversible,free/paid""".split(",")
    ),
]
_PREPOSITIONS = frozenset("for with in as by to into on at through via under from of".split())
_SCOPING = frozenset("in on at for".split())
_ARTICLES = frozenset("the a an our your its their".split())


class Side:
    """One of the two statements, as it stands against the other."""

    def __init__(self, clause: Clause, other: Clause) -> None:
        self.clause, keys = clause, {word.key for word in other.words}
        self.own = [word for word in clause.content if not any(_is_same(word.key, key) for key in keys)]
        self.figures = [word for word in clause.values if not any(_agree(word, one) for one in other.words)]
        self.verb = clause.action.key if clause.action else None

    @property
    def own_subject(self) -> list[Word]:
        return [word for word in self.own if word in self.clause.subject]

    @property
    def nouns(self) -> list[Word]:
        return [word for word in self.own if word is not self.clause.action]

    def places(self, word: Word) -> set[tuple[int, str]]:
        """What the run of its own words that this one is in stands between."""
        words = [one for one in self.clause.words if one.text not in _ARTICLES and one not in self.clause.denials]
        first = last = words.index(word)
        while first and words[first - 1] in self.nouns:
            first -= 1
        while last + 1 < len(words) and words[last + 1] in self.nouns:
            last += 1
        before, after = words[first - 1 : first], words[last + 1 : last + 2]
        found = {
            (-1, "in" if one.text in _SCOPING else one.key)
            for one in before
            if one in self.clause.content or one.text in _PREPOSITIONS
        }
        return found | {(1, one.key) for one in after if one in self.clause.content}


class Differences:
    def __init__(self, a: Clause, b: Clause) -> None:
        self.sides = ours, theirs = Side(a, b), Side(b, a)
        self.shared = len({word.key for word in a.content if word not in ours.own})
        pairs = [(x, y) for x in ours.own for y in theirs.own if _are_opposite(x, y)]
        pairs += [(x, y) for x in a.words for y in b.words if _is_switch(x, y, a) and _is_switch(y, x, b)]
        # In the subject, as in "the minimum size", an opposite names another thing.
        opposed = [(x, y) for x, y in pairs if x not in a.subject and y not in b.subject]
        for side in self.sides:
            side.own = [word for word in side.own if not any(word in pair for pair in opposed)]
        self.is_opposed = bool(opposed)
        self.is_denied = (a.is_negative != b.is_negative) != self.is_opposed
        self.clashes = [(x, y) for x in ours.figures for y in theirs.figures if _sort(x) == _sort(y) or _is_bare(x, y)]

    @cached_property
    def contrasts(self) -> int:
        """In how many places a word of one stands where the other has another."""
        ours, theirs = self.sides
        subjects = all(side.own_subject for side in self.sides)
        found = {
            min(shared)
            for x in ours.nouns
            for y in theirs.nouns
            if not (subjects and x in ours.own_subject and y in theirs.own_subject)
            and (shared := ours.places(x) & theirs.places(y))
        }
        return len(found) + subjects

    @property
    def sorts_of_figure(self) -> int:
        return len({_sort(x) for x, _ in self.clashes})

    @property
    def is_in_one_order(self) -> bool:
        """ "A calls B" does not conflict with "B does not call A"."""
        a, b = (side.clause for side in self.sides)
        return [w.key for w in a.content if w.key in b.keys] == [w.key for w in b.content if w.key in a.keys]


def _is_same(key: str, other: str) -> bool:
    """The stemmer leaves some forms of one word a letter or two apart."""
    short, long = sorted((key, other), key=len)
    return key == other or (
        len(short) >= 5 and long.isalpha() and long.startswith(short) and len(long) - len(short) <= 2
    )


def _agree(x: Word, y: Word) -> bool:
    """Though "after 30 days" is within "after 14 days", whoever says one does not mean the other."""
    if not x.figure or not y.figure:
        return False
    a, b = (replace(one, bound="") if x.figure.bound == y.figure.bound else one for one in (x.figure, y.figure))
    return agrees(a, b) or agrees(b, a)


def _sort(word: Word) -> tuple[str, str]:
    return (word.figure.kind, word.figure.measure) if word.figure else ("", "")


def _is_bare(x: Word, y: Word) -> bool:
    """One leaves out its unit."""
    return _sort(x)[0] == _sort(y)[0] and "" in (_sort(x)[1], _sort(y)[1])


def _are_opposite(x: Word, y: Word) -> bool:
    for plain, marked in ((x.text, y.text), (y.text, x.text)):
        if len(plain) > 3 and marked in (f"un{plain}", f"non{plain}", f"in{plain}", f"dis{plain}"):
            return True
    return any((x.key in one and y.key in other) or (y.key in one and x.key in other) for one, other in CONTRARIES)


def _is_switch(word: Word, other: Word, clause: Clause) -> bool:
    return {word.text, other.text} in ({"on", "off"}, {"up", "down"}, {"up", "out"}, {"in", "out"}) and bool(
        re.search(rf"\b(?:is|are|switched|turned|stays?)(?: \w+)? {word.text}\b", clause.text)
    )
