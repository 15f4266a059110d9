"""What a question asks of the records, and the person, period, path and subject to which it narrows that."""

import datetime
import json
import re
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from bywhom.base.hosts import HOSTS
from bywhom.base.records import Filter
from bywhom.base.text.dates import find_dates
from bywhom.base.text.relative_dates import find_relative_dates
from bywhom.base.text.terms import STOP_WORDS, terms
from bywhom.core.ask.question import Question
from bywhom.core.search.finder import Finder
from bywhom.nlp.english.inflections import stem
from bywhom.nlp.english.word_model import kinds_of
from bywhom.nlp.stems import stems

KINDS = ("who", "when", "changes", "decisions", "status", "expert", "where", "other")
WEIGHTS = Path(__file__).with_name("kinds.json")
_PATH = re.compile(r"(?<![\w/.-])\.?[\w-]+(?:(?:/[\w.-]*)+|(?:\.[\w-]+)*\.[A-Za-z]\w{0,7}\b)")
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")


@dataclass(frozen=True)
class Request:
    kind: str
    question: Question
    seen: Filter
    """The reader's filter, narrowed to the period."""
    people: tuple[str, ...]
    """All whom the name in the question fits. One may be a coding agent."""
    path: str | None
    subject: tuple[str, ...]
    """The words that are left."""

    @property
    def narrowing(self) -> str:
        period = " ".join(f"{word} {day}" for word, day in (("from", self.seen.since), ("to", self.seen.until)) if day)
        parts = (self.people and f"by {' or '.join(self.people)}", self.path and f"in {self.path}", period)
        return "".join(f" {part}" for part in parts if part)

    def is_by(self, *names: str | None) -> bool:
        return not self.people or any(one in (name or "").split(", ") for name in names for one in self.people)

    def coverage(self, *texts: str) -> float:
        """The share of the subject's words that these texts have."""
        wanted = set(map(stem, self.subject))
        return len(wanted.intersection(stems(" ".join(texts)))) / len(wanted) if wanted else 1.0


def kind_of(text: str) -> str:
    kinds = kinds_of(text, WEIGHTS)
    return next((kind for kind, share in kinds.items() if share > 0.5), "other")


def request_of(question: Question, seen: Filter, finder: Finder) -> Request | None:
    if (kind := kind_of(question.text)) == "other":
        return None
    text, path = _without_path(question, seen, finder)
    text, seen = _without_period(text, seen)
    known = {*finder.index.commits.authors(seen), *(name for one in finder.states for name in one.lists.authors())}
    words, names = terms(text), sorted({name for listed in known for name in listed.split(", ")})
    named = [name for name in (*names, *(host.name for host in HOSTS)) if _is_named(name, words)]
    people = [name for name in named if set(terms(name)) <= set(words)] or named
    others = STOP_WORDS | {word for name in people for word in terms(name)}
    subject = [word for word in words if word not in others and stem(word) not in _asking_words() and "_" not in word]
    return Request(kind, question, seen, tuple(people), path, tuple(subject))


def _is_named(name: str, words: list[str]) -> bool:
    return any(word in words and word not in STOP_WORDS for word in terms(name)[:1])


def _without_path(question: Question, seen: Filter, finder: Finder) -> tuple[str, str | None]:
    """A path may be given by its end. In a follow-up, it may have been given before."""
    for written in reversed(_PATH.findall(question.wordings[-1])):
        part = written.removeprefix("./").strip("/.") if written[0] != "." else written.removeprefix("./").rstrip("/.")
        for path in finder.index.commits.paths_with(part, seen):
            if (at := f"/{path}/".lower().find(f"/{part.lower()}/")) >= 0:
                return question.text.replace(written, " "), path[: at + len(part)]
    return question.text, None


def _without_period(text: str, seen: Filter) -> tuple[str, Filter]:
    today = datetime.date.today()
    if mentions := find_relative_dates(text, today) or find_dates(text):
        start, end = mentions[0].start, mentions[-1].end
        year = today.year - 1 if mentions[0].days(today.year)[0] > today else today.year
        first, last = str(mentions[0].days(year)[0]), str(mentions[-1].days(year)[1])
    elif match := _YEAR.search(text):
        (start, end), first, last = match.span(), f"{match[0]}-01-01", f"{match[0]}-12-31"
    else:
        return text, seen
    word = next(iter(terms(text[:start])[-1:]), "")
    first, last = (
        ("", first) if word == "before" else (first, str(today)) if word in ("since", "after") else (first, last)
    )
    narrowed = replace(seen, since=max(first, seen.since or "") or None, until=min(last, seen.until or "~"))
    return f"{text[:start]} {text[end:]}", narrowed


@cache
def _asking_words() -> frozenset[str]:
    """The stems by which such questions are asked, and which are no part of their subject."""
    return frozenset(json.loads(WEIGHTS.read_bytes())["asking"])
