"""The exact things in a text: quantities with their units, dates, times, weekdays and identifiers."""

import re
from dataclasses import dataclass

from bywhom.base.text.dates import WEEKDAYS, Mention, find_dates

_SMALL = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen".split()
_NUMBERS = {word: n for n, word in enumerate([*_SMALL, "seventeen", "eighteen", "nineteen"])}
_NUMBERS |= {word: 10 * n for n, word in enumerate("twenty thirty forty fifty sixty seventy eighty ninety".split(), 2)}
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth".split()
_ORDINALS += "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth".split()
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 1e3, "million": 1e6, "billion": 1e9, "trillion": 1e12}
_SUFFIXES = {"k": 1e3, "K": 1e3, "M": 1e6, "m": 1e6, "mn": 1e6, "B": 1e9, "bn": 1e9}
CURRENCIES = {"$": "usd", "us$": "usd", "€": "eur", "£": "gbp", "¥": "jpy", "₹": "inr"}
CURRENCIES |= {code: code for code in "usd eur gbp jpy chf cad aud inr cny".split()}

# What each unit measures, and its size in that measure's base. Months and years are apart, as they vary in days.
_MEASURES: dict[str, dict[str, float]] = {
    "time": {
        "ns nanosecond": 1e-9,
        "µs microsecond": 1e-6,
        "ms millisecond": 1e-3,
        "s sec second": 1,
        "min minute": 60,
        "h hr hour": 3600,
        "d day": 86400,
        "wk week": 604800,
    },
    "months": {"mo month": 1, "yr year": 12, "decade": 120},
    "data": {"byte": 1, "kb kilobyte": 1e3, "mb megabyte": 1e6, "gb gigabyte": 1e9, "tb terabyte": 1e12}
    | {"pb": 1e15, "kib": 2**10, "mib": 2**20, "gib": 2**30, "tib": 2**40},
    "rate": {"kbps": 1e3, "mbps": 1e6, "gbps": 1e9},
    "mass": {"mg": 1e-3, "g gram": 1, "kg kilo kilogram": 1e3, "tonne ton": 1e6, "lb": 453.6, "oz ounce": 28.35},
    "length": {"mm": 1e-3, "cm": 0.01, "m metre meter": 1, "km kilometre kilometer": 1e3, "mi mile": 1609.3}
    | {"ft foot feet": 0.3048, "inch inches": 0.0254},
    "percent": {"% percent pct": 1},
    "celsius": {"°c": 1},
    "fahrenheit": {"°f": 1},
    "usd": {"usd dollar": 1},
    "eur": {"eur euro €": 1},
    "gbp": {"gbp": 1},
}
UNITS = {
    name: (measure, size)
    for measure, sizes in _MEASURES.items()
    for names, size in sizes.items()
    for name in names.split()
}

_WORD = "|".join(sorted(_NUMBERS, key=len, reverse=True))
_SCALE = "|".join(_SCALES)
_QUANTITY = re.compile(
    rf"(?:(?P<currency>US\$|[$€£¥₹]|\b(?:USD|EUR|GBP|JPY|CHF|CAD|AUD|INR|CNY)) ?|(?<![\w.]))"
    r"(?:(?P<digits>(?:(?<![^\s(])[-−](?=\d))?(?:\d{1,3}(?:[,\u202f\xa0]\d{3})+(?!\d)|\d+)(?:\.\d+|,\d\d?(?!\d))?)"
    r"(?:(?P<ordinal>st|nd|rd|th)\b|(?P<suffix>mn|bn|[kKMmB])\b)?"
    rf"|(?i:(?P<words>(?:{_WORD}|an?(?= (?:{_SCALE})\b))(?:(?:[ -]|(?<=hundred) and )(?:{_WORD}|{_SCALE}))*)\b)"
    rf"|(?i:(?P<nth>{'|'.join(_ORDINALS)})\b|(?P<twice>twice)\b))"
    rf"(?i:[ -](?P<scale>{_SCALE})s?\b)?"
    r"(?:[ -]?(?P<unit>%|€|°[CF]|per ?cent\b|[A-Za-zµ]+\b))?"
)
_PERIODS = {"hourly": "hour", "daily": "day", "nightly": "day", "weekly": "week", "monthly": "month"}
_PERIODS |= {"quarterly": "quarter", "yearly": "year", "annually": "year", "annual": "year"}
_PER = re.compile(
    r"(?: [a-z]+){0,2}?(?:(?: per | an? | each | every | ?/ ?)(s|sec|second|min|minute|hour|day|week|month|mo|year|yr)"
    rf"| ({'|'.join(_PERIODS)}))\b"
)
_BOUNDS = {
    "above": "more than|over|above|at least|after|exceed(?:s|ed|ing)?|greater than|longer than|older than|upwards of",
    "below": "less than|fewer than|under|below|before|prior to|younger than|shorter than|top",
    "near": "about|around|roughly|approximately|nearly|almost|some|close to|circa|~",
}
_BOUND = re.compile(
    "|".join(rf"(?P<{name}>(?:(?<!\w)(?:{words})) ?(?:the )?$)" for name, words in _BOUNDS.items()), re.I
)
_WORKING_TIME = re.compile(r"(?:working|business)[ -](day|hour)s?\b", re.IGNORECASE)
_CLOCK = re.compile(
    r"(?<![\w:.])(?:(\d\d?)(?:[:.]([0-5]\d))? ?([ap])\.?m\b\.?|([01]?\d|2[0-3]):([0-5]\d)(?::\d\d)?(?!\d))"
    r"|\b(noon|midday|midnight)\b",
    re.IGNORECASE,
)
_WEEKDAY = re.compile(rf"\b(?:(?i:({'|'.join(WEEKDAYS)})s?)|(Mon|Tues?|Wed|Thu|Thurs?|Fri))\b")
_TOKEN = re.compile(r"(?<![\w-])(?:--|[/~.]{1,2}(?=\w))?\w(?:[\w./@-]*\w)?")
_IDENTIFIER = re.compile(
    r"--[a-z].*|.*[A-Za-z]_\w.*|.*\w@\w.*|[/~.]+[A-Za-z].*|.*[A-Za-z].*/.*[/.].*|v?\d+(?:\.\d+){2,}.*"
    r"|[\w-]{2,}(?:\.[a-z][\w-]+)+|[A-Z]{2,}-\d+|[a-z]+(?:-[a-z]+)+-\d+[a-z]?|[A-Za-z]+\d[\w.-]*"
    r"|[a-z]{2,}[A-Z][a-z]+\w*|(?=.*[a-f].*\d)[0-9a-f]{7,}"
)


@dataclass(frozen=True)
class Figure:
    start: int
    end: int
    written: str
    kind: str
    """`quantity`, `ordinal`, `date`, `time`, `weekday` or `identifier`."""
    value: float | str | Mention
    measure: str = ""
    """What a quantity's unit measures. `value` is in that measure's base unit, and `number` as it was written."""
    number: float = 0.0
    per: str = ""
    bound: str = ""
    """`above`, `below` or `near`, where the text says "more than", "about" and so on."""
    span: int = 0
    """How many years a decade or a century covers, from `value`."""


def find_figures(text: str) -> list[Figure]:
    found: list[Figure] = []
    taken = bytearray(len(text))
    for finder in (_dates, _times, find_identifiers, _quantities, _weekdays):
        rest = "".join(" " if used else c for c, used in zip(text, taken, strict=True)) if found else text
        for figure in finder(rest):
            found.append(figure)
            taken[figure.start : figure.end] = b"\1" * (figure.end - figure.start)
    return sorted(found, key=lambda figure: figure.start)


def _dates(text: str) -> list[Figure]:
    figures = []
    for date in find_dates(text):
        written = text[date.start : date.end]
        start = date.end - len(re.split("[ -]", written)[-1]) if not date.year and not date.day else date.start
        figures.append(Figure(start, date.end, text[start : date.end], "date", date, bound=_bound(text, start)))
    return figures


def _times(text: str) -> list[Figure]:
    figures = []
    for match in _CLOCK.finditer(text):
        if match[6]:
            minutes = 0 if match[6].lower() == "midnight" else 720
        elif match[3]:
            hour = int(match[1]) % 12 + (12 if match[3].lower() == "p" else 0)
            minutes = hour * 60 + int(match[2] or 0)
        else:
            minutes = int(match[4]) * 60 + int(match[5])
        figures.append(Figure(*match.span(), match[0], "time", minutes))
    return figures


def _weekdays(text: str) -> list[Figure]:
    return [Figure(*match.span(), match[0], "weekday", match[0][:3].lower()) for match in _WEEKDAY.finditer(text)]


def find_identifiers(text: str) -> list[Figure]:
    tokens = (match for match in _TOKEN.finditer(text) if len(match[0]) < 300 and _IDENTIFIER.fullmatch(match[0]))
    return [Figure(*match.span(), match[0], "identifier", match[0].casefold()) for match in tokens]


def _quantities(text: str) -> list[Figure]:
    figures, position = [], 0
    while match := _QUANTITY.search(text, position):
        figure = _quantity(text, match)
        position = figure.end
        if not _is_pronoun(text, match):
            figures.append(figure)
    return figures


def _quantity(text: str, match: re.Match[str]) -> Figure:
    number, start = _number(match), match.start()
    name = (match["unit"] or "").lower().replace(" ", "")
    unit = UNITS.get(name) or (UNITS.get(name[:-1]) if name.endswith("s") and len(name) > 2 else None)
    end = match.end() if unit or not name else len(text[: match.start("unit")].rstrip(" -"))
    bound = _bound(text, start)
    if match["ordinal"] or match["nth"]:
        if name in ("century", "centuries"):
            return Figure(start, match.end(), match[0], "quantity", number * 100 - 100, "", number, "", bound, 100)
        end = match.end("ordinal") if match["ordinal"] else match.end("nth")
        return Figure(start, end, text[start:end], "ordinal", number, number=number)
    if re.fullmatch(r"[12]\d\d0s", match[0]):
        return Figure(start, end, match[0], "quantity", number, "", number, "", bound, 10 if number % 100 else 100)
    if match["currency"]:
        unit = (CURRENCIES[match["currency"].lower()], 1)
    elif match["suffix"] == "m" and not unit:
        # "5m" may be minutes, metres or millions.
        number = number / _SUFFIXES["m"]
    if name and (working := _WORKING_TIME.match(text, match.start("unit"))):
        unit, end = (f"working {working[1].lower()}s", 1), working.end()
    measure, size = unit or ("", 1)
    per = _PER.match(text, end)
    period = _PERIODS.get(per[2], per[1]) if per else ""
    period = {"s": "second", "sec": "second", "min": "minute", "mo": "month", "yr": "year"}.get(period, period)
    return Figure(start, end, text[start:end], "quantity", number * size, measure, number, period, bound)


def _number(match: re.Match[str]) -> float:
    if match["nth"]:
        return _ORDINALS.index(match["nth"].lower()) + 1
    if match["digits"]:
        digits = re.sub(r"[,\u202f\xa0](?=\d{3})", "", match["digits"]).replace(",", ".").replace("−", "-")
        number = float(digits) * _SUFFIXES.get(match["suffix"], 1)
    else:
        number = 2 if match["twice"] else _parse_number_words(match["words"].lower())
    return number * _SCALES.get((match["scale"] or "").lower(), 1)


def _parse_number_words(words: str) -> float:
    total = group = 0.0
    for word in re.split("[ -]", words):
        if word not in _SCALES:
            group += _NUMBERS.get(word, 0)
        elif _SCALES[word] <= 100:
            group = (group or 1) * _SCALES[word]
        else:
            total, group = total + (group or 1) * _SCALES[word], 0
    return total + group


def _is_pronoun(text: str, match: re.Match[str]) -> bool:
    """Whether "one" counts nothing, as in "one of the", "no one" and "the real one"."""
    if (match["words"] or "").lower() != "one":
        return False
    before = text[max(0, match.start() - 8) : match.start()].lower()
    return match["unit"] in (None, "of", "another", "that", "who") or before.endswith(("no ", "the ", "this ", "that "))


def _bound(text: str, start: int) -> str:
    match = _BOUND.search(text[max(0, start - 20) : start])
    return (match.lastgroup or "") if match else ""
