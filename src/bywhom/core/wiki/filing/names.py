"""Which capitalised words are real names, going by how an audience's sources write them."""

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import lru_cache

from bywhom.base.records import Filter, Passage
from bywhom.base.text.dates import MONTHS, WEEKDAYS
from bywhom.base.text.language import ENGLISH
from bywhom.base.text.markup import plain
from bywhom.base.text.sentences import pieces
from bywhom.base.text.terms import STOP_WORDS, fold, terms
from bywhom.core.search.source_kinds import is_prose
from bywhom.core.store.store import Store
from bywhom.nlp.locales import conventions, has_the_extra
from bywhom.nlp.wording import is_stop_word
from bywhom.storage.ledger.bodies import Name

_WORD = r"[A-Z][A-Za-z0-9]*"
# Chinese and Japanese stand right against a name.
_LETTER = r"[^\W\u3040-\u9fff]"
# Not within a path, an address or an identifier.
_START, _END = rf"(?<!{_LETTER})(?<![./@#$:-])", rf"(?![./:-]?{_LETTER})"
_RUN = re.compile(rf"{_START}{_WORD}(?: {_WORD})*{_END}")
_PARTS = re.compile(r" |(?<=[a-z])(?=[A-Z][a-z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
# Code, addresses and labels in bold follow other rules than prose does.
_NOT_PROSE = re.compile(r"`[^`]*`|(?<!\()https?://\S+|\*\*[^*]{1,80}(?::\*\*|\*\*(?=:| [-–—]|$))")
_WITHIN_A_SENTENCE = re.compile(r"(?:[a-z,;] |[a-z] \()$")
_WITHIN_ANY_SENTENCE = re.compile(r"(?:[\w,;] |\w \(|[\u3040-\u9fff，、（] ?)$")
_OWN_SHAPE = re.compile(r".[A-Z]")
_CALENDAR = frozenset([*MONTHS, *WEEKDAYS])
_LONGEST_NAME, _MOST_TRIED, _MOST_READ = 4, 24, 40
_FEWEST_SOURCES, _FEWEST_USES = 2, 3
# The share of its uses that must have the capital: more for everyday words, which writers capitalise at whim.
_AN_EVERYDAY_WORD, _A_RARE_WORD = 0.85, 0.5


@dataclass
class _Usage:
    """How the sentences that have some words write them."""

    spellings: Counter[str] = field(default_factory=Counter)
    """Standing alone, with capitals that the place in the sentence does not explain."""
    sources: set[str] = field(default_factory=set)
    lower: int = 0
    counted: int = 0
    """In the plural, or with "a" or a number, as a kind of thing is and a name is not."""
    in_full: str | None = None
    """The word that they abbreviate, as in "OrderService (OS)"."""

    @property
    def commonest(self) -> str:
        return self.spellings.most_common(1)[0][0]

    @property
    def is_of_a_kind(self) -> bool:
        return 10 * self.counted > self.spellings.total()

    def add(self, match: re.Match[str], source: str, parts: int, language: str) -> None:
        before = re.search(r"(\w+) \($", match.string[max(0, match.start() - 60) : match.start()])
        if before and re.sub("[^A-Z]", "", before[1]) == match[1] != before[1]:
            self.in_full = before[1]
        if match[1].islower():
            # Joined up in lower case, a name of several words is an identifier.
            self.lower += 1 if len(match[1].split()) == parts else 0
        elif language == ENGLISH and _is_counted(match):
            self.counted += 1
        elif _stands_alone(match, language):
            self.spellings[match[1]] += 1
            self.sources.add(source)


class Names:
    """It keeps what it has judged, so make one for each build."""

    def __init__(self, store: Store, audience: str) -> None:
        self._store, self._seen = store, Filter((audience,))
        self._judged: dict[str, str | None] = {}
        self._usages: dict[str, _Usage] = {}

    def of(self, title: str, text: str, language: str = ENGLISH) -> dict[str, str]:
        """The names that a text dwells on and other sources use too: each form in it, with the name's one form."""
        found = Counter(run for sentence in _sentences(text) for run, _ in _runs(sentence, language))
        titled = f" {' '.join(terms(title))} "
        dwelt_on = [run for run, count in found.most_common() if count > 1 or f" {' '.join(terms(run))} " in titled]
        return {run: name for run in dwelt_on[:_MOST_TRIED] if (name := self._name(run))}

    def _name(self, run: str) -> str | None:
        if run not in self._judged:
            is_shared = self._store.index.has_sources_with(terms(run), self._seen, _FEWEST_SOURCES)
            self._judged[run] = self._judge(run) if is_shared and fold(run) not in _CALENDAR else None
        return self._judged[run]

    def _judge(self, run: str) -> str | None:
        usage = self._usage(run)
        uses = usage.spellings.total()
        if uses < _FEWEST_USES or len(usage.sources) < _FEWEST_SOURCES or usage.is_of_a_kind:
            return None
        name = usage.commonest
        *first, last = name.split()
        if self._is_a_plural(name) or (first and last.isupper() and self._usage(last).is_of_a_kind):
            return None
        if name.isupper() and not first:
            return self._spelled_out(name)
        if re.search(r"[a-z][A-Z]|[A-Z]{2}[a-z]", name):
            return name
        needed = _AN_EVERYDAY_WORD if all(map(self._is_a_word, name.split())) else _A_RARE_WORD
        return name if uses >= needed * (uses + usage.lower) else None

    def _is_a_plural(self, name: str) -> bool:
        singulars = (self._usage(name.removesuffix(ending)) for ending in ("s", "es") if name.endswith(ending))
        return any(5 * (one.spellings.total() + one.lower) >= self._usage(name).spellings.total() for one in singulars)

    def _spelled_out(self, short: str) -> str | None:
        """An abbreviation is a name if what it stands for is one, or if it is too rare to be everybody's word."""
        defined = self._store.index.abbreviations([short.casefold()], self._seen)
        if long := next((long for one, long in defined if one == short), self._usage(short).in_full):
            usage = self._usage(long)
            return usage.commonest if usage.spellings.total() > 2 * (usage.lower + usage.counted) else None
        return None if len(short) < 3 or self._is_a_word(short) else short

    def _is_a_word(self, word: str) -> bool:
        embedder = self._store.models.embedder()
        return not embedder or embedder.is_a_word(word.lower())

    def _usage(self, words: str) -> _Usage:
        """ "HR Links" and "HRLinks" are two spellings of the same words."""
        parts = _PARTS.split(words)
        if (joined := "".join(parts).casefold()) not in self._usages:
            usage = self._usages[joined] = _Usage()
            used = re.compile(rf"{_START}({' ?'.join(map(re.escape, parts))})(s?){_END}", re.IGNORECASE)
            for passage in self._passages(words, " ".join(parts)):
                if is_prose(passage.source) and used.search(passage.text.replace("\n", " ")):
                    for match in (one for said in _sentences(passage.text) for one in used.finditer(said)):
                        usage.add(match, passage.source.id, len(parts), passage.language)
        return self._usages[joined]

    def _passages(self, *spellings: str) -> list[Passage]:
        """A sample of those that may have the words, so that a name costs the same in a store of any size."""
        index, numbers = self._store.index, set[int]()
        for spelling in {one.lower() for one in (*spellings, spellings[0].replace(" ", ""))}:
            wanted = sorted({*terms(spelling), *terms(f"{spelling}s")} - STOP_WORDS)
            numbers.update(place.number for place, _ in index.matching(wanted, self._seen, _MOST_READ))
        return index.passages(sorted(numbers), self._seen)


def named_in(words: str, forms: dict[str, Name]) -> list[Name]:
    """The names that a passage uses, the most used first. "Google" is not used by "Google Drive"."""
    longest_first = "|".join(map(re.escape, sorted(forms, key=len, reverse=True)))
    found = re.findall(rf"{_START}(?:{longest_first})(?![./:]?{_LETTER})", plain(words)) if forms else []
    return [name for name, _ in Counter(forms[form] for form in found).most_common()]


@lru_cache(maxsize=512)
def _sentences(text: str) -> list[str]:
    """Running prose only: headings and tables have capitals that say nothing."""
    prose = (text[one.start : one.end] for one in pieces(text) if one.kind in ("sentence", "item"))
    return [plain(_NOT_PROSE.sub("§", one)) for one in prose]


def _runs(sentence: str, language: str) -> list[tuple[str, int]]:
    """Each run of capitalised words, with its start. A sentence's first word counts only if its own shape marks it."""
    found, within = [], _WITHIN_A_SENTENCE if language == ENGLISH else _WITHIN_ANY_SENTENCE
    for match in _RUN.finditer(sentence):
        words = match[0].split()
        if not within.search(sentence, max(0, match.start() - 4), match.start()):
            if is_stop_word(words[0].casefold(), language):
                words = words[1:]
            elif len(words) == 1 and words[0].istitle():
                continue
        run = " ".join(words)
        if len(run) > 1 and len(words) <= _LONGEST_NAME and _may_be_a_name(words, language):
            found.append((run, match.end() - len(run)))
    return found


def _may_be_a_name(words: list[str], language: str) -> bool:
    """Where every noun has a capital, as in German, only a word's own shape marks it."""
    if any(is_stop_word(word.casefold(), language) for word in words):
        return False
    has_telling_capitals = language == ENGLISH or (has_the_extra() and not conventions(language).capitalises_nouns)
    return has_telling_capitals or all(map(_OWN_SHAPE.search, words))


def _stands_alone(match: re.Match[str], language: str) -> bool:
    """Whether the words are a whole run, and not a part of a longer name. One may have "of" or "and" within it."""
    if language == ENGLISH and not STOP_WORDS.isdisjoint(match[1].split()):
        return True
    goes_on = re.search(r"\b[A-Z][a-z]+ (?:of|or|and) $", match.string[max(0, match.start() - 30) : match.start()])
    return not (goes_on and match[1].istitle()) and (match[1], match.start()) in _runs(match.string, language)


def _is_counted(match: re.Match[str]) -> bool:
    """ "A Kubernetes cluster" counts clusters, so "a" tells only where no noun follows."""
    before, after = match.string[: match.start()], match.string[match.end() :]
    following = re.match(r" (\w+)", after)
    ends_the_phrase = following[1] in STOP_WORDS if following else not after.startswith(("-", "'", "’", " "))
    has_article = bool(re.search(r"\b(?:an?|each|every|another|this) $", before[-10:], re.IGNORECASE))
    is_numbered = bool(re.match(r" #?\d\b(?![.,]\d)", after))
    return bool(match[2]) or is_numbered or (has_article and ends_the_phrase)
