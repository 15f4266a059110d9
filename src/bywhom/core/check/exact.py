"""Every figure, date, unit and identifier in a statement must occur in the evidence."""

import math
import re
from dataclasses import replace

from bywhom.base.text.dates import MONTHS, WEEKDAYS, Mention
from bywhom.nlp.english.figures import Figure, find_figures

# How far a figure may be from one that the statement calls approximate.
_ROUGHLY = 0.1
_QUARTERS = {f"q{n}": f"{rank} quarter" for n, rank in enumerate(("first", "second", "third", "fourth"), 1)}
_LIST = re.compile(r"(?:, [^,.;]{1,45}){0,12},? and ")


def missing_figures(statement: str, evidence: str) -> list[Figure]:
    known = find_figures(evidence)
    return [figure for figure in stated_figures(statement) if not occurs(figure, known, evidence)]


def stated_figures(statement: str) -> list[Figure]:
    """Less "first", "second" and "one" by itself, which are as often an adverb, a unit and an article."""
    return [f for f in find_figures(statement) if f.written.lower() not in ("first", "second", "one")]


def occurs(figure: Figure, known: list[Figure], evidence: str) -> bool:
    if any(agrees(figure, other) for other in known):
        return True
    if figure.kind == "identifier":
        return _identifier_in(str(figure.value), evidence)
    if isinstance(date := figure.value, Mention):
        return _date_in_parts(date, known, evidence)
    if figure.kind == "weekday":
        days = (o.value.days(2000)[0] for o in known if isinstance(o.value, Mention) and o.value.year and o.value.day)
        return any(WEEKDAYS[day.weekday()].startswith(str(figure.value)) for day in days)
    return figure.kind == "quantity" and _worked_out(figure, known, evidence)


def rivals(figure: Figure, known: list[Figure]) -> list[Figure]:
    """The figures that measure the same sort of thing, and differ."""
    alike = (o for o in known if (o.kind, o.measure, _is_year(o)) == (figure.kind, figure.measure, _is_year(figure)))
    return [other for other in alike if not agrees(figure, other)]


def agrees(stated: Figure, known: Figure) -> bool:
    if stated.kind == "quantity" and stated.bound == known.bound != "near":
        # Two thresholds are the same or they differ: "over 30 days" is not a looser way to say "over 90 days".
        stated = replace(stated, bound="")
    if isinstance(stated.value, Mention):
        return isinstance(known.value, Mention) and _same_date(stated, stated.value, known.value)
    if isinstance(stated.value, str) or isinstance(known.value, str):
        return stated.value == known.value or _within_identifier(stated, known)
    if "time" in (stated.kind, known.kind):
        plainly = ":" in known.written and not re.search("[ap]", known.written, re.IGNORECASE)
        return stated.kind == known.kind and stated.value in (known.value, plainly and _number(known) + 720)
    if isinstance(known.value, Mention):
        return not stated.measure and any(
            _fits(stated, stated.value, n) for n in [known.value.year] if n and _is_year(stated)
        )
    if stated.per and known.per and stated.per != known.per:
        return False
    if stated.measure and known.measure:
        return stated.measure == known.measure and _fits(stated, stated.value, known.value)
    if stated.span or known.span:
        return _is_year(known) and _fits(stated, stated.value, known.value)
    # A unit may stand in a table's header, or after a range, so a bare number matches it as written.
    if _is_year(stated) != _is_year(known) or stated.measure != known.measure:
        return math.isclose(stated.number, known.number)
    return _fits(stated, stated.number, known.number)


def in_words_of(statement: str, evidence: str) -> str:
    """The statement with each figure written as the evidence writes it. Models cannot see that 2 s is 2000 ms."""
    return with_figures_as(statement, find_figures(statement), find_figures(evidence))


def with_figures_as(statement: str, stated: list[Figure], known: list[Figure]) -> str:
    for figure in reversed(stated):
        if figure.kind in ("quantity", "time") and not figure.span:
            same = [o for o in known if (o.kind, o.measure, o.value) == (figure.kind, figure.measure, figure.value)]
            if same and figure.written not in (other.written for other in same):
                statement = statement[: figure.start] + same[0].written + statement[figure.end :]
    return statement


def _fits(stated: Figure, value: float, known: float) -> bool:
    if math.isclose(value, known) or value <= known < value + stated.span:
        return True
    if stated.bound == "near":
        return abs(known - value) <= (2 if _is_year(stated) else _ROUGHLY * abs(value))
    return (stated.bound == "above" and known > value) or (stated.bound == "below" and known < value)


def _same_date(figure: Figure, stated: Mention, known: Mention) -> bool:
    if figure.bound in ("above", "below") and stated.year and known.year:
        first, second = (stated, known) if figure.bound == "above" else (known, stated)
        if first.iso() < second.iso():
            return True
    readings = [(known.month, known.day), *([(known.day, known.month)] if known.ambiguous or stated.ambiguous else [])]
    return stated.year in (None, known.year) and any(stated.month == m and stated.day in (None, d) for m, d in readings)


def _date_in_parts(date: Mention, known: list[Figure], evidence: str) -> bool:
    """A text often gives the year once, and then only days and months."""
    if not date.year and not date.day:
        return bool(re.search(rf"\b{MONTHS[date.month - 1].title()}\b", evidence))
    yearless = [other.value for other in known if isinstance(other.value, Mention) and not other.value.year]
    return str(date.year) in evidence and any(date.month == d.month and date.day in (None, d.day) for d in yearless)


def _identifier_in(identifier: str, evidence: str) -> bool:
    """ "IE11" may be written "IE 11", "v2" as "version 2", "Q2" as "second quarter", and a path may end another."""
    if (quarter := _QUARTERS.get(identifier.lower())) and quarter in evidence.lower().replace("-", " "):
        return True
    pattern = re.sub(r"(?<=[a-z])(?:\\-)?(?=\d)", "[ -]?", re.escape(identifier))
    pattern = re.sub(r"^v\[ -\]\?|^(?=\d)", "(?:v|version )?", pattern)
    return bool(re.search(rf"(?<![\w-]){pattern}(?!\w|\.\d|-\w)", evidence, re.IGNORECASE))


def _within_identifier(stated: Figure, known: Figure) -> bool:
    """ "Postgres 16" agrees with "pg16", and "version 2" with "v2"."""
    if stated.kind != "quantity" or stated.measure or known.kind != "identifier":
        return False
    return bool(re.fullmatch(rf"[a-z-]+{re.escape(stated.written)}", str(known.value)))


def _number(figure: Figure) -> float:
    return figure.value if isinstance(figure.value, int | float) else math.nan


def _is_year(figure: Figure) -> bool:
    return bool(figure.span) or (figure.kind == "quantity" and bool(re.fullmatch(r"1\d{3}|20\d\d", figure.written)))


def _worked_out(figure: Figure, known: list[Figure], evidence: str) -> bool:
    """What follows from the evidence by counting: the years between two dates, or the items in a list."""
    if figure.measure == "months":
        years = {o.value.year if isinstance(o.value, Mention) else int(o.number) for o in known if _has_year(o)}
        return any(_fits(figure, _number(figure), 12 * (b - a)) for a in years for b in years if a and b and a < b)
    if figure.measure or rivals(figure, known):
        return False
    counts = {match[0].count(",") - match[0].count(", and") + 2 for match in _LIST.finditer(evidence)}
    # There are many ways to say none, one or both, so these are left to the model.
    return figure.number in (0, 1, 2, *counts)


def _has_year(figure: Figure) -> bool:
    return isinstance(figure.value, Mention) or (_is_year(figure) and not figure.span)
