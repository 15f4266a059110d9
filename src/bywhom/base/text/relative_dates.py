"""Dates that are counted from today: "yesterday", "last week", "3 days ago"."""

import re
from dataclasses import dataclass
from datetime import date, timedelta

from bywhom.base.text.dates import WEEKDAYS, Mention

_NUMBERS = "one two three four five six seven eight nine ten eleven twelve".split()
_DAYS_AGO = {"day before yesterday": 2, "yesterday": 1, "last night": 1}
_DAYS_AGO |= dict.fromkeys(("today", "tonight", "this morning", "this afternoon", "this evening"), 0)
_DAYS_IN = {"day": 1, "week": 7, "month": 31, "quarter": 92, "year": 366}
_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}

_COUNT, _UNIT = rf"\d{{1,3}}|a|{'|'.join(_NUMBERS)}", "|".join(_DAYS_IN)
# "The last Friday of the month" is not counted from today.
_RELATIVE = re.compile(
    rf"""\b(?P<since>since\s)?(?:(?P<named>{"|".join(map(re.escape, _DAYS_AGO))})
    | (?P<ago>{_COUNT})\s(?P<unit_ago>{_UNIT})s?\sago
    | (?:the\slast|past|last(?=\s(?:{_COUNT})\s))\s(?:(?P<count>{_COUNT})\s)?(?P<unit_past>{_UNIT})s?(?!\sof\b)
    | (?<!the\s)(?P<which>this|last)\s(?P<unit>{_UNIT}|{"|".join(WEEKDAYS)})(?!\sof\b))\b""",
    re.IGNORECASE | re.VERBOSE | re.ASCII,
)


@dataclass(frozen=True, kw_only=True)
class Period(Mention):
    first: date
    last: date

    def days(self, year: int) -> tuple[date, date]:
        return self.first, self.last


def find_relative_dates(text: str, today: date) -> list[Period]:
    found = []
    for match in _RELATIVE.finditer(text):
        first, last = _span({name: words.lower() for name, words in match.groupdict("").items()}, today)
        last = max(last, today) if match["since"] else last
        found.append(Period(*match.span(), first.year, first.month, first.day, first=first, last=last))
    return found


def period_back(span: tuple[int, int], unit: str, back: int, today: date) -> Period:
    first, last = _whole(unit, back, today)
    return Period(*span, first.year, first.month, first.day, first=first, last=last)


def _span(said: dict[str, str], today: date) -> tuple[date, date]:
    if said["named"]:
        return _whole("day", _DAYS_AGO[said["named"]], today)
    if said["ago"]:
        return _whole(said["unit_ago"], _number(said["ago"]), today)
    if said["unit_past"]:
        return today - timedelta(_number(said["count"]) * _DAYS_IN[said["unit_past"]]), today
    if said["unit"] in WEEKDAYS:
        back = today.weekday() - WEEKDAYS.index(said["unit"])
        return _whole("day", (back % 7 or 7) if said["which"] == "last" else back, today)
    return _whole(said["unit"], int(said["which"] == "last"), today)


def _whole(unit: str, back: int, today: date) -> tuple[date, date]:
    """The calendar's day, week, month, quarter or year that is so many before today's. A week starts on Monday."""
    if months := _MONTHS_IN.get(unit):
        start = ((today.year * 12 + today.month - 1) // months - back) * months
        first, following = (date(month // 12, month % 12 + 1, 1) for month in (start, start + months))
        return first, following - timedelta(1)
    first = today - timedelta(back * 7 + today.weekday() if unit == "week" else back)
    return first, first + timedelta(_DAYS_IN[unit] - 1)


def _number(word: str) -> int:
    return int(word) if word.isdigit() else _NUMBERS.index(word) + 1 if word in _NUMBERS else 1
