"""What a document says of itself: its title, date, author and status."""

import logging
import re
from datetime import datetime

from bywhom.base.errors import InvalidInput
from bywhom.base.text.dates import date_or_none, find_dates, is_day_first, parse_date
from bywhom.base.text.evident import evident_language
from bywhom.base.text.language import ENGLISH
from bywhom.base.text.local_dates import date_written, dates_in
from bywhom.base.text.markup import cells, plain
from bywhom.base.text.secrets import mask
from bywhom.base.text.statuses import stale_from, without_blank_successor

log = logging.getLogger("bywhom")

_FRONT_MATTER = re.compile(r"\s*(---|\+\+\+)[ \t]*\n((?:.*\n){0,200}?)(?:\1|\.\.\.)[ \t]*(?:\n|\Z)")
_ROWS_OF_A_CHAPTER = 5
_NAMES = {
    "title": "title",
    "subject": "title",
    "status": "status",
    "state": "status",
    **dict.fromkeys(("superseded by", "superseded-by", "superseded_by"), "successor"),
    **dict.fromkeys(("date", "decided", "decision date", "published", "created"), "date"),
    **dict.fromkeys(("updated", "last updated", "last_updated", "lastmod"), "updated"),
    **dict.fromkeys(("author", "authors", "from", "deciders", "decision-makers"), "author"),
}
# "Date: x", "* **Status:** x", "| Status | x |", or TOML's `date = x`.
_FIELD = re.compile(
    rf"^(?:[-*+>|] *)?[*_:]{{0,2}}({'|'.join(_NAMES)})[*_]{{0,2}}[ \t\xa0]*[:=|][*_]{{0,2}}[ \t\xa0]*(.*(?:\n +- .*)*)",
    re.IGNORECASE | re.MULTILINE,
)
_TABLE_OF_ONE_ROW = re.compile(r"^(\|.*)\n\|[ :|-]+\n(\|.*)$(?!\n\|)", re.MULTILINE)
_APPLIES_TO = re.compile(r"^applies[_ -]?to[ \t]*[:=]([ \t]*\[[^\]]*\]|.*(?:\n[ \t]*- .*)*)", re.I | re.MULTILINE)
# Open Knowledge Format's keys. A mapping may be on one line or on several, and 0.1 had `timestamp`.
_GENERATED_AT = re.compile(
    r"""^(?:generated:(?:.*\n[ \t]){0,5}?.*?\bat["']?|timestamp):[ \t]*["']?(\d[\w:.+ -]*)""", re.MULTILINE
)
_STALE_AFTER = re.compile(r"""^stale_after:[ \t]*["']?([\w:.+ -]+)""", re.MULTILINE)
_ITS_SOURCES = re.compile(r"^sources:.*\n(?:[ \t-].*\n)*", re.MULTILINE)
_PLACEHOLDER = re.compile(r"\{\{[^{}]*\}\}|\{%[^{}]*%\}|\$\{[^{}]*\}|<%[^<>]*%>")
_BLANK_DATE = re.compile(
    r"^\W*$|^[<{(]|__|\.{3}|…|\b(?:\d*x{2,4}|mm|dd|y{2,4}|0000|date|tb[acd]|todo|n/a)\b", re.IGNORECASE
)
# What programs and templates put where a title belongs.
_NO_TITLE = re.compile(
    r"\W*(?:anonymous|untitled(?: (?:document|page|presentation|spreadsheet|notebook))?|unknown|unspecified|none"
    r"|no title|(?:your |insert |document |page )?title(?: (?:goes )?here)?|(?:word )?document|powerpoint presentation"
    r"|presentation|slide 1)[ -]?\d{0,3}\W*|microsoft (?:word|powerpoint|excel) - .*|[\W_]*",
    re.IGNORECASE,
)
_LONGEST_VALUE, _LONGEST_DATE = 300, 60
_ANY_FIELD = r"(?m)^(?:[-*+>|] *)?[*_]{0,2}[^\W\d_]{1,20}[*_]{0,2}[ \xa0]?[:：|][*_ ]{0,4}(\d.{5,40}?)[*_ |.。]{0,4}$"
_OPENING_LINES = 10


def front_matter(text: str) -> tuple[dict[str, str], int]:
    """Returns the front matter's fields and its end. It is parsed by line, as people often write invalid YAML."""
    match = _FRONT_MATTER.match(text)
    if not match or not re.match(r"(?:\s*#.*\n)*\s*(?:[\w -]+[:=]|\Z)", match[2]):
        return {}, 0
    keys = {"generated": _GENERATED_AT.search(match[2]), "stale": _STALE_AFTER.search(match[2])}
    of_a_bundle = {name: found[1].strip() for name, found in keys.items() if found}
    return fields(_ITS_SOURCES.sub("", match[2])) | of_a_bundle, match.end()


def is_placeholder(words: str) -> bool:
    """Whether the words only stand for others that a template fills in, as `{{ title }}` does."""
    return bool(_PLACEHOLDER.search(words)) and not re.search(r"\w", _PLACEHOLDER.sub("", words))


def title_or_none(title: str | None) -> str | None:
    """None for a title such as "(anonymous)" or `{{ title }}`, which tells less than the file's name."""
    title = " ".join((title or "").split())
    return None if _NO_TITLE.fullmatch(title[:_LONGEST_VALUE]) or is_placeholder(title) else title


def applies_to(text: str) -> list[str]:
    """The paths and patterns that the front matter names, on one line or as a list."""
    head = _FRONT_MATTER.match(text)
    match = _APPLIES_TO.search(head[2]) if head else None
    listed = re.split(r",|\n\s*- ", re.sub(r"(?:^|\s)#.*", "", match[1]).strip(" []\t")) if match else []
    return [path for one in listed if (path := one.strip(" \t\n\"'`[]").lstrip("/"))]


def fields(text: str) -> dict[str, str]:
    found: dict[str, str] = {}
    for name, written in _FIELD.findall(_TABLE_OF_ONE_ROW.sub(_as_lines, text)):
        if _NAMES[name.lower()] in ("date", "updated"):
            # The day in "3. März" is no list's number.
            written = re.sub(r"^(\W?\d\d?)\. ", r"\1 ", written)
        value = ", ".join(filter(None, (_unquoted(part.strip(" \t|")) for part in re.split(r"\n +- ", written))))
        if value and value not in (">", ">-", "null", "~") and not is_placeholder(value):
            found.setdefault(_NAMES[name.lower()], value)
    return found


def section_field(heading: str, body: str) -> dict[str, str]:
    """A section such as "## Status" is a field too. One with a long table is a chapter about statuses."""
    name = _NAMES.get(heading.lower().rstrip(": "))
    lines = (plain(paragraph).rstrip(".") for paragraph in re.split(r"\n\s*\n", body.strip()))
    is_a_field = name in ("status", "date") and body.strip() and body.count("\n|") < _ROWS_OF_A_CHAPTER
    return {name: "; ".join(lines)[:_LONGEST_VALUE]} if name and is_a_field else {}


def date_of(found: dict[str, str], title: str | None, text: str) -> str | None:
    """A blank, such as ______ or YYYY-MM-DD, is passed over. Other dates in `text` may settle 02/03/2026."""
    given = (mask(found.get(name, ""))[:_LONGEST_DATE].strip("_ ") for name in ("date", "updated", "generated"))
    written = next((one for one in given if find_dates(one) or not _BLANK_DATE.search(one)), None)
    if not date_or_none(written) and (language := evident_language(text)) != ENGLISH:
        written = written or _only_dated_field(text, language)
        if written and is_day_first([text]) is not False and (local := date_written(written, language)):
            return local
    try:
        return (date_or_none(written) or parse_date(written, is_day_first([text]))) if written else None
    except InvalidInput as error:
        log.warning("%s is taken in with no date: %s.", repr(mask(title)) if title else "A document", error)
        return None


def status_of(found: dict[str, str]) -> str | None:
    successor = f"Superseded by {found['successor']}" if "successor" in found else None
    status = without_blank_successor("; ".join(filter(None, (found.get("status"), successor))))
    return "; ".join(filter(None, (status, _staleness(found.get("stale", "null"))))) or None


def _only_dated_field(text: str, language: str) -> str | None:
    """The names of fields are known only in English. So it must be the one opening field that holds just a date."""
    opening = "\n".join(text.split("\n", _OPENING_LINES)[:_OPENING_LINES]).partition("\n## ")[0]
    # A few letters may follow, as in "2026 года".
    dated = [
        value
        for value in re.findall(_ANY_FIELD, opening)
        if any(one.year and not one.start and len(value) - one.end <= 5 for one in dates_in(value, language))
    ]
    return dated[0] if len(dated) == 1 else None


def _staleness(written: str) -> str | None:
    try:
        return None if written == "null" else stale_from(datetime.fromisoformat(written))
    except (ValueError, OverflowError):
        log.warning("stale_after: %r is ignored, as it is no time; write it like 2026-03-02T00:00Z.", mask(written))
        return None


def _as_lines(table: re.Match[str]) -> str:
    """A table may name its fields across the top, as well as down the side."""
    names, values = cells(table[1]), cells(table[2])
    if sum(name.lower() in _NAMES for name in names) < 2:
        return table[0]
    return "\n".join(f"{name}: {value}" for name, value in zip(names, values, strict=False))


def _unquoted(value: str) -> str:
    if len(value) > 1 and value[0] + value[-1] in ('""', "''", "[]"):
        value = value[1:-1].replace('\\"', '"')
    return plain(value[: 4 * _LONGEST_VALUE])[:_LONGEST_VALUE]
