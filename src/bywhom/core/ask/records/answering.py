"""Chooses between an answer from the records and one from the words of the sources."""

from collections.abc import Callable
from dataclasses import replace

from bywhom.base.records import Answer
from bywhom.base.text.dates import find_dates
from bywhom.core.ask.records import attribution, listings
from bywhom.core.ask.records.request import Request
from bywhom.core.search.finder import Finder
from bywhom.nlp.models import Models

_LISTINGS = {"changes": listings.changes, "decisions": listings.decisions, "status": listings.status}
_OTHERS = {"expert": attribution.expert, "where": attribution.where}
_NONE = {"changes": "No commit", "decisions": "No decision", "status": "No record with that status"}


def from_records(request: Request, finder: Finder, models: Models, from_text: Callable[[], Answer]) -> Answer:
    """Where the records have nothing, the sources' words may still answer, as minutes do."""
    if request.kind in _LISTINGS:
        found = _LISTINGS[request.kind](request, finder)
    else:
        found = _OTHERS.get(request.kind, attribution.who_and_when)(request, finder, models)
    if found and request.kind not in ("who", "when"):
        return found
    quoted = from_text()
    if found:
        return quoted if _says_outright(quoted, request.kind) else found
    if not quoted.answered and request.kind in _NONE and not request.subject:
        return replace(quoted, reason=f"{_NONE[request.kind]} is recorded{request.narrowing}.")
    return quoted


def _says_outright(quoted: Answer, kind: str) -> bool:
    """Whether a document or a message itself names the person or the date."""
    if not quoted.highlight or quoted.claims or any(c.source and c.source.kind == "commit" for c in quoted.citations):
        return False
    words = quoted.text[slice(*quoted.highlight)]
    return bool(find_dates(words)) if kind == "when" else words.istitle() and quoted.highlight != (0, len(quoted.text))
