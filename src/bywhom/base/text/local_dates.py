"""Dates in any language. The words for them come from dateparser, which the extra `multilingual` installs.

Its own search takes "so" and "a" for dates, and any number for a day, so only its words are used.
"""

import re
from collections.abc import Iterator
from datetime import date
from functools import cache
from typing import Any

from bywhom.base.text.dates import DAY, IN_FIGURES, MONTHS, YEAR, Mention, find_dates, mentions
from bywhom.base.text.language import ENGLISH
from bywhom.base.text.relative_dates import Period, find_relative_dates, period_back
from bywhom.base.text.stemming import stem_in

_WORD = re.compile(r"[^\W\d_]+")
_COUNTED_BACK = re.compile(r"(\d+|\\1) (day|week|month|year) ago")
# Chinese and Japanese write every date in figures.
_WITHOUT_YEAR = re.compile(r"(?<![\d年])(?P<month>\d\d?) ?月(?: ?(?P<day>\d\d?) ?[日号])?")


def knows_months(language: str) -> bool:
    return language == ENGLISH or bool(_words(language))


def dates_in(text: str, language: str) -> list[Mention]:
    """A month's name counts only beside a day or a year, since alone it may be a name or another word."""
    if language == ENGLISH:
        return find_dates(text)
    named = _named_forms(text, language) if knows_months(language) and re.search(r"\d", text) else ()
    return mentions(text, [*((form, None) for form in (*IN_FIGURES, _WITHOUT_YEAR)), *named])


def date_written(text: str, language: str) -> str | None:
    """The first date with a year, in ISO form. 02/03/2026 counts only in a language that puts the day first."""
    is_clear = language != ENGLISH and _words(language).get("date_order") == "DMY"
    return next((one.iso() for one in dates_in(text, language) if one.year and (is_clear or not one.ambiguous)), None)


def periods_in(text: str, language: str, today: date) -> list[Period]:
    """The days, weeks, months and years that the text counts back from today."""
    if language == ENGLISH:
        return find_relative_dates(text, today)
    found: list[Period] = []
    for phrase, count, unit in _relative_forms(language):
        for match in phrase.finditer(text):
            back = match[1] if count == r"\1" else count
            is_free = not any(match.start() < other.end and other.start < match.end() for other in found)
            if is_free and re.fullmatch(r"\d{1,3}", back):
                found.append(period_back(match.span(), unit, int(back), today))
    return sorted(found, key=lambda period: period.start)


def _named_forms(text: str, language: str) -> Iterator[tuple[re.Pattern[str], int]]:
    """For each month that the text names, in any inflection, the forms of a date with that word."""
    names, stems = _months(language)
    joining = "|".join(map(re.escape, _words(language).get("pertain", ()))) or "(?!)"
    year = rf"\.?,?\s(?:(?:{joining})\s)?{YEAR}"
    for word in dict.fromkeys(_WORD.findall(text)):
        if month := names.get(word.lower()) or stems.get(stem_in(word.lower(), language)):
            # An ordinal's mark, as in "3.", "1er", "1.º" or "5-го".
            day = rf"(?<![\w.,:]){DAY}(?:[.-]?[^\W\d]{{0,2}})\s(?:(?:{joining})\s)?"
            # A word that only shares the name's stem, as "marzos" or "maison" may, needs the year.
            yield re.compile(rf"{day}{word}\b(?:{year}){'?' if word.lower() in names else ''}"), month
            yield re.compile(rf"\b{word}{year}"), month


@cache
def _months(language: str) -> tuple[dict[str, int], dict[str, int]]:
    """The months by each of their names, and by those names' stems."""
    listed = enumerate((_words(language)[month] for month in MONTHS), start=1)
    names = {name.lower(): number for number, forms in listed for name in forms if name.isalpha()}
    return names, {stem_in(name, language): number for name, number in names.items()}


@cache
def _relative_forms(language: str) -> list[tuple[re.Pattern[str], str, str]]:
    """Each phrase with its count and unit. The longest come first, since "avant-hier" holds "hier"."""
    words = _words(language)
    fixed = words.get("relative-type", {})
    forms = [(re.escape(one).replace("'", "['’]"), sense) for sense in fixed for one in fixed[sense]]
    forms += [(one, sense) for sense, patterns in words.get("relative-type-regex", {}).items() for one in patterns]
    edge = "" if words.get("no_word_spacing") else r"\b"
    return [
        (re.compile(f"{edge}{form}{edge}", re.IGNORECASE), back[1], back[2])
        for form, sense in sorted(forms, key=lambda pair: -len(pair[0]))
        if (back := _COUNTED_BACK.fullmatch(sense))
    ]


@cache
def _words(language: str) -> dict[str, Any]:
    """Empty without the extra, or for a language that it lacks."""
    try:
        from dateparser.languages.loader import default_loader

        return dict(default_loader.get_locale(language).info)
    except (ImportError, ValueError):
        return {}
