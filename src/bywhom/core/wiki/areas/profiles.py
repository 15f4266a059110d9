"""What each page is about, and which pages are most like it. No model is run, so every replica finds the same."""

import math
import re
from collections import Counter
from dataclasses import dataclass, field

from bywhom.base.records.wiki import ENTITY, Page
from bywhom.base.text.evident import evident_language
from bywhom.base.text.markup import plain
from bywhom.base.text.terms import terms
from bywhom.core.wiki.contents import page_content
from bywhom.core.wiki.filing.directories import directories, source_of
from bywhom.core.wiki.page_claims import PageClaims
from bywhom.nlp.wording import is_stop_word, stem_of

NEIGHBOURS = 3
# The latest pages, the characters read of each, and the words that each is compared by.
_MOST_PAGES, _MOST_READ, _MOST_WORDS = 500, 6000, 100
# The cosine below which two pages share only stray words.
_UNRELATED = 0.05


@dataclass(eq=False)
class Profile:
    page: Page
    directories: list[str]
    words: list[str]
    language: str
    weights: dict[str, float] = field(default_factory=dict)
    """By stem, the heaviest first: TF-IDF, as a unit vector."""
    neighbours: list["Profile"] = field(default_factory=list, repr=False)

    def stem(self, word: str) -> str:
        return stem_of(word, self.language)


def profiles(page_claims: PageClaims) -> list[Profile]:
    """An entity's page gathers from other pages, and a project's has its folder, so neither is among them."""
    found = []
    pages = [page for page in page_claims.pages.values() if page.type != ENTITY and "project" not in page.fields]
    for page in pages[-_MOST_PAGES:]:
        if histories := page_content(page_claims, page).histories:
            text = " ".join([page.title, *(plain(history.statement) for history in histories)])[:_MOST_READ]
            source, language = source_of(page_claims, page), evident_language(text)
            found.append(Profile(page, directories(source) if source else [], content_words(text, language), language))
    found.sort(key=lambda one: one.page.path)
    _weigh(found)
    _find_neighbours(found)
    return found


def content_words(text: str, language: str) -> list[str]:
    return [term for term in terms(re.sub(r"https?://\S+", " ", text)) if is_content_word(term, language)]


def is_content_word(term: str, language: str) -> bool:
    return len(term) > 1 and term.isalnum() and not term[0].isdigit() and not is_stop_word(term, language)


def _weigh(every: list[Profile]) -> None:
    counts = [Counter(map(one.stem, one.words)) for one in every]
    spread = Counter(word for count in counts for word in count)
    for one, count in zip(every, counts, strict=True):
        weights = {word: (1 + math.log(n)) * math.log(len(every) / spread[word]) for word, n in count.items()}
        kept = sorted(weights.items(), key=lambda pair: -pair[1])[:_MOST_WORDS]
        length = math.hypot(*(weight for _, weight in kept))
        one.weights = {word: weight / length for word, weight in kept if weight}


def _find_neighbours(every: list[Profile]) -> None:
    having: dict[str, list[Profile]] = {}
    for one in every:
        for word in one.weights:
            having.setdefault(word, []).append(one)
    for one in every:
        cosines: dict[Profile, float] = {}
        for word, weight in one.weights.items():
            for other in having[word]:
                cosines[other] = cosines.get(other, 0) + weight * other.weights[word]
        related = [other for other, cosine in cosines.items() if other is not one and cosine >= _UNRELATED]
        one.neighbours = sorted(related, key=lambda other: -cosines[other])[:NEIGHBOURS]
