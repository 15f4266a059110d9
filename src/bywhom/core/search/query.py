"""What a query says besides its words: whom it names, and when."""

import datetime
import re
from dataclasses import dataclass

from bywhom.base.text.dates import Mention, find_dates
from bywhom.base.text.terms import STOP_WORDS, fold, query_terms, terms

# Every term costs a pass over its matches, and a pasted page says no more than its first lines.
_MOST_TERMS = 64
_LONGEST = 4000
_ROLES = {"user", "assistant", "tool", "system"}

# People tell of a thing in the days after it, so those days count too, for a little less.
AFTERMATH = datetime.timedelta(days=8)
_AFTERMATH_SHARE = 0.6


@dataclass(frozen=True)
class Query:
    text: str
    terms: list[str]
    topic: str
    """The text without speakers' names, which would make everything said by or to them look similar."""
    speakers: frozenset[str]
    dates: list[Mention]

    def literalness(self, text: str) -> float:
        """The share of the query's words that are unusual, such as 3.12.1 or C++, and are in the text as typed."""
        words = [word.strip("\"'()[],.:;?!") for word in fold(self.text).split() if word not in STOP_WORDS]
        odd = [word for word in words if word and not re.fullmatch(r"[a-z]+(?:'[a-z]+)?", word)]
        folded = fold(text) if odd else ""
        return sum(word in folded for word in odd) / max(1, len(words))

    def timeliness(self, date: str | None) -> float:
        """From 0 to 1: how well a passage's date fits one that the query names."""
        if not self.dates or not date or not re.match(r"[12]\d{3}-\d\d-\d\d", date):
            return 0.0
        day = datetime.date.fromisoformat(date[:10])
        spans = [mention.days(day.year) for mention in self.dates]
        if any(first <= day <= last for first, last in spans):
            return 1.0
        is_near = any(first - datetime.timedelta(1) <= day <= last + AFTERMATH for first, last in spans)
        return _AFTERMATH_SHARE if is_near else 0.0


def parse_query(text: str, speakers: list[str]) -> Query:
    text = text[:_LONGEST].encode(errors="replace").decode().strip()
    named, topic = set(), text
    for speaker in speakers:
        if pattern := _name_pattern(speaker, text):
            named.add(speaker)
            topic = pattern.sub("", topic)
    if STOP_WORDS.issuperset(terms(topic)):
        topic = text
    return Query(text, query_terms(text)[:_MOST_TERMS], topic, frozenset(named), find_dates(text))


def _name_pattern(speaker: str, text: str) -> re.Pattern[str] | None:
    """Matches the speaker's whole or first name, if the text has it. "Will" and "May" need their capital and more."""
    first = next(iter(speaker.split()), "")
    if len(first) < 2 or speaker.lower() in _ROLES or first.lower() not in text.lower():
        return None
    name = rf"\b(?:{re.escape(speaker)}|{re.escape(first)})(?:['’]s)?\b"
    pattern = re.compile(f"(?!^){name}") if first.lower() in STOP_WORDS else re.compile(name, re.IGNORECASE)
    return pattern if pattern.search(text) else None
