"""An English statement taken apart, without a parser: its subject, verb and the rest, its figures, and its sign."""

import re
from functools import cached_property
from typing import NamedTuple

from bywhom.base.text.terms import STOP_WORDS, unaccented
from bywhom.nlp.english.figures import Figure, find_figures
from bywhom.nlp.english.stems import is_past, stem


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def _stems(words: str) -> frozenset[str]:
    return frozenset(map(stem, words.split()))


AUXILIARIES = _set("is are was were am has have had will would can could must should may might shall do does did")
VERBS = _stems(
    """accept access act add allow apply approve ask avoid back begin block build cache call cap charge check choose
    close commit connect contain cost create default delete depend deploy disable drop enable encrypt end enforce
    expire export expose fail follow format generate get give go guarantee handle happen hash hold host ignore import
    include indent install keep last launch lead leave limit listen live log maintain make manage merge mock move name
    need offer open own page paginate pass pay pin prefer publish push put read rebase reject release rely remain
    remove replace reply report require retain retry return review rotate run save sell send serve set ship sign sit
    skip squash start stay stop store support switch take talk terminate test time treat trigger update use validate
    work wrap write show verify track belong lock tag label issue sample encode render scale compress sync alert notify
    raise prevent provide mean take cover load parse print round sort split time wait watch"""
)
# Before one of these, a word that could be a verb is a noun.
_BEFORE_A_NOUN = _set("the a an our your their its his her this that every each all any no of in on at for to with by")
_LEADING_WORDS = _set("in on at for from by during before after since until when while if without under with")
_PRONOUNS = _set("we you i they it there everyone anyone nobody people")
_SUBORDINATORS = _set("that which who when if because unless while where so")
_NOT = _set("not never no nobody none nothing neither")
_ADVERBS = _set("always never please also still only usually currently now")
_DENYING = _stems("forbid forbidden prohibit ban disallow avoid optional unnecessary")
# They say how strongly a thing holds, and not what it is.
_FORCE = _stems(
    """always every please must need require mandatory allow permit able fine ok okay still longer currently already
    yet ever real exactly enough entirely purely completely fully really today circumstance anyone everyone there each
    remain stay sole solely exclusively"""
)
_SYNONYMS = {
    stem(word): stem(words[0])
    for words in map(
        str.split,
        """use,keep retain retention,store save persist hold,start begin,finish complete done,
        max maximum cap limit,min minimum,cost price,repo repository,doc docs documentation,db database,
        prod production,config configuration,month monthly,day daily,week weekly,year yearly annual annually,
        own owner,delete remove,mock fake stub,license licence,auto automatic automatically,pr prs""".split(","),
    )
    for word in words
}
_TOKEN = re.compile(r"\.?[^\W_](?:[\w+#]|[./'](?=\w)|-(?=\d))*")
# In "Keep crate 3 in the hall" the number says which crate. "Use Node 20" and "Open port 80" choose one.
_NUMBERED_OBJECT = re.compile(r"\w+ (?!port|version|level|node|python)[a-z]+ \d+ (?:in|on|at|to|with|from)\b")
_CONTRACTIONS = (
    (r"\b(?:can['’]?t|cannot)\b", "can not"),
    (r"\bwon['’]t\b", "will not"),
    (r"(?<=\w)n['’]t\b|(?<=\bdo)nt\b", " not"),
    (r"(?<=\w)['’]s\b", ""),
    (r"\btim(?:es?|ed|ing) out(?: after)?\b", "has timeout"),
)


def keys_of(words: str) -> frozenset[str]:
    return frozenset(_SYNONYMS.get(key, key) for key in _stems(words))


class Word(NamedTuple):
    text: str
    key: str
    """The word's stem, which its synonyms share."""
    start: int
    end: int
    figure: Figure | None = None


class Clause:
    def __init__(self, sentence: str) -> None:
        text = unaccented(sentence).strip().rstrip(".!")
        for pattern, plain in _CONTRACTIONS:
            text = re.sub(pattern, plain, text, flags=re.IGNORECASE)
        # "X, not Y" says X, and what it sets aside is no denial of that.
        self.text = re.sub(r",? (?:rather than|instead of) .*|, (?:and |but )?(?:not|never) .*", "", text)
        self.words = _words(self.text)
        self.verb = self._find_verb()

    @cached_property
    def content(self) -> list[Word]:
        """The words that say what it is about: no figure that is its value, and nothing of sign or force."""
        return [word for word in self.words if _is_content(word) and word not in self.values]

    @cached_property
    def keys(self) -> frozenset[str]:
        return frozenset(word.key for word in self.content)

    @cached_property
    def values(self) -> list[Word]:
        """The figures that it asserts. One in its subject, as in "Incident 482", only names something."""
        first = self.verb if self.verb is not None else len(self.words) - 1
        return [
            word
            for n, word in enumerate(self.words)
            if word.figure
            and _may_be_a_value(word.figure)
            and (n >= first or (n == 0 and word.text.isalpha()))
            and not (first == 0 and n == 2 and _NUMBERED_OBJECT.match(self.text))
        ]

    @cached_property
    def subject(self) -> list[Word]:
        """The subject's content words. There are none for a command, or for "we" and the like."""
        words = self.words[: self.verb or 0]
        if words and words[0].text in _LEADING_WORDS and "," in self.text:
            words = [word for word in words if word.start > self.text.index(",")]
        return [word for word in words if word in self.content]

    @cached_property
    def predicate(self) -> list[Word]:
        return [word for word in self.content if word not in self.subject]

    @property
    def denials(self) -> list[Word]:
        return [word for word in self.words if word.text in (*_NOT, "without", "unless") or word.key in _DENYING]

    @property
    def is_negative(self) -> bool:
        return len(self.denials) % 2 == 1

    @cached_property
    def action(self) -> Word | None:
        """The main verb, or None if that is only "is" or "has"."""
        rest = [word for word in self.words[self.verb or 0 :] if word.text not in (*_NOT, *_ADVERBS, "be", "been")]
        if self.verb is None or not rest:
            return None
        if rest[0].text not in AUXILIARIES:
            return rest[0]
        following = next((word for word in rest if word.text not in AUXILIARIES and _is_content(word)), None)
        modal = rest[0].text not in ("is", "are", "was", "were", "has", "have", "had")
        return following if following and (modal or is_past(following.text)) else None

    def _find_verb(self) -> int | None:
        texts = [word.text for word in self.words]
        start = 0
        if texts[:1] and texts[0] in _LEADING_WORDS:
            after = (n for n, word in enumerate(self.words) if "," in self.text[: word.start])
            start = next(after, min(2, len(texts) - 1))
        if (first := next((n for n in range(start, len(texts)) if texts[n] not in _ADVERBS), None)) is None:
            return None
        if texts[first] in _PRONOUNS:
            return min(first + 1, len(texts) - 1)
        if first > start or texts[first] == "do":
            return first
        main = texts[: next((n for n, text in enumerate(texts) if text in _SUBORDINATORS and n > first), len(texts))]
        for n in range(first + 1, len(main)):
            if texts[n] in (*AUXILIARIES, "never", "always"):
                return n
        likely = [n for n in range(first + 1, len(main)) if self._is_finite(n)]
        opening = texts[first]
        is_command = stem(opening) in VERBS and not opening.endswith(("s", "ing")) and not is_past(opening)
        sure = [n for n in likely if texts[n - 1].endswith("s") != texts[n].endswith("s") and n + 1 < len(texts)]
        before_noun = first + 1 < len(texts) and texts[first + 1] in _BEFORE_A_NOUN
        if is_command and (before_noun or not sure or sure[0] > 2):
            return first
        # In "error logs stay", the later of two is the verb.
        return next((n for n in sure if n + 1 not in sure), next(iter(likely), None))

    def _is_finite(self, n: int) -> bool:
        text, before = self.words[n].text, self.words[n - 1].text
        return before not in _BEFORE_A_NOUN and not text.endswith("ing") and (stem(text) in VERBS or is_past(text))


def _words(text: str) -> list[Word]:
    figures = find_figures(text)
    found = [Word(f.written.lower(), f.written.lower().rstrip("s"), f.start, f.end, f) for f in figures]
    for match in _TOKEN.finditer(text):
        if not any(f.start < match.end() and match.start() < f.end for f in figures):
            word = match[0].lower()
            found.append(Word(word, _SYNONYMS.get(stem(word), stem(word)), *match.span()))
    return sorted(found, key=lambda word: word.start)


def _is_content(word: Word) -> bool:
    empty = word.text in STOP_WORDS and word.text not in ("us", "before", "after")
    is_sign = word.text in (*_NOT, "without", "unless", "only") or word.key in _DENYING
    return not (empty or is_sign or word.key in _FORCE)


def _may_be_a_value(figure: Figure) -> bool:
    if figure.kind == "identifier":
        return bool(re.fullmatch(r"v?\d+(?:\.\d+)+", figure.written))
    return figure.kind != "weekday"
