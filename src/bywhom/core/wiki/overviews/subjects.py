"""Finds the topics: folders of documents, what decisions are about, and phrases in titles that the texts keep using."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile
from pathlib import PurePosixPath
from statistics import mean

from bywhom.base.records import Source
from bywhom.base.text.evident import evident_language
from bywhom.base.text.language import ENGLISH
from bywhom.base.text.scripts import UNSPACED_LANGUAGES
from bywhom.base.text.terms import STOP_WORDS, fold, terms
from bywhom.core.search.record_names import record_label
from bywhom.core.search.source_kinds import path_of
from bywhom.core.state.naming import parsed
from bywhom.core.wiki.layout import slug
from bywhom.core.wiki.overviews.items import Item, Items
from bywhom.nlp.english.cues import VERBS
from bywhom.nlp.english.inflections import stem
from bywhom.nlp.stems import stems
from bywhom.nlp.wording import is_stop_word, words_in

Key = tuple[str, ...]

_MOST_TOPICS, _MOST_TRIED, _MOST_ITEMS, _LONGEST_PHRASE = 20, 80, 40, 3
_FEWEST_ITEMS, _SAMPLED = 2, 4
# In a wiki of at least this many items, a phrase that more than half of them have is the project's name, and no topic.
_MANY = 8
# A folder such as "docs", with this share of everything, is none either.
_NEARLY_ALL = 0.8
# The share of their claims in which a topic's documents use its words, and how many times the others' share that is.
_USED, _LIFT = 0.25, 4


@dataclass(eq=False)
class Topic:
    name: str
    ids: list[str]
    """Its items. The documents come first, and the latest of those first."""

    @property
    def slug(self) -> str:
        return slug(self.name)

    def items(self, every: Items) -> list[Item]:
        """Only the latest of each sort, if there are many."""
        documents = [id for id in self.ids if id in every.documents][:_MOST_ITEMS]
        claims = [id for id in self.ids if id not in every.documents][:_MOST_ITEMS]
        return list(filter(None, map(every.with_id, documents + claims)))

    def shared_with(self, other: "Topic") -> int:
        return len(set(self.ids) & set(other.ids))

    def repeats(self, larger: "Topic") -> bool:
        """Whether nearly all of it is in a topic that is not twice its size."""
        return self.shared_with(larger) > 0.8 * len(self.ids) and len(larger.ids) < 2 * len(self.ids) + 1


@dataclass
class _Phrase:
    spellings: list[str]
    ids: dict[str, None]
    is_folder: bool = False
    is_entity: bool = False

    @property
    def is_given(self) -> bool:
        """Whether people chose it as a subject themselves."""
        return self.is_folder or self.is_entity

    @property
    def name(self) -> str:
        """The spelling with capitals of its own, as in "MLflow", or else the commonest."""
        best = max(self.spellings, key=lambda one: (one != one.lower(), self.spellings.count(one), one))
        return best[0].upper() + best[1:] if best.islower() else best


class Subjects:
    def __init__(self, items: Items) -> None:
        self._items, self._phrases = items, dict[Key, _Phrase]()
        documents = sorted(items.documents.values(), key=lambda one: one.date or "", reverse=True)
        self._size = size = len(documents) + len(items.claims)
        folders = [PurePosixPath(path_of(one)).parent.parts for one in documents if "/" in one.origin]
        root = len(list(takewhile(lambda names: len(set(names)) == 1, zip(*folders, strict=False))))
        for source in documents:
            self._add_document(source, root)
        for item in items.claims:
            for name in (parsed(label)[1] for label in item.about):
                self._add(_key(name, evident_language(item.title)), name, item.id).is_entity = True
        for item in items.claims:
            for key in (key for key, _ in _phrases(item.title, evident_language(item.title)) if key in self._phrases):
                self._phrases[key].ids[item.id] = None
        self._common = [key for key, one in self._phrases.items() if size >= _MANY and len(one.ids) > size / 2]

    @property
    def project(self) -> str:
        """The longest phrase in most documents' titles, if there is one."""
        named = (self._phrases[key] for key in sorted(self._common, key=len, reverse=True))
        return next((one.name for one in named if not one.is_folder and one.name != one.name.upper()), "")

    def topics(self) -> list[Topic]:
        """The largest first."""
        words = {word for key in self._common if not self._phrases[key].is_folder for word in key}
        shared = [
            (key, one)
            for key, one in self._phrases.items()
            if len(one.ids) >= _FEWEST_ITEMS and (one.is_given or not words.issuperset(key))
            if not (one.is_folder and key in self._common and len(one.ids) > _NEARLY_ALL * self._size)
        ]
        shared.sort(key=lambda pair: (-len(pair[1].ids), not pair[1].is_folder, -len(pair[0]), pair[0]))
        chosen: dict[str, Topic] = {}
        for key, phrase in shared[:_MOST_TRIED]:
            topic = Topic(phrase.name, list(phrase.ids))
            is_new = topic.slug not in chosen and not any(map(topic.repeats, chosen.values()))
            if len(chosen) < _MOST_TOPICS and is_new and (phrase.is_given or self._is_used(key, phrase)):
                chosen[topic.slug] = topic
        return list(chosen.values())

    def _add_document(self, source: Source, root: int) -> None:
        path = PurePosixPath(path_of(source) if "/" in source.origin else "")
        name, language = path.stem.removeprefix(record_label(source)), self._items.language_of(source)
        for key, spelling in (*_phrases(source.title, language), *_phrases(re.sub("[-_]", " ", name), language)):
            self._add(key, spelling, source.id)
        for folder in (re.sub("[-_]", " ", one) for one in path.parent.parts[root:][-2:]):
            self._add(_key(folder, ENGLISH) or (folder,), folder, source.id).is_folder = True

    def _add(self, key: Key, spelling: str, id: str) -> _Phrase:
        phrase = self._phrases.setdefault(key, _Phrase([], {}))
        phrase.spellings.append(spelling)
        phrase.ids[id] = None
        return phrase

    def _is_used(self, key: Key, phrase: _Phrase) -> bool:
        """Texts are not about "guide", though it is in their titles. And "user" is in every other text too."""
        ids, items = list(phrase.ids), self._items
        sample = [items.documents[id] for id in ids[:: max(1, len(ids) // _SAMPLED)] if id in items.documents]
        cards = list(filter(None, map(items.card, sample)))
        # Two titles often share a word by chance, so then each text must use it.
        overall_of = min if len(ids) == _FEWEST_ITEMS else mean
        used = overall_of([min(card.usage.get(word, 0) for word in key) for card in cards] or [0.0])
        if used < _USED or self._size < _MANY:
            return used >= _USED
        own = len(ids) / self._size
        overall = min(map(items.share_of_claims, terms(phrase.name)), default=0)
        return used >= _LIFT * (overall - own * used) / max(0.01, 1 - own)


def _key(words: str, language: str) -> Key:
    if language != ENGLISH:
        return tuple(stems(words, language))
    return tuple(stem(word) for word in re.findall(r"[^\W_]+", fold(words)) if word not in STOP_WORDS)


def _phrases(title: str, language: str) -> Iterator[tuple[Key, str]]:
    """Each run of up to three words with no mark, number, verb or small word in it."""
    for part in words_in(title) if language in UNSPACED_LANGUAGES else re.split(r"[^\w\s'’-]| - ", title):
        words = list(re.finditer(r"[^\W_]+", part))
        for first in range(len(words)):
            for last in words[first : first + _LONGEST_PHRASE]:
                word = fold(last[0])
                if is_stop_word(word, language) or word.isdigit() or len(word) < 2:
                    break
                spelling = part[words[first].start() : last.end()]
                is_a_verb = language == ENGLISH and last is words[first] and stem(word) in VERBS
                if not is_a_verb and (key := _key(spelling, language)):
                    yield key, spelling
