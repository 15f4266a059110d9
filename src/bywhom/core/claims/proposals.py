"""What a caller asks to have recorded, checked field by field and masked."""

import datetime
import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from bywhom.base.errors import InvalidInput, errors_about
from bywhom.base.records import Source
from bywhom.base.records.claims import CLAIM_KINDS
from bywhom.base.text.dates import parse_date
from bywhom.base.text.secrets import mask
from bywhom.base.text.strings import checked_text
from bywhom.base.text.terms import fold
from bywhom.core.claims.code import Lines
from bywhom.core.state.naming import parsed
from bywhom.core.state.paths import project_path
from bywhom.storage.ledger import check_audience
from bywhom.storage.ledger.bodies import ChangeBody, ClaimBody, Name

_T = TypeVar("_T")

# In characters. A claim is one statement; anything longer is a source.
LONGEST_STATEMENT, LONGEST_REASON, _LONGEST_VALUE, _LONGEST_LABEL = 4000, 20_000, 2000, 100
_MOST_OF_ONE_FIELD, _MOST_WILDCARDS = 200, 6
FIELDS = (
    *("statement", "kind", "reason", "rejected", "source", "quote", "code", "about", "paths", "references"),
    *("properties", "links", "unlinks", "supersedes", "date", "expires", "review_by", "audience"),
)


@dataclass
class Proposal:
    body: ClaimBody
    rejected: list[tuple[str, str | None]] = field(default_factory=list)
    source: str | None = None
    quote: str | None = None
    code: list[str | Lines] = field(default_factory=list)
    supersedes: list[str] = field(default_factory=list)
    audience: str | None = None
    amends: bool = False
    """Whether it corrects or resolves. Its default audience is then that of what it changes, and not its author's."""


def proposal(item: object, kind: str, tree: Path | None) -> Proposal:
    """Checks a caller's item. `kind` is used if the item gives none. An error names the field."""
    if not isinstance(item, Mapping):
        raise InvalidInput('it must be an object, like {"statement": "Refunds close after 30 days."}')
    given = {"statement" if key == "title" else key: value for key, value in item.items() if value is not None}
    if unknown := [key for key in given if key not in FIELDS]:
        raise InvalidInput(f"there is no field named {unknown[0]!r}; the fields are {', '.join(FIELDS)}")
    if "statement" not in given or (item.get("title") and item.get("statement")):
        raise InvalidInput("statement: give it once, as statement or as title")
    if "quote" in given and "source" not in given:
        raise InvalidInput("quote: it needs the source that it is from")

    def one(name: str, read: Callable[[Any], _T]) -> _T | None:
        with errors_about(name):
            return read(given[name]) if name in given else None

    def several(name: str, read: Callable[[Any], _T]) -> list[_T]:
        with errors_about(name):
            return list(dict.fromkeys(map(read, _listed(given.get(name, [])))))

    for name in ("links", "unlinks"):
        if isinstance(parts := given.get(name), list | tuple) and parts and all(isinstance(p, str) for p in parts):
            given[name] = [parts]
    about = several("about", entity_name)
    changes = [
        *(one("properties", lambda values: _properties(values, about)) or ()),
        *several("links", lambda link: _link("link", link)),
        *several("unlinks", lambda link: _link("unlink", link)),
    ]
    body = ClaimBody(
        kind=one("kind", claim_kind) or kind,
        statement=one("statement", statement_of) or "",
        reason=one("reason", reason_of),
        date=one("date", past_date),
        about=about,
        changes=changes,
        paths=several("paths", lambda path: _pattern(path, tree)),
        references=several("references", lambda text: text_of(text, _LONGEST_VALUE)),
        expires=one("expires", day_of),
        review_by=one("review_by", day_of),
    )
    return Proposal(
        body,
        one("rejected", _rejected) or [],
        one("source", _source),
        one("quote", lambda quote: text_of(quote, LONGEST_REASON)),
        several("code", _code),
        several("supersedes", lambda id: checked_text(getattr(id, "id", id), "an id")),
        one("audience", lambda name: check_audience(checked_text(name, "it"))),
    )


def text_of(value: object, longest: int) -> str:
    text = checked_text(value, "it").strip()
    if not text:
        raise InvalidInput("it is empty")
    if len(text) > longest:
        raise InvalidInput(f"it is over {longest:,} characters; shorten it, or add it as a source and cite that")
    return mask(text)


def statement_of(value: object) -> str:
    if not re.search(r"\w", text := text_of(value, LONGEST_STATEMENT)):
        raise InvalidInput("it has no words")
    return text


def reason_of(value: object) -> str | None:
    return None if value is None or not checked_text(value, "it").strip() else text_of(value, LONGEST_REASON)


def entity_name(value: object) -> Name:
    return parsed(mask(checked_text(value, "a name")))


def claim_kind(value: object) -> str:
    if value not in CLAIM_KINDS:
        raise InvalidInput(f"{value!r} is not one of {', '.join(CLAIM_KINDS)}")
    return str(value)


def in_utc(date: str) -> str:
    """Dates are compared as strings, so a time in another zone is moved."""
    moment = datetime.datetime.fromisoformat(date) if "T" in date else None
    return moment.astimezone(datetime.UTC).isoformat()[:19] if moment and moment.tzinfo else date


def is_future(date: str) -> bool:
    """Allows one day more, since it is already tomorrow somewhere."""
    return date[:10] > str(datetime.datetime.now(datetime.UTC).date() + datetime.timedelta(days=1))


def dated(body: ClaimBody, date: str | None, via: str = "consolidate") -> ClaimBody:
    """Marks a claim as drawn from a source, and gives it the source's date."""
    body.date = in_utc(date) if date and not is_future(date) else None
    body.undated, body.via = body.date is None, via
    return body


def past_date(value: object) -> str:
    if is_future(date := _date(value)):
        raise InvalidInput(f"{date} is in the future; give the day on which it was settled")
    return date


def day_of(value: object) -> str:
    return _date(value)[:10]


def _date(value: object) -> str:
    if not isinstance(value, str | datetime.date):
        raise InvalidInput(f"{value!r} is not a date; write it like 2026-03-02")
    try:
        return in_utc(parse_date(value))
    except OverflowError:
        raise InvalidInput(f"{value!r} is out of range; write it like 2026-03-02") from None


def _listed(value: object) -> list[Any]:
    items = list(value) if isinstance(value, list | tuple | set | frozenset) else [value]
    if len(items) > _MOST_OF_ONE_FIELD:
        raise InvalidInput(f"there are over {_MOST_OF_ONE_FIELD}; split the claim")
    return items


def _path_text(value: object) -> str:
    return checked_text(os.fspath(value) if isinstance(value, os.PathLike) else value, "a path")


def _code(value: object) -> str | Lines:
    """A server has no work tree, so it is sent the lines themselves."""
    if not isinstance(value, Mapping):
        return _path_text(value)
    if value.keys() != set(Lines._fields) or not isinstance(first := value["first"], int) or not 0 < first < 10**9:
        raise InvalidInput("give a path, the number of the first line, the text and the repository")
    path, repository = (text_of(value[name], _LONGEST_VALUE) for name in ("path", "repository"))
    return Lines(project_path(None, path), first, mask(checked_text(value["text"], "text")), repository)


def _source(value: object) -> str:
    if not (named := value.id if isinstance(value, Source) else _path_text(value).strip()):
        raise InvalidInput("it is empty; give a source's id or a file")
    return named


def _pattern(value: object, tree: Path | None) -> str:
    if (
        len(re.findall(r"\*+", pattern := project_path(tree, text_of(_path_text(value), _LONGEST_VALUE))))
        > _MOST_WILDCARDS
    ):
        raise InvalidInput(f"{pattern} has over {_MOST_WILDCARDS} wildcards")
    return pattern


def _properties(values: object, about: list[Name]) -> list[ChangeBody]:
    if not isinstance(values, Mapping):
        raise InvalidInput('it must be an object, like {"Invoice.owner": "Bo"}')
    changes = []
    for key, value in _listed(list(values.items())):
        entity, dot, name = checked_text(key, "a property's name").rpartition(".")
        if not dot and len(about) != 1:
            raise InvalidInput(f"{key!r} does not say whose property it is; write it like Invoice.{key}")
        if not isinstance(value, str | int | float | None):
            raise InvalidInput(f"the value of {key} must be a string, a number, true, false or null")
        with errors_about(key):
            name, owner = text_of(name, _LONGEST_LABEL), entity_name(entity) if dot else about[0]
            written = "" if value is None else str(value).lower() if isinstance(value, bool) else str(value).strip()
            # A password is recognised only beside its name.
            kept = mask(f"{name}={text_of(written, _LONGEST_VALUE)}")[len(name) + 1 :] if written else ""
        changes.append(ChangeBody("set" if kept else "unset", owner, name, kept or None))
    return changes


def _link(action: Any, link: object) -> ChangeBody:
    parts = [link.get(key) for key in ("from", "relation", "to")] if isinstance(link, Mapping) else link
    if not isinstance(parts, list | tuple) or len(parts) != 3 or None in parts:
        raise InvalidInput('each must have three parts, like [["Invoice", "depends-on", "Tax"]]')
    relation = re.sub(r"[\s_]+", "-", fold(text_of(parts[1], _LONGEST_LABEL)))
    return ChangeBody(action, entity_name(parts[0]), relation, target=entity_name(parts[2]))


def _rejected(value: object) -> list[tuple[str, str | None]]:
    """Each option is "option: why", or an object with `option` and `reason`. One object may map options to reasons."""
    found = []
    for one in _listed(list(value.items()) if isinstance(value, Mapping) and "option" not in value else value):
        if isinstance(one, Mapping) and "option" in one and one.keys() <= {"option", "reason"}:
            one = one["option"], one.get("reason")
        elif isinstance(one, str):
            option, *reason = re.split(r": |,? because ", one, maxsplit=1)
            one = option, reason[0] if reason else None
        if not isinstance(one, tuple | list) or len(one) != 2:
            raise InvalidInput('each must be like "Redis: it costs too much", or have an option and a reason')
        found.append((statement_of(one[0]), reason_of(one[1])))
    return found
