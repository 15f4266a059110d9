"""PostgreSQL's fragments for the shared SQL, and its way of writing values."""

import itertools
import json
import re
from collections.abc import Iterable
from functools import lru_cache

from psycopg.abc import Buffer
from psycopg.adapt import Loader

from bywhom.storage.sql import Dialect, Glob, Listed, fill

# SQLite's, which the shared SQL calls. A JSON string may hold a NUL, which PostgreSQL would refuse.
FUNCTIONS = (
    "CREATE FUNCTION instr(text, text) RETURNS integer LANGUAGE sql IMMUTABLE RETURN strpos($1, $2)",
    r"""CREATE FUNCTION json_extract(text, text) RETURNS text LANGUAGE sql IMMUTABLE
        RETURN CAST(replace($1, '\u0000', '\u0001') AS json) ->> substr($2, 3)""",
)
POSTGRES = Dialect(
    IN_LIST="= ANY(?)",
    GLOB="~",
    JOIN="JOIN",
    NOINDEX="",
    BY_TIME="",
    BY_CLAIM="",
    # Byte order, which no change of locale can upset.
    TEXT='TEXT COLLATE "C"',
    INTEGER="BIGINT",
    REAL="DOUBLE PRECISION",
    BLOB='TEXT COLLATE "C"',
    AUTOINCREMENT="",
    WITHOUT_ROWID="",
    NULLS_FIRST="NULLS FIRST",
)
_GLOB_PART = re.compile(r"\[(\^?)(\]?[^\]]*)\]|.", re.DOTALL)


@lru_cache(maxsize=1024)
def translate(sql: str) -> str:
    """Fills in PostgreSQL's fragments, and numbers the parameters."""
    text, *rest = fill(sql, POSTGRES).split("?")
    numbers = itertools.count(1)
    for part in rest:
        text += f"${part}" if part[:1].isdigit() else f"${next(numbers)}{part}"
    return text


def parameter(value: object) -> object:
    if isinstance(value, Listed):
        return _escaped(_array(json.loads(value)))
    if isinstance(value, Glob):
        return _glob_to_regex(_escaped(value))
    return _escaped(value) if isinstance(value, str) else value


def records(rows: Iterable[Iterable[object]]) -> str:
    """Writes rows as an array literal of a table's row type."""
    return _array(f"({','.join('' if one is None else _quoted(one) for one in row)})" for row in rows)


class TextLoader(Loader):
    def load(self, data: Buffer) -> str:
        text = str(data, "utf-8")
        return re.sub("\1([\1\2])", lambda pair: chr(ord(pair[1]) - 1), text) if "\1" in text else text


def _escaped(text: str) -> str:
    """Escapes NUL, which PostgreSQL's text cannot hold, in a way that keeps the sort order."""
    return text.replace("\1", "\1\2").replace("\0", "\1\1")


def _array(values: Iterable[object]) -> str:
    """An untyped array literal, which takes the type of its column."""
    return "{" + ",".join(_quoted(one) for one in values if one is not None) + "}"


def _quoted(value: object) -> str:
    text = value.decode() if isinstance(value, bytes) else str(value)
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def _glob_to_regex(pattern: str) -> str:
    def literal(character: str) -> str:
        return f"\\U{ord(character):08x}"

    def part(found: re.Match[str]) -> str:
        if found[2] is None:
            return {"*": ".*", "?": ".", "[": "(?!.*)"}.get(found[0]) or literal(found[0])
        spans = ((low, high or low) for low, high in re.findall("(.)(?:-(.))?", found[2], re.DOTALL))
        inside = "".join(f"{literal(low)}-{literal(max(low, high))}" for low, high in spans)
        return f"[{found[1]}{inside}]" if inside else "(?!.*)"

    return f"^{_GLOB_PART.sub(part, pattern)}$"
