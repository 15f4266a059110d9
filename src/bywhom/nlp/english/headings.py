"""The words with which documents name their parts and their fields."""

import re

_DECISION = "decisions?|outcome|resolution"
_CONTEXT = "context|background|problem"
_OPTIONS = "alternatives?|options"
_FIELDS = "date|status|deciders?|authors?|title|tags|owner|attendees|present|participants|absent|apologies"
_NUMBER = r"(?:\d+\W+)?"

DECIDING = re.compile(rf"(?:^|> ){_NUMBER}(?:the |our )?(?:decision outcome|{_DECISION}|proposal)\W*(?:>|$)", re.I)
"""Within a path of headings, one that is a decision record's own name for its decision."""
OF_A_DECISION = re.compile(rf"\b(?:{_DECISION}|conclusion)\b(?! drivers)[^>]*$", re.IGNORECASE)
"""Within the last heading of a path, any word for what was settled."""
BACKGROUND = re.compile(rf"\b(?:{_CONTEXT}|history|{_OPTIONS}|rejected)\b[^>]*$", re.IGNORECASE)
REASONS = re.compile(rf"{_NUMBER}(?:{_CONTEXT}|rationale|motivation|decision drivers)\b", re.IGNORECASE)
OPTIONS = re.compile(rf"{_NUMBER}(?:considered (?:{_OPTIONS})|(?:{_OPTIONS}) considered)\b", re.IGNORECASE)
AFTERMATH = re.compile("consequences|confirmation", re.IGNORECASE)
SUMMARY = re.compile(r"\b(?:summary|overview|tl;?dr|conclusions?|consequences|results?)\b", re.IGNORECASE)
BOILERPLATE = re.compile(
    r"(?:^|> )(?:status|date|front matter|(?:table of )?contents|references|links|see also)\W*$", re.IGNORECASE
)
NOT_SO = re.compile(
    r"to do|removed|unreleased|deprecated|dropped|rejected|out of scope|non-?goals|won['’]t (?:do|fix)|not supported",
    re.IGNORECASE,
)
"""Labels under which a list names what is not, or not yet, the case."""
FIELD = re.compile(rf"\W*(?:{_FIELDS})[*_ ]*[:|=].{{0,120}}", re.IGNORECASE)
