"""The wiki's pages and folders, and what filing and gardening have to say."""

from dataclasses import dataclass, field

from bywhom.base.records.claims import Claim, Conflict
from bywhom.base.records.llm import Refusal
from bywhom.base.records.results import Issue, Problem
from bywhom.base.records.sources import Source

TOPIC, ENTITY, PROJECT, DECISION_PAGE = "Topic", "Entity", "Project", "Decision"


@dataclass(frozen=True)
class Page:
    id: str
    title: str
    type: str
    folder: str
    path: str
    """The page's file, within its audience's bundle."""
    audience: str
    fields: dict[str, str] = field(default_factory=dict, hash=False)


@dataclass(frozen=True)
class Folder:
    path: str
    description: str | None
    closed: bool
    """No page is routed into it."""
    pages: list[Page]


@dataclass(frozen=True)
class Move:
    page: Page
    folder: str


@dataclass(frozen=True)
class Unfiled:
    """One part of a source, for an agent to propose claims from."""

    source: Source
    part: int
    parts: int
    text: str


@dataclass(frozen=True)
class BuildReport:
    path: str
    sources: int = 0
    """How many sources were filed."""
    claims: int = 0
    refused: list[Refusal] = field(default_factory=list)
    failed: list[Problem] = field(default_factory=list)
    """Sources that are still unfiled."""
    conflicts: list[Conflict] = field(default_factory=list)
    written: list[str] = field(default_factory=list)
    """The files that changed, by audience and path."""
    edited: list[Claim] = field(default_factory=list)
    """The claims made of a person's new sentences."""
    removals: list[Claim] = field(default_factory=list)
    """The claims that a person took off a page, which wait for `wiki.forget` or `wiki.restore`."""
    unread: list[Problem] = field(default_factory=list)
    """Sources in a language that no model in use reads. They stay unfiled until one does."""


@dataclass(frozen=True)
class LintReport:
    passed: bool
    pages: int
    issues: list[Issue]


@dataclass(frozen=True)
class GardenReport:
    stale: list[Claim]
    confirmed: list[Claim]
    expired: list[Claim]
    merged: list[Claim]
    """The duplicates that gave way."""
    conflicts: list[Conflict]
    aliases: list[Claim]
    written: list[str]
    dry_run: bool
    unconfirmed: list[Claim] = field(default_factory=list)
    """Those that an earlier version of the check supported, and this one does not."""
