"""The exact things in a text in any language, as `english.figures` finds them in English."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from typing import TypeVar

from bywhom.base.text.dates import Mention
from bywhom.base.text.language import ENGLISH
from bywhom.base.text.local_dates import dates_in
from bywhom.base.text.scripts import UNSPACED_LANGUAGES, is_unspaced
from bywhom.base.text.stemming import stem_in
from bywhom.nlp.english.figures import UNITS, Figure, find_figures, find_identifiers
from bywhom.nlp.locales import Measure, conventions, spelling

# A full-width comma parts clauses, unless it stands among full-width digits.
_OTHER_FORM = re.compile(r"[\xa0\u2009\u202f％＄￥．：０-９Ａ-Ｚａ-ｚ]|(?<=[０-９])，(?=[０-９]{3})")
_DIGITS = r"\d{1,3}(?P<group>[ .,'’])\d{3}(?:(?P=group)\d{3})*(?!\d)(?:[.,]\d+)?|\d+(?:[.,]\d+)?"
_CLOCK = re.compile(r"(?<![\d:.])([01]?\d|2[0-4]):([0-5]\d)(?::\d\d)?(?!\d)")
_WORD = re.compile(r"[^\W\d_]+")
_YEAR = re.compile(r"1\d{3}|20\d\d")
_SUFFIXES = {"k": 1e3, "m": 1e6}
_Sense = TypeVar("_Sense")


def figures_in(text: str, language: str) -> list[Figure]:
    """For a language other than English, this needs the extra `multilingual`."""
    if language == ENGLISH:
        return find_figures(text)
    rest, found = _OTHER_FORM.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text), []
    reader = _reader(language)
    for finder in (reader.dates, _times, _identifiers, reader.named_days, reader.quantities):
        characters = list(rest)
        for figure in finder(rest):
            found.append(replace(figure, written=rest[figure.start : figure.end]))
            characters[figure.start : figure.end] = "\0" * (figure.end - figure.start)
        rest = "".join(characters)
    return sorted(found, key=lambda figure: figure.start)


def _times(text: str) -> Iterator[Figure]:
    return (Figure(*match.span(), "", "time", 60 * int(match[1]) + int(match[2])) for match in _CLOCK.finditer(text))


def _identifiers(text: str) -> Iterator[Figure]:
    spaced = "".join(" " if is_unspaced(character) else character for character in text)
    return (figure for figure in find_identifiers(spaced) if not re.fullmatch(_DIGITS, figure.written))


class _Reader:
    def __init__(self, language: str) -> None:
        self._language, self._known = language, conventions(language)
        self._is_spaced = language not in UNSPACED_LANGUAGES
        # Where there are no spaces, only a Latin word has edges.
        letter = r"[^\W\d_]" if self._is_spaced else "[A-Za-z]"
        self._end = rf"(?!(?<={letter}){letter})"
        self._scales = self._known.scales | _SUFFIXES
        self._values = self._known.numbers | self._scales
        words = _any_of(word for word in self._values if len(word) > 1 or not word.isascii())
        scales = f"{_any_of(self._known.scales)}|(?-i:[kM])"
        gap = "[ -]?" if self._is_spaced else ""
        # As in 3万5000, digits go on after a scale only with no space between.
        counted = rf"(?:(?<![^\s(])[-−])?(?:{_DIGITS})(?: ?(?:{scales})(?:\d++(?:{scales})?){{0,4}}{self._end}){{0,3}}"
        self._number = re.compile(rf"{counted}|(?<!{letter})(?:{words})(?:{gap}(?:{words})){{0,10}}{self._end}", re.I)
        self._part = re.compile(rf"(?P<digits>{_DIGITS})|{_any_of(self._values)}", re.IGNORECASE)
        self._unit = re.compile(rf"(?:\. |[ -])?({_any_of(self._known.units)}){self._end}", re.IGNORECASE)
        self._sign = re.compile(rf"({_any_of(w for w in self._known.units if not w.isalpha() and w != '%')}) ?$", re.I)
        self._unit_stems = self._by_stem(self._known.units)
        self._day_stems, self._month_stems = self._by_stem(self._known.weekdays), self._by_stem(self._known.months)

    def dates(self, text: str) -> Iterator[Figure]:
        return (Figure(date.start, date.end, "", "date", date) for date in dates_in(text, self._language))

    def named_days(self, text: str) -> Iterator[Figure]:
        """Weekdays, and months that stand alone."""
        known = self._known
        for match in re.finditer(_WORD if self._is_spaced else _any_of([*known.weekdays, *known.months]), text):
            word = spelling(match[0])
            stem = stem_in(word, self._language)
            if day := known.weekdays.get(word) or self._day_stems.get(stem):
                yield Figure(*match.span(), "", "weekday", day)
            elif month := known.months.get(word) or self._month_stems.get(stem):
                yield Figure(*match.span(), "", "date", Mention(*match.span(), None, month, None))

    def quantities(self, text: str) -> Iterator[Figure]:
        position = 0
        while match := self._number.search(text, position):
            number, end = self._value(text, *match.span())
            start, (unit, position) = match.start(), self._unit_after(text, end, match[0])
            if not unit and (sign := self._sign.search(text, max(0, start - 5), start)):
                start, unit = sign.start(), self._known.units.get(spelling(sign[1]))
            measure, size = unit or ("", 1)
            yield Figure(start, position, "", "quantity", number * size, measure, number)

    def _value(self, text: str, start: int, end: int) -> tuple[float, int]:
        """The first number in a run of digits and words, and where it ends. "Drei vier" is two numbers."""
        terms: list[float] = []
        reached = start + 1
        for part in self._part.finditer(text, start, end):
            word = spelling(part[0])
            value = self._digits(part[0]) if part["digits"] else self._values.get(word, 0)
            if word in self._scales:
                smaller = [term for term in terms if term < value]
                terms = [*(term for term in terms if term >= value), (sum(smaller) if smaller else 1) * value]
            elif terms and (terms[-1] < 100 or value >= terms[-1]):
                break
            elif value or not terms:
                terms.append(value)
            reached = part.end()
        return round(-sum(terms) if text[start] in "-−" else sum(terms), 9), reached

    def _digits(self, written: str) -> float:
        """Only one mark before three digits, as in 1.250, is read by the language. Any other form shows what it is."""
        *whole, last = re.split(r"[ .,'’]", written)
        marks = re.findall(r"\D", written)
        is_open = len(marks) == 1 and len(last) == 3 and len(whole[0]) <= 3 and int(whole[0]) > 0
        if is_open:
            is_decimal = marks[0] == self._known.decimal_mark
        else:
            is_decimal = bool(marks) and marks[-1] in ".," and (marks.count(marks[-1]) == 1 or len(last) != 3)
        return float(f"{''.join(whole)}.{last}" if is_decimal else "".join([*whole, last]))

    def _unit_after(self, text: str, end: int, number: str) -> tuple[Measure | None, int]:
        unit, until = None, end
        if (match := self._unit.match(text, end)) and not (text[end] == "." and number[-1].isdigit()):
            unit, until = self._known.units.get(spelling(match[1])), match.end()
        elif text[end : end + 1] == " " and (word := _WORD.match(text, end + 1)):
            unit, until = self._unit_stems.get(stem_in(word[0].lower(), self._language)), word.end()
        # 2023年 is a year, and no number of years.
        return (unit, until) if unit and not (unit == UNITS["year"] and _YEAR.fullmatch(number)) else (None, end)

    def _by_stem(self, words: dict[str, _Sense]) -> dict[str, _Sense]:
        return {stem_in(word, self._language): sense for word, sense in words.items() if word.isalpha() and word[2:]}


@cache
def _reader(language: str) -> _Reader:
    return _Reader(language)


def _any_of(words: Iterable[str]) -> str:
    """The longest first. With no words, it matches nothing."""
    ordered = sorted(filter(None, words), key=len, reverse=True)
    return "|".join(re.escape(word).replace(r"\ ", "[ -]") for word in ordered) or "(?!)"
