"""Dates as people write them. Stored dates are ISO 8601, cut to the precision that is known."""

import calendar
import datetime
import logging
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from bywhom.base.errors import InvalidInput

MONTHS = "january february march april may june july august september october november december".split()
WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()

_MONTH = r"(?P<name>" + "|".join(f"{name}|{name[:3]}" for name in MONTHS) + r"|sept)\b"
DAY = r"(?P<day>3[01]|[12]\d|0?[1-9])"
_DAY = rf"{DAY}(?:st|nd|rd|th)?\b"
YEAR = r"(?P<year>[12]\d{3})\b"
# Chinese and Japanese put no space before a date.
_APART = r"(?<!(?a:\w)|[./-])"
_IN_NUMBERS = re.compile(rf"{_APART}(?P<first>\d\d?)(?P<mark>[-/.])(?P<second>\d\d?)(?P=mark){YEAR}")
_NUMBERS = re.compile(r"(?<!\d)\d{1,4}[-/.]\d\d?[-/.]\d{1,4}(?!\d)")
IN_FIGURES = [
    re.compile(rf"{_APART}(?P<year>[12]\d{{3}})(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)(?!\d|\.\d)"),
    re.compile(r"(?P<year>[12]\d{3}) ?年 ?(?P<month>\d\d?) ?月(?: ?(?P<day>\d\d?) ?[日号])?"),
    _IN_NUMBERS,
]
_FORMS = IN_FIGURES + [
    re.compile(form, re.IGNORECASE)
    for form in (
        rf"(?<![\w.,:]){_DAY}(?: of |[ -]|\. ){_MONTH}(?:\.?\s*[,-]?\s*{YEAR})?",
        rf"\b{_MONTH}\.? (?:the )?{_DAY}(?![.,:]\d{{1,3}}\b|%)(?:\s*,?\s*{YEAR})?",
        rf"\b{_MONTH}\.?(?: of|\s?,)? ?{YEAR}",
        # Alone, a month counts only with its capital, and after a word that rules out a verb or a first name.
        r"\b(?:in|of|by|since|until|till|from|during|before|after|last|next|this|early|late|mid|every)[ -]"
        rf"(?=(?-i:[A-Z]))(?P<name>{'|'.join(MONTHS)})\b",
    )
]


@dataclass(frozen=True)
class Mention:
    start: int
    end: int
    year: int | None
    month: int
    day: int | None
    ambiguous: bool = False
    """Written like 01/02/2024, where day and month may be the other way round."""

    def iso(self) -> str:
        return f"{self.year:04}-{self.month:02}" + (f"-{self.day:02}" if self.day else "")

    def days(self, year: int) -> tuple[datetime.date, datetime.date]:
        """The first and last day that it covers, in the given year if it names none."""
        year = self.year or year
        last = calendar.monthrange(year, self.month)[1]
        first, last = (min(self.day, last), min(self.day, last)) if self.day else (1, last)
        return datetime.date(year, self.month, first), datetime.date(year, self.month, last)


def find_dates(text: str) -> list[Mention]:
    """Those in figures, and in English words."""
    return mentions(text, ((form, None) for form in _FORMS))


def mentions(text: str, forms: Iterable[tuple[re.Pattern[str], int | None]]) -> list[Mention]:
    """Each form comes with its month, unless it has a group for that. Of two that overlap, the earlier form wins."""
    found: list[Mention] = []
    for form, month in forms:
        for match in form.finditer(text):
            mention = _mention(match, month)
            if mention and not any(mention.start < other.end and other.start < mention.end for other in found):
                found.append(mention)
    return sorted(found, key=lambda mention: mention.start)


def parse_date(value: str | datetime.date, day_first: bool | None = None) -> str:
    """Returns a date in ISO form, or raises `InvalidInput` if the value is no date or is ambiguous."""
    if isinstance(value, datetime.date):
        return value.isoformat()
    text = str(value).strip()
    if re.fullmatch(r"[12]\d{3}(-(0[1-9]|1[0-2]))?", text):
        return text
    if re.match(r"\d{4}-\d\d-\d\d[T ]\d\d:", text):
        with suppress(ValueError):
            return datetime.datetime.fromisoformat(text).isoformat()
    mention = next(iter(find_dates(text[:200])), None)
    if mention is None or mention.year is None:
        raise InvalidInput(f"{text!r} is not a date; write it like 2026-03-02")
    if mention.ambiguous and day_first is None:
        raise InvalidInput(f"{text!r} could be day first or month first; write it like 2026-03-02")
    is_swapped = mention.ambiguous and not day_first
    return (replace(mention, month=mention.day or 0, day=mention.month) if is_swapped else mention).iso()


def is_day_first(texts: Iterable[object]) -> bool | None:
    """The order that dates such as 25/03/2026 show. None if there are none, or if they disagree."""
    written = (match for text in texts if isinstance(text, str) for match in _IN_NUMBERS.finditer(text))
    dates = ((int(one["first"]), int(one["second"])) for one in written if one["mark"] != "." and _mention(one))
    orders = {first > 12 for first, second in dates if max(first, second) > 12}
    return orders.pop() if len(orders) == 1 else None


def _mention(match: re.Match[str], month: int | None = None) -> Mention | None:
    parts = match.groupdict()
    year, numbered, day = (int(parts[part]) if parts.get(part) else None for part in ("year", "month", "day"))
    month = month or numbered
    ambiguous = False
    if name := parts.get("name"):
        if name == "may" and not year:
            return None
        month = [known[:3] for known in MONTHS].index(name[:3].casefold()) + 1
    elif parts.get("first"):
        first, second = int(parts["first"]), int(parts["second"])
        day, month = (second, first) if second > 12 else (first, second)
        ambiguous = first != second and max(first, second) <= 12 and parts["mark"] != "."
    try:
        datetime.date(year or 2000, month or 0, 1 if day is None else day)
    except ValueError:
        return None
    return Mention(*match.span(), year, month or 0, day, ambiguous)


def date_or_none(value: str | None) -> str | None:
    """Parses a date from a file's properties, where a bad one is no reason to stop."""
    with suppress(InvalidInput):
        return parse_date(value) if value else None
    return None


def moment(value: object) -> str | None:
    """A record's time: a date in words, or seconds or milliseconds since 1970."""
    if isinstance(value, str) and not re.fullmatch(r"\d{9,13}(?:\.\d+)?", value):
        return date_or_none(value)
    with suppress(OverflowError, OSError, ValueError):
        if isinstance(value, str | int | float) and (number := float(value)) > 10**8:
            whole_seconds = int(number / 1000 if number > 10**11 else number)
            return datetime.datetime.fromtimestamp(whole_seconds, datetime.UTC).isoformat()
    return None


def _in_other_words(written: str) -> str | None:
    from bywhom.base.text.language import language_of
    from bywhom.base.text.local_dates import date_written

    return date_written(written, language_of(written, usual="")) if re.search(YEAR, written) else None


class Moments:
    """Reads the times of one conversation's messages. `every` gives them all, and is called only to settle 02/03/2026.

    The first time that cannot be read gets a warning.
    """

    def __init__(self, every: Callable[[], Iterable[object]], name: str) -> None:
        self._every, self._name, self._has_warned = every, name, False

    def __call__(self, value: object) -> str | None:
        if (found := moment(value)) or not isinstance(value, str):
            return found
        if not (written := _NUMBERS.search(value[:200])):
            return _in_other_words(value[:200])
        try:
            return parse_date(written[0], self._day_first)
        except InvalidInput as error:
            if not self._has_warned:
                logging.getLogger("bywhom").warning("%s has messages that get no date: %s.", self._name, error)
            self._has_warned = True
            return None

    @cached_property
    def _day_first(self) -> bool | None:
        return is_day_first(self._every())
