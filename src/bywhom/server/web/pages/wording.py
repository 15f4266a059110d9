"""Dates, figures and messages, as a page words them."""

import calendar
import re
from datetime import UTC, datetime

from bywhom.base.records import PRIVATE, Entity, is_private
from bywhom.core.state import naming


def day(date: str | None) -> str:
    """A date in words, as precisely as it is known."""
    parts = re.match(r"(\d{4})(?:-(0[1-9]|1[0-2])(?:-(\d\d))?)?", date or "")
    if not parts:
        return date or "undated"
    month = parts[2] and calendar.month_abbr[int(parts[2])]
    return " ".join(filter(None, (parts[3] and parts[3].lstrip("0"), month, parts[1])))


def ago(time: str) -> str:
    try:
        minutes = int((datetime.now(UTC) - datetime.fromisoformat(time)).total_seconds() // 60)
    except (ValueError, TypeError):
        return day(time)
    if not -1 <= minutes < 24 * 60:
        return day(time)
    return "just now" if minutes < 1 else f"{minutes} min ago" if minutes < 60 else f"{minutes // 60} h ago"


def figure(score: float | None) -> str:
    return "–" if score is None else f"{score:.7g}"


def audience(name: str) -> str:
    return PRIVATE if is_private(name) else name


def folder_name(path: str) -> str:
    return path.rpartition("/")[2].replace("-", " ").capitalize()


def relation(name: str) -> str:
    return re.sub("[-_]", " ", name)


def label(entity: Entity) -> str:
    """The name that tells an entity from its namesakes of other kinds."""
    return naming.label((entity.kind or "", entity.name))


def sentence(message: str) -> str:
    """One of the library's messages as a sentence, without the hints that need a terminal."""
    cause, *hints = message.split("; ")
    text = "; ".join([cause, *(hint for hint in hints if "`bywhom " not in hint and " --" not in hint)]).rstrip(".")
    if re.match(r"[a-z]+\b(?![./_\d]|:\S)", text):  # It opens with a word, and not with a path or an id.
        text = text[0].upper() + text[1:]
    return text if text.endswith("?") else f"{text}."
