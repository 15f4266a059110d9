"""The values that every other layer passes around: frozen dataclasses, with no I/O."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from bywhom.lazy import names_from

if TYPE_CHECKING:
    from bywhom.records.claims import Change, Claim, Conflict, DeadEnd
    from bywhom.records.contents import Actor, Conversation, Document, Filter, Message, Passage, Section
    from bywhom.records.entities import Alias, Entity, History, Step, Task
    from bywhom.records.limits import Limits
    from bywhom.records.results import (
        AddReport,
        Answer,
        Backfill,
        Content,
        Context,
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
    __getattr__ = names_from(__name__, "sources", "claims", "contents", "entities", "results", "limits")

Progress = Callable[[str, int, int], None]
"""Told of long work: the step's name, how much is done, and the total."""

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
    "Backfill",
    "Change",
    "Citation",
    "Claim",
    "Column",
    "Conflict",
    "Content",
    "Context",
    "Conversation",
    "DeadEnd",
    "Diagnosis",
    "Document",
    "Entity",
    "Export",
    "Filter",
    "Finding",
    "History",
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
    "Step",
    "Task",
    "Transcript",
    "Verdict",
    "is_private",
]
