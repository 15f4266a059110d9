"""How a language writes numbers, units, money and days. All of it is from Unicode's CLDR, by Babel and its rules
for spelling numbers out, which the extra `multilingual` installs.
"""

import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from importlib.util import find_spec
from typing import TYPE_CHECKING

from bywhom.base.text.dates import WEEKDAYS
from bywhom.base.text.scripts import UNSPACED_LANGUAGES
from bywhom.base.text.stemming import stop_words
from bywhom.nlp.english.figures import CURRENCIES, UNITS

if TYPE_CHECKING:
    from babel import Locale

NEEDS_THE_EXTRA = 'figures in other languages need an extra: pip install "bywhom[multilingual]"'

Measure = tuple[str, float]

# Between them, these call for every plural form.
_COUNTS = (1, 2, 5, 1.5)
_CLDR_UNITS = {
    "duration": "nanosecond microsecond millisecond second minute hour day week month year",
    "digital": "byte kilobyte megabyte gigabyte terabyte",
    "mass": "milligram gram kilogram tonne",
    "length": "millimeter centimeter meter kilometer mile",
    "concentr": "percent",
}
_SYMBOLS = {"milligram": "mg", "millimeter": "mm", "centimeter": "cm"}
# These are written the same in most languages.
_INTERNATIONAL = "ms min h kb mb gb tb kib mib gib tib kbps mbps gbps mg g kg mm cm m km % °c".split()


@dataclass(frozen=True)
class Conventions:
    """Words are in lower case, with a space for a hyphen, and no full stop."""

    decimal_mark: str = ""
    numbers: dict[str, float] = field(default_factory=dict)
    scales: dict[str, float] = field(default_factory=dict)
    """The words that multiply a number before them."""
    units: dict[str, Measure] = field(default_factory=dict)
    """With the currencies. Measures are named as they are for English, so that figures compare across languages."""
    weekdays: dict[str, str] = field(default_factory=dict)
    months: dict[str, int] = field(default_factory=dict)
    capitalises_nouns: bool = False


@cache
def has_the_extra() -> bool:
    return all(map(find_spec, ("babel", "dateparser", "unicode_rbnf")))


@cache
def conventions(language: str) -> Conventions:
    """Empty for a language that CLDR lacks."""
    from babel import Locale, UnknownLocaleError
    from babel.numbers import get_decimal_symbol
    from babel.units import format_unit

    try:
        locale = Locale.parse(language)
    except (UnknownLocaleError, ValueError):
        return Conventions()
    numbers, scales = _number_words(language)
    return Conventions(
        get_decimal_symbol(locale),
        numbers,
        scales | _short_scales(locale),
        _units(locale) | _currencies(locale),
        _weekdays(locale),
        {spelling(name): month for month, name in locale.months["stand-alone"]["wide"].items()},
        format_unit(2, "duration-hour", locale=locale).istitle(),
    )


def spelling(word: str) -> str:
    return " ".join(word.lower().replace("-", " ").split()).rstrip(".")


def _number_words(language: str) -> tuple[dict[str, float], dict[str, float]]:
    """The words for numbers, in all their inflections, and those for scales: "zweihundert" less "zwei" is one."""
    from unicode_rbnf import RbnfEngine

    try:
        engine = RbnfEngine.for_language(language)
    except ValueError:
        return {}, {}
    # The numerals that are used on cheques are common words too.
    rules = [name for name in engine.rulesets if re.fullmatch("spellout-(numbering|cardinal(?!-financial).*)", name)]

    def spelt(number: int) -> set[str]:
        return set(map(spelling, engine.format_number(number, ruleset_names=rules).text_by_ruleset.values()))

    numbers: dict[str, float] = {}
    scales: dict[str, float] = {}
    with suppress(ValueError):
        numbers = {word: n for n in (*range(100), *range(100, 1000, 100)) for word in spelt(n)}
        numbers |= {
            word.split()[0]: 100 for word in spelt(101) if len(word.split()) == 2 and word.split()[1] in spelt(1)
        }
        for scale in (10, 100, 1000, 10**6, 10**9):
            rests = (
                word.removeprefix(two).strip() for word in spelt(2 * scale) for two in spelt(2) if word.startswith(two)
            )
            scales |= {rest: scale for rest in rests if rest not in scales}
    return numbers, scales | {word: 100 for word, number in numbers.items() if number == 100}


def _short_scales(locale: "Locale") -> dict[str, float]:
    """Such as "Mio." and "万". A pattern with one zero is for the scale itself."""
    by_size = (sizes for forms in locale.compact_decimal_formats.values() for sizes in forms.values())
    patterns = ((float(size), one.pattern.replace("'", "")) for sizes in by_size for size, one in sizes.items())
    found = {spelling(match[1]): size for size, pattern in patterns if (match := re.fullmatch(r"0(\D+)", pattern))}
    # A Latin letter is as often a unit.
    return {word: size for word, size in found.items() if not re.fullmatch("[a-z]", word)}


def _units(locale: "Locale") -> dict[str, Measure]:
    from babel.units import format_unit

    senses = defaultdict(set, {symbol: {UNITS[symbol]} for symbol in _INTERNATIONAL})
    for group, name in ((group, name) for group, names in _CLDR_UNITS.items() for name in names.split()):
        for count, length in ((count, length) for count in _COUNTS for length in ("long", "short")):
            written = format_unit(count, f"{group}-{name}", length, locale=locale)  # type: ignore[arg-type]
            if match := re.fullmatch(r"[\d.,]+(\D+)", written):
                senses[spelling(match[1])].add(UNITS[_SYMBOLS.get(name, name)])
    # A letter may stand for two units, or be a word, as the Spanish "a" is.
    small = stop_words(locale.language) if locale.language not in UNSPACED_LANGUAGES else frozenset()
    clear = (word for word, meant in senses.items() if len(meant) == 1 and (len(word) > 2 or word not in small))
    return {word: next(iter(senses[word])) for word in clear}


def _currencies(locale: "Locale") -> dict[str, Measure]:
    """Those that are read in English, and that of the country where the language is most spoken."""
    from babel.core import get_global
    from babel.numbers import get_currency_name, get_currency_symbol, get_territory_currencies

    country = get_global("likely_subtags").get(locale.language, "").rpartition("_")[2]
    found: dict[str, Measure] = {"$": ("usd", 1), "€": ("eur", 1), "£": ("gbp", 1)}
    for code in [*sorted({code.upper() for code in CURRENCIES.values()}), *get_territory_currencies(country)]:
        names = (code, get_currency_symbol(code, locale), *(get_currency_name(code, n, locale) for n in _COUNTS))
        found |= {spelling(name): (code.lower(), 1) for name in names}
    return found


def _weekdays(locale: "Locale") -> dict[str, str]:
    names = locale.days["format"]
    forms = [names["wide"]]
    if locale.language in UNSPACED_LANGUAGES:
        # Their short forms, such as 周三 and 火曜, are the usual ones. Elsewhere a short form is often a word.
        forms += [names["abbreviated"], {day: name[:2] for day, name in names["wide"].items()}]
    distinct = (form for form in forms if len(set(form.values())) == len(WEEKDAYS))
    return {spelling(name): WEEKDAYS[day][:3] for form in distinct for day, name in form.items() if len(name) > 1}
