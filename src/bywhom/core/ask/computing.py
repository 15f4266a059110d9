"""Answers a question for a column's count, sum, minimum or maximum, from figures taken over all its rows."""

import re
from decimal import Decimal

from bywhom.base.records import Answer, Citation, Column, Filter, Source
from bywhom.core.ask.passages import PassageLoader
from bywhom.core.ask.question import Question
from bywhom.nlp.english.negation import NOT
from bywhom.nlp.stems import stems
from bywhom.storage.index import Index

_ASKED = {
    "minimum": r"min|minimum|lowest|smallest|least|cheapest",
    "maximum": r"max|maximum|highest|largest|biggest|greatest",
    "count": r"count(?: of)?|how many|number of",
    "sum": r"sum|total|add(?:s|ed)? up|altogether|in all",
}
_ROWS = frozenset(stems("rows entries records lines items"))
_FRAME = _ROWS | frozenset(
    stems("column sheet spreadsheet table file csv xlsx value values overall across listed")
    + stems("give tell show much whole filled")
)
# These have no stem of their own, and all narrow or turn the question.
_NARROWING = re.compile(rf"\b(?:{NOT}|over|under|before|after|other|if|where|when|who|which|why|than|by|or)\b", re.I)


def computed(question: Question, seen: Filter, index: Index, loader: PassageLoader) -> Answer | None:
    """None unless every word of the question is accounted for. "The total in March" is not the total of all rows."""
    options = []
    for figure, pattern in _ASKED.items():
        asked = re.compile(rf"\b(?:{pattern})\b", re.IGNORECASE)
        if asked.search(question.text) and not _NARROWING.search(question.text) and question.kinds["yesno"] < 0.5:
            rest = set(stems(asked.sub(" ", question.text, count=1)))
            # "How many seats in total?" asks for a sum.
            rest -= set(stems("many number")) if figure == "sum" else set()
            options += [(figure, *found) for found in index.columns(seen) if _fits(figure, rest, *found)]
    said = set(stems(question.text))
    worded = {
        (_worded(figure, column, bool(said & _ROWS) and not set(stems(column.name)) & said), source): column
        for figure, source, column in options
    }
    if not 0 < len(worded) <= 3:
        return None
    citations = [_citation(source, column, loader) for (_, source), column in worded.items()]
    return Answer(True, " ".join(f"{text} in {source.title})." for text, source in worded), citations, computed=True)


def _fits(figure: str, rest: set[str], source: Source, column: Column) -> bool:
    name, place = set(stems(re.sub(r"\(.*?\)", "", column.name))), set(stems(f"{source.title} {column.sheet}"))
    if not rest <= set(stems(column.name)) | place | _FRAME:
        return False
    named = bool(name) and name <= rest
    if figure != "count":
        return named and column.sum is not None
    # "How many seats?", of a column of numbers, does not ask how many cells are filled.
    counting = column.sum is None or bool(rest & (_ROWS | set(stems("values column"))))
    return (named and counting) or (bool(rest & _ROWS) and rest <= place | _FRAME)


def _worded(figure: str, column: Column, rows: bool) -> str:
    sheet = f" of {column.sheet}" if column.sheet else ""
    if figure == "count":
        what = f"{column.rows:,} (computed: the number of rows" if rows else ""
        return (what or f"{column.count:,} (computed: the number of rows with a value for {column.name}") + sheet
    value, unit = f"{Decimal(getattr(column, figure)):,f}", column.unit or ""
    shown = f"{unit}{value}" if unit in "$€£¥₹" else f"{value}{'' if unit == '%' else ' '}{unit}"
    return f"{shown} (computed: the {figure} of {column.name} over {column.count:,} rows{sheet}"


def _citation(source: Source, column: Column, loader: PassageLoader) -> Citation:
    """No words of the source say the figure, so its header is cited."""
    quote = loader.text(source)[column.start : column.end]
    return Citation(source, column.locator, quote, column.start, column.end, None, source.date)
