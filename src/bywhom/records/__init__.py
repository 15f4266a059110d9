"""The values that every other layer passes around: frozen dataclasses, with no I/O."""

from collections.abc import Callable

from bywhom.records.results import (
    AddReport,
    Answer,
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
    Verdict,
)
from bywhom.records.sources import (
    PASSAGE_SIZE,
    PRIVATE,
    TEAM,
    Actor,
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
    "PASSAGE_SIZE",
    "PRIVATE",
    "TEAM",
    "Actor",
    "AddReport",
    "Answer",
    "Citation",
    "Content",
    "Diagnosis",
    "Document",
    "Export",
    "Filter",
    "Finding",
    "Hit",
    "Message",
    "ModelInfo",
    "Passage",
    "Problem",
    "Progress",
    "Section",
    "Setting",
    "Source",
    "Status",
    "Verdict",
]
