"""The values that every other layer passes around: frozen dataclasses, with no I/O."""

from collections.abc import Callable

from bywhom.records.limits import Limits
from bywhom.records.results import (
    AddReport,
    Answer,
    Backfill,
    Citation,
    Content,
    Diagnosis,
    Export,
    Finding,
    Hit,
    ModelInfo,
    Problem,
    Setting,
    Status,
    Transcript,
    Verdict,
)
from bywhom.records.sources import (
    ASSISTANT,
    MACHINE_READ,
    PASSAGE_SIZE,
    PRIVATE,
    TEAM,
    TOOL,
    USER,
    Actor,
    Column,
    Conversation,
    Document,
    Filter,
    Message,
    Passage,
    Section,
    Source,
)

Progress = Callable[[str, int, int], None]
"""Told of long work: the step's name, how much is done, and the total."""

__all__ = [
    "ASSISTANT",
    "MACHINE_READ",
    "PASSAGE_SIZE",
    "PRIVATE",
    "TEAM",
    "TOOL",
    "USER",
    "Actor",
    "AddReport",
    "Answer",
    "Backfill",
    "Citation",
    "Column",
    "Content",
    "Conversation",
    "Diagnosis",
    "Document",
    "Export",
    "Filter",
    "Finding",
    "Hit",
    "Limits",
    "Message",
    "ModelInfo",
    "Passage",
    "Problem",
    "Progress",
    "Section",
    "Setting",
    "Source",
    "Status",
    "Transcript",
    "Verdict",
]
