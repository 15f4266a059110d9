"""Chooses a document's key passages, to be filed as they stand when there is no language model."""

import re
from bisect import bisect_right
from itertools import groupby

from bywhom.base.text.language import ENGLISH
from bywhom.base.text.markup import plain
from bywhom.core.claims.evidence import EvidenceText
from bywhom.core.wiki.filing.blocks import Excerpt
from bywhom.nlp.english.cues import LEANS
from bywhom.nlp.stems import overlap

_ALSO = re.compile(r"^(?:\S+ ){0,3}(?:also|additionally)\b", re.IGNORECASE)
_ITSELF = re.compile(r"This (?:ADR|RFC|record|document|proposal)\b")
_CHOSEN = re.compile(r"\b(?:chosen?|decided(?! against)|agreed|opted|selected|settled on)\b", re.IGNORECASE)
_INTENDED = re.compile(r"\bwe(?:['’]ll|['’]re| will| shall| are)(?! not| also)\b|\bwill be\b", re.IGNORECASE)
# "2.1.3 Naming" is a numbered section, so a bare number has only a date or a remark after it.
_VERSION = re.compile(
    r"\W*(?:[a-z][\w-]* )?\d+\.\d+\.\d[\w.+-]*\]?(?:$| +[-–—(/\d\[])|\W*(?:version |release |v)\d+\.\d|\W*unreleased",
    re.IGNORECASE,
)
# In characters: a document is taken whole up to the first, and beyond that by half, up to the second.
_WHOLE, _LONGEST_PAGE = 5000, 30_000
# A section that is longer than this counts as several, so that its end is represented too.
_STRETCH = 4000
_MOST = 80


def heading_at(text: EvidenceText, at: int) -> str:
    n = bisect_right(text.sections, at, key=lambda section: section.start) - 1
    return text.sections[n].heading if n >= 0 else ""


def version_of(heading: str) -> str:
    """The heading on this path that names a release, if one does."""
    return next(filter(_VERSION.match, heading.split(" > ")), "")


def key_excerpts(found: list[Excerpt], text: str) -> list[Excerpt]:
    """Every section's first passage, then every section's second, and so on while there is room.

    A section is never taken with a gap, so no passage lacks the one that it leans on. A changelog gives its latest
    versions whole.
    """
    sections = _stretches(found, text)
    room = min(_LONGEST_PAGE, (_WHOLE + sum(map(_size, found))) // 2)
    if 2 * sum(bool(version_of(one[0].heading)) for one in sections) > len(sections):
        return _latest(found)
    # Where even the openings do not fit, those taken are spread over the whole document.
    stride = max(len(sections) // _MOST, sum(_size(one[0]) for one in sections) // _LONGEST_PAGE) + 1
    turns = sorted((depth, n % stride, n) for n, section in enumerate(sections) for depth in range(len(section)))
    chosen, closed, size = list[Excerpt](), set[int](), 0
    for depth, _, n in turns:
        if n in closed or len(chosen) == _MOST or size + _size(sections[n][depth]) > (room if depth else _LONGEST_PAGE):
            closed.add(n)
        else:
            chosen.append(sections[n][depth])
            size += _size(chosen[-1])
    return sorted(chosen)


def leans(words: str) -> bool:
    """Whether the words need those before them. "This record" points to no other sentence."""
    return bool(LEANS.match(words)) and not _ITSELF.match(words)


def gist(passages: list[str], title: str) -> int:
    """The index of the passage that best tells what was decided: the first, unless another clearly does better."""

    def worth(n: int) -> float:
        said = plain(passages[n])
        telling = (0.7 if _CHOSEN.search(said) else 0) + (0.25 if _INTENDED.search(said) else 0) + overlap(said, title)
        dependence = 0.5 if leans(said) or _ALSO.search(said) else 0
        return telling + (0.2 if n == 0 else 0) - 0.03 * n - dependence

    return max(range(len(passages)), key=worth)


def _stretches(found: list[Excerpt], text: str) -> list[list[Excerpt]]:
    made: list[list[Excerpt]] = []
    for one in found:
        goes_on = made and made[-1][0].heading == one.heading
        if goes_on and (one.start - made[-1][0].start < _STRETCH or _leans_on_more(one, text)):
            made[-1].append(one)
        else:
            made.append([one])
    return made


def _leans_on_more(excerpt: Excerpt, text: str) -> bool:
    return excerpt.language == ENGLISH and bool(LEANS.match(text, excerpt.start))


def _latest(found: list[Excerpt]) -> list[Excerpt]:
    """A changelog starts with its latest version."""
    chosen: list[Excerpt] = []
    for _, held in groupby(found, lambda one: version_of(one.heading) or one.heading):
        more = [*chosen, *held]
        if chosen and (len(more) > _MOST or sum(map(_size, more)) > _LONGEST_PAGE):
            break
        chosen = more
    return chosen[:_MOST]


def _size(excerpt: Excerpt) -> int:
    return excerpt.end - excerpt.start
