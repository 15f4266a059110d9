"""What a query says besides its words: whom it names, and when."""

import datetime
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from bywhom.base.text.dates import Mention, find_dates
from bywhom.base.text.relative_dates import find_relative_dates
from bywhom.base.text.terms import STOP_WORDS, fold, query_terms, terms

# Every term costs a pass over its matches, and a pasted page says no more than its first lines.
_MOST_TERMS = 64
LONGEST_QUERY = 4000
_MOST_MEANINGS = 2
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
    wording: str
    """The text with the other form of each abbreviation, as the models should read it."""

    def literalness(self, text: str) -> float:
        """The share of the query's words that are unusual, such as 3.12.1 or C++, and are in the text as typed."""
        words = [word.strip("\"'()[],.:;?!") for word in fold(self.text).split() if word not in STOP_WORDS]
        odd = [word for word in words if word and not re.fullmatch(r"[a-z]+(?:'[a-z]+)?", word)]
        folded = fold(text) if odd else ""
        return sum(word in folded for word in odd) / max(1, len(words))

    def period_of(self, date: str | None) -> str:
        """The query's own words for a period that holds this date, if it names one."""
        holding = (one for one in self.dates if replace(self, dates=[one]).timeliness(date) == 1)
        return next((self.text[one.start : one.end] for one in holding), "")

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


def parse_query(
    text: str, speakers: list[str], abbreviations: Sequence[tuple[str, str]] = (), today: datetime.date | None = None
) -> Query:
    """Without `today`, as for words that were said long ago, "yesterday" is no date."""
    text = text[:LONGEST_QUERY].encode(errors="replace").decode().strip()
    wording = _expanded(text, abbreviations)
    named, topic = set(), wording
    for speaker in speakers:
        if pattern := _name_pattern(speaker, text):
            named.add(speaker)
            topic = pattern.sub("", topic)
    if STOP_WORDS.issuperset(terms(topic)):
        topic = wording
    periods = find_relative_dates(text, today) if today else []
    # A day's note is often named by its date.
    days = [f"{period.first:%Y_%m_%d}" for period in periods if period.first == period.last]
    wanted = [*query_terms(wording), *days][:_MOST_TERMS]
    return Query(text, wanted, topic, frozenset(named), [*find_dates(text), *periods], wording)


def _expanded(text: str, abbreviations: Sequence[tuple[str, str]]) -> str:
    """Where the text has only one form of an abbreviation, the other follows it in brackets."""
    added: dict[int, dict[str, str]] = {}
    for short, long in abbreviations:
        # "cat" is not "CAT", unless its writer uses no capitals.
        any_case = text[1:].islower() and short.lower() not in STOP_WORDS
        brief = re.search(rf"\b{re.escape(short)}s?\b", text, re.IGNORECASE if any_case else 0)
        words = r"\W+".join(re.findall(r"\w+", long.removesuffix("s")))
        full = re.search(rf"\b{words}s?\b", text, re.IGNORECASE)
        if not (brief and full) and (match := brief or full):
            added.setdefault(match.end(), {}).setdefault(words.lower() if brief else short, long if brief else short)
    for end in sorted(added, reverse=True):
        text = f"{text[:end]} ({' or '.join(list(added[end].values())[:_MOST_MEANINGS])}){text[end:]}"
    return text


def _name_pattern(speaker: str, text: str) -> re.Pattern[str] | None:
    """Matches the speaker's whole or first name, if the text has it. "Will" and "May" need their capital and more."""
    first = next(iter(speaker.split()), "")
    if len(first) < 2 or speaker.lower() in _ROLES or first.lower() not in text.lower():
        return None
    name = rf"\b(?:{re.escape(speaker)}|{re.escape(first)})(?:['’]s)?\b"
    pattern = re.compile(f"(?!^){name}") if first.lower() in STOP_WORDS else re.compile(name, re.IGNORECASE)
    return pattern if pattern.search(text) else None
