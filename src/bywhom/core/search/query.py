"""What a query says besides its words: whom it names, and when."""

import datetime
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from bywhom.base.text.dates import Mention
from bywhom.base.text.evident import evident_language
from bywhom.base.text.language import ENGLISH
from bywhom.base.text.local_dates import dates_in, periods_in
from bywhom.base.text.scripts import UNSPACED_LANGUAGES, is_unspaced
from bywhom.base.text.stemming import as_written, stem_in, unsearched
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
    language: str = ENGLISH

    def literalness(self, text: str) -> float:
        """The share of the query's words that are unusual, such as 3.12.1 or C++, and are in the text as typed."""
        words = [word.strip("\"'()[],.:;?!¿¡«»。") for word in fold(self.text).split() if word not in STOP_WORDS]
        # Chinese has no spaces, so a whole phrase counts as a word.
        letter = "[a-z]" if self.language in (ENGLISH, *UNSPACED_LANGUAGES) else r"[^\W\d_]"
        odd = [word for word in words if word and not re.fullmatch(f"{letter}+(?:'{letter}+)?", word)]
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
    text: str,
    speakers: list[str],
    abbreviations: Sequence[tuple[str, str]] = (),
    today: datetime.date | None = None,
    language: str | None = None,
) -> Query:
    """Without `today`, as for words that were said long ago, "yesterday" is no date."""
    text = text[:LONGEST_QUERY].encode(errors="replace").decode().strip()
    wording, language = _expanded(text, abbreviations), language or evident_language(text)
    named, topic = set(), wording
    for speaker in speakers:
        if pattern := _name_pattern(speaker, text, language):
            named.add(speaker)
            topic = pattern.sub("", topic)
    if STOP_WORDS.issuperset(terms(topic)):
        topic = wording
    periods = periods_in(text, language, today) if today else []
    # A day's note is often named by its date.
    days = [f"{period.first:%Y_%m_%d}" for period in periods if period.first == period.last]
    wanted = [*content_terms(wording, language), *days][:_MOST_TERMS]
    return Query(text, wanted, topic, frozenset(named), [*dates_in(text, language), *periods], wording, language)


def content_terms(text: str, language: str) -> list[str]:
    """The terms worth searching for. Single characters come last, so that a long query in Chinese keeps its pairs."""
    if language == ENGLISH:
        return query_terms(text)
    every = sorted(dict.fromkeys(terms(text)), key=lambda term: len(term) == 1)
    return [term for term in every if term not in unsearched(language)] or every


def stems_by_term(text: str, own: str, language: str) -> dict[str, str]:
    """The stems that a query's terms would have in a language other than English, which need not be its `own`."""
    wanted = set(content_terms(text, own)[:_MOST_TERMS]) - unsearched(language)
    return {term: stem_in(word, language) for term, word in as_written(text) if term in wanted}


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


def _name_pattern(speaker: str, text: str, language: str) -> re.Pattern[str] | None:
    """Matches the speaker's whole or first name, if the text has it. "Will" and "May" need their capital and more."""
    first = next(iter(speaker.split()), "")
    if len(first) < 2 or speaker.lower() in _ROLES or first.lower() not in text.lower():
        return None
    edge = "" if is_unspaced(first[0]) else r"(?a:\b)" if language in UNSPACED_LANGUAGES else r"\b"
    name = rf"{edge}(?:{re.escape(speaker)}|{re.escape(first)})(?:['’]s)?{edge}"
    pattern = re.compile(f"(?!^){name}") if first.lower() in STOP_WORDS else re.compile(name, re.IGNORECASE)
    return pattern if pattern.search(text) else None
