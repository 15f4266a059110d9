"""Sheets of any format: each row set out with its column's names, and what each column adds up to."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from decimal import Decimal
from unicodedata import normalize

from bywhom.base.records import Column, Document
from bywhom.readers.layout import Layout

Row = tuple[int, list[str]]
"""A row's number in the sheet, and its cells."""

_MAX_TITLE_ROWS = 30
_AMOUNT = re.compile(
    r"(?P<open>\()?(?P<sign>[-+−]?)(?P<before>[$€£¥₹]"
    r"|[A-Z]{3} )? ?(?P<inner>-?)(?P<digits>[.,]?\d[\d.,' ]*?)(?P<power>[eE][-+]?\d\d?)? ?(?P<after>[$€£¥₹%]"
    r"| [A-Z]{3})?(?(open)\))"
)
_NUMBER_FORMATS = {
    ".": re.compile(r"(?:\d*|[1-9]\d{0,2}(?:[,' ]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.\d+)?"),
    ",": re.compile(r"(?:\d*|[1-9]\d{0,2}(?:[.' ]\d{3})+)(?:,\d+)?"),
}
_UNIT_HEADER = re.compile(r"currency|curr|ccy|units?|uom|währung|devise", re.IGNORECASE)
_BLANK_VALUES = {"", "-", "–", "—", "n/a", "na", "#n/a", "null", "none", "nan"}
_TOTAL = re.compile(
    r"(?:grand |sub-?)?totals?:?|.{1,60} (?:sub)?totals?:?|(?:sum|summe|gesamt|totaal|合计|合計|итого|average|mean):?",
    re.IGNORECASE,
)


def tabulate(sheets: Iterable[tuple[str, Iterable[Sequence[str]]]], default_mark: str | None) -> Document:
    """`default_mark` is the decimal mark to take where no value settles it. With None, such a column is not summed."""
    layout, columns = Layout(), []
    for name, cells in sheets:
        rows = [(n, [" ".join(cell.split()) for cell in row]) for n, row in enumerate(cells, start=1)]
        if rows := [(n, row) for n, row in rows if any(row)]:
            columns += _add_sheet(layout, name, rows, default_mark)
    return replace(layout.document(), columns=tuple(columns))


def _add_sheet(layout: Layout, sheet: str, rows: list[Row], default_mark: str | None) -> list[Column]:
    def locator(n: int) -> str:
        return f"{sheet}, row {n}" if sheet else f"row {n}"

    top, has_header = _find_table_start(rows)
    first_data_row = top + 1 if has_header else top
    width = max(len(row) for _, row in rows)
    stated = rows[top][1] if has_header else []
    names = [(stated[n] if n < len(stated) else "") or f"Column {n + 1}" for n in range(width)]
    titles = [" ".join(filter(None, row)) for _, row in rows[:top]]
    heading, span = " > ".join(filter(None, [sheet, *titles[:1]]))[:200], (0, 0)
    for index, (n, row) in enumerate(rows):
        if index < first_data_row:
            text = ", ".join(filter(None, row))
        else:
            text = "; ".join(f"{name}: {cell}" for name, cell in zip(names, row, strict=False) if cell)
        span = (layout.length, layout.length + len(text)) if index == top else span
        layout.add(text, locator(n), heading)
    body = _without_totals(rows[first_data_row:])
    cells = [
        [(n, normalize("NFKC", row[c])) for n, row in body if c < len(row) and row[c].lower() not in _BLANK_VALUES]
        for c in range(width)
    ]
    marks = [_decimal_marks([cell for _, cell in column]) for column in cells]
    # Amounts in several currencies or units do not add up.
    unit_columns = (column for name, column in zip(names, cells, strict=True) if _UNIT_HEADER.fullmatch(name))
    if any(len({c for _, c in column if not _AMOUNT.fullmatch(c)}) > 1 for column in unit_columns):
        marks = [set() for _ in marks]
    settled = {mark for possible in marks if len(possible) == 1 for mark in possible}
    default_mark = settled.pop() if len(settled) == 1 else default_mark
    header = locator(rows[top][0])
    return [
        Column(sheet, name, len(body), len(column), header, *span, *_totals(column, possible, default_mark))
        for name, column, possible in zip(names, cells, marks, strict=True)
        if column and has_header
    ]


def _without_totals(rows: list[Row]) -> list[Row]:
    """Drops rows of totals. If a row above the last may be a total or a name, as "Total Q1" may, drops every row."""
    body = [(n, row) for n, row in rows if not _TOTAL.fullmatch(next(filter(None, row)))]
    doubtful = [n for n, row in body if re.match(r"(?:sub-?)?totals?\b", next(filter(None, row)), re.IGNORECASE)]
    if len(body) > 2 and body[-1] == rows[-1]:
        label, *rest = body[-1][1]
        only_amounts = all(map(_AMOUNT.fullmatch, filter(None, rest)))
        unlabelled = not label and only_amounts and all(row[0] for _, row in body[:-1])
        doubtful += [body[-1][0]] if unlabelled or re.match(r"(?:all|overall|combined)\b", label, re.IGNORECASE) else []
    return body[:-1] if doubtful and doubtful == [rows[-1][0]] else [] if doubtful else body


def _find_table_start(rows: list[Row]) -> tuple[int, bool]:
    """Where the table starts, below any titles, and whether that row is a header."""
    filled = [sum(map(bool, row)) for _, row in rows]
    usual = max(Counter(filled[: 10 * _MAX_TITLE_ROWS]).items(), key=lambda pair: (pair[0] * pair[1], pair[0]))[0]
    least = min(usual, max(2, usual * 0.6))
    top = next((n for n, count in enumerate(filled[:_MAX_TITLE_ROWS]) if count >= least), 0)
    figures = [cell for cell in rows[top][1] if _AMOUNT.fullmatch(cell) and not re.fullmatch(r"(?:19|20)\d\d", cell)]
    return top, len(rows) > top + 1 and 3 * len(figures) < filled[top]


def _decimal_marks(cells: list[str]) -> set[str]:
    """The decimal marks with which all the cells parse as numbers. There are none if their units differ."""
    found = [match for cell in cells if (match := _AMOUNT.fullmatch(cell))]
    if len(found) < len(cells) or len({_unit(match) for match in found} - {""}) > 1:
        return set()
    return {mark for mark, shape in _NUMBER_FORMATS.items() if all(shape.fullmatch(match["digits"]) for match in found)}


def _totals(column: list[tuple[int, str]], marks: set[str], default_mark: str | None) -> tuple[str | None, ...]:
    """The column's sum, minimum, maximum and unit."""
    if len(marks) > 1 and any(re.search("[.,]", cell) for _, cell in column):
        marks = marks & {default_mark}
    if not marks:
        return None, None, None, None
    found = [match for _, cell in column if (match := _AMOUNT.fullmatch(cell))]
    values = [_value(match, min(marks)) for match in found]
    unit = max(map(_unit, found)) or None
    return f"{sum(values, Decimal()):f}", f"{min(values):f}", f"{max(values):f}", unit


def _value(match: re.Match[str], mark: str) -> Decimal:
    digits = re.sub(rf"[^\d{mark}]", "", match["digits"]).replace(",", ".")
    negative = match["open"] or match["inner"] or match["sign"] in ("-", "−")
    return Decimal(f"{'-' if negative else ''}{digits}{match['power'] or ''}")


def _unit(match: re.Match[str]) -> str:
    return (match["before"] or match["after"] or "").strip()
