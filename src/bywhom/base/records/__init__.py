"""The values that every other layer passes around: frozen dataclasses, with no I/O."""

import os
from collections.abc import Callable
from typing import TYPE_CHECKING

from bywhom.base.lazy import lazy_exports

if TYPE_CHECKING:
    from bywhom.base.records.claims import Change, Claim, Conflict, DeadEnd
    from bywhom.base.records.contents import Actor, Conversation, Document, Filter, Message, Passage, Section
    from bywhom.base.records.entities import Alias, Entity, History, HistoryStep, Task
    from bywhom.base.records.limits import Limits
    from bywhom.base.records.results import (
        AddReport,
        Answer,
        BackfillReport,
        Context,
        DoctorReport,
        ExportReport,
        Hit,
        Issue,
        ModelInfo,
        Problem,
        Setting,
        SourceText,
        StoreStatus,
        Transcript,
        Verdict,
    )
    from bywhom.base.records.sources import (
        ASSISTANT,
        MACHINE_READ,
        PASSAGE_SIZE,
        PERSONAL,
        PRIVATE,
        SOURCE_KINDS,
        TEAM,
        TOOL,
        USER,
        Citation,
        Column,
        Source,
        is_private,
    )
else:
    __getattr__ = lazy_exports(__name__, "sources", "claims", "contents", "entities", "results", "limits")

Progress = Callable[[str, int, int], None]
"""Told of long work: the step's name, how much is done, and the total."""
Location = str | os.PathLike[str]


def no_progress(step: str, done: int, total: int) -> None:
    """The `Progress` of a caller who gave none."""


__all__ = [
    "ASSISTANT",
    "MACHINE_READ",
    "PASSAGE_SIZE",
    "PERSONAL",
    "PRIVATE",
    "SOURCE_KINDS",
    "TEAM",
    "TOOL",
    "USER",
    "Actor",
    "AddReport",
    "Alias",
    "Answer",
    "BackfillReport",
    "Change",
    "Citation",
    "Claim",
    "Column",
    "Conflict",
    "Context",
    "Conversation",
    "DeadEnd",
    "DoctorReport",
    "Document",
    "Entity",
    "ExportReport",
    "Filter",
    "History",
    "HistoryStep",
    "Hit",
    "Issue",
    "Limits",
    "Location",
    "Message",
    "ModelInfo",
    "Passage",
    "Problem",
    "Progress",
    "Section",
    "Setting",
    "Source",
    "SourceText",
    "StoreStatus",
    "Task",
    "Transcript",
    "Verdict",
    "is_private",
    "no_progress",
]
